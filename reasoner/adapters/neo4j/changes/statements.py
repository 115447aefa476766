"""The Cypher that creates nodes and relationships and gives labels, for many of them at once.

Labels and relationship types are written into the statements, escaped. They are never dynamic, as in
`$(row[1])`: some releases give every relationship the first row's type that way, and older ones lack it.
Planning a statement takes as long as writing thousands of rows, so the rarer names share statements.
"""

from collections.abc import Callable, Iterator, Mapping
from itertools import islice
from math import isqrt
from typing import NamedTuple, TypeVar

import numpy as np

from reasoner.adapters.neo4j.changes.batches import each_of
from reasoner.adapters.neo4j.layout import ENTITY, escape
from reasoner.graph import Facts, Graph, Split
from reasoner.graph.arrays import Ints

COMMON = 10_000
"""A label with so many members is worth a statement that creates nodes with it."""
_IDLE_STEPS = 100_000
"""How often a shared statement may pass over a name that is not the row's own."""
_MOST_LABELS, _MOST_TYPES = 200, 50
"""The names in one statement. More make it no quicker to plan."""

_ENDS = f"{each_of('$heads')} MATCH (h) WHERE id(h) = $heads[i] MATCH (t) WHERE id(t) = $tails[i]"
_SPLIT = f"coalesce($splits[i], '{Split.TRAIN}')"
_LAYOUT = f"{{reasoner: true, split: {_SPLIT}, document: $documents[i], confidence: $confidences[i]}}"

_Name = TypeVar("_Name")


class Sharing(NamedTuple):
    statements: list[str]
    statement: Ints
    """[relations] the one that names each."""
    place: Ints
    """[relations] what stands for each in `$types`."""


def for_nodes(label: str | None) -> str:
    labels = ENTITY if label is None else f"{ENTITY}:{escape(label)}"
    return f"{each_of('$ids')} CREATE (x:{labels} {{id: $ids[i], name: $names[i], document: $homes[i]}})"


def for_labels(counts: Mapping[str, int]) -> Iterator[tuple[str, list[str]]]:
    """Statements with their labels. Each of `$rows` has one node for each of those that has any left."""
    for labels in _sharing(counts, lambda count: min(_MOST_LABELS, _IDLE_STEPS // count)):
        # Setting a label on null does nothing.
        statement = f"""
            UNWIND $rows AS row
            CALL {{
                WITH row UNWIND range(0, size(row) - 1) AS place
                OPTIONAL MATCH (n) WHERE id(n) = row[place]
                WITH n ORDER BY place RETURN [boxed IN collect([n]) | boxed[0]] AS nodes
            }}
            WITH {", ".join(f"nodes[{place}] AS n{place}" for place in range(len(labels)))}
            SET {", ".join(f"n{place}:{escape(label)}" for place, label in enumerate(labels))}
        """
        yield statement, labels


def for_relationships(graph: Graph, facts: Facts, with_values: bool) -> Sharing:
    names, counts = graph.relations.ids, dict(enumerate(np.bincount(facts.relation).tolist()))
    sharing = Sharing([], np.zeros(len(names), np.int64), np.zeros(len(names), np.int64))
    for relations in _sharing(counts, lambda count: min(_MOST_TYPES, isqrt(_IDLE_STEPS // count))):
        sharing.statement[relations], sharing.place[relations] = (
            len(sharing.statements),
            range(len(relations)),
        )
        creations = [f"CREATE (h)-[x:{escape(names[each])} {_LAYOUT}]->(t)" for each in relations]
        branches = " UNION ALL ".join(
            f"WITH h, t, i UNWIND CASE coalesce($types[i], 0) WHEN {place} THEN [1] END AS _ {each} RETURN x"
            for place, each in enumerate(creations)
        )
        creating = creations[0] if len(creations) == 1 else f"CALL {{ {branches} }}"
        sharing.statements.append(f"{_ENDS} {creating}{' SET x += $values[i]' if with_values else ''}")
    return sharing


def _sharing(counts: Mapping[_Name, int], room: Callable[[int], int]) -> Iterator[list[_Name]]:
    """The names that share each statement, commonest first. `room` says how many, from the first's rows."""
    names = iter(sorted(filter(counts.get, counts), key=lambda name: -counts[name]))
    for first in names:
        yield [first, *islice(names, max(0, room(counts[first]) - 1))]
