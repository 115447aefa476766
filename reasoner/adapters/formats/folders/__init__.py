"""Data sets that are folders of several files."""
