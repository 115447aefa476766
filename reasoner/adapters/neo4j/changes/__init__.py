"""Changing a database all or nothing: in one transaction where that fits, and otherwise under a journal."""
