"""Deleting the relationships and nodes that we wrote, and never anybody else's."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from reasoner.adapters.neo4j.changes.batches import Delete, Element, Writer
from reasoner.adapters.neo4j.changes.memory import ELEMENT_BYTES, cut
from reasoner.adapters.neo4j.connection import Transaction, for_each
from reasoner.adapters.neo4j.layout import Node, Values, View
from reasoner.adapters.neo4j.properties.placement import ON_RELATIONSHIPS
from reasoner.adapters.neo4j.reading import read_nodes
from reasoner.adapters.neo4j.stored import THEIRS, find_relationships
from reasoner.adapters.store import Removal
from reasoner.errors import StoreError
from reasoner.graph import Vocabulary
from reasoner.graph.arrays import Ints, locate_rows

REJECT_INSTEAD = "use `reasoner reject` to have a fact count as false in this workspace"

_AROUND = "MATCH (n) WHERE id(n) = row[0] MATCH (n)-[r]-()"
_THEIRS = f"{_AROUND} WHERE NOT {ON_RELATIONSHIPS.is_ours('r')} RETURN n.id, type(r) LIMIT 1"


@dataclass(frozen=True)
class Deletion:
    """Relationships go by their numbers, so one that somebody adds meanwhile is never taken with a node."""

    relationships: Ints
    nodes: Ints
    catalog: Values = field(default_factory=dict)

    @property
    def size(self) -> int:
        return (len(self.relationships) + len(self.nodes)) * ELEMENT_BYTES

    def write(self, writer: Writer) -> None:
        for element, numbers in (Element.RELATIONSHIP, self.relationships), (Element.NODE, self.nodes):
            batches = cut(np.full(len(numbers), ELEMENT_BYTES), writer.batch_bytes)
            writer.write(Delete(element, numbers[rows].tolist()) for rows in batches)


def plan_removal(transaction: Transaction, view: View, removal: Removal) -> Deletion | None:
    """What is there of all that a removal names."""
    nodes = read_nodes(transaction, view).nodes
    relationships = [_stating(transaction, view, nodes, removal)]
    going = {each: nodes[each] for each in removal.entities if each in nodes}
    if theirs := [each for each, node in going.items() if not node.ours]:
        raise _refusal(f"{theirs[0]!r} is a node")
    numbers = [node.number for node in going.values()]
    for entity, kind in for_each(transaction, zip(numbers), _THEIRS):
        raise _refusal(f"{entity!r} has a {kind} relationship")
    for (around,) in for_each(transaction, zip(numbers), f"{_AROUND} RETURN collect(id(r))"):
        relationships.append(np.array(around, np.int64))
    deletion = Deletion(np.unique(np.concatenate(relationships)), np.array(numbers, np.int64))
    return deletion if deletion.size else None


def _stating(transaction: Transaction, view: View, nodes: Mapping[str, Node], removal: Removal) -> Ints:
    """The numbers of the relationships that state the removal's facts."""
    facts = [fact for fact in removal.facts if fact[0] in nodes and fact[2] in nodes]
    relations = Vocabulary("relation", dict.fromkeys(relation for _, relation, _ in facts))
    heads, tails = (np.array([nodes[fact[end]].number for fact in facts], np.int64) for end in (0, 2))
    found = find_relationships(transaction, view, relations, heads)
    named = [heads, relations.indices([relation for _, relation, _ in facts]), tails]
    fact = locate_rows(named, [found.head, found.relation, found.tail])
    going = (fact >= 0) & (True if removal.split is None else found.split == removal.split)
    if len(theirs := fact[going & (found.place == THEIRS)]):
        head, relation, tail = facts[theirs[0]]
        raise _refusal(f"{relation}({head!r}, {tail!r}) is a relationship")
    return found.number[going]


def _refusal(what: str) -> StoreError:
    return StoreError(f"{what} that reasoner did not write, so nothing was removed: {REJECT_INSTEAD}")
