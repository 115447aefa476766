"""Bringing a trained model up to date: what has changed, rows for new names, and folding those in."""
