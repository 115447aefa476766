"""The part of a graph around a query, by personalised PageRank (Andersen et al. 2006; Zhou et al. 2024)."""

from dataclasses import dataclass

import numpy as np

from reasoner.gpu.messages.edges import Edges
from reasoner.graph import Floats, Ints
from reasoner.runtime.standalone import standalone

OUTSIDE = -1
"""In place of an entity, for the node that stands for all those which a subgraph leaves out."""
_GOES_ON = 0.85  # The chance that the walk takes another step.
_PUSHED = 16  # Edges that mass is pushed along, for each entity that is wanted.
_SWEEPS = 32

_Arrays = tuple[Ints, Ints, Ints, Floats]


@dataclass(frozen=True, eq=False)
class Subgraphs:
    """Side by side, as one graph. Each ends in an `OUTSIDE` node, which receives nothing.

    That node sends along every edge that was cut, so an entity still shows its facts of each kind.
    """

    edges: Edges
    entities: Ints
    """[nodes]"""
    starts: Ints
    """[subgraphs + 1] the first node of each."""

    @classmethod
    def around(cls, graph: Edges, seeds: Ints, reach: int, hidden: Ints | None = None) -> "Subgraphs":
        """For each row of distinct seeds, the `reach` entities that a walk from those visits most.

        A row's `hidden` head, directed relation and tail are a fact that its walk and its subgraph lack.
        """
        count, size = len(seeds), graph.nodes
        hidden = np.full((count, 3), -1) if hidden is None else hidden
        if size <= reach:
            entities = np.tile(np.append(np.arange(size), OUTSIDE), count)
            starts = np.arange(count + 1) * (size + 1)
        else:
            entities, starts = np.empty(count * (reach + 1), np.int64), np.zeros(count + 1, np.int64)
            masses, visited = np.zeros((size, 2), np.float32), np.empty(size, np.int32)
            _choose(graph.arrays, seeds, hidden, reach, masses, visited, entities, starts)
            entities = entities[: starts[-1]]
        inside = entities[entities != OUTSIDE]
        most = int((graph.offsets[inside + 1] - graph.offsets[inside]).sum())
        offsets, columns = np.zeros(len(entities) + 1, np.int64), np.empty((2, most), np.int32)
        found = offsets, columns[0], columns[1], np.empty(most, np.float32)
        _induce(graph.arrays, entities, starts, hidden, np.zeros(size, np.int32), found)
        count = offsets[-1]
        return cls(Edges(offsets, columns[0, :count], columns[1, :count], found[3][:count]), entities, starts)


@standalone
def _choose(
    graph: _Arrays,
    seeds: Ints,
    hidden: Ints,
    reach: int,
    masses: Floats,
    visited: Ints,
    entities: Ints,
    starts: Ints,
) -> None:
    """`masses` has what each entity has received, which ranks it, and what it has yet to pass on."""
    offsets, sources, kinds, _ = graph
    for row in range(len(seeds)):
        head, kind, tail = hidden[row, 0], hidden[row, 1], hidden[row, 2]
        count, pushed, bar = seeds.shape[1], 0, 1.0
        for at in range(count):
            visited[at], masses[seeds[row, at], 0], masses[seeds[row, at], 1] = seeds[row, at], 1e3, 1
        for _sweep in range(_SWEEPS):
            at, bar = 0, bar / 2
            while at < count:
                u, at = visited[at], at + 1
                degree = offsets[u + 1] - offsets[u] - (u == head) - (u == tail)
                if not degree or masses[u, 1] < bar * degree:
                    continue
                share, masses[u, 1], pushed = np.float32(_GOES_ON * masses[u, 1] / degree), 0, pushed + degree
                for edge in range(offsets[u], offsets[u + 1]):
                    v, k = sources[edge], kinds[edge]
                    if not (
                        (u == head and v == tail and k == kind) or (u == tail and v == head and k == kind ^ 1)
                    ):
                        if not masses[v, 0]:
                            visited[count], count = v, count + 1
                        masses[v, 0] += share
                        masses[v, 1] += share
            if pushed >= _PUSHED * reach:
                break
        low, high = 1e-12, 1e3  # By bisection, a bar that at most `reach` pass. Those just below fill up.
        for _step in range(12 if count > reach else 0):
            middle, above = np.sqrt(low * high), 0
            for at in range(count):
                above += masses[visited[at], 0] >= middle
            low, high = (middle, high) if above > reach else (low, middle)
        last = starts[row]
        for least in (high, low):
            for at in range(count):
                if last - starts[row] < reach and masses[visited[at], 0] >= least:
                    entities[last], masses[visited[at], 0], last = visited[at], 0, last + 1
        for at in range(count):
            masses[visited[at], 0] = masses[visited[at], 1] = 0
        entities[last], starts[row + 1] = OUTSIDE, last + 1


@standalone
def _induce(graph: _Arrays, entities: Ints, starts: Ints, hidden: Ints, places: Ints, found: _Arrays) -> None:
    """The cut edges of one entity and one kind become one, with the sum of their weights."""
    (offsets, sources, kinds, weights), (to_offsets, to_sources, to_kinds, to_weights), count = (
        graph,
        found,
        0,
    )
    for row in range(len(starts) - 1):
        head, kind, tail = hidden[row, 0], hidden[row, 1], hidden[row, 2]
        first, outside = starts[row], starts[row + 1] - 1
        for node in range(first, outside):
            places[entities[node]] = node + 1  # Those of earlier rows are lower than any of this one's.
        for node in range(first, outside):
            u, cut = entities[node], -1
            for edge in range(offsets[u], offsets[u + 1]):
                v, k = sources[edge], kinds[edge]
                if (u == head and v == tail and k == kind) or (u == tail and v == head and k == kind ^ 1):
                    continue
                if places[v] <= first:
                    if cut >= 0 and to_kinds[cut] == k:
                        to_weights[cut] += weights[edge]
                        continue
                    cut = count
                to_sources[count] = outside if cut == count else places[v] - 1
                to_kinds[count], to_weights[count], count = k, weights[edge], count + 1
            to_offsets[node + 1] = count
        to_offsets[outside + 1] = count
