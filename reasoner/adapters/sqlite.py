"""The embedded store: one SQLite file, in WAL mode so that readers never wait for a writer."""

import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any
from uuid import uuid4

import numpy as np
from numpy.typing import NDArray

from reasoner.adapters.store import Added, Written
from reasoner.errors import InputError, StoreError
from reasoner.grammar.formula import Query
from reasoner.graph import NO_DOCUMENT, Facts, Graph, Ints, Split, Vocabulary
from reasoner.graph.paths import PathRequest, PathScope, PathStatistics

if TYPE_CHECKING:
    from reasoner.graph.path_counter import PathCounter

# Names are numbered from 0 without gaps, so the numbers in the tables are the graph's own.
# `add` keeps identifiers distinct itself: filling an index of them would take longer than the facts do.
_NAME = "number INTEGER PRIMARY KEY, id TEXT NOT NULL, label TEXT"
_SCHEMA = f"""
PRAGMA journal_mode = WAL;
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS entity ({_NAME}, home INTEGER NOT NULL DEFAULT {NO_DOCUMENT});
CREATE TABLE IF NOT EXISTS relation ({_NAME});
CREATE TABLE IF NOT EXISTS type ({_NAME});
CREATE TABLE IF NOT EXISTS document ({_NAME});
CREATE TABLE IF NOT EXISTS typing (entity INTEGER, type INTEGER, PRIMARY KEY (entity, type)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS fact (
    relation INTEGER, head INTEGER, tail INTEGER, split INTEGER, document INTEGER, confidence REAL NOT NULL,
    PRIMARY KEY (relation, head, tail, split, document)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS predicted (
    head TEXT, relation TEXT, tail TEXT, score REAL NOT NULL, model TEXT NOT NULL,
    PRIMARY KEY (head, relation, tail)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS revision AS SELECT hex(randomblob(16)) AS token;
PRAGMA user_version = 1;
COMMIT;
"""
_FACT = np.dtype(
    {
        "names": ["relation", "head", "tail", "split", "document", "confidence"],
        "formats": ["i4", "i4", "i4", "i1", "i4", "f8"],
    }
)
_MERGE_FACT = """
INSERT INTO fact VALUES {}
ON CONFLICT DO UPDATE SET confidence = excluded.confidence WHERE excluded.confidence > confidence
"""
_BATCH = 1_000
"""Rows in one statement, which is twice as quick as a statement for each."""
_PATIENCE_SECONDS = 30
_DAMAGED = "it is damaged; restore it from a backup, or delete it and load the graph again"


