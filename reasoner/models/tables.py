"""A model's targets, worked out once and laid out for the loops that score them on the host."""

import inspect
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from reasoner.gpu.devices import HOST, on
from reasoner.gpu.kernels import loops
from reasoner.graph import Floats, Ints
from reasoner.models.scorers.base import EmbeddingModel, Region
from reasoner.runtime import cores

Keeping = Callable[[int, Callable[[], NDArray[np.uint8]]], NDArray[np.uint8]]
"""Gives a table of so many bytes from wherever it is kept, or else makes it."""
_CHUNK = 2**11  # Entities, whose embeddings then stay in the processor's cache.
_LARGE = 2**21  # Numbers. A smaller table is made in milliseconds, and fits into that cache.


def table_of(model: EmbeddingModel, entities: Ints, keeping: Keeping | None = None) -> Region:
    """What the model's `distances` takes. On the host, all of its parts lie in one array.

    A query reads all of it, so a large model that is kept has half precision. Scores move by about 0.001.
    """
    if model.device != HOST:
        return model.tabulate(model.embed(on(model.device, entities)))
    is_kept = keeping is not None and model.weights["node_emb.weight"].size >= _LARGE

    def laid_out(some: Ints) -> list[Floats]:
        return [
            loops.in_blocks(each, loops.HALF if is_kept else np.float32)
            for each in model.tabulate(model.embed(some))
        ]

    def parts_of(table: NDArray[np.uint8]) -> Region:
        pieces = zip(np.split(table, ends[:-1]), first, strict=True)
        return tuple(piece.view(one.dtype).reshape(-1, *one.shape[1:]) for piece, one in pieces)

    def make() -> NDArray[np.uint8]:
        parts = parts_of(table := loops.empty(ends[-1] // 2, kind=np.float16).view(np.uint8))

        def fill(start: int) -> None:
            for part, own, one in zip(parts, laid_out(entities[start : start + _CHUNK]), first, strict=True):
                part[start // loops.WIDTH * len(one) :][: len(own)] = own

        cores.spread(fill, range(0, len(entities), _CHUNK))
        return table

    first, is_whole = laid_out(entities[:1]), len(entities) == len(model.weights["node_emb.weight"])
    ends = -(-len(entities) // loops.WIDTH) * np.cumsum([one.nbytes for one in first])
    return parts_of(keeping(int(ends[-1]), make) if keeping and is_kept and is_whole else make())


def layout_of(model: EmbeddingModel) -> tuple[object, ...]:
    """All but the weights that a table on the host depends on: the code that makes it, and the processor."""
    code = *map(inspect.getfile, type(model).__mro__[:-1]), inspect.getfile(loops), __file__
    return *map(Path, code), loops.WIDTH, loops.HALF
