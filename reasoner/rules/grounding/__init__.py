"""Grounding clauses on a graph: which pairs a body connects, and what that is worth."""
