"""Finding rules: proposing bodies, and fitting their weights."""
