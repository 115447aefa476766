"""Giving every node an identifier, whatever keys it has, and finding it again."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from reasoner.adapters.neo4j.layout import ENTITY, View, qualities
from reasoner.graph import Graph, GraphBuilder

Relationship = tuple[str, str, str, object, object, object]
"""The head's element id, the type, the tail's element id, and the raw confidence, split and document."""


@dataclass(frozen=True)
class Node:
    element_id: str
    labels: Sequence[str]
    properties: Mapping[str, Any]

    @property
    def ours(self) -> bool:
        return ENTITY in self.labels and isinstance(self.properties.get("id"), str)

    @property
    def types(self) -> list[str]:
        return sorted(label for label in self.labels if label != ENTITY)

    @property
    def home(self) -> str | None:
        """The document that the entity is local to."""
        return self.properties.get("document") if self.ours else None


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
        sharing = defaultdict(list)
        for node in nodes:
            sharing[self._key_text(node)].append(node)
        for key, group in sharing.items():
            owners = [node for node in group if node.ours] or group
            if key is not None and len(owners) == 1:
                self.nodes[key] = owners[0]
        for key in sorted(sharing, key=lambda key: (key is None, key)):
            if key not in self.nodes or len(sharing[key]) > 1:
                self._tell_apart(
                    key, [node for node in sharing[key] if node is not self.nodes.get(key or "")]
                )
        self.identifiers = {node.element_id: identifier for identifier, node in self.nodes.items()}

    def key(self, identifier: str) -> Key | None:
        """What matches an entity's node, or None if only its element id does."""
        node = self.nodes.get(identifier)
        if node is None or node.ours:
            return Key(ENTITY, "id", identifier)
        name = self._key_property(node)
        if name is None or not isinstance(node.properties[name], str | int):
            return None
        keys = (Key(label, name, node.properties[name]) for label in node.types)
        return next((key for key in keys if self._matches[key] == 1), None)

    def graph(self, relationships: Iterable[Relationship], relations: Mapping[str, str | None] = {}) -> Graph:
        """The graph of these nodes, with any further relations and labels. It is numbered by identifier."""
        builder, names = GraphBuilder(), self.identifiers
        for identifier, node in sorted(self.nodes.items()):
            builder.add_entity(identifier, self._label(identifier, node), node.home)
            for entity_type in node.types:
                builder.add_type(identifier, entity_type)
        facts = sorted(
            (relation, names[head], names[tail], *qualities(confidence, split, document))
            for head, relation, tail, confidence, split, document in relationships
            if head in names and tail in names
        )
        for relation in sorted({*relations, *(fact[0] for fact in facts)}):
            builder.add_relation(relation, relations.get(relation))
        for relation, head, tail, confidence, split, document in facts:
            builder.add_fact(head, relation, tail, confidence, split, document or None)
        return builder.build()

    def _tell_apart(self, key: str | None, group: list[Node]) -> None:
        uses = Counter(label for node in group for label in node.types)
        for node in group:
            label = min(node.types, key=uses.__getitem__, default="node")
            identifier = label if key is None else f"{label}:{key}"
            number = "#" + node.element_id.rpartition(":")[2]
            if key is None or uses[label] != 1:
                identifier += number
            while identifier in self.nodes:
                identifier += number
            self.nodes[identifier] = node

    def _key_property(self, node: Node) -> str | None:
        if node.ours:
            return "id"
        by_label = (name for label, name in self._view.keys.items() if label in node.labels)
        return _first(node, *by_label, self._view.key, "id", "name", "title")

    def _key_text(self, node: Node) -> str | None:
        name = self._key_property(node)
        return None if name is None else str(node.properties[name])

    def _label(self, identifier: str, node: Node) -> str | None:
        if node.ours:
            return str(node.properties["name"]) if _first(node, "name") else None
        name = _first(node, self._view.label_from, "name", "title", self._key_property(node))
        return (
            None if name is None or str(node.properties[name]) == identifier else str(node.properties[name])
        )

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


def _first(node: Node, *names: str | None) -> str | None:
    """The first of some properties that a node has a value for."""
    return next((name for name in names if name and node.properties.get(name) not in (None, "")), None)
