"""Merging a graph into a database: in batches, but in one transaction, so all of it shows or none."""

import json
from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

from reasoner.adapters.neo4j.batches import add_labels, for_each
from reasoner.adapters.neo4j.connection import Connection, Transaction
from reasoner.adapters.neo4j.facts import merge_facts, stored_rows
from reasoner.adapters.neo4j.layout import CATALOG, ENTITY, PREDICTED, Node, View
from reasoner.adapters.neo4j.properties.merging import merge_entity_values
from reasoner.adapters.neo4j.reading import FORMAT, PLAIN_FORMAT, read_catalog, read_nodes
from reasoner.adapters.store import Added
from reasoner.errors import StoreError
from reasoner.graph import NO_DOCUMENT, Graph

_SCHEMA = (
    f"CREATE CONSTRAINT reasoner_entity IF NOT EXISTS FOR (n:{ENTITY}) REQUIRE n.id IS UNIQUE",
    f"CREATE CONSTRAINT reasoner_catalog IF NOT EXISTS FOR (c:{CATALOG}) REQUIRE c.format IS UNIQUE",
    f"MATCH (old:{CATALOG}) WITH count(old) AS catalogs WHERE catalogs = 0 "
    f"MERGE (c:{CATALOG} {{format: {PLAIN_FORMAT}}}) ON CREATE SET c.relations = '{{}}'",
)
_CREATE_NODE = f"""
    CREATE (n:{ENTITY} {{id: row[0], name: row[1], document: row[2]}}) RETURN collect([n.id, elementId(n)])
"""
_UPDATE_NODE = f"""
    MATCH (n:{ENTITY} {{id: row[0]}})
    SET n.name = coalesce(row[1], n.name), n.document = coalesce(row[2], n.document)
"""


class _Change(NamedTuple):
    """What is new to a node."""

    identifier: str
    name: str | None
    home: str | None
    types: list[str]


def write_graph(connection: Connection, view: View, graph: Graph) -> Added:
    reserved = (
        [PREDICTED] if PREDICTED in graph.relations else [t for t in (ENTITY, CATALOG) if t in graph.types]
    )
    if reserved:
        raise StoreError(f"the name {reserved[0]} is reserved in Neo4j: rename it, and load again")
    for statement in _SCHEMA:
        connection.run(statement)
    # Some releases count the lock as a change, which would move the revision.
    added, _ = connection.write(lambda each: _merge(each, view, graph), commit_if=lambda merged: merged[1])
    return added


def _merge(transaction: Transaction, view: View, graph: Graph) -> tuple[Added, bool]:
    """Write what the database lacks. Give what was added, and whether anything at all was changed."""
    catalog = read_catalog(transaction, lock=True)
    stored = read_nodes(transaction, view).nodes
    element_ids, written = _merge_nodes(transaction, graph, stored)
    values = merge_entity_values(transaction, graph, element_ids, stored)
    rows = stored_rows(transaction, view, graph.relations)
    known = {*catalog, *(row[1] for row in rows)}
    of_facts, aligned = merge_facts(transaction, graph, element_ids, rows)
    if values := values + of_facts.properties:
        transaction.run(f"MATCH (c:{CATALOG}) SET c.format = {FORMAT}")
    names = graph.relations.labels
    relations = catalog | {each: names.get(each, catalog.get(each)) for each in graph.relations}
    if relations != catalog:
        transaction.run(f"MATCH (c:{CATALOG}) SET c.relations = $json", json=json.dumps(relations))
    added = replace(
        of_facts,
        entities=sum(each not in stored for each in graph.entities),
        relations=sum(each not in known for each in graph.relations),
        properties=values,
        types=sum(len(node.types) for node in written),
        labels=sum(node.name is not None for node in written)
        + sum(name != catalog.get(each) for each, name in names.items()),
    )
    return added, bool(written or aligned or added != Added() or relations != catalog)


def _merge_nodes(
    transaction: Transaction, graph: Graph, stored: dict[str, Node]
) -> tuple[list[str], list[_Change]]:
    """Create and update nodes. Give each entity's element id, and what was written."""
    typings: list[list[str]] = [[] for _ in graph.entities]
    for entity, entity_type in graph.typings.tolist():
        typings[entity].append(graph.types.ids[entity_type])
    created, updated = [], []
    for identifier, types, number in zip(graph.entities, typings, graph.homes.tolist(), strict=True):
        name = graph.entities.labels.get(identifier)
        home = None if number == NO_DOCUMENT else graph.documents.ids[number]
        if (node := stored.get(identifier)) is None:
            created.append(_Change(identifier, name, home, types))
            continue
        name = None if name == node.properties.get("name") else name
        home = None if home == node.home else home
        types = [each for each in types if each not in node.labels]
        if name or home or types:
            if not node.ours:
                problem = "is a node that reasoner did not write, so it cannot be given a label or a type"
                raise StoreError(f"{identifier!r} {problem}; nothing was changed")
            updated.append(_Change(identifier, name, home, types))
    element_ids = {identifier: node.element_id for identifier, node in stored.items()}
    for (pairs,) in for_each(transaction, (node[:3] for node in created), _CREATE_NODE):
        element_ids.update(pairs)
    for_each(transaction, (node[:3] for node in updated if node.name or node.home), _UPDATE_NODE)
    members = defaultdict(list)
    for change in created + updated:
        for label in change.types:
            members[label].append(element_ids[change.identifier])
    add_labels(transaction, members)
    return [element_ids[each] for each in graph.entities], created + updated
