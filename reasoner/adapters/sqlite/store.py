"""The `Store` on SQLite, in WAL mode so that readers never wait for a writer."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from sqlite3 import Connection
from typing import TYPE_CHECKING
from uuid import uuid4

from reasoner.adapters.sqlite.additions import Addition
from reasoner.adapters.sqlite.database import Database
from reasoner.adapters.sqlite.properties import add_properties, remove_properties, with_properties
from reasoner.adapters.sqlite.removing import remove_rows
from reasoner.adapters.sqlite.tables import SCHEMA, add_rows, has_names, read_revision, read_rows
from reasoner.adapters.store import Added, Removal, Written
from reasoner.errors import OutdatedError
from reasoner.grammar.formula import Query
from reasoner.graph import Graph, Split
from reasoner.graph.paths import PathRequest, PathScope, PathStatistics

if TYPE_CHECKING:
    from reasoner.graph.path_counter import PathCounter


class SqliteStore:
    """A `Store` that needs no server. The file is made if it is not there."""

    def __init__(self, path: Path):
        self._database = Database(path, SCHEMA)
        self._counting = threading.Lock()
        self._graph_at = lru_cache(1)(lambda revision: self.read())
        self._counter_at = lru_cache(1)(self._counter)

    def add(self, graph: Graph) -> Added:
        return self.add_and_tell(graph)[0]

    def add_and_tell(self, graph: Graph) -> tuple[Added, Addition]:
        """`add`, which also gives what it wrote."""
        with self._database.transaction("IMMEDIATE") as db:
            before = read_revision(db) if has_names(db) else None
            with _revising(db):
                added, numbers, rows = add_rows(db, graph)
                properties, parallel = add_properties(db, graph, numbers)
            addition = Addition(before, read_revision(db), rows)
        return replace(added, properties=properties, parallel=parallel), addition

    def remove(self, removal: Removal, dry_run: bool = False) -> None:
        if not dry_run:
            with self._database.transaction("IMMEDIATE") as db, _revising(db):
                remove_properties(db, remove_rows(db, removal))

    def read(self, since: Split = Split.TRAIN) -> Graph:
        with self._database.transaction() as db:
            return with_properties(db, self._database.path, read_rows(db, since))

    def with_properties(self, graph: Graph, revision: str) -> Graph:
        with self._database.transaction() as db:
            if read_revision(db) != revision:
                raise OutdatedError("the graph has just changed: try again")
            return with_properties(db, self._database.path, graph)

    def revision(self) -> str:
        with self._database.transaction() as db:
            return read_revision(db)

    def answers(self, query: Query, up_to: Split) -> set[tuple[str, ...]]:
        from reasoner.logic.known import known_answers

        graph = self._graph_at(self.revision()).up_to(up_to)
        return {tuple(graph.entities.ids[each] for each in row) for row in known_answers(query, graph)}

    def path_statistics(self, request: PathRequest, scope: PathScope) -> PathStatistics:
        with self._counting:
            counter = self._counter_at(self.revision(), scope)
        return counter.count(request)

    def write_predictions(self, rows: Sequence[Written]) -> None:
        with self._database.transaction("IMMEDIATE") as db:
            db.executemany("REPLACE INTO predicted VALUES (?, ?, ?, ?, ?)", rows)

    def predictions(self) -> list[Written]:
        with self._database.transaction() as db:
            return list(map(Written._make, db.execute("SELECT * FROM predicted")))

    def remove_predictions(self) -> int:
        with self._database.transaction("IMMEDIATE") as db:
            return db.execute("DELETE FROM predicted").rowcount

    def close(self) -> None:
        self._database.close()

    def _counter(self, revision: str, scope: PathScope) -> "PathCounter":
        from reasoner.graph.path_counter import PathCounter

        return PathCounter.within(self._graph_at(revision), scope)


@contextmanager
def _revising(db: Connection) -> Iterator[None]:
    """Make a new revision if the block changes anything."""
    changes = db.total_changes
    yield
    if db.total_changes > changes:
        db.execute("UPDATE revision SET token = ?", [uuid4().hex])
