"""From a formula to a plan: the direction of each atom, and the order of the variables."""
