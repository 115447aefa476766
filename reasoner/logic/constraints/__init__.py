"""Constraints: queries that should have no answers."""