class SqliteStore:
    """A `Store` that needs no server. The file is made if it is not there."""

    def __init__(self, path: Path):
        self._path = path
        self._turn = threading.RLock()
        self._graph_at = lru_cache(1)(lambda revision: self.read())
        self._counter_at = lru_cache(1)(self._counter)
        with self._explaining():
            self._db = sqlite3.connect(path, _PATIENCE_SECONDS, isolation_level=None, check_same_thread=False)
            if not self._value("PRAGMA user_version"):
                self._db.executescript(_SCHEMA)

    def add(self, graph: Graph) -> Added:
        with self._transaction("IMMEDIATE"):
            changes = self._db.total_changes
            entities, new_entities = self._number(graph.entities)
            relations, new_relations = self._number(graph.relations)
            types, _ = self._number(graph.types)
            # The last place, which is where NO_DOCUMENT points, maps it to itself.
            documents = np.append(self._number(graph.documents)[0], NO_DOCUMENT)
            local = graph.homes != NO_DOCUMENT
            homes = zip(entities[local].tolist(), documents[graph.homes[local]].tolist(), strict=True)
            self._db.executemany("UPDATE entity SET home = ?2 WHERE number = ?1 AND home != ?2", homes)
            typings = [entities[graph.typings[:, 0]], types[graph.typings[:, 1]]]
            new_facts, raised = self._merge(graph.facts, entities, relations, documents)
            added = Added(
                entities=new_entities,
                relations=new_relations,
                facts=new_facts,
                raised=raised,
                types=self._insert("INSERT OR IGNORE INTO typing VALUES {}", typings),
                labels=self._label(graph.entities, entities) + self._label(graph.relations, relations),
            )
            if self._db.total_changes > changes:
                self._db.execute("UPDATE revision SET token = ?", [uuid4().hex])
        return added

    def read(self, since: Split = Split.TRAIN) -> Graph:
        with self._transaction("DEFERRED"), suppress(TypeError, ValueError, OverflowError):
            condition = f"WHERE split >= {since:d}" if since else ""  # A damaged split must still be seen.
            rows = np.fromiter(self._db.execute(f"SELECT * FROM fact {condition}"), _FACT)
            graph = Graph(
                entities=self._vocabulary("entity"),
                relations=self._vocabulary("relation"),
                types=self._vocabulary("type"),
                documents=self._vocabulary("document"),
                facts=Facts(**{column: rows[column].copy() for column in _FACT.names or ()}),
                typings=self._integers("SELECT * FROM typing").reshape(-1, 2),
                homes=self._integers("SELECT home FROM entity ORDER BY number"),
            )
            if _is_sound(graph):
                return graph
        raise StoreError(f"cannot use {self._path}: {_DAMAGED}")

    def revision(self) -> str:
        with self._explaining():
            return str(self._value("SELECT token FROM revision"))

    def answers(self, query: Query, up_to: Split) -> set[tuple[str, ...]]:
        from reasoner.logic.known import known_answers

        graph = self._graph_at(self.revision()).up_to(up_to)
        return {tuple(graph.entities.ids[each] for each in row) for row in known_answers(query, graph)}

    def path_statistics(self, request: PathRequest, scope: PathScope) -> PathStatistics:
        with self._turn:
            counter = self._counter_at(self.revision(), scope)
        return counter.count(request)

    def write_predictions(self, rows: Sequence[Written]) -> None:
        with self._transaction("IMMEDIATE"):
            self._db.executemany("REPLACE INTO predicted VALUES (?, ?, ?, ?, ?)", rows)

    def predictions(self) -> list[Written]:
        with self._explaining():
            return list(map(Written._make, self._db.execute("SELECT * FROM predicted")))

    def remove_predictions(self) -> int:
        with self._transaction("IMMEDIATE"):
            return self._db.execute("DELETE FROM predicted").rowcount

    def close(self) -> None:
        self._db.close()

    def _counter(self, revision: str, scope: PathScope) -> "PathCounter":
        from reasoner.graph.path_counter import PathCounter

        return PathCounter.within(self._graph_at(revision), scope)

    def _number(self, names: Vocabulary) -> tuple[Ints, int]:
        """The stored number of each identifier, and how many of them were new."""
        stored = dict(self._db.execute(f"SELECT id, number FROM {names.kind}"))
        unseen = (each for each in names if each not in stored)
        new = {identifier: number for number, identifier in enumerate(unseen, len(stored))}
        self._db.executemany(f"INSERT INTO {names.kind} (id, number) VALUES (?, ?)", new.items())
        stored |= new
        return np.array([stored[each] for each in names], np.int32), len(new)

    def _label(self, names: Vocabulary, numbers: Ints) -> int:
        statement = f"UPDATE {names.kind} SET label = ?2 WHERE number = ?1 AND label IS NOT ?2"
        labels = ((int(numbers[names.index(each)]), label) for each, label in names.labels.items())
        return self._db.executemany(statement, labels).rowcount

    def _merge(self, facts: Facts, entities: Ints, relations: Ints, documents: Ints) -> tuple[int, int]:
        """Store facts under the given numbers, and say how many rows were new and how many raised."""
        head, relation, tail = entities[facts.head], relations[facts.relation], entities[facts.tail]
        columns = [relation, head, tail, facts.split, documents[facts.document], facts.confidence]
        # Rows that arrive in the key's order fill one page after another, which is far quicker.
        order = (relation.astype(np.int64) << 32 | head).argsort()
        before = self._value("SELECT count(*) FROM fact")
        changed = self._insert(_MERGE_FACT, [column[order] for column in columns])
        new = self._value("SELECT count(*) FROM fact") - before
        return new, changed - new

    def _insert(self, statement: str, columns: Sequence[NDArray[Any]]) -> int:
        """Run a statement with the rows of some columns in place of its `{}`, and count the changes."""
        changed, places = 0, f"({', '.join('?' * len(columns))})"
        for start in range(0, len(columns[0]), _BATCH):
            rows = list(zip(*(column[start : start + _BATCH].tolist() for column in columns), strict=True))
            batch = statement.format(", ".join([places] * len(rows)))
            changed += self._db.execute(batch, list(chain.from_iterable(rows))).rowcount
        return changed

    def _vocabulary(self, kind: str) -> Vocabulary:
        ids = chain.from_iterable(self._db.execute(f"SELECT id FROM {kind} ORDER BY number"))
        labels = self._db.execute(f"SELECT id, label FROM {kind} WHERE label IS NOT NULL")
        return Vocabulary(kind, ids, dict(labels))

    def _integers(self, statement: str) -> Ints:
        return np.fromiter(chain.from_iterable(self._db.execute(statement)), np.int32)

    def _value(self, statement: str) -> Any:
        return self._db.execute(statement).fetchall()[0][0]

    @contextmanager
    def _transaction(self, mode: str) -> Iterator[None]:
        with self._explaining(), self._db:
            self._db.execute(f"BEGIN {mode}")
            yield

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            with self._turn:
                yield
        except UnicodeEncodeError as error:
            raise InputError(f"{error.object!r} is not valid Unicode text") from None
        except (UnicodeDecodeError, IndexError) as error:  # From a garbled schema, or a lost revision.
            raise StoreError(f"cannot use {self._path}: {_DAMAGED}") from error
        except sqlite3.DatabaseError as error:
            match getattr(error, "sqlite_errorcode", 0) & 0xFF:
                case sqlite3.SQLITE_BUSY:
                    problem = "another process is writing to it; try again when that has finished"
                case sqlite3.SQLITE_CORRUPT | sqlite3.SQLITE_NOTADB:
                    problem = _DAMAGED
                case _:
                    problem = f"{error}; nothing was changed"
            raise StoreError(f"cannot use {self._path}: {problem}") from error


def _is_sound(graph: Graph) -> bool:
    """SQLite keeps no checksums, and compiled loops would follow a wild number out of their arrays."""
    facts, names = graph.facts, (graph.entities, graph.relations, graph.types, graph.documents)
    entities, relations, types, documents = map(len, names)
    bounds = [
        *((column, 0, entities - 1) for column in (facts.head, facts.tail, graph.typings[:, 0])),
        *((column, NO_DOCUMENT, documents - 1) for column in (facts.document, graph.homes)),
        (facts.relation, 0, relations - 1),
        (facts.split, 0, Split.TEST),
        (facts.confidence, 0, 1),
        (graph.typings[:, 1], 0, types - 1),
    ]
    texts = chain(*names, graph.entities.labels.values(), graph.relations.labels.values())
    return set(map(type, texts)) <= {str} and all(((low <= c) & (c <= high)).all() for c, low, high in bounds)
