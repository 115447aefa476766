"""A property graph as plain values."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

Attributes = Mapping[Any, object]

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

    @cached_property
    def node_attributes(self) -> list[str]:
        return list({name: None for each in self.nodes.values() for name in each if isinstance(name, str)})

    @cached_property
    def edge_attributes(self) -> list[str]:
        return list({name: None for each in self.edges for name in each.attributes if isinstance(name, str)})

    def column(self, name: str) -> list[str | None]:
        """Each edge's value of an attribute."""
        return [text_of(each.attributes.get(name)) for each in self.edges]


def text_of(value: object) -> str | None:
    is_missing = value is None or (isinstance(value, float) and math.isnan(value))
    return None if is_missing else str(value) or None
