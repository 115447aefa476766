"""A graph as nodes and edges with attributes, from which `state` makes the same graph again."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping

from reasoner.adapters.formats.property_graph.elements import Attributes, Edge, PropertyGraph
from reasoner.adapters.formats.tables.properties.spreading import by_statement
from reasoner.graph import Facts, Graph, Split
from reasoner.graph.properties import Properties, Value

_PREFIX = "reasoner_"
"""Goes before a property whose name is that of a role, as it does in Neo4j."""
_NODE_ROLES = ("types", "label", "home")
_EDGE_ROLES = ("relation", "confidence", "split", "document")


def describe(graph: Graph) -> PropertyGraph:
    """A fact is one edge, or as many as it has parallel ones."""
    rows, properties = by_statement(graph)
    of_nodes, of_edges = _attributes(graph.properties, _NODE_ROLES), _attributes(properties, _EDGE_ROLES)
    return PropertyGraph(
        dict(_nodes(graph, of_nodes)),
        list(_edges(graph, graph.facts[rows], Properties.of(properties), of_edges)),
        relations={each: graph.relations.labels.get(each) for each in graph.relations},
        node_properties={attribute: name for name, attribute in of_nodes.items()},
        edge_properties={attribute: name for name, attribute in of_edges.items()},
    )


def _attributes(names: Iterable[str], roles: Collection[str]) -> dict[str, str]:
    """The attribute that holds each property."""
    return {name: _PREFIX + name if name in roles or name.startswith(_PREFIX) else name for name in names}


def _nodes(graph: Graph, attributes: Mapping[str, str]) -> Iterator[tuple[str, Attributes]]:
    records, documents = graph.properties.records(), (*graph.documents, None)
    types = defaultdict(list)
    for entity, entity_type in graph.typings.tolist():
        types[entity].append(graph.types.ids[entity_type])
    for number, (entity, home) in enumerate(zip(graph.entities, graph.homes.tolist(), strict=True)):
        roles = types[number], graph.entities.labels.get(entity), documents[home]
        yield entity, _joined(_NODE_ROLES, roles, records.get(number, {}), attributes)


def _edges(graph: Graph, facts: Facts, held: Properties, attributes: Mapping[str, str]) -> Iterator[Edge]:
    records, entities, documents = held.records(), graph.entities.ids, (*graph.documents, None)
    columns = facts.head, facts.relation, facts.tail, facts.confidence, facts.split, facts.document
    rows = zip(*(each.tolist() for each in columns), strict=True)
    for row, (head, relation, tail, confidence, split, document) in enumerate(rows):
        roles = graph.relations.ids[relation], confidence, str(Split(split)), documents[document]
        values = _joined(_EDGE_ROLES, roles, records.get(row, {}), attributes)
        yield Edge(entities[head], entities[tail], values, is_directed=True)


def _joined(
    roles: Iterable[str], values: Iterable[object], record: Mapping[str, Value], attributes: Mapping[str, str]
) -> Attributes:
    present = {role: value for role, value in zip(roles, values, strict=True) if value is not None}
    return present | {attributes[name]: value for name, value in record.items()}
