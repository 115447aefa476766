"""The embedded store: one SQLite file."""

from reasoner.adapters.sqlite.store import SqliteStore

__all__ = ["SqliteStore"]
