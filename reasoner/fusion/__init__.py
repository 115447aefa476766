"""Stacking: members give named features, and a small network joins them into one probability."""
