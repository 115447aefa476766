"""To and from NetworkX. A `MultiDiGraph` holds all that a `Graph` does."""

import re
from collections.abc import Iterator
from typing import Any

import networkx as nx

from reasoner.adapters.formats.property_graph import KEY, Edge, PropertyGraph, state
from reasoner.adapters.formats.property_graph.elements import text_of
from reasoner.adapters.formats.reading import Reading
from reasoner.adapters.libraries.python import identifier_of, rows, unloadable
from reasoner.errors import InputError
from reasoner.graph import NO_DOCUMENT, Graph


def read(given: object, reading: Reading) -> None:
    if not isinstance(given, nx.Graph):
        raise unloadable(given)
    entities = {node: identifier_of(node, "name of a node") for node in given}
    if len(set(entities.values())) < len(entities):
        raise InputError("two nodes are the same as text, such as 1 and '1'; relabel one of them")
    for relation, label in given.graph.get("relation_labels", {}).items():
        reading.builder.add_relation(identifier_of(relation, "relation"), text_of(label))
    defaults = given.graph.get("node_default", {})  # `read_graphml` keeps the keys' defaults apart.
    nodes = {entities[node]: {**defaults, **values} for node, values in given.nodes(data=True)}
    reading.account.format = "a NetworkX graph"
    state(PropertyGraph(nodes, list(_edges(given, entities))), reading)


def _edges(given: Any, entities: dict[object, str]) -> Iterator[Edge]:
    defaults, is_directed = given.graph.get("edge_default", {}), given.is_directed()
    edges = given.edges(data=True, keys=True) if given.is_multigraph() else given.edges(data=True)
    for head, tail, *key, values in edges:
        # `read_graphml` makes keys of the edges' ids, such as e0.
        is_named = key and isinstance(key[0], str) and not re.fullmatch(r"(n\d+::)*e\d+", key[0])
        attributes = {**defaults, **values, **({KEY: key[0]} if is_named else {})}
        yield Edge(entities[head], entities[tail], attributes, is_directed)


def to_networkx(graph: Graph) -> nx.MultiDiGraph:
    result = nx.MultiDiGraph(
        relation_labels={each: graph.relations.labels.get(each) for each in graph.relations}
    )
    for entity, home in zip(graph.entities, graph.homes.tolist(), strict=True):
        document = None if home == NO_DOCUMENT else graph.documents.ids[home]
        result.add_node(entity, types=[], **_present(label=graph.entities.labels.get(entity), home=document))
    for number, entity_type in graph.typings.tolist():
        result.nodes[graph.entities.ids[number]]["types"].append(graph.types.ids[entity_type])
    for head, relation, tail, confidence, split, document in rows(graph):
        values = _present(relation=relation, confidence=confidence, split=str(split), document=document)
        result.add_edge(head, tail, **values)
    return result


def _present(**values: object) -> dict[str, object]:
    return {name: value for name, value in values.items() if value is not None}
