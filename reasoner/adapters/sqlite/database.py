"""A connection to the file, whose failures are told in a user's words."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from sqlite3 import Connection
from typing import Any, Literal

from reasoner.errors import InputError, OutdatedError, StoreError

_PATIENCE_SECONDS = 30
_DAMAGED = "it is damaged; restore it from a backup, or delete it and load the graph again"


class DamageError(Exception):
    """What was read cannot be what was written. A transaction turns this into a `StoreError`."""


class Database:
    """Any thread may use it. Given a schema, it makes the file if that is not there."""

    def __init__(self, path: Path, schema: str | None = None):
        self.path, self._turn = path.absolute(), threading.RLock()
        self._frozen_at: int | None = None
        with self._explaining():
            self._db = self._connect("rwc" if schema else "rw")
            if schema and not value(self._db, "PRAGMA user_version"):
                self._db.executescript(schema)

    @contextmanager
    def transaction(self, mode: Literal["DEFERRED", "IMMEDIATE"] = "DEFERRED") -> Iterator[Connection]:
        with self._explaining():
            if self._frozen_at is not None:
                self._db.close()
                self._db = self._connect("rw")
            try:
                with self._db:
                    self._db.execute(f"BEGIN {mode}")
                    yield self._db
            finally:
                if self._frozen_at is not None and self._frozen_at != self.path.stat().st_mtime_ns:
                    raise OutdatedError(f"{self.path} has just changed: try again")

    def close(self) -> None:
        self._db.close()

    def _connect(self, mode: str) -> Connection:
        """In a read-only folder SQLite cannot make its log, and opens only a file that it takes as frozen.

        The folder's owner may still write, so such a connection serves one transaction, which is checked.
        """
        try:
            db, self._frozen_at = self._open(f"mode={mode}"), None
        except sqlite3.OperationalError as error:
            is_refused = _code(error) in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN)
            log = Path(f"{self.path}-wal")
            if not is_refused or not self.path.is_file() or (log.exists() and log.stat().st_size):
                raise
            self._frozen_at = self.path.stat().st_mtime_ns
            db = self._open("immutable=1")
        return db

    def _open(self, options: str) -> Connection:
        uri = f"{self.path.as_uri()}?{options}"
        db = sqlite3.connect(uri, _PATIENCE_SECONDS, isolation_level=None, check_same_thread=False, uri=True)
        try:
            value(db, "PRAGMA user_version")  # Nothing is opened until something is read.
        except sqlite3.Error:
            db.close()
            raise
        return db

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            with self._turn:
                yield
        except UnicodeEncodeError as error:
            raise InputError(f"{error.object!r} is not valid Unicode text") from None
        except (DamageError, UnicodeDecodeError) as error:  # The second comes from a garbled schema.
            raise StoreError(f"cannot use {self.path}: {_DAMAGED}") from error
        except sqlite3.DatabaseError as error:
            match _code(error):
                case sqlite3.SQLITE_BUSY:
                    problem = "another process is writing to it; try again when that has finished"
                case sqlite3.SQLITE_CORRUPT | sqlite3.SQLITE_NOTADB:
                    problem = _DAMAGED
                case _:
                    problem = f"{error}; nothing was changed"
            raise StoreError(f"cannot use {self.path}: {problem}") from error


def value(db: Connection, statement: str) -> Any:
    """The one cell that a statement gives."""
    if not (rows := db.execute(statement).fetchall()):
        raise DamageError
    return rows[0][0]


def _code(error: sqlite3.Error) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF
