"""A fast path for deep, narrow data such as a chain, where arrays of one or two items only cost time.

It does what a rule of one stored hop and a jump back to its start would, level by level, in plain Python.
"""

from typing import NamedTuple

import numpy as np

from reasoner.graph import Adjacency, Floats, Ints
from reasoner.logic.tnorms import TNorm

NARROW = 8
"""The most items in a level."""
_MOST_STEPS = 10_000  # Then the caller looks at the time.


class Stride(NamedTuple):
    """The items that were given, and then those that were reached. Each array is [items]."""

    goals: Ints
    entities: Ints
    truths: Floats
    parents: Ints
    """The place of the item that each came from, or -1."""
    factors: Floats
    """The truth of the edge that it came by."""
    expanded: int
    """So many of the first have had their edges followed."""


def stride(
    starts: list[tuple[int, int, float]],
    edges: Adjacency,
    relation: int,
    records: dict[int, float],
    tnorm: TNorm | None,
) -> Stride:
    """Each start is a goal, an entity and a truth. With no t-norm, every edge is true."""
    items, size, expanded = [(*each, -1, 1.0) for each in starts], edges.entities, 0
    while 0 < len(items) - expanded <= NARROW and expanded < _MOST_STEPS:
        for place in range(expanded, expanded := len(items)):
            goal, entity, truth, _, _ = items[place]
            key = relation * size + entity
            span = slice(*edges.keys.searchsorted([key, key + 1]).tolist())
            for target, stored in zip(edges.tails[span].tolist(), edges.truths[span].tolist(), strict=True):
                factor = stored if tnorm else 1.0
                joint = (
                    tnorm.both(np.array(truth), np.array(factor)).item() if tnorm and factor < 1 else truth
                )
                if joint > records.get(goal * size + target, 0):
                    records[goal * size + target] = joint
                    items.append((goal, target, joint, place, factor))
    goals, entities, truths, parents, factors = map(np.array, zip(*items, strict=True))
    return Stride(goals, entities, truths, parents, factors, expanded)
