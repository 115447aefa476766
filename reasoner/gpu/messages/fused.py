"""Message passing on the host: one loop for each layer, which holds no message of a single edge."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from reasoner.gpu.kernels.loops import WIDTH, empty
from reasoner.gpu.messages.edges import Edges
from reasoner.graph import Floats
from reasoner.runtime import cores
from reasoner.runtime.machine_code import MachineCode

LANES = 16
"""The dimension must be a multiple of this."""
_SHARED = 2**12  # Nodes in a part that is worth a thread.
_NODE = 16  # Edges that take as long as a node's linear map.


def propagate(edges: Edges, boundary: Floats, tables: Floats, layers: Floats) -> Floats:
    """[nodes, dim] the last states, from tables of [layers, kinds, dim]. Cores share each layer's nodes."""
    (nodes, dim), parts, states = boundary.shape, _parts(edges), boundary
    loop, turns = _loop("layer", dim, False), empty(2, nodes, dim)
    scratch = empty(len(parts), 2, _tile(dim), dim)
    for turn, (table, weights) in enumerate(zip(tables, layers, strict=True)):
        shared = _addresses(*edges.arrays, table, weights, boundary, states, states := turns[turn % 2])
        calls = [(*part, *shared, *_addresses(*own)) for part, own in zip(parts, scratch, strict=True)]
        cores.spread(loop, calls) if len(calls) > 1 else loop(calls[0])
    return states


def readout(states: Floats, matrix: Floats, bias: Floats, output: Floats) -> Floats:
    """[nodes] output · relu(states × matrix + bias), for a matrix of [dim, 2 × dim]."""
    (nodes, dim), results = states.shape, np.empty(len(states), np.float32)
    halves = np.ascontiguousarray(matrix.reshape(dim, 2, dim).swapaxes(0, 1))
    shared, parts = (
        _addresses(states, halves, bias, output, results),
        cores.shares(nodes, nodes * _SHARED // 16),
    )
    cores.spread(_loop("readout", dim), [(part.start, part.stop, *shared) for part in parts])
    return results


class Gradients(NamedTuple):
    boundary: Floats
    tables: Floats
    layers: Floats
    edges: Floats
    """[edges] of the logarithm of each weight, if that was asked for."""


@dataclass(frozen=True, eq=False)
class Tape:
    """`propagate` on one core, with all that its gradients need."""

    edges: Edges
    tables: Floats
    layers: Floats
    states: Sequence[Floats]
    """From the boundary to the last."""
    kept: Floats
    """[layers, 2, nodes, dim] the messages and the linear maps."""

    @classmethod
    def of(cls, edges: Edges, boundary: Floats, tables: Floats, layers: Floats) -> "Tape":
        states = [boundary, *empty(len(layers), *boundary.shape)]
        kept, loop = empty(len(layers), 2, *boundary.shape), _loop("layer", boundary.shape[1], True)
        for table, weights, ends, own in zip(tables, layers, pairwise(states), kept, strict=True):
            loop((0, edges.nodes, *_addresses(*edges.arrays, table, weights, boundary, *ends, *own)))
        return cls(edges, tables, layers, states, kept)

    def gradients(self, seeds: Floats, *, of_edges: bool = False) -> Gradients:
        """From the gradient of the last states. This uses the tape up."""
        edges, (nodes, dim) = self.edges, seeds.shape
        zeros = map(
            np.zeros_like, (seeds, self.tables, self.layers, edges.weights[: None if of_edges else 0])
        )
        found, loop, turns = Gradients(*zeros), _loop("layer_back", dim, of_edges), empty(2, nodes, dim)
        transposed = np.ascontiguousarray(self.layers[:, : 2 * dim].reshape(-1, 2, dim, dim).swapaxes(2, 3))
        for at in reversed(range(len(self.layers))):
            given = self.tables[at], self.layers[at], transposed[at], self.states[at], *self.kept[at], seeds
            wanted = turns[at % 2], found.boundary, found.tables[at], found.layers[at], found.edges
            loop((0, nodes, *_addresses(*edges.arrays, *given, *wanted)))
            seeds = turns[at % 2]
        return found._replace(boundary=found.boundary + seeds)


def _parts(edges: Edges) -> list[tuple[int, int]]:
    """Ranges of nodes that take equally long. There are more than cores, in case one of those is busy."""
    if (count := min(4 * (cores.count() - 1), edges.nodes // _SHARED * 2)) < 2:
        return [(0, edges.nodes)]
    work = edges.offsets + _NODE * np.arange(edges.nodes + 1)
    return list(pairwise(work.searchsorted(np.linspace(0, work[-1], count + 1)).tolist()))


def _addresses(*arrays: NDArray[Any]) -> list[int]:
    assert all(each.flags.c_contiguous and each.dtype != np.float64 for each in arrays)
    return [each.ctypes.data for each in arrays]


def _tile(dim: int) -> int:
    """The states that fill about half of the registers. It divides the dimension."""
    return min(8, 1 << max(1, 4 * WIDTH // dim).bit_length() - 1)


@cache
def _loop(name: str, dim: int, *variant: bool) -> MachineCode:
    def write(*arguments: object) -> str:
        from reasoner.gpu.messages import writing

        return str(getattr(writing, name)(*arguments))

    here, arguments = Path(__file__).parent, (dim, _tile(dim), *variant)
    sources = (
        here / "writing.py",
        here / "edges.py",
        *(here.parent / f"kernels/{each}.py" for each in ("lanes", "terms")),
    )
    return MachineCode(f"messages_{name}", sources, arguments, partial(write, *arguments))
