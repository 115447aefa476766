"""Merging a graph into a database: what it lacks is worked out first, and then written all or nothing."""

import json
from collections import defaultdict
from dataclasses import replace

import numpy as np

from reasoner.adapters.neo4j.changes.addition import ABSENT, Addition
from reasoner.adapters.neo4j.connection import Connection, Transaction
from reasoner.adapters.neo4j.facts import merge_facts
from reasoner.adapters.neo4j.layout import (
    CATALOG,
    ENTITY,
    JOURNAL,
    JOURNAL_ENTRY,
    PREDICTED,
    Node,
    Values,
    View,
)
from reasoner.adapters.neo4j.properties.merging import merge_entity_values
from reasoner.adapters.neo4j.reading import FORMAT, PLAIN_FORMAT, read_catalog, read_nodes
from reasoner.adapters.neo4j.stored import stated_relations
from reasoner.adapters.store import Added
from reasoner.errors import StoreError
from reasoner.graph import NO_DOCUMENT, Graph
from reasoner.graph.arrays import Ints

_SCHEMA = (
    f"CREATE CONSTRAINT reasoner_entity IF NOT EXISTS FOR (n:{ENTITY}) REQUIRE n.id IS UNIQUE",
    f"CREATE CONSTRAINT reasoner_catalog IF NOT EXISTS FOR (c:{CATALOG}) REQUIRE c.format IS UNIQUE",
    f"MATCH (old:{CATALOG}) WITH count(old) AS catalogs WHERE catalogs = 0 "
    f"MERGE (c:{CATALOG} {{format: {PLAIN_FORMAT}}}) ON CREATE SET c.relations = '{{}}'",
)


def prepare(connection: Connection, graph: Graph) -> None:
    """Refuse a graph whose names the layout has taken, and give the database its constraints and catalog."""
    types = [each for each in (ENTITY, CATALOG, JOURNAL, JOURNAL_ENTRY) if each in graph.types]
    if reserved := [PREDICTED] if PREDICTED in graph.relations else types:
        raise StoreError(f"the name {reserved[0]} is reserved in Neo4j: rename it, and load again")
    for statement in _SCHEMA:
        connection.run(statement)


def plan_addition(transaction: Transaction, view: View, graph: Graph) -> tuple[Added, Addition | None]:
    """What is new to the database, and what is to be written, if anything is."""
    catalog = read_catalog(transaction, lock=False)
    stored = read_nodes(transaction, view).nodes
    nodes = np.array([stored[each].number if each in stored else ABSENT for each in graph.entities], np.int64)
    labels, renamed = _merge_nodes(graph, stored)
    values = merge_entity_values(transaction, graph, stored)
    facts = merge_facts(transaction, view, graph, nodes)
    unlisted, names = {*graph.relations} - {*catalog}, graph.relations.labels
    added = replace(
        facts.added,
        entities=int((nodes == ABSENT).sum()),
        relations=len(unlisted) - len(stated_relations(transaction, view, unlisted)),
        properties=facts.added.properties + sum(len(each) for _, each in values),
        types=sum(map(len, labels.values())),
        labels=sum(each not in stored for each in graph.entities.labels)
        + sum("name" in each for _, each in renamed)
        + sum(name != catalog.get(each) for each, name in names.items()),
    )
    relations = catalog | {each: names.get(each, catalog.get(each)) for each in graph.relations}
    if added == Added() and relations == catalog and not (renamed or facts.changed):
        return added, None
    listed = {"relations": json.dumps(relations)} | ({"format": FORMAT} if added.properties else {})
    return added, Addition(graph, nodes, labels, renamed + values, facts.changed, facts.created, listed)


def _merge_nodes(graph: Graph, stored: dict[str, Node]) -> tuple[dict[str, Ints], list[tuple[int, Values]]]:
    """The entities that gain each label, and the stored ones that get another name or document."""
    identifiers, labels, renamed = graph.entities.ids, defaultdict(list), list[tuple[int, Values]]()

    def require_ours(entity: int) -> None:
        if (node := stored.get(identifiers[entity])) and not node.ours:
            problem = "is a node that reasoner did not write, so it cannot be given a label or a type"
            raise StoreError(f"{identifiers[entity]!r} {problem}; nothing was changed")

    for entity, entity_type in graph.typings.tolist():
        label, node = graph.types.ids[entity_type], stored.get(identifiers[entity])
        if not (node and label in node.labels):
            require_ours(entity)
            labels[label].append(entity)
    for entity, (identifier, home) in enumerate(zip(identifiers, graph.homes.tolist(), strict=True)):
        if node := stored.get(identifier):
            given = {
                "name": graph.entities.labels.get(identifier),
                "document": None if home == NO_DOCUMENT else graph.documents.ids[home],
            }
            held = {"name": node.properties.get("name"), "document": node.home}
            if new := {key: value for key, value in given.items() if value and value != held[key]}:
                require_ours(entity)
                renamed.append((entity, new))
    return {label: np.array(members) for label, members in labels.items()}, renamed
