"""Small graphs of labelled boxes, laid out for a browser to draw. Positions are centres, in pixels."""

import unicodedata
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from reasoner.plotting.layout import arranged

_HEIGHT, _LONGEST = 30, 26  # Of a box; and of its text, in letters.
_GAP = np.array([26, 12])


@dataclass(frozen=True, kw_only=True)
class Box:
    name: str
    kind: str
    """What it stands for, which decides how it is drawn."""
    query: str | None = None
    """One that lists what it stands for."""
    text: str = ""
    """As much of the name as fits."""
    x: int = 0
    y: int = 0
    width: int = 0


@dataclass(frozen=True, kw_only=True)
class Node(Box):
    """An entity, a type, or a count of the entities that are left out."""

    entity: str | None = None
    """Its identifier, if it is one."""


@dataclass(frozen=True, kw_only=True)
class Link(Box):
    """A relation's label, with a line from each of some nodes and an arrow to each of some others."""

    sources: tuple[int, ...]
    """By their places among the diagram's nodes, as are the `targets`."""
    targets: tuple[int, ...]


@dataclass(frozen=True)
class Diagram:
    """Nodes and links, none of which overlaps another. Their places are centres, in pixels."""

    nodes: Sequence[Node] = ()
    links: Sequence[Link] = ()
    width: int = 0
    height: int = 0


_Box = TypeVar("_Box", bound=Box)


class Sketch:
    """A diagram that is being put together."""

    def __init__(self) -> None:
        self.nodes: list[Node] = []
        self.links: list[Link] = []
        self._places: dict[Hashable, int] = {}

    def place(self, key: Hashable, node: Node) -> int:
        """The place of the node with a key. It is added if there is none yet."""
        if key not in self._places:
            self._places[key] = len(self.nodes)
            self.nodes.append(node)
        return self._places[key]

    def laid_out(self, room: int) -> Diagram:
        """Within `room` pixels of width, as far as turning and stacking its connected parts allows."""
        nodes = [_sized(each, _shortened(each.name, "{start}…"), 7.4, 26) for each in self.nodes]
        links = [_sized(each, _shortened(each.name, "…{end}"), 6.4, 14) for each in self.links]
        sizes = np.array([(each.width, _HEIGHT) for each in (*nodes, *links)]).reshape(-1, 2) + _GAP
        joints = [(len(nodes) + at, end) for at, e in enumerate(links) for end in (*e.sources, *e.targets)]
        centres = arranged(sizes, joints, len(nodes), room)
        width, height = (centres + sizes / 2).max(0, initial=0).round().astype(int).tolist()
        places = iter(centres.round().astype(int).tolist())

        def placed(box: _Box) -> _Box:
            x, y = next(places)
            return replace(box, x=x, y=y)

        return Diagram([*map(placed, nodes)], [*map(placed, links)], width, height)


def _shortened(name: str, form: str) -> str:
    text = " ".join(name.split())
    return (
        text if len(text) <= _LONGEST else form.format(start=text[: _LONGEST - 1], end=text[1 - _LONGEST :])
    )


def _sized(box: _Box, text: str, letter: float, padding: int) -> _Box:
    letters = sum(
        1.9 if unicodedata.east_asian_width(e) in "WF" else 1.25 if e.isupper() else 1 for e in text
    )
    return replace(box, text=text, width=round(padding + letter * letters))
