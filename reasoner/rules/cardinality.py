"""A relation's cardinality: a pair is less likely if one of its ends already has such a fact."""

import math

import numpy as np

from reasoner.graph import Adjacency, Ints, Mask, inverse


class Cardinality:
    """How many facts of one directed relation each entity has, as their source and as their tail."""

    def __init__(self, stored: Adjacency, relation: int):
        self._out, self._in = _degrees(stored, relation), _degrees(stored, inverse(relation))

    def taken(self, sources: Ints, tails: Ints, stored: Mask) -> tuple[Mask, Mask]:
        """Whether each pair's source has another tail, and its tail another source.

        A pair that is `stored`, and above 0, is not its own rival.
        """
        own = stored & (sources != tails)
        return self._out[sources] > own, self._in[tails] > own

    def penalties(self) -> tuple[float, float]:
        """What a second tail, and a second source, take from a pair's log-odds."""
        return _penalty(self._out), _penalty(self._in)


def _degrees(stored: Adjacency, relation: int) -> Ints:
    """[entities] the facts above 0 of a directed relation that leave each, without self-loops."""
    span = stored.span(relation)
    sources = stored.keys[span] % max(stored.entities, 1)
    held = (stored.truths[span] > 0) & (sources != stored.tails[span])
    return np.bincount(sources[held], minlength=stored.entities)


def _penalty(counts: Ints) -> float:
    """The log-odds that a fact is the only one of its entity, or 0 if most facts are not."""
    return max(math.log(((counts == 1).sum() + 0.5) / (counts[counts > 1].sum() + 0.5)), 0.0)
