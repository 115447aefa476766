"""Stores, file formats and other libraries' graphs."""
