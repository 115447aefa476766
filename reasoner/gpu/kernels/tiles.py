"""The compiled loops behind `PairwiseSum` on a CPU, forward and backward, for any term."""

import hashlib
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from reasoner.compiled import parallel, prange
from reasoner.gpu.kernels import lanes, terms
from reasoner.gpu.kernels.lanes import WIDTH, Lanes, Memory
from reasoner.gpu.kernels.terms import Term, Traced, gradients
from reasoner.graph import Floats

Planes = tuple[Floats, ...]

SLAB = 256
"""Queries that one thread takes at a time. It is fixed, so that sums do not depend on the cores."""
_TILE = 4  # Queries whose sums stay in registers while a block of targets streams past.

# Compiled code can carry a string as a constant, but not a function.
_TERMS: dict[str, Term] = {}


def compile_loops(term: Term) -> tuple[Callable[..., None], Callable[..., None]]:
    """The forward and the backward loop for a term. Each is compiled when first called."""
    code = (Path(inspect.getfile(each)).read_bytes() for each in (term, terms, lanes))
    name = f"{term.__name__}_{hashlib.sha256(b''.join(code)).hexdigest()[:12]}"
    _TERMS[name] = term

    def forward(queries: Planes, targets: Planes, sums: Floats) -> None:
        """[rows, dim] and [blocks, dim, WIDTH] give [rows, blocks × WIDTH].

        A plane that all queries share may be [dim]. What follows from it alone is then done once for a tile.
        """
        rows, dim = len(sums), targets[0].shape[1]
        slabs = -(-rows // SLAB)
        for job in prange(slabs * len(targets[0])):
            slab, block = divmod(types.intp(job), len(targets[0]))
            for row in range(slab * SLAB, min(rows, (slab + 1) * SLAB), _TILE):
                _sum_tile(name, queries, targets, sums, (row, rows - 1, dim, block, sums.shape[1]))

    def backward(
        queries: Planes, targets: Planes, seeds: Floats, to_queries: Planes, to_targets: Planes
    ) -> None:
        """[rows, chunks × WIDTH] and [chunks, count, WIDTH]; each slab has its own `to_targets`."""
        rows, dim = queries[0].shape
        chunks, count, _ = targets[0].shape
        for job in prange(len(to_targets[0]) * chunks):
            slab, chunk = divmod(types.intp(job), chunks)
            read_at, write_at = chunk * count * WIDTH, (slab * chunks + chunk) * count * WIDTH
            wanted = np.empty(count + 1, np.intp)
            for row in range(slab * SLAB, min(rows, (slab + 1) * SLAB)):
                found = 0
                for target in range(count):  # Training makes most seeds 0, and those cost nothing more.
                    wanted[found] = target
                    found += seeds[row, target] != 0
                at = (row * dim + chunk * WIDTH, read_at, row * count, write_at, found)
                _pull_row(name, queries, targets, seeds, wanted, (to_queries, to_targets), at)

    for loop in (forward, backward):  # Numba tells cached functions apart by name.
        loop.__name__ = loop.__qualname__ = f"{loop.__name__}_{name}"
    return parallel(forward), parallel(backward)


def _unpack(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    """An argument of an intrinsic as `Memory`, as an integer, or as a list of those."""
    if isinstance(kind, types.BaseTuple):
        members = cgutils.unpack_tuple(builder, value)
        return [_unpack(context, builder, *pair) for pair in zip(kind, members, strict=True)]
    if isinstance(kind, types.Array):
        return Memory(builder, context.make_array(kind)(context, builder, value).data, kind.ndim)
    return value


def _written_by(write: Callable[..., None], name: Any, *kinds: Any) -> Any:
    """The signature and code generator of an intrinsic that `write(builder, term, ...)` writes."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        arguments = (_unpack(context, builder, *pair) for pair in zip(kinds, values[1:], strict=True))
        write(builder, _TERMS[name.literal_value], *arguments)

    return types.void(name, *kinds), generate


@intrinsic(prefer_literal=True)  # type: ignore[untyped-decorator]
def _sum_tile(typing: Any, name: Any, queries: Any, targets: Any, sums: Any, at: Any) -> Any:
    return _written_by(_write_sum_tile, name, queries, targets, sums, at)


@intrinsic(prefer_literal=True)  # type: ignore[untyped-decorator]
def _pull_row(typing: Any, name: Any, q: Any, t: Any, seeds: Any, wanted: Any, sinks: Any, at: Any) -> Any:
    return _written_by(_write_pull_row, name, q, t, seeds, wanted, sinks, at)


class _Sum:
    """A running total that stays in registers across a loop."""

    def __init__(self, builder: Any):
        self._builder = builder
        self._slot = cgutils.alloca_once_value(builder, Lanes(builder).constant(0.0))

    def add(self, lanes: Traced) -> None:
        self._builder.store((self.total() + lanes).value, self._slot)

    def total(self) -> Traced:
        return Traced(Lanes(self._builder), self._builder.load(self._slot))


def _write_sum_tile(
    emit: Any, term: Term, queries: list[Memory], targets: list[Memory], sums: Memory, at: list[Any]
) -> None:
    """A few queries against one block, with a target in each lane: no sum crosses lanes."""
    first, last, dim, block, stride = at
    integer = first.type
    # A tile that overhangs the last query repeats it.
    rows = [emit.add(first, integer(each)) for each in range(_TILE)]
    rows = [emit.select(emit.icmp_signed("<", row, last), row, last) for row in rows]
    totals = [_Sum(emit) for _ in rows]
    with cgutils.for_range(emit, dim) as loop:
        offset = emit.mul(emit.add(emit.mul(block, dim), loop.index), integer(WIDTH))
        target = [plane[offset] for plane in targets]
        for row, total in zip(rows, totals, strict=True):
            own = emit.add(emit.mul(row, dim), loop.index)
            query = [plane.repeated(own if plane.axes == 2 else loop.index) for plane in queries]
            total.add(term(*query, *target))
    for row, total in zip(rows, totals, strict=True):
        sums[emit.add(emit.mul(row, stride), emit.mul(block, integer(WIDTH)))] = total.total()


def _write_pull_row(
    emit: Any,
    term: Term,
    queries: list[Memory],
    targets: list[Memory],
    seeds: Memory,
    wanted: Memory,
    sinks: list[list[Memory]],
    at: list[Any],
) -> None:
    """One query against the wanted targets, with a dimension in each lane."""
    query_at, target_at, seed_at, sink_at, count = at
    to_queries, to_targets = sinks
    query = [plane[query_at] for plane in queries]
    totals = [_Sum(emit) for _ in queries]
    with cgutils.for_range(emit, count) as loop:
        index = wanted.scalar(loop.index)
        step = emit.mul(index, count.type(WIDTH))
        target = [plane[emit.add(target_at, step)] for plane in targets]
        seed = seeds.repeated(emit.add(seed_at, index))
        pulled = gradients(term(*query, *target), seed, [*query, *target])
        for total, part in zip(totals, pulled, strict=False):
            total.add(part)
        for plane, part in zip(to_targets, pulled[len(query) :], strict=True):
            plane[emit.add(sink_at, step)] += part
    for plane, total in zip(to_queries, totals, strict=True):
        plane[query_at] += total.total()
