"""Deleting the relationships and nodes that we wrote, in one transaction, and never anybody else's."""

from collections.abc import Mapping

from reasoner.adapters.neo4j.batches import for_each
from reasoner.adapters.neo4j.connection import Transaction
from reasoner.adapters.neo4j.facts import stored_rows
from reasoner.adapters.neo4j.layout import Node, View
from reasoner.adapters.neo4j.properties.placement import ON_RELATIONSHIPS
from reasoner.adapters.neo4j.reading import read_catalog, read_nodes
from reasoner.adapters.store import Removal
from reasoner.errors import StoreError

REJECT_INSTEAD = "use `reasoner reject` to have a fact count as false in this workspace"

_NODE = "MATCH (n) WHERE elementId(n) = row[0]"
_THEIRS = f"{_NODE} MATCH (n)-[r]-() WHERE NOT {ON_RELATIONSHIPS.is_ours('r')} RETURN n.id, type(r) LIMIT 1"
# Only ours are deleted by name, so a relationship that somebody adds meanwhile makes the commit fail.
_DELETE_OURS = f"{_NODE} MATCH (n)-[r]-() WHERE {ON_RELATIONSHIPS.is_ours('r')} WITH DISTINCT r DELETE r"


def remove_from(transaction: Transaction, view: View, removal: Removal) -> bool:
    """Delete what a removal names, and tell whether any of it was there."""
    read_catalog(transaction, lock=True)
    nodes = read_nodes(transaction, view).nodes
    relationships = _relationships(transaction, view, nodes, removal)
    going = {each: nodes[each] for each in removal.entities if each in nodes}
    if theirs := [each for each, node in going.items() if not node.ours]:
        raise _refusal(f"{theirs[0]!r} is a node")
    rows = [[node.element_id] for node in going.values()]
    for entity, kind in for_each(transaction, rows, _THEIRS):
        raise _refusal(f"{entity!r} has a {kind} relationship")
    for_each(transaction, zip(relationships), "MATCH ()-[r]->() WHERE elementId(r) = row[0] DELETE r")
    for_each(transaction, rows, _DELETE_OURS)
    for_each(transaction, rows, f"{_NODE} DELETE n")
    return bool(relationships or going)


def _relationships(
    transaction: Transaction, view: View, nodes: Mapping[str, Node], removal: Removal
) -> list[str]:
    """The element ids of those that state the removal's facts."""
    named = {
        (nodes[head].element_id, relation, nodes[tail].element_id): f"{relation}({head!r}, {tail!r})"
        for head, relation, tail in removal.facts
        if head in nodes and tail in nodes
    }
    found = []
    for row, stating in stored_rows(transaction, view, {relation for _, relation, _ in named}).items():
        if row[:3] in named and removal.split in (None, row[3]):
            if not all(each.ours for each in stating):
                raise _refusal(f"{named[row[:3]]} is a relationship")
            found += [each.element_id for each in stating]
    return found


def _refusal(what: str) -> StoreError:
    return StoreError(f"{what} that reasoner did not write, so nothing was removed: {REJECT_INSTEAD}")
