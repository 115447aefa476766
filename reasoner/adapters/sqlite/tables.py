"""The tables of names, types and facts."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import chain
from sqlite3 import Connection
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from reasoner.adapters.sqlite.database import DamageError, value
from reasoner.adapters.store import Added
from reasoner.graph import NO_DOCUMENT, Facts, Graph, Ints, Split, Vocabulary

# Names are numbered from 0 without gaps, so the numbers in the tables are the graph's own.
# `add` keeps identifiers distinct itself: filling an index of them would take longer than the facts do.
_NAME = "number INTEGER PRIMARY KEY, id TEXT NOT NULL, label TEXT"
SCHEMA = f"""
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


class Numbers(NamedTuple):
    """The store's number for each of a given graph's."""

    entities: Ints
    relations: Ints
    documents: Ints
    """The last place, which is where `NO_DOCUMENT` points, maps it to itself."""


def add_rows(db: Connection, graph: Graph) -> tuple[Added, Numbers]:
    """Merge in all of a graph but its properties."""
    entities, new_entities = _number(db, graph.entities)
    relations, new_relations = _number(db, graph.relations)
    types, _ = _number(db, graph.types)
    numbers = Numbers(entities, relations, np.append(_number(db, graph.documents)[0], NO_DOCUMENT))
    local = graph.homes != NO_DOCUMENT
    homes = zip(entities[local].tolist(), numbers.documents[graph.homes[local]].tolist(), strict=True)
    db.executemany("UPDATE entity SET home = ?2 WHERE number = ?1 AND home != ?2", homes)
    typings = [entities[graph.typings[:, 0]], types[graph.typings[:, 1]]]
    new_facts, raised = _merge(db, graph.facts, numbers)
    added = Added(
        entities=new_entities,
        relations=new_relations,
        facts=new_facts,
        raised=raised,
        types=_insert(db, "INSERT OR IGNORE INTO typing VALUES {}", typings),
        labels=_label(db, graph.entities, entities) + _label(db, graph.relations, relations),
    )
    return added, numbers


def read_rows(db: Connection, since: Split) -> Graph:
    """The graph without its properties."""
    with suppress(TypeError, ValueError, OverflowError):
        condition = f"WHERE split >= {since:d}" if since else ""  # A damaged split must still be seen.
        rows = np.fromiter(db.execute(f"SELECT * FROM fact {condition}"), _FACT)
        graph = Graph(
            entities=_vocabulary(db, "entity"),
            relations=_vocabulary(db, "relation"),
            types=_vocabulary(db, "type"),
            documents=_vocabulary(db, "document"),
            facts=Facts(**{column: rows[column].copy() for column in _FACT.names or ()}),
            typings=_integers(db, "SELECT * FROM typing").reshape(-1, 2),
            homes=_integers(db, "SELECT home FROM entity ORDER BY number"),
        )
        if _is_sound(graph):
            return graph
    raise DamageError


def read_revision(db: Connection) -> str:
    return str(value(db, "SELECT token FROM revision"))


def _number(db: Connection, names: Vocabulary) -> tuple[Ints, int]:
    """The stored number of each identifier, and how many of them were new."""
    stored = dict(db.execute(f"SELECT id, number FROM {names.kind}"))
    unseen = (each for each in names if each not in stored)
    new = {identifier: number for number, identifier in enumerate(unseen, len(stored))}
    db.executemany(f"INSERT INTO {names.kind} (id, number) VALUES (?, ?)", new.items())
    stored |= new
    return np.array([stored[each] for each in names], np.int32), len(new)


def _label(db: Connection, names: Vocabulary, numbers: Ints) -> int:
    statement = f"UPDATE {names.kind} SET label = ?2 WHERE number = ?1 AND label IS NOT ?2"
    labels = ((int(numbers[names.index(each)]), label) for each, label in names.labels.items())
    return db.executemany(statement, labels).rowcount


def _merge(db: Connection, facts: Facts, numbers: Numbers) -> tuple[int, int]:
    """Store facts under the given numbers, and say how many rows were new and how many raised."""
    entities, relations, documents = numbers
    head, relation, tail = entities[facts.head], relations[facts.relation], entities[facts.tail]
    columns = [relation, head, tail, facts.split, documents[facts.document], facts.confidence]
    # Rows that arrive in the key's order fill one page after another, which is far quicker.
    order = (relation.astype(np.int64) << 32 | head).argsort()
    before = value(db, "SELECT count(*) FROM fact")
    changed = _insert(db, _MERGE_FACT, [column[order] for column in columns])
    new = value(db, "SELECT count(*) FROM fact") - before
    return new, changed - new


def _insert(db: Connection, statement: str, columns: Sequence[NDArray[Any]]) -> int:
    """Run a statement with the rows of some columns in place of its `{}`, and count the changes."""
    changed, places = 0, f"({', '.join('?' * len(columns))})"
    for start in range(0, len(columns[0]), _BATCH):
        rows = list(zip(*(column[start : start + _BATCH].tolist() for column in columns), strict=True))
        batch = statement.format(", ".join([places] * len(rows)))
        changed += db.execute(batch, list(chain.from_iterable(rows))).rowcount
    return changed


def _vocabulary(db: Connection, kind: str) -> Vocabulary:
    ids = chain.from_iterable(db.execute(f"SELECT id FROM {kind} ORDER BY number"))
    labels = db.execute(f"SELECT id, label FROM {kind} WHERE label IS NOT NULL")
    return Vocabulary(kind, ids, dict(labels))


def _integers(db: Connection, statement: str) -> Ints:
    return np.fromiter(chain.from_iterable(db.execute(statement)), np.int32)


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
