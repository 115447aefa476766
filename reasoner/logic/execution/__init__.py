"""Running a plan by beam search, with bounds on whatever falls outside the beam."""
