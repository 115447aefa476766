"""Taking facts and entities out of the tables, whose names stay numbered from 0 without gaps."""

import json
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from sqlite3 import Connection

import numpy as np

from reasoner.adapters.sqlite.database import value
from reasoner.adapters.store import Removal
from reasoner.graph import NO_DOCUMENT, Ints, Mask, Split
from reasoner.graph.arrays import locate_rows

_USES = {
    "entity": [("fact", "head"), ("fact", "tail"), ("typing", "entity")],
    "type": [("typing", "type")],
    "document": [("fact", "document"), ("entity", "home")],
}
"""The tables and columns that hold the numbers of each kind of name."""
_LISTED = "(SELECT value FROM json_each(?1))"
_DELETE_FACT = """
DELETE FROM fact WHERE relation = ? AND head = ? AND tail = ? AND split = coalesce(?, split)
"""


@dataclass(frozen=True)
class Gone:
    """What a removal took out, in the numbers from before it."""

    pairs: Mapping[str, list[tuple[int, int]]]
    """The heads and tails of the facts that it named, by relation."""
    split: Split | None
    entities: Ints
    """The new number of each, or -1."""
    documents: Ints
    """Likewise. The last place, which is where `NO_DOCUMENT` points, maps it to itself."""

    def remaining(self, relation: str, edges: Ints) -> tuple[Mask, Ints]:
        """Which rows of a relation's edges stay, and those rows in the new numbers."""
        head, tail, split, document = edges.T
        pairs = np.array(self.pairs.get(relation, []), np.int32).reshape(-1, 2)
        named = (locate_rows(list(pairs.T), [head, tail]) >= 0) & (self.split is None or split == self.split)
        rows = np.stack([self.entities[head], self.entities[tail], split, self.documents[document]], 1)
        kept = ~named & (rows[:, :2] >= 0).all(1)
        return kept, rows[kept]


def remove_rows(db: Connection, removal: Removal) -> Gone:
    """Take out all that a removal names but the properties."""
    entities, relations = (
        dict(db.execute(f"SELECT id, number FROM {kind}")) for kind in ("entity", "relation")
    )
    pairs = defaultdict(list)
    for head, relation, tail in removal.facts:
        if head in entities and relation in relations and tail in entities:
            pairs[relation].append((entities[head], entities[tail]))
    for relation, ends in pairs.items():
        db.executemany(_DELETE_FACT, ((relations[relation], *pair, removal.split) for pair in sorted(ends)))
    if going := {entities[each] for each in removal.entities if each in entities}:
        names = f"(SELECT id FROM entity WHERE number IN {_LISTED})"
        for statement in (
            f"DELETE FROM predicted WHERE head IN {names} OR tail IN {names}",
            f"DELETE FROM fact WHERE head IN {_LISTED} OR tail IN {_LISTED}",
            f"DELETE FROM typing WHERE entity IN {_LISTED}",
        ):
            db.execute(statement, [json.dumps(list(going))])
    numbers = _drop_names(db, "entity", going)
    _drop_names(db, "type", _unused(db, "type") if going else ())
    documents = _drop_names(db, "document", _unused(db, "document"))
    return Gone(pairs, removal.split, numbers, np.append(documents, NO_DOCUMENT))


def _unused(db: Connection, kind: str) -> list[int]:
    unused = " AND ".join(f"number NOT IN (SELECT {column} FROM {table})" for table, column in _USES[kind])
    return [number for (number,) in db.execute(f"SELECT number FROM {kind} WHERE {unused}")]


def _drop_names(db: Connection, kind: str, going: Collection[int]) -> Ints:
    """Give each name's new number, or -1. The last names fill the gaps, so that few rows are rewritten."""
    numbers = np.arange(value(db, f"SELECT count(*) FROM {kind}"), dtype=np.int32)
    if not going:
        return numbers
    db.executemany(f"DELETE FROM {kind} WHERE number = ?", zip(going))
    numbers[list(going)], count = -1, len(numbers) - len(going)
    moving = np.flatnonzero(numbers >= count)
    numbers[moving] = np.flatnonzero(numbers[:count] < 0)
    db.execute("CREATE TEMP TABLE moved (old INTEGER PRIMARY KEY, new INTEGER)")
    db.executemany(
        "INSERT INTO moved VALUES (?, ?)", zip(moving.tolist(), numbers[moving].tolist(), strict=True)
    )
    for table, column in [(kind, "number"), *_USES[kind]]:
        moved = f"(SELECT new FROM moved WHERE old = {column})"
        db.execute(f"UPDATE {table} SET {column} = {moved} WHERE {column} >= ?", [count])
    db.execute("DROP TABLE moved")
    return numbers
