"""Running the loops of `tiles` on NumPy's arrays, and laying those out for them."""

import inspect
import math
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from reasoner.gpu.kernels.terms import Term
from reasoner.graph import Floats, Ints
from reasoner.runtime import cores
from reasoner.runtime.machine_code import MachineCode, has_feature

WIDTH = 64 if has_feature("avx512f") else 16
"""Floats in one vector: several registers, so that a tile of four fills half the register file."""
HALF = np.float16 if has_feature("f16c") or has_feature("neon") else np.float32
"""The shortest float that the processor widens in one instruction."""
_TILE = 4  # Queries whose sums stay in registers while a block of targets streams past.
_LINE = 64  # Bytes. A vector that straddles two lines of the cache takes twice as long to load.


def in_blocks(plane: Floats, kind: DTypeLike = np.float32) -> Floats:
    """[count, dim] as [blocks, dim, WIDTH] of some kind of float, or [count] as [blocks × WIDTH].

    The last target fills it up.
    """
    if missing := -len(plane) % WIDTH:
        plane = np.concatenate([plane, plane[-1:].repeat(missing, 0)])
    if plane.ndim == 1:
        return plane
    return _aligned(plane.astype(kind, copy=False).reshape(-1, WIDTH, plane.shape[1]).transpose(0, 2, 1))


def sums(term: Term, queries: Sequence[Floats], targets: Sequence[Floats]) -> Floats:
    """[rows, blocks × WIDTH] from queries of [rows, dim], and targets `in_blocks`."""
    (rows, dim), blocks = queries[0].shape, len(targets[0])
    assert all(each.shape == (rows, dim) for each in queries)
    assert all(each.shape == (blocks, dim, WIDTH) and each.flags.c_contiguous for each in targets)
    shared = tuple(rows > 1 and not plane.strides[0] for plane in queries)
    queries = [plane[0] if is_shared else plane for plane, is_shared in zip(queries, shared, strict=True)]
    arrays = [*map(_floats, queries), *targets, result := empty(rows, blocks * WIDTH)]
    tile = _TILE if rows > 2 else 2
    loop = _loop("sum_loop", term, tile, shared, tuple(each.itemsize for each in targets))
    _run(loop, blocks, max(rows, _TILE) * targets[0].size, (rows, dim, blocks * WIDTH), arrays)
    return result


def pulled(term: Term, queries: Sequence[Floats], targets: Sequence[Floats], seeds: Floats) -> list[Floats]:
    """The gradient of each plane, for targets of [count, dim]. Most seeds are 0, and cost nothing."""
    (rows, count), dim, seeds = seeds.shape, queries[0].shape[1], _floats(seeds)
    queries = [_floats(_padded(plane)) for plane in queries]
    targets = [_aligned(_padded(plane).reshape(count, -1, WIDTH).transpose(1, 0, 2)) for plane in targets]
    to_queries = [empty(*plane.shape) for plane in queries]
    to_targets = [_aligned(np.zeros_like(plane)) for plane in targets]
    places, chunks = np.flatnonzero(seeds != 0), len(targets[0])
    offsets = places.searchsorted(np.arange(rows + 1) * count)
    loop = _loop("pull_loop", term, len(queries), len(targets))
    arrays = *queries, *targets, *to_queries, *to_targets, seeds, offsets, places
    _run(loop, chunks, len(places) * dim, (rows, chunks * WIDTH, count), arrays)
    whole = *to_queries, *(plane.transpose(1, 0, 2).reshape(count, -1) for plane in to_targets)
    return [plane[:, :dim] for plane in whole]


def _run(
    loop: MachineCode, length: int, work: int, sizes: Sequence[int], arrays: Sequence[Floats | Ints]
) -> None:
    words = *sizes, *(each.ctypes.data for each in arrays)
    cores.spread(lambda part: loop((part.start, part.stop, *words)), cores.shares(length, work))


@cache
def _loop(writer: str, term: Term, *variant: Any) -> MachineCode:
    def write() -> str:
        from reasoner.gpu.kernels import tiles

        return str(getattr(tiles, writer)(term, WIDTH, *variant))

    sources = [Path(__file__).with_stem(each) for each in ("tiles", "lanes", "terms")]
    return MachineCode(f"{writer}{term.__name__}", [Path(inspect.getfile(term)), *sources], variant, write)


def _floats(plane: Floats) -> Floats:
    return np.ascontiguousarray(plane, np.float32)


def _padded(plane: Floats) -> Floats:
    missing = -plane.shape[1] % WIDTH
    return np.pad(plane, ((0, 0), (0, missing))) if missing else plane


def empty(*shape: int, kind: DTypeLike = np.float32) -> Floats:
    """An array that starts at a line of the cache."""
    size = np.dtype(kind).itemsize * math.prod(shape)
    room = np.empty(size + _LINE, np.uint8)
    return room[-room.ctypes.data % _LINE :][:size].view(kind).reshape(shape)


def _aligned(plane: Floats) -> Floats:
    copy = empty(*plane.shape, kind=plane.dtype)
    copy[...] = plane
    return copy
