"""Small graphs of labelled boxes, laid out for a browser to draw. Positions are centres, in pixels."""

import unicodedata
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from reasoner.graph import Floats

_HEIGHT, _LONGEST = 30, 26  # Of a box; and of its text, in letters.
_STRIDE = np.array([112, 52])  # From a node to the label of its link. Boxes are wider than they are high.
_GAP = np.array([26, 12])
_ROUNDS = 300


@dataclass(frozen=True, kw_only=True)
class Box:
    name: str
    kind: str
    """What it stands for, which decides how it is drawn."""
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
    query: str | None = None
    """One that lists what it stands for."""


@dataclass(frozen=True, kw_only=True)
class Link(Box):
    """A relation's label, with a line from each of some nodes and an arrow to each of some others."""

    sources: tuple[int, ...]
    """By their places among the diagram's nodes, as are the `targets`."""
    targets: tuple[int, ...]
    query: str | None = None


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

    def __contains__(self, key: Hashable) -> bool:
        return key in self._places

    def place(self, key: Hashable, node: Node) -> int:
        """The place of the node with a key. It is added if there is none yet."""
        if key not in self._places:
            self._places[key] = len(self.nodes)
            self.nodes.append(node)
        return self._places[key]

    def laid_out(self) -> Diagram:
        """By Kamada and Kawai's method. Labels take part as nodes do, so that parallel links spread out."""
        if not self.nodes:
            return Diagram()
        nodes, links = (
            [_sized(each, 7.4, 26) for each in self.nodes],
            [_sized(e, 6.4, 14) for e in self.links],
        )
        joints = [(len(nodes) + at, end) for at, e in enumerate(links) for end in (*e.sources, *e.targets)]
        sizes = np.array([(each.width, _HEIGHT) for each in (*nodes, *links)])
        stride = _STRIDE * min(1.5, 1 + len(sizes) / 100)
        centres = _parted(_spread(len(nodes), len(sizes), joints) * stride, sizes + _GAP)
        centres -= (centres - (sizes + _GAP) / 2).min(0)
        width, height = (centres + (sizes + _GAP) / 2).max(0).round().astype(int).tolist()
        places = iter(centres.round().astype(int).tolist())

        def placed(box: _Box) -> _Box:
            x, y = next(places)
            return replace(box, x=x, y=y)

        return Diagram([*map(placed, nodes)], [*map(placed, links)], width, height)


def _sized(box: _Box, letter: float, padding: int) -> _Box:
    text = " ".join(box.name[: 4 * _LONGEST].split())
    text = text if len(text) <= _LONGEST else text[: _LONGEST - 1] + "…"
    letters = sum(
        1.9 if unicodedata.east_asian_width(e) in "WF" else 1.25 if e.isupper() else 1 for e in text
    )
    return replace(box, text=text, width=round(padding + letter * letters))


def _spread(nodes: int, count: int, joints: list[tuple[int, int]]) -> Floats:
    """[count, 2] with joints about 1 long, and the longest axis of the first `nodes` level."""
    import networkx as nx

    graph = nx.empty_graph(count)
    graph.add_edges_from(joints)
    lengths = dict(nx.shortest_path_length(graph))
    apart = 1 + max(max(row.values()) for row in lengths.values())  # For those that no path joins.
    distances = {one: {other: row.get(other, apart) for other in graph} for one, row in lengths.items()}
    start = nx.circular_layout(list(nx.dfs_preorder_nodes(graph)), scale=apart / 2)  # No tree is tangled.
    found = nx.kamada_kawai_layout(graph, distances, start)
    places = np.array([found[each] for each in range(count)], np.float64)
    unit = np.median([np.hypot(*places[one] - places[other]) for one, other in joints]) if joints else 1
    places = places @ np.linalg.svd(places[:nodes] - places[:nodes].mean(0))[2].T / unit
    return np.asarray(places * np.where(places[0] > places.mean(0), -1, 1))  # The first is to the left.


def _parted(centres: Floats, sizes: Floats) -> Floats:
    """Boxes that overlap push each other apart, by the shorter way out, and the whole grows a little."""
    reach, order = (sizes[:, None] + sizes) / 2, np.arange(len(sizes))
    for _ in range(_ROUNDS):
        between = centres[:, None] - centres + 1e-6 * (order[:, None] - order)[..., None]
        depths = (reach - np.abs(between)).clip(0)
        depths[order, order] = 0
        if not (depths > 1).all(2).any():
            break
        shorter = np.eye(2)[(depths / [2, 1]).argmin(2)]
        centres = 1.002 * centres + 0.55 * (np.sign(between) * depths * shorter).sum(1)
    return centres
