"""Giving every node an identifier, whatever keys it has, and finding it again."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from operator import itemgetter

from reasoner.adapters.neo4j.keys import identity
from reasoner.adapters.neo4j.layout import ENTITY, Identity, Node, View
from reasoner.adapters.neo4j.names import Source, name_of, name_sources
from reasoner.adapters.neo4j.neosemantics import is_resource, local_name, short_names
from reasoner.graph import Graph, GraphBuilder, Vocabulary


@dataclass(frozen=True)
class Key:
    """A label, a property and a value that match one node and no other."""

    label: str
    property: str
    value: str | int | float


class Directory:
    """The nodes of a graph by identifier. Element ids, and so all of this, hold for one revision only.

    A node is known by its key; where that repeats, as `Label:key`; and where that repeats too, or it
    has no key, with `#` and the node's number after that. Our own nodes always keep their identifiers.
    """

    def __init__(self, nodes: Iterable[Node] = (), view: View | None = None):
        self._view = view or View()
        self.nodes: dict[str, Node] = {}
        self.identities: dict[str, Identity | None] = {}
        """What identifies each node, by its element id."""
        self.numbered: list[str] = []
        """The identifiers that hold a node's number."""
        sharing = defaultdict(list)
        for node in nodes:
            self.identities[node.element_id] = found = identity(node, self._view)
            sharing[found.of(node) if found else None].append(node)
        for key, group in sharing.items():
            owners = group if len(group) == 1 else [node for node in group if node.ours] or group
            if key is not None and len(owners) == 1:
                self.nodes[key] = owners[0]
        unclear = (key for key, group in sharing.items() if key is None or len(group) > 1)
        for key in sorted(unclear, key=lambda key: (key is None, key)):
            self._tell_apart(key, [node for node in sharing[key] if node is not self.nodes.get(key or "")])
        self.identifiers = {node.element_id: identifier for identifier, node in self.nodes.items()}

    def key(self, identifier: str) -> Key | None:
        """What matches an entity's node, or None if only its element id does."""
        node = self.nodes.get(identifier)
        if node is None or node.ours:
            return Key(ENTITY, "id", identifier)
        if (found := self.identities[node.element_id]) is None:
            return None
        value = node.properties[name := found.properties[0]]
        if not isinstance(value, str | int):
            return None
        # Nodes outside the view are not counted here, and a constraint's label has an index.
        labels = [label for label in node.types if label in (self._view.node_labels or node.types)]
        keys = (Key(label, name, value) for label in sorted(labels, key=lambda label: label != found.label))
        return next((key for key in keys if self._matches[key] == 1), None)

    def graph(self, relations: Mapping[str, str | None] = {}) -> Graph:
        """These nodes, and some relations with their labels, numbered by identifier. It has no facts."""
        builder = GraphBuilder()
        for identifier, node in self.in_order:
            builder.add_entity(identifier, self._label(identifier, node), node.home)
            for entity_type in node.types:
                builder.add_type(identifier, entity_type)
        graph = builder.build()
        types = Vocabulary(graph.types.kind, graph.types, short_names(graph.types if self._is_rdf else ()))
        return replace(graph, relations=self.relations(relations), types=types)

    def relations(self, labels: Mapping[str, str | None]) -> Vocabulary:
        """Some relations among these nodes, from the label of each that has one."""
        names = sorted(labels)
        short = short_names(names if self._is_rdf else ())
        return Vocabulary(
            "relation", names, {name: shown for name in names if (shown := labels[name] or short.get(name))}
        )

    @cached_property
    def in_order(self) -> list[tuple[str, Node]]:
        return sorted(self.nodes.items(), key=itemgetter(0))

    @cached_property
    def name_sources(self) -> dict[str, Source]:
        """The properties that are shown for each of other people's nodes, by its identifier."""
        theirs = {identifier: node for identifier, node in self.nodes.items() if not node.ours}
        return dict(zip(theirs, name_sources(theirs.values(), self._view), strict=True))

    @cached_property
    def all_ours(self) -> bool | None:
        """True if we wrote every node, False if we wrote none, and otherwise None."""
        found = {ENTITY in node.labels for node in self.nodes.values()} or {True}
        return found.pop() if len(found) == 1 else None

    @cached_property
    def naming(self) -> dict[tuple[str, ...], list[Source]]:
        """What other people's nodes are shown by, for each set of labels, the largest first."""
        found = defaultdict[tuple[str, ...], list[Source]](list)
        for identifier, source in self.name_sources.items():
            node = self.nodes[identifier]
            sources, key = found[tuple(node.types)], self.identities[node.element_id]
            if (source := source or (key.properties if key else ())) and source not in sources:
                # This one is the better of any others that the node could be shown by.
                rivals = (place for place, each in enumerate(sources) if node.has(*each))
                sources.insert(next(rivals, len(sources)), source)
        ordered = sorted(found, key=lambda labels: (-len(labels), labels))
        return {labels: found[labels] for labels in ordered if found[labels]}

    def _tell_apart(self, key: str | None, group: list[Node]) -> None:
        uses = Counter(label for node in group for label in node.types)
        for node in group:
            found = self.identities[node.element_id]
            label = min(node.types, key=uses.__getitem__, default="node")
            number = "#" + node.element_id.rpartition(":")[2]
            if found is None:
                identifier = label + number
            elif found.prefixed:
                identifier = f"{key}{number}"
            else:
                identifier = f"{label}:{key}{'' if uses[label] == 1 else number}"
            while identifier in self.nodes:
                identifier += number
            self.nodes[identifier] = node
            if identifier.endswith(number):
                self.numbered.append(identifier)

    def _label(self, identifier: str, node: Node) -> str | None:
        if node.ours:
            return None if (shown := node.properties.get("name")) in (None, "") else str(shown)
        if source := self.name_sources[identifier]:
            name = name_of(node, source)
        elif is_resource(node):
            name = local_name(str(node.properties["uri"]))
        else:
            name = found.of(node) if (found := self.identities[node.element_id]) else ""
        return name if name and name != identifier else None

    @cached_property
    def _is_rdf(self) -> bool:
        return any(map(is_resource, self.nodes.values()))

    @cached_property
    def _matches(self) -> Counter[Key]:
        # Cypher, like Python, takes 1.0 for 1.
        return Counter(
            Key(label, name, value)
            for node in self.nodes.values()
            for name, value in node.properties.items()
            if isinstance(value, str | int | float)
            for label in node.types
        )
