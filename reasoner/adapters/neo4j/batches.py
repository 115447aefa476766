"""Writing many rows with few statements.

Labels and relationship types are written into the statements, escaped. They are never dynamic, as in
`$(row[1])`: some releases give every relationship the first row's type that way, and older ones lack it.
Planning a statement takes as long as writing thousands of rows, so the rarer names share statements.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Sized
from itertools import islice, zip_longest
from math import isqrt
from typing import Any

from reasoner.adapters.neo4j.connection import Transaction
from reasoner.adapters.neo4j.layout import escape

_BATCH = 10_000
VALUES_BATCH = 1_000
"""For rows with properties, any of which may be an embedding."""
_IDLE_STEPS = 100_000
"""How often a shared statement may pass over a name that is not the row's own."""
_MOST_LABELS, _MOST_TYPES = 200, 50
"""The names in one statement. More make it no quicker to plan."""

NewFact = tuple[str, str, str, str | None, float | None]
"""The element ids of the head and the tail, the split, the document and the confidence."""
NewEdge = tuple[*NewFact, Mapping[str, Any]]
"""The same, and further keys with their values."""


def for_each(
    transaction: Transaction, rows: Iterable[Iterable[Any]], statement: str, size: int = _BATCH, **shared: Any
) -> list[list[Any]]:
    """Run a statement for each `row`, a batch at a time, and give what it returns."""
    returned, remaining = [], map(tuple, rows)  # The driver takes no named tuples.
    while batch := list(islice(remaining, size)):
        returned += transaction.run(f"UNWIND $rows AS row {statement}", shared, rows=batch).values()
    return returned


def add_labels(transaction: Transaction, members: Mapping[str, Sequence[str]]) -> None:
    """Give each label to its members, which are element ids."""
    for labels in _sharing(members, lambda size: min(_MOST_LABELS, _IDLE_STEPS // size)):
        # A row has one node for each label that has any left. Setting a label on null does nothing.
        statement = f"""
            CALL {{
                WITH row UNWIND range(0, size(row) - 1) AS place
                OPTIONAL MATCH (n) WHERE elementId(n) = row[place]
                WITH n ORDER BY place RETURN [boxed IN collect([n]) | boxed[0]] AS nodes
            }}
            WITH {", ".join(f"nodes[{place}] AS n{place}" for place in range(len(labels)))}
            SET {", ".join(f"n{place}:{escape(label)}" for place, label in enumerate(labels))}
        """
        rows = (filter(None, row) for row in zip_longest(*(members[label] for label in labels)))
        for_each(transaction, rows, statement, _BATCH // len(labels))


def create_facts(transaction: Transaction, facts: Mapping[str, Sequence[NewFact]]) -> None:
    """Create a relationship for each fact of each relation."""
    _create(transaction, facts, "", _BATCH)


def create_edges(transaction: Transaction, edges: Mapping[str, Sequence[NewEdge]]) -> None:
    _create(transaction, edges, " SET r += row[6]", VALUES_BATCH)


def _create(
    transaction: Transaction, facts: Mapping[str, Sequence[NewFact | NewEdge]], setting: str, batch: int
) -> None:
    for relations in _sharing(facts, lambda size: min(_MOST_TYPES, isqrt(_IDLE_STEPS // size))):
        creations = (
            f"FOREACH (_ IN CASE row[0] WHEN {place} THEN [1] END | CREATE (h)-[r:{escape(relation)} "
            f"{{reasoner: true, split: row[3], document: row[4], confidence: row[5]}}]->(t){setting})"
            for place, relation in enumerate(relations)
        )
        ends = "MATCH (h) WHERE elementId(h) = row[1] MATCH (t) WHERE elementId(t) = row[2]"
        rows = ((place, *fact) for place, relation in enumerate(relations) for fact in facts[relation])
        for_each(transaction, rows, "\n".join([ends, *creations]), batch)


def _sharing(groups: Mapping[str, Sized], room: Callable[[int], int]) -> Iterator[list[str]]:
    """The names that share each statement, commonest first. `room` says how many, from the first's rows."""
    names = iter(sorted(groups, key=lambda name: -len(groups[name])))
    for first in names:
        yield [first, *islice(names, max(0, room(len(groups[first])) - 1))]
