"""What a property graph says: its entities with their labels and types, its facts, and their properties."""

from reasoner.adapters.formats.property_graph.elements import (
    UNNAMED_RELATION,
    PropertyGraph,
    decoded,
    text_of,
)
from reasoner.adapters.formats.property_graph.picking import Picker, Typing
from reasoner.adapters.formats.property_graph.roles import edge_roles, node_roles, warn_of_unnamed
from reasoner.adapters.formats.property_graph.values import plain_values
from reasoner.adapters.formats.reading import Reading, confidence_of
from reasoner.errors import InputError
from reasoner.graph import Split


def state(graph: PropertyGraph, reading: Reading, typing: Typing = plain_values) -> None:
    """Add a graph's entities and facts with their properties, and account for its attributes."""
    of_nodes = Picker[str](node_roles(graph), graph.node_properties)
    of_edges = Picker[int](edge_roles(graph, reading), graph.edge_properties)
    for relation, label in graph.relations.items():
        reading.builder.add_relation(relation, label)
    _state_nodes(graph, of_nodes, reading)
    _state_edges(graph, of_edges, reading)
    for name, by_place in of_edges.properties(typing, reading.account):
        reading.builder.add_fact_property(name, by_place.items())
    for name, by_entity in of_nodes.properties(typing, reading.account):
        reading.builder.add_property(name, by_entity.items())


def _state_nodes(graph: PropertyGraph, picker: Picker[str], reading: Reading) -> None:
    for entity, attributes in graph.nodes.items():
        label, types, home = picker.pick(attributes, entity)
        reading.add_entity(entity, text_of(label), text_of(home))
        for each in _types(types):
            reading.builder.add_type(entity, each)


def _state_edges(graph: PropertyGraph, picker: Picker[int], reading: Reading) -> None:
    builder, unnamed, can_negate = reading.builder, [], "negated" not in graph.edge_properties
    for edge in graph.edges:
        if can_negate and str(edge.attributes.get("negated")).lower() == "true":
            reading.skipped["negated edges"] += 1
            continue
        goes_back, place = not edge.is_directed and edge.head != edge.tail, len(builder)
        picked = picker.pick(edge.attributes, *range(place, place + 1 + goes_back))
        named, confidence, split, document = map(text_of, picked)
        relation = reading.options.relation or named or UNNAMED_RELATION
        try:
            details = confidence_of(confidence or 1), Split.parse(split or reading.split), document
        except InputError as error:
            where = graph.path or f"the edge from {edge.head!r} to {edge.tail!r}"
            advice = "--columns confidence= or split= with nothing after it makes that attribute a property"
            raise InputError(f"{error.problem}; {advice}", where, edge.line) from None
        builder.add_fact(edge.head, relation, edge.tail, *details)
        if goes_back:
            builder.add_fact(edge.tail, relation, edge.head, *details)
        if named is None:
            unnamed.append(edge)
    if unnamed and not reading.options.relation and reading.options.columns.get("relation") != "":
        warn_of_unnamed(unnamed, len(graph.edges), picker.used, reading)


def _types(value: object) -> list[str]:
    if isinstance(value, str) and value.startswith(":"):  # Neo4j writes `:Person:Actor`.
        value = value.split(":")
    several = listed if isinstance(listed := decoded(value), list | tuple | set | frozenset) else [value]
    return [text for each in several if (text := text_of(each))]
