"""Fitting truth values to held-out facts, and joining models and rules into one probability."""
