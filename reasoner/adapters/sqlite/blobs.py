"""Bytes of any length under a key, with a checksum, which SQLite itself does not keep."""

import zlib
from collections.abc import Iterable
from sqlite3 import Connection
from uuid import uuid4

from reasoner.adapters.sqlite.database import DamageError

# The first load with a property makes the table, so a store of format 1 is read as it is.
_TABLE = """
CREATE TABLE IF NOT EXISTS blob (key TEXT, part INTEGER, checksum INTEGER, data BLOB, UNIQUE (key, part))
"""
_PART_BYTES = 1 << 26
"""SQLite takes at most a gigabyte in one cell, and an embedding of every entity is more."""


def has_blobs(db: Connection) -> bool:
    return bool(db.execute("PRAGMA table_info(blob)").fetchall())


def write_blob(db: Connection, data: bytes, key: str | None = None) -> str:
    """Store the bytes in place of any under a key. By default the key is one that no store has ever used."""
    key = key or uuid4().hex
    checksum = _checksum(key, data)
    parts = (memoryview(data)[start : start + _PART_BYTES] for start in range(0, len(data), _PART_BYTES))
    db.execute(_TABLE)
    delete_blobs(db, [key])
    db.executemany(
        "INSERT INTO blob VALUES (?, ?, ?, ?)",
        ((key, place, checksum, part) for place, part in enumerate(parts)),
    )
    return key


def read_blob(db: Connection, key: str) -> bytes:
    statement = "SELECT checksum, data FROM blob WHERE key = ? ORDER BY part"
    rows = db.execute(statement, [key]).fetchall() if has_blobs(db) else []
    data = b"".join(part for _, part in rows if isinstance(part, bytes))
    if {checksum for checksum, _ in rows} != {_checksum(key, data)}:
        raise DamageError
    return data


def delete_blobs(db: Connection, keys: Iterable[str]) -> None:
    db.executemany("DELETE FROM blob WHERE key = ?", zip(keys))


def _checksum(key: str, data: bytes) -> int:
    """It covers the key, since a damaged index may lead to another key's row."""
    return zlib.crc32(data, zlib.crc32(key.encode()))
