"""Taking facts out of a workspace, and giving verdicts on them."""
