"""Facts indexed for walking, forwards and backwards.

Everything that walks a graph speaks of *directed relations*: relation `r` read forwards is `2r`,
and read backwards `2r + 1`.
"""

from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from reasoner.graph.arrays import Floats, Ints, equal_ranges, order_by, run_starts, spans

_Relation = TypeVar("_Relation", int, Ints)


def directed(relation: int, backwards: bool = False) -> int:
    """The directed relation that reads `relation` one way."""
    return 2 * relation + backwards


def inverse(relation: _Relation) -> _Relation:
    """The same directed relation, read the other way."""
    return relation ^ 1


@dataclass(frozen=True, eq=False)
class Adjacency:
    """Each distinct fact once in each direction, sorted by directed relation, head and tail.

    A repeated fact has its highest confidence here.
    """

    entities: int
    keys: Ints
    """[edges] directed relation × entities + head, in 64 bits."""
    tails: Ints
    """[edges]"""
    truths: Floats
    """[edges]"""

    @classmethod
    def of(cls, entities: int, head: Ints, relation: Ints, tail: Ints, confidence: Floats) -> "Adjacency":
        forwards = 2 * relation.astype(np.int64)
        keys = np.concatenate([forwards * entities + head, (forwards + 1) * entities + tail])
        tails = np.concatenate([tail, head])
        order = order_by(keys, tails)
        keys, tails = keys[order], tails[order]
        firsts = np.flatnonzero(run_starts(keys, tails))
        truths = np.maximum.reduceat(np.tile(confidence, 2)[order], firsts)
        return cls(entities, keys[firsts], tails[firsts], truths)

    def __len__(self) -> int:
        return len(self.keys)

    @property
    def heads(self) -> Ints:
        return self.keys % self.entities

    @property
    def relations(self) -> Ints:
        return self.keys // self.entities

    def span(self, relation: int) -> slice:
        """The edges of one directed relation."""
        start, stop = self.keys.searchsorted([relation * self.entities, (relation + 1) * self.entities])
        return slice(start, stop)

    def leaving(self, relation: int | Ints, heads: Ints) -> tuple[Ints, Ints]:
        """The edges that leave each head, as a ragged array: offsets, and positions of edges."""
        return spans(*self.bounds(relation, heads))

    def degrees(self, relation: int | Ints, heads: Ints) -> Ints:
        """How many edges leave each head."""
        starts, stops = self.bounds(relation, heads)
        return stops - starts

    def locate(self, relation: int | Ints, heads: Ints, tails: Ints) -> Ints:
        """The position of each given edge, or -1 where there is none."""
        low, stops = self.bounds(relation, heads)
        if not len(self):
            return np.full(len(heads), -1)
        high, last = stops, len(self) - 1
        while (searching := low < high).any():
            middle = (low + high) >> 1
            later = searching & (self.tails[np.minimum(middle, last)] < tails)
            low, high = np.where(later, middle + 1, low), np.where(later, high, middle)
        return np.where((low < stops) & (self.tails[np.minimum(low, last)] == tails), low, -1)

    def bounds(self, relation: int | Ints, heads: Ints) -> tuple[Ints, Ints]:
        """Where the edges that leave each head start, and where they stop."""
        return equal_ranges(self.keys, np.asarray(relation, np.int64) * self.entities + heads)
