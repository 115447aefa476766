"""Which one of an entity's types stands for it in a context."""

from collections.abc import Sequence

import numpy as np

from reasoner.graph import Graph

MOST_TYPES = 32


def type_order(graph: Graph, wanted: Sequence[str] | None = None) -> tuple[str, ...]:
    """The context types, of which an entity takes the first that it has.

    Unless the user lists them, they are the `MOST_TYPES` commonest, commonest first, with ties by
    identifier. A type that over nine in ten typed entities have tells little, and so goes last.
    """
    if wanted is not None:
        return tuple(dict.fromkeys(graph.types.ids[graph.types.find(name)] for name in wanted))
    sizes = dict(zip(graph.types, np.bincount(graph.typings[:, 1], minlength=len(graph.types)), strict=True))
    commonest = sorted(sizes, key=lambda name: (-sizes[name], name))[:MOST_TYPES]
    typed = len(np.unique(graph.typings[:, 0]))
    return tuple(sorted(commonest, key=lambda name: sizes[name] > 0.9 * typed))
