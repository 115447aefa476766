"""The tables of names, types and facts."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain
from sqlite3 import Connection
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from reasoner.adapters.sqlite.additions import in_key_order, is_uniform
from reasoner.adapters.sqlite.database import DamageError, value
from reasoner.adapters.store import Added
from reasoner.graph import NO_DOCUMENT, Facts, Graph, Ints, Split, Vocabulary
from reasoner.graph.builder import distinct_typings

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
_STRETCH = 32 * _BATCH
"""Rows that share a statement, so that preparing it takes little of their time."""


class Numbers(NamedTuple):
    """The store's number for each of a given graph's."""

    entities: Ints
    relations: Ints
    documents: Ints
    """The last place, which is where `NO_DOCUMENT` points, maps it to itself."""


def add_rows(db: Connection, graph: Graph) -> tuple[Added, Numbers, Graph]:
    """Merge in all of a graph but its properties. The last result is what `Addition.rows` holds."""
    entity_names, entities, new_entities = _number(db, graph.entities)
    relation_names, relations, new_relations = _number(db, graph.relations)
    type_names, types, _ = _number(db, Vocabulary("type", graph.types))
    document_names, documents, _ = _number(db, Vocabulary("document", graph.documents))
    numbers = Numbers(entities, relations, np.append(documents, np.int32(NO_DOCUMENT)))
    homes = np.full(len(entity_names), NO_DOCUMENT, np.int32)
    homes[entities] = numbers.documents[graph.homes]
    local = np.flatnonzero(homes != NO_DOCUMENT)
    db.executemany(
        "UPDATE entity SET home = ?2 WHERE number = ?1 AND home != ?2",
        zip(local.tolist(), homes[local].tolist(), strict=True),
    )
    typings = distinct_typings(np.stack([entities[graph.typings[:, 0]], types[graph.typings[:, 1]]], 1))
    # Rows that arrive in the key's order fill one page after another, which is far quicker.
    facts = in_key_order(_renumbered(graph.facts, numbers), len(entity_names))
    new_facts, raised = _merge(db, facts)
    added = Added(
        entities=new_entities,
        relations=new_relations,
        facts=new_facts,
        raised=raised,
        types=_insert(db, "INSERT OR IGNORE INTO typing VALUES {}", list(typings.T)),
        labels=_label(db, graph.entities, entities) + _label(db, graph.relations, relations),
    )
    rows = Graph(entity_names, relation_names, type_names, document_names, facts, typings, homes)
    return added, numbers, rows


def has_names(db: Connection) -> bool:
    kinds = "entity", "relation", "type", "document"
    return any(value(db, f"SELECT EXISTS (SELECT * FROM {kind})") for kind in kinds)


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


def _number(db: Connection, names: Vocabulary) -> tuple[Vocabulary, Ints, int]:
    """All that are then stored with the given labels, the number of each given one, and how many were new."""
    stored = Vocabulary(names.kind, _ids(db, names.kind))
    numbers = stored.indices(names).astype(np.int32)
    new = np.array(names.ids, object)[is_new := numbers < 0]
    numbers[is_new] = len(stored) + np.arange(len(new))
    _insert(db, f"INSERT INTO {names.kind} (id, number) VALUES {{}}", [new, numbers[is_new]])
    return Vocabulary(names.kind, chain(stored, new), names.labels), numbers, len(new)


def _label(db: Connection, names: Vocabulary, numbers: Ints) -> int:
    statement = f"UPDATE {names.kind} SET label = ?2 WHERE number = ?1 AND label IS NOT ?2"
    labels = ((int(numbers[names.index(each)]), label) for each, label in names.labels.items())
    return db.executemany(statement, labels).rowcount


def _renumbered(facts: Facts, numbers: Numbers) -> Facts:
    entities, relations, documents = numbers
    return Facts(
        head=entities[facts.head],
        relation=relations[facts.relation],
        tail=entities[facts.tail],
        confidence=facts.confidence.astype(np.float64, copy=False),
        split=facts.split.astype(np.int8, copy=False),
        document=documents[facts.document],
    )


def _merge(db: Connection, facts: Facts) -> tuple[int, int]:
    """Store facts, and say how many rows were new and how many raised."""
    before = value(db, "SELECT count(*) FROM fact")
    changed = _insert(db, _MERGE_FACT, [getattr(facts, column) for column in _FACT.names or ()])
    new = value(db, "SELECT count(*) FROM fact") - before
    return new, changed - new


def _insert(db: Connection, statement: str, columns: Sequence[NDArray[Any]]) -> int:
    """Run a statement with the rows of some columns in place of its `{}`, and count the changes.

    Binding a value takes about as long as storing it, so a whole number that fills a long stretch of its
    column, as a relation's does, is written into the statement.
    """
    changed = 0
    for first in range(0, len(columns[0]), _STRETCH):
        stretch = [column[first : first + _STRETCH] for column in columns]
        places = list(map(_place, stretch))
        row = f"({', '.join(places)})"
        bound = [column for column, place in zip(stretch, places, strict=True) if place == "?"]
        for start in range(0, len(stretch[0]), _BATCH):
            count = min(_BATCH, len(stretch[0]) - start)
            values = [None] * (count * len(bound))
            for at, column in enumerate(bound):
                values[at :: len(bound)] = column[start : start + count].tolist()
            changed += db.execute(statement.format(", ".join([row] * count)), values).rowcount
    return changed


def _place(column: NDArray[Any]) -> str:
    """What stands for a column's value in a statement."""
    is_fixed = column.dtype != object and column[0] % 1 == 0 and is_uniform(column)
    return str(int(column[0])) if is_fixed else "?"


def _ids(db: Connection, kind: str) -> Iterator[str]:
    return chain.from_iterable(db.execute(f"SELECT id FROM {kind} ORDER BY number"))


def _vocabulary(db: Connection, kind: str) -> Vocabulary:
    labels = db.execute(f"SELECT id, label FROM {kind} WHERE label IS NOT NULL")
    return Vocabulary(kind, _ids(db, kind), dict(labels))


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
