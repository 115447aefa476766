"""A change of many transactions, with the notes by which anybody can undo or complete it.

    (:ReasonerJournal {id, lane, writer, committed, ...what the catalog is to be given})

A batch that adds is written at once, in one transaction with entries that would *undo* it. A batch that
deletes is only noted, in entries to *redo*. Setting `committed` is the moment at which the change counts.
To *settle* a journal is to carry out the entries of the one kind, drop those of the other, and delete it.

The writer holds the catalog's lock throughout, in a transaction of its own, the *guard*. So whoever gets
that lock and finds a journal knows that it was abandoned. But a writer may have lost only its guard. Each
of its batches therefore locks a lane of the journal, and goes ahead only if that still names its `writer`.
"""

import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from functools import partial
from itertools import count, groupby, takewhile
from operator import attrgetter
from typing import Self, TypeVar
from uuid import uuid4

from reasoner.adapters.neo4j.changes.batches import Batch
from reasoner.adapters.neo4j.changes.entries import Entry, carry_out, drop, read_entries, write_with_entries
from reasoner.adapters.neo4j.connection import Connection, Transaction
from reasoner.adapters.neo4j.failures import OutOfMemoryError
from reasoner.adapters.neo4j.layout import JOURNAL, Values
from reasoner.errors import StoreError

_BATCH_SECONDS = 600
"""The server cannot see a deadlock that runs through both the guard and a batch. This ends one."""
_PIECE = 500
"""The nodes or relationships to a transaction, where the server refuses to settle a whole batch."""
_DROPPED_AT_ONCE = 20
"""The batches whose entries go in one transaction, unless those hold values."""
_OWN_KEYS = ("id", "lane", "writer", "committed")
_LANES = f"MATCH (j:{JOURNAL} {{id: $journal}})"

_Result = TypeVar("_Result")


class Journal:
    """The `Writer` of such a change."""

    lanes = 2

    def __init__(self, connection: Connection, guard: Transaction, batch_bytes: int, name: str = ""):
        self.batch_bytes, self.committed = batch_bytes, False
        self._connection, self._guard, self._guarding = connection, guard, threading.Lock()
        self._writer = uuid4().hex
        self._id, self._places = name or self._writer, count()

    @classmethod
    def take_over(cls, connection: Connection, guard: Transaction) -> Self | None:
        """One that was abandoned. Any batch of its writer's is waited for, and no further one is taken."""
        if not (found := guard.run(f"MATCH (j:{JOURNAL}) RETURN j.id, j.writer LIMIT 1").values()):
            return None
        [[name, writer]] = found
        journal = cls(connection, guard, 0, name)

        def claim(transaction: Transaction) -> bool:
            transaction.run(f"{_LANES} SET j.lane = j.lane", journal=name).consume()
            statement = f"{_LANES} WHERE j.writer = $old SET j.writer = $new RETURN j.committed"
            return any(transaction.run(statement, journal=name, old=writer, new=journal._writer).value())

        journal.committed = connection.write(claim)
        return journal

    def open(self) -> None:
        self._connection.run(
            f"UNWIND range(0, $lanes - 1) AS lane "
            f"CREATE (:{JOURNAL} {{id: $journal, lane: lane, writer: $journal, committed: false}})",
            journal=self._id,
            lanes=self.lanes,
        )

    def write(self, *lanes: Iterable[Batch]) -> list[int]:
        stopped = threading.Event()

        def write_lane(lane: int) -> list[int]:
            batches = takewhile(lambda _: not stopped.is_set(), lanes[lane])
            return [node for each in batches for node in self._transact(partial(self._write, each), lane)]

        if len(lanes) == 1:
            return write_lane(0)
        with ThreadPoolExecutor(self.lanes) as pool:
            try:
                writing = [pool.submit(write_lane, lane) for lane in range(len(lanes))]
                wait(writing, return_when=FIRST_EXCEPTION)
            finally:
                stopped.set()
        return [node for each in writing for node in each.result()]

    def commit(self, catalog: Values) -> None:
        statement = f"{_LANES} SET j.committed = true, j += $catalog"
        self._transact(lambda each: each.run(statement, journal=self._id, catalog=catalog).consume())
        self.committed = True

    def settle(self) -> Values:
        """Give what the catalog is to be given. The journal is gone once the guard commits."""
        entries = self._transact(lambda each: read_entries(each, self._id))
        due = [each for each in entries if each.redo == self.committed]
        # Undoing goes back a batch at a time, through states that the server has taken before.
        for _, batch in groupby(due if self.committed else reversed(due), attrgetter("batch")):
            self._carry_out(list(batch))
        spent = (each for each in entries if each.redo != self.committed)
        for _, batches in groupby(spent, _dropped_with):
            self._transact(partial(drop, entries=list(batches)))
        closing = f"{_LANES} WITH j, properties(j) AS held DELETE j RETURN held"
        held = self._guard.run(closing, journal=self._id).value()
        return {key: value for lane in held for key, value in lane.items() if key not in _OWN_KEYS}

    def _write(self, batch: Batch, transaction: Transaction) -> list[int]:
        return write_with_entries(transaction, batch, self._id, next(self._places))

    def _carry_out(self, entries: Sequence[Entry]) -> None:
        def whole(transaction: Transaction) -> None:
            carry_out(transaction, entries)
            drop(transaction, entries)

        try:
            self._transact(whole)
        except OutOfMemoryError:  # What is deleted may have large values.
            for entry in entries:
                for start in range(0, entry.size, _PIECE):
                    self._transact(partial(carry_out, entries=[entry], start=start, stop=start + _PIECE))
                self._transact(partial(drop, entries=[entry]))

    def _transact(self, work: Callable[[Transaction], _Result], lane: int = 0) -> _Result:
        held = [lane]

        def fenced(transaction: Transaction) -> _Result:
            # Two lanes may deadlock, so a batch that is tried again holds them all.
            lanes, held[:] = held.copy(), range(self.lanes)
            locking = (
                f"UNWIND $lanes AS lane {_LANES} WHERE j.lane = lane SET j.writer = j.writer RETURN j.writer"
            )
            if set(transaction.run(locking, journal=self._id, lanes=lanes).value()) != {self._writer}:
                uri = self._connection.login.uri
                raise StoreError(f"the lock on {uri} was lost, and another process has taken over: try again")
            return work(transaction)

        with self._guarding:  # A proxy would hang up on an idle guard.
            self._guard.run("RETURN 1").consume()
        return self._connection.write(fenced, seconds=_BATCH_SECONDS)


def _dropped_with(entry: Entry) -> tuple[str, int]:
    return entry.action, entry.batch if entry.action == "restore" else entry.batch // _DROPPED_AT_ONCE
