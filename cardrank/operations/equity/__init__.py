"""How the pot falls over all the cards still to come: four ways to count it, and the choice."""
