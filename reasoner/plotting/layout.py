"""Placing joined boxes so that none overlaps another, by Kamada and Kawai's method."""

from typing import TYPE_CHECKING

import numpy as np

from reasoner.graph import Floats, Ints

if TYPE_CHECKING:
    import networkx

_STRIDE = np.array([112, 52])  # The length of a joint, in pixels. Boxes are wider than they are high.
_TURNS = np.radians([0, 25, 50, 70, 90])
_ROUNDS = 300


def arranged(sizes: Ints, joints: list[tuple[int, int]], main: int, room: int) -> Floats:
    """[boxes, 2] centres. The parts fill rows of `room` pixels. The first `main` boxes set the axes."""
    import networkx as nx

    graph, centres = nx.empty_graph(len(sizes)), np.zeros((len(sizes), 2))
    graph.add_edges_from(joints)
    left = top = bottom = 0.0
    for part in map(sorted, nx.connected_components(graph)):
        own = _fitted(_spread(graph.subgraph(part), part, main), sizes[part], room)
        width, height = (own + sizes[part] / 2).max(0)
        if left and left + width > room:
            left, top = 0, bottom
        centres[part] = own + np.array([left, top])
        left, bottom = left + width, max(bottom, top + height)
    return centres


def _spread(graph: "networkx.Graph", boxes: list[int], main: int) -> Floats:
    """With joints about 1 long, the longest axis level, and the first box to the left."""
    import networkx as nx

    if len(boxes) == 1:
        return np.zeros((1, 2))
    start = nx.circular_layout(list(nx.dfs_preorder_nodes(graph, boxes[0])), scale=2)  # No tree is tangled.
    found = nx.kamada_kawai_layout(graph, pos=start)
    places = np.array([found[each] for each in boxes], np.float64)
    unit = np.median([np.hypot(*found[one] - found[other]) for one, other in graph.edges])
    leading = places[np.array(boxes) < main]
    places = places @ np.linalg.svd(leading - leading.mean(0))[2].T / unit
    return np.asarray(places * np.where(places[0] > places.mean(0), -1, 1))


def _fitted(places: Floats, sizes: Ints, room: int) -> Floats:
    """Turned no more than it must be to fit, with shorter joints the more upright it is."""
    stride, tried = _STRIDE * min(1.5, 1 + len(sizes) / 100), dict[float, Floats]()
    for cos, sin in zip(np.cos(_TURNS), np.sin(_TURNS), strict=True):
        centres = _parted(places @ np.array([[cos, sin], [-sin, cos]]) * stride * (1 - sin / 4), sizes)
        centres -= (centres - sizes / 2).min(0)
        tried[(centres + sizes / 2).max(0)[0]] = centres
        if min(tried) <= room:
            break
    return tried[min(tried)]


def _parted(centres: Floats, sizes: Ints) -> Floats:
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
