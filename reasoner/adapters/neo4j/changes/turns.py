"""Writers take turns at the catalog's lock, and readers see only what lies between two changes.

Neo4j shows a transaction each commit at once, so a reader looks before and after its work: there must be no
journal, and the catalog's count of changes must be the same. This is a sequence lock.
"""

import logging
import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Generic, TypeVar

from reasoner.adapters.neo4j.changes import memory
from reasoner.adapters.neo4j.changes.batches import Change, OneTransaction
from reasoner.adapters.neo4j.changes.journal import Journal
from reasoner.adapters.neo4j.connection import Connection, Transaction
from reasoner.adapters.neo4j.failures import OutOfMemoryError, is_out_of_memory
from reasoner.adapters.neo4j.layout import CATALOG, JOURNAL, Values
from reasoner.adapters.neo4j.reading import read_catalog
from reasoner.errors import StoreError

_log = logging.getLogger(__name__)

_TRIES_WITHOUT_LOCK = 2
_LOOK = f"""
    MATCH (j:{JOURNAL}) WITH count(j) AS journals OPTIONAL MATCH (c:{CATALOG}) RETURN journals, c.changes
"""

_Result = TypeVar("_Result")


class _UnsettledError(Exception):
    """There is a journal."""


class _OvertakenError(Exception):
    """A change came while a reader was at work."""


class Turns:
    """Unless it is `writable`, it refuses a database whose journal was abandoned, and does not settle it."""

    def __init__(self, connection: Connection, writable: bool):
        self._connection, self._writable = connection, writable

    def last_transaction(self) -> str:
        """The connection's token, from between two changes."""
        return self._settled(partial(self._connection.last_transaction, _changes))

    def read(
        self, work: Callable[[Transaction], _Result], seconds: float = math.inf, lock: bool = False
    ) -> _Result:
        """What `work` gives between two changes. With `lock`, writers wait, so that it is done only once."""

        def attempt(locking: bool, transaction: Transaction) -> _Result:
            before = _changes(transaction, locking)
            result = work(transaction)
            if _changes(transaction) != before:
                raise _OvertakenError
            return result

        for _ in range(0 if lock else _TRIES_WITHOUT_LOCK):
            with suppress(_OvertakenError):
                return self._settled(partial(self._connection.read, partial(attempt, False), seconds))
        while True:  # Only the first load overtakes one that locks, as there was no catalog before it.
            with suppress(_OvertakenError):
                return self._settled(partial(self._connection.read, partial(attempt, True), seconds))

    def write(
        self, work: Callable[[Transaction], _Result], commit_if: Callable[[_Result], bool] = lambda _: True
    ) -> _Result:
        """What `work` gives in one transaction that holds the lock."""

        def attempt(transaction: Transaction) -> _Result:
            _changes(transaction, lock=True)
            return work(transaction)

        return self._settled(partial(self._connection.write, attempt, commit_if))

    def change(self, plan: Callable[[Transaction], tuple[_Result, Change | None]]) -> _Result:
        """Make the change that `plan` gives, all or nothing, and give its result. `plan` only reads."""
        attempt = _Attempt(self._connection, plan)
        try:
            # Some releases count the lock as a change, which would move the revision.
            try:
                self.write(attempt, commit_if=bool)
            except OutOfMemoryError:
                if attempt.journal or attempt.room is None:
                    raise
                self.write(attempt, commit_if=bool)
        except BaseException as error:
            if not attempt.journal:
                raise
            try:
                self._settle()
            except StoreError:
                left = (
                    "is committed, and will be completed" if attempt.journal.committed else "will be settled"
                )
                _log.warning("The change %s by the next command that reaches the server.", left)
            if not (attempt.journal.committed and isinstance(error, StoreError)):
                raise
        return attempt.result

    def _settled(self, work: Callable[[], _Result]) -> _Result:
        while True:
            with suppress(_UnsettledError):
                return work()
            _log.info("Waiting for a large load or removal in %s to end", self._connection.login.uri)
            self._settle()

    def _settle(self) -> None:
        """Wait for the writer. If it has left a journal, undo or complete its change."""
        connection = self._connection

        def settle(guard: Transaction) -> bool:
            try:
                _changes(guard, lock=True)
            except _UnsettledError:
                if not self._writable:
                    raise StoreError(
                        f"{connection.login.uri} holds part of a load or removal that did not finish, and is "
                        "attached read-only: run `reasoner info` in a workspace that writes to it"
                    ) from None
            else:
                return False
            if journal := Journal.take_over(connection, guard):
                doing = "Completing" if journal.committed else "Undoing"
                _log.warning("%s a change that was cut short. Ctrl-C leaves that to the next command.", doing)
                _amend_catalog(guard, journal.settle())
            return True

        connection.write(settle, commit_if=bool)


@dataclass
class _Attempt(Generic[_Result]):
    """The work of a guard. It tells whether there is anything to commit, and may be done more than once."""

    _connection: Connection
    _plan: Callable[[Transaction], tuple[_Result, Change | None]]
    room: int | None = None
    """The bytes that a transaction may take, once the server has refused one."""
    journal: Journal | None = None

    def __call__(self, guard: Transaction) -> bool:
        if self.journal and self.journal.committed:
            return False
        self.result, change = self._plan(guard)
        if change is None:
            return False
        size = change.size
        room = self.room or memory.room(self._connection, size)
        if size <= room:
            try:
                change.write(OneTransaction(guard, memory.BATCH_BYTES))
            except Exception as error:
                if is_out_of_memory(error):
                    self.room = max(1, size // 2)
                raise
            _amend_catalog(guard, change.catalog)
            if size > memory.SMALL_BYTES:  # If the commit is refused, the driver tries again, not saying why.
                self.room = size // 2
            return True
        _log.info("This is too much for one transaction in the server's heap, so it takes several")
        self.journal = journal = Journal(self._connection, guard, _batch_bytes(room))
        journal.open()
        change.write(journal)
        journal.commit(change.catalog)
        _amend_catalog(guard, journal.settle())
        return True


def _batch_bytes(room: int) -> int:
    """Each lane takes a share, and so do a batch's entries and the server's other users."""
    return max(1, min(memory.BATCH_BYTES, room // 8))


def _changes(transaction: Transaction, lock: bool = False) -> int:
    """How many there have been. With `lock`, any that is under way is waited for."""
    if lock:
        read_catalog(transaction, lock=True)
    journals, changes = transaction.run(_LOOK).values()[0]
    if journals:
        raise _UnsettledError
    return int(changes or 0)


def _amend_catalog(guard: Transaction, values: Values) -> None:
    statement = f"MATCH (c:{CATALOG}) SET c += $values, c.changes = coalesce(c.changes, 0) + 1"
    guard.run(statement, values=values).consume()
