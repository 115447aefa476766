"""To and from NetworkX. A `MultiDiGraph` holds all that a `Graph` does."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import networkx as nx

from reasoner.adapters.formats.property_graph import KEY, Edge, PropertyGraph, describe, state
from reasoner.adapters.formats.property_graph.elements import Attributes, relations_of
from reasoner.adapters.formats.reading import Reading
from reasoner.adapters.libraries.python import identifier_of, unloadable
from reasoner.errors import InputError
from reasoner.graph import Graph

_DECLARATIONS = ("node_properties", "edge_properties")


def read(given: object, reading: Reading) -> None:
    if not isinstance(given, nx.Graph):
        raise unloadable(given)
    entities = {node: identifier_of(node, "name of a node") for node in given}
    if len(set(entities.values())) < len(entities):
        raise InputError("two nodes are the same as text, such as 1 and '1'; relabel one of them")
    defaults = given.graph.get("node_default", {})  # `read_graphml` keeps the keys' defaults apart.
    nodes = {entities[node]: _attributes(defaults, values) for node, values in given.nodes(data=True)}
    reading.account.format = "a NetworkX graph"
    relations = relations_of(given.graph.get("relation_labels", {}))
    declared = {name: given.graph.get(name, {}) for name in _DECLARATIONS}
    state(PropertyGraph(nodes, list(_edges(given, entities)), relations=relations, **declared), reading)


def _edges(given: Any, entities: dict[object, str]) -> Iterator[Edge]:
    defaults, is_directed = given.graph.get("edge_default", {}), given.is_directed()
    edges = given.edges(data=True, keys=True) if given.is_multigraph() else given.edges(data=True)
    for head, tail, *key, values in edges:
        # `read_graphml` makes keys of the edges' ids, such as e0.
        is_named = key and isinstance(key[0], str) and not re.fullmatch(r"(n\d+::)*e\d+", key[0])
        attributes = _attributes(defaults, values, {KEY: key[0]} if is_named else {})
        yield Edge(entities[head], entities[tail], attributes, is_directed)


def _attributes(*layers: Mapping[object, object]) -> Attributes:
    return {str(name): value for layer in layers for name, value in layer.items()}


def to_networkx(graph: Graph) -> nx.MultiDiGraph:
    described = describe(graph)
    declared = {name: names for name in _DECLARATIONS if (names := getattr(described, name))}
    result = nx.MultiDiGraph(relation_labels=described.relations, **declared)
    result.add_nodes_from(described.nodes.items())
    result.add_edges_from((edge.head, edge.tail, None, edge.attributes) for edge in described.edges)
    return result
