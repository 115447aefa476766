"""To and from NetworkX. A `MultiDiGraph` holds all that a `Graph` does."""

from collections.abc import Mapping
from typing import Any

import networkx as nx

from reasoner.adapters.formats.reading import Reading
from reasoner.adapters.libraries.python import (
    UNNAMED_RELATION,
    identifier_of,
    rows,
    state_fact,
    text_of,
    unloadable,
)
from reasoner.errors import InputError
from reasoner.graph import NO_DOCUMENT, Graph


def read(given: object, reading: Reading) -> None:
    if not isinstance(given, nx.Graph):
        raise unloadable(given)
    builder = reading.builder
    if len(set(map(str, given))) < len(given):
        raise InputError("two nodes are the same as text, such as 1 and '1'; relabel one of them")
    for node, values in given.nodes(data=True):
        entity = identifier_of(node, "name of a node")
        builder.add_entity(entity, text_of(_first(values, "label", "name")), text_of(values.get("home")))
        types = _first(values, "types", "type")
        for each in types if isinstance(types, list | tuple | set | frozenset) else [types]:
            if entity_type := text_of(each):
                builder.add_type(entity, entity_type)
    for relation, label in given.graph.get("relation_labels", {}).items():
        builder.add_relation(identifier_of(relation, "relation"), text_of(label))
    edges = given.edges(data=True, keys=True) if given.is_multigraph() else given.edges(data=True)
    for head, tail, *key, values in edges:
        unnamed = key[0] if key and isinstance(key[0], str) else UNNAMED_RELATION
        relation = text_of(_first(values, "relation", "type", "label")) or unnamed
        details = [values.get(each) for each in ("confidence", "split", "document")]
        place = f"the edge from {head!r} to {tail!r}"
        state_fact(reading, place, head, relation, tail, *details)
        if not given.is_directed() and head != tail:
            state_fact(reading, place, tail, relation, head, *details)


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


def _first(values: Mapping[str, Any], *names: str) -> Any:
    return next((values[name] for name in names if name in values), None)


def _present(**values: object) -> dict[str, object]:
    return {name: value for name, value in values.items() if value is not None}
