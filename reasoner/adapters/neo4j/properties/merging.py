"""Which of the values that a load brings are new to a database."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from reasoner.adapters.neo4j.connection import Transaction, for_each
from reasoner.adapters.neo4j.layout import Node, Values
from reasoner.adapters.neo4j.properties.placement import (
    ON_NODES,
    ON_RELATIONSHIPS,
    PLACE,
    Placement,
    loading_order,
)
from reasoner.adapters.neo4j.properties.values import as_read, from_driver
from reasoner.adapters.parallel_edges import Record, counterparts
from reasoner.errors import StoreError
from reasoner.graph import Graph
from reasoner.graph.graph import edge_facts
from reasoner.graph.properties import Value

_BATCH = 1_000
"""Any of the values may be an embedding."""
_NODE = "MATCH (x) WHERE id(x) = row[0]"
_RELATIONSHIP = "MATCH ()-[x]->() WHERE id(x) = row[0]"


class Relationship(NamedTuple):
    """A stored one."""

    number: int
    confidence: float
    place: int | None
    """Where it stands among our parallel edges, or None if it is someone else's."""

    @property
    def ours(self) -> bool:
        return self.place is not None


def merge_entity_values(
    transaction: Transaction, graph: Graph, stored: Mapping[str, Node]
) -> list[tuple[int, Values]]:
    """The entities with values that are new or differ, and those values by their keys."""
    given, identifiers = graph.properties.records(), graph.entities.ids
    old = {entity: node for entity in given if (node := stored.get(identifiers[entity]))}
    keys = list({*graph.properties, *map(ON_NODES.key, graph.properties)})
    records = _read_records(transaction, _NODE, ON_NODES, (node.number for node in old.values()), keys)
    changes: list[tuple[int, Values]] = []
    for entity, record in given.items():
        held = records.get(old[entity].number, {}) if entity in old else {}
        if entity not in old or old[entity].ours:
            # Python takes 1 for 1.0 and for True, and `repr` does not.
            new = {
                name: value
                for name, value in record.items()
                if name not in held or repr(value) != repr(held[name])
            }
            changes += [(entity, ON_NODES.keyed(new))] if new else []
        elif differing := [name for name, value in record.items() if value != held.get(name)]:
            raise _refusal(f"{identifiers[entity]!r} is a node", differing[0])
    return changes


def edges_by_fact(graph: Graph) -> dict[int, list[Record]]:
    """The values of the edges of each row of `graph.facts` that has any, in the order of their loading."""
    edges: dict[int, list[Record]] = defaultdict(list)
    for relation, each in graph.edges.items():
        facts = edge_facts(graph, relation).tolist()
        for edge, record in sorted(each.properties.records().items()):
            if facts[edge] >= 0:
                edges[facts[edge]].append(record)
    return dict(edges)


@dataclass
class EdgeMerger:
    """It joins given edges to stored ones, a fact at a time, and counts what is new."""

    _records: Mapping[int, Record]
    values: int = 0
    parallel: int = 0
    filled: list[tuple[int, Values]] = field(default_factory=list)
    """What stored relationships gain."""

    @classmethod
    def over(cls, transaction: Transaction, stored: Iterable[Relationship]) -> "EdgeMerger":
        numbers = (each.number for each in stored)
        return cls(_read_records(transaction, _RELATIONSHIP, ON_RELATIONSHIPS, numbers))

    def merge(
        self, fact: str, holds: bool, stored: Iterable[Relationship], given: Sequence[Record]
    ) -> list[dict[str, Any]]:
        """Note what stored relationships gain, and give the keys and values of each that is to be created."""
        ordered = sorted(stored, key=lambda each: loading_order(each.place, str(each.number)))
        counting = [each for each in ordered if each.ours or each.confidence or not holds]
        edges = [each for each in counting if self._records[each.number]]
        new = []
        twins = counterparts([self._records[each.number] for each in edges], given)
        for record, twin in zip(given, twins, strict=True):
            if twin is None or not self._fill(fact, edges[twin], record):
                new.append(record)
        self.values += sum(map(len, new))
        self.parallel += len(new) if edges else len(new[1:])
        first = 1 + max((each.place for each in edges if each.place is not None), default=-1)
        placed = [
            ON_RELATIONSHIPS.keyed(record) | {PLACE: place or None} for place, record in enumerate(new, first)
        ]
        bare = [each.number for each in counting if each.ours and not self._records[each.number]]
        self.filled += zip(bare, placed, strict=False)
        return placed[len(bare) :]

    def _fill(self, fact: str, edge: Relationship, record: Record) -> bool:
        """Give a stored edge what it lacks. False if the record must lie beside it, as one of ours."""
        lacking = {name: value for name, value in record.items() if name not in self._records[edge.number]}
        if lacking and not edge.ours:
            if len(lacking) == len(record):
                return False
            # A relationship of ours beside it would repeat the values that they share, and so double a sum.
            raise _refusal(f"{fact} is a relationship", next(iter(lacking)))
        if lacking:
            self.filled.append((edge.number, ON_RELATIONSHIPS.keyed(lacking)))
            self.values += len(lacking)
        return True


def _read_records(
    transaction: Transaction,
    match: str,
    placement: Placement,
    numbers: Iterable[int],
    keys: Sequence[str] | None = None,
) -> dict[int, dict[str, Value]]:
    """The values of some nodes or relationships by name: those under `keys`, or else all."""
    pairs = f"[key IN keys(x) WHERE coalesce(key IN $keys, true) | [key, {as_read('x[key]')}]]"
    statement = f"{match} RETURN row[0], {placement.is_ours('x')}, {pairs}"
    rows = for_each(transaction, zip(numbers), statement, _BATCH, keys=keys)
    return {
        number: {
            name: value
            for key, given in held
            if (name := placement.name(key, ours)) is not None and (value := from_driver(given)) is not None
        }
        for number, ours, held in rows
    }


def _refusal(what: str, name: str) -> StoreError:
    problem = f"that reasoner did not write, so it cannot be given a value of {name!r}"
    return StoreError(f"{what} {problem}; nothing was changed")
