"""Benchmark protocols and their reports."""
