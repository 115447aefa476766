"""Ranks, metrics and the query sampler."""
