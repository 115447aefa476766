"""The paths that carried a prediction: those along which its gradient is largest (Zhu et al. 2021)."""

import heapq
from collections import Counter
from collections.abc import Iterator
from itertools import islice

import numpy as np

from reasoner.gpu.messages.edges import Edges
from reasoner.gpu.messages.fused import Tape
from reasoner.graph import Floats, Graph, Ints
from reasoner.graph.arrays import owners
from reasoner.logic.atoms import Step
from reasoner.models.ultra.network import Ultra
from reasoner.models.ultra.subgraphs import Subgraphs

_PATHS = 2
_BRANCHES = 8  # The strongest edges into a node, which the search follows.
_DETOUR = 2  # Steps beyond the shortest path.
_AGAINST = 0.01  # What an edge's slope counts for if it lowers the score.


def carrying_paths(
    network: Ultra, graph: Graph, around: Subgraphs, query: Floats, tables: Floats, head: int, tail: int
) -> list[tuple[Step, ...]]:
    """Each runs from the head to the tail, in no more steps than the network has layers."""
    edges, entities = around.edges, around.entities.tolist()
    if head == tail or tail not in entities:
        return []
    start, end, receivers = entities.index(head), entities.index(tail), owners(edges.offsets)

    def step(edge: int) -> Step:
        relation, backwards = divmod(int(edges.kinds[edge]), 2)
        ends = [graph.entities.ids[entities[each[edge]]] for each in (receivers, edges.sources)]
        truth = round(float(edges.weights[edge]), 6)
        return Step(ends[backwards], graph.relations.ids[relation], ends[1 - backwards], truth)

    slopes = _slopes(network, edges, query, tables, start, end)
    slopes[edges.sources == edges.nodes - 1] = 0
    walks = _strongest(edges, np.maximum(slopes, -_AGAINST * slopes), start, end, network.recipe.layers)
    return [tuple(map(step, walk)) for walk in islice(walks, _PATHS)]


def _slopes(network: Ultra, edges: Edges, query: Floats, tables: Floats, start: int, end: int) -> Floats:
    """[edges] by how much the logit of one node rises with the logarithm of each weight."""
    boundary, seeds = np.zeros((2, edges.nodes, len(query)), np.float32)
    boundary[start] = query
    tape = Tape.of(edges, boundary, tables, network.weights["entity.layers"])
    matrix, bias, output, _ = network.readout(query)
    seeds[end] = matrix @ (output * (tape.states[-1][end] @ matrix + bias > 0))
    return tape.gradients(seeds, of_edges=True).edges


def _strongest(edges: Edges, strengths: Floats, start: int, end: int, longest: int) -> Iterator[list[int]]:
    """Paths by the product of their edges' shares, each among the edges that its receiver has.

    It is a best-first search back from the end, which meets no node twice on a path.
    """
    distances = _distances(edges, start, longest)
    longest = min(longest, distances[end] + _DETOUR)
    waiting, met, seen = [(-1.0, [end], list[int]())], Counter[int](), set[tuple[int, ...]]()
    while waiting:
        share, nodes, walk = heapq.heappop(waiting)
        if tuple(nodes) in seen:  # By other facts between the same entities.
            continue
        seen.add(tuple(nodes))
        if (node := nodes[-1]) == start:
            yield walk[::-1]
            continue
        met[node] += 1
        own = np.arange(*edges.offsets[node : node + 2])
        if met[node] > _PATHS or not (total := float(strengths[own].sum())):
            continue
        own = own[distances[edges.sources[own]] < longest - len(walk)]
        for edge in own[np.argsort(-strengths[own])[:_BRANCHES]].tolist():
            if (source := int(edges.sources[edge])) not in nodes and strengths[edge]:
                heapq.heappush(
                    waiting, (share * float(strengths[edge]) / total, [*nodes, source], [*walk, edge])
                )


def _distances(edges: Edges, start: int, longest: int) -> Ints:
    """[nodes] the steps that a message needs from one node, or more than `longest`."""
    distances, receivers = np.full(edges.nodes, longest + 1), owners(edges.offsets)
    distances[start] = 0
    for steps in range(longest):
        reached = receivers[distances[edges.sources] == steps]
        distances[reached] = np.minimum(distances[reached], steps + 1)
    return distances
