"""Giving a column of text the one type that all its cells fit."""

from reasoner.adapters.formats.cells.columns import dates, typed

__all__ = ["dates", "typed"]
