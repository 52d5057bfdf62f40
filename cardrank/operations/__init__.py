"""The questions that cardrank answers, each as one object."""
