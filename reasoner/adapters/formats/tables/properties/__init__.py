"""Columns that are properties: what their headings declare, reading them, and writing them."""
