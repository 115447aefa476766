"""Giving a column the one type that all its cells fit."""

from reasoner.adapters.formats.cells.columns import dates, typed
from reasoner.adapters.formats.cells.objects import unified

__all__ = ["dates", "typed", "unified"]
