"""`reasoner serve`."""
