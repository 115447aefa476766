"""Judging given facts: candidates by `score`, and stored ones by `doubt`."""
