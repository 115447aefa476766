"""Embedding models: their scorers, their training, and the way from scores to truth values."""
