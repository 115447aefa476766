"""What a property graph says: its entities with their labels and types, and its facts."""

from reasoner.adapters.formats.account import Account
from reasoner.adapters.formats.property_graph.elements import (
    KEY,
    UNNAMED_RELATION,
    Attributes,
    PropertyGraph,
    text_of,
)
from reasoner.adapters.formats.property_graph.roles import Roles, edge_roles, node_roles, warn_of_unnamed
from reasoner.adapters.formats.reading import Reading, confidence_of
from reasoner.errors import InputError
from reasoner.graph import Split


class _Picker:
    """Picks each role's value out of attributes, and remembers which of them it used."""

    def __init__(self, roles: Roles):
        self._roles = roles
        self.used: set[str] = set()

    def pick(self, attributes: Attributes) -> list[object]:
        values = []
        for names in self._roles.values():
            name = next((each for each in names if text_of(attributes.get(each))), None)
            values.append(None if name is None else attributes[name])
            if name is not None:
                self.used.add(name)
        return values

    def report(self, names: list[str], account: Account) -> None:
        for role, tried in self._roles.items():
            if used := [name for name in tried if name in self.used]:
                account.columns[role] = " or ".join(used)
        account.left_out += [name for name in names if name not in {KEY, *self.used, *account.left_out}]


def state(graph: PropertyGraph, reading: Reading) -> None:
    """Add a graph's entities and facts, and account for its attributes."""
    of_nodes, of_edges = _Picker(node_roles(graph)), _Picker(edge_roles(graph, reading))
    _state_nodes(graph, of_nodes, reading)
    _state_edges(graph, of_edges, reading)
    of_edges.report(graph.edge_attributes, reading.account)
    of_nodes.report(graph.node_attributes, reading.account)


def _state_nodes(graph: PropertyGraph, picker: _Picker, reading: Reading) -> None:
    for entity, attributes in graph.nodes.items():
        label, types, home = picker.pick(attributes)
        reading.add_entity(entity, text_of(label), text_of(home))
        for each in _types(types):
            reading.builder.add_type(entity, each)


def _state_edges(graph: PropertyGraph, picker: _Picker, reading: Reading) -> None:
    unnamed = []
    for edge in graph.edges:
        if str(edge.attributes.get("negated")).lower() == "true":
            reading.skipped["negated edges"] += 1
            continue
        named, confidence, split, document = map(text_of, picker.pick(edge.attributes))
        relation = reading.options.relation or named or UNNAMED_RELATION
        try:
            details = confidence_of(confidence or 1), Split.parse(split or reading.split), document
        except InputError as error:
            place = graph.path or f"the edge from {edge.head!r} to {edge.tail!r}"
            advice = "--columns confidence= or split= with nothing after it leaves that attribute out"
            raise InputError(f"{error.problem}; {advice}", place, edge.line) from None
        reading.builder.add_fact(edge.head, relation, edge.tail, *details)
        if not edge.is_directed and edge.head != edge.tail:
            reading.builder.add_fact(edge.tail, relation, edge.head, *details)
        if named is None:
            unnamed.append(edge)
    if unnamed and not reading.options.relation and reading.options.columns.get("relation") != "":
        warn_of_unnamed(unnamed, len(graph.edges), picker.used, reading)


def _types(value: object) -> list[str]:
    if isinstance(value, str) and value.startswith(":"):  # Neo4j writes `:Person:Actor`.
        value = value.split(":")
    several = value if isinstance(value, list | tuple | set | frozenset) else [value]
    return [text for each in several if (text := text_of(each))]
