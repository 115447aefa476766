"""A property graph as plain values."""

import json
import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

Attributes = Mapping[str, object]

UNNAMED_RELATION = "edge"
"""The relation of an edge that names none."""
KEY = "(edge-key)"
"""The attribute that stands for an edge's key in a multigraph."""


class Edge(NamedTuple):
    head: str
    tail: str
    attributes: Attributes
    is_directed: bool
    line: int | None = None


@dataclass(frozen=True)
class PropertyGraph:
    nodes: Mapping[str, Attributes]
    edges: Sequence[Edge]
    path: Path | None = None
    relation_in: str | None = None
    """The attribute that holds the relation, if the format itself says so."""
    relations: Mapping[str, str | None] = field(default_factory=dict)
    """Any relations that the graph lists, with their labels."""
    node_properties: Mapping[str, str] = field(default_factory=dict)
    """The attributes that the graph declares to be properties, each with its property's name.

    They are taken just as they are, and have a role only if the user gives them one.
    """
    edge_properties: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def node_attributes(self) -> list[str]:
        return list({name: None for each in self.nodes.values() for name in each})

    @cached_property
    def edge_attributes(self) -> list[str]:
        return list({name: None for each in self.edges for name in each.attributes})

    def column(self, name: str) -> list[str | None]:
        """Each edge's value of an attribute."""
        return [text_of(each.attributes.get(name)) for each in self.edges]


def text_of(value: object) -> str | None:
    is_missing = value is None or (isinstance(value, float) and math.isnan(value))
    return None if is_missing else str(value) or None


def decoded(value: object) -> object:
    """The list or the dictionary that a JSON text stands for, since GraphML has neither. Else the value."""
    if isinstance(value, str) and value.startswith(("[", "{")):
        with suppress(ValueError, RecursionError):
            return json.loads(value)
    return value


def relations_of(listed: object) -> dict[str, str | None]:
    """From a graph's attribute `relation_labels`."""
    labels = decoded(listed)
    pairs = labels.items() if isinstance(labels, Mapping) else ()
    return {relation: text_of(label) for name, label in pairs if (relation := text_of(name))}
