"""Decides which files a job reads. Names decide: no file is searched for cards."""
