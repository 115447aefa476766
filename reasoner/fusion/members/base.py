"""The seam between the signals and their fusion."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from reasoner.fusion.roles import Entities
from reasoner.graph import Floats, Graph, Ints, Mask, inverse
from reasoner.logic.atoms import Evidence

LOWEST = -30.0
"""Logarithms are held above this."""

FeatureValues = Mapping[str, Floats | Mask]
Pairs = tuple[Ints, Ints]
"""The position of a row, and a tail."""
NO_PAIRS = np.arange(0), np.arange(0)


@dataclass(frozen=True, eq=False)
class RowBatch:
    """Some rows of the atomic tensor. A *pair* is a row with one entity as its tail."""

    relations: Ints
    """[rows] directed."""
    heads: Ints
    """[rows]"""
    tails: Entities
    """The entities that its columns are for, in order: all of them or, on a large graph, some."""
    width: int
    """How many those are."""
    stored: Pairs
    """The row and the column of each stored fact."""
    weights: Floats | None = None
    """[rows, columns] on a large graph, how many tails each pair stands for in its row's totals."""

    def zeros(self) -> Floats:
        return np.zeros((len(self.heads), self.width), np.float32)

    def columns(self, tails: Ints) -> Ints:
        """Of tails that have one."""
        return tails if isinstance(self.tails, slice) else self.tails.searchsorted(tails)

    def put(self, table: Floats, pairs: Pairs, values: Floats | float) -> Floats:
        """Set the entries of those pairs that have a column."""
        rows, tails = pairs
        if not isinstance(self.tails, slice):
            columns = self.tails.searchsorted(tails).clip(max=self.width - 1)
            here = self.tails[columns] == tails
            rows, tails, values = rows[here], columns[here], np.broadcast_to(values, here.shape)[here]
        table[rows, tails] = values
        return table

    def at_heads(self, values: Callable[[int, Entities], Floats]) -> Floats:
        """[..., rows] from the numbers that a directed relation has at some entities."""
        places = {each: np.flatnonzero(self.relations == each) for each in set(self.relations.tolist())}
        found = np.concatenate([values(each, self.heads[own]) for each, own in places.items()], -1)
        return found[..., np.concatenate([*places.values()]).argsort()]

    def at_tails(self, values: Callable[[int, Entities], Floats]) -> Floats:
        """[..., rows or 1, columns] the same at the other end of each row's relation."""
        found = {each: values(inverse(each), self.tails) for each in set(self.relations.tolist())}
        if len(found) == 1:
            return found.popitem()[1][..., None, :]
        return np.stack([found[each] for each in self.relations.tolist()], -2)

    def peaks(self, scores: Floats) -> Floats:
        """[rows] the highest score that counts in each row's totals, or 0 if none is finite."""
        counted = scores if self.weights is None else np.where(self.weights > 0, scores, -np.inf)
        peaks = counted.max(1)
        return np.where(peaks > -np.inf, peaks, 0)

    def log_totals(self, shares: Floats) -> tuple[Floats, Floats]:
        """The logarithm of each row's sum, with its stored tails and without. It sets those to 1."""

        def totals() -> Floats:
            sums = (shares if self.weights is None else shares * self.weights).sum(1)
            return np.asarray(np.log(np.maximum(sums, math.exp(LOWEST))))

        whole, shares[self.stored] = totals(), 0
        unstored, shares[self.stored] = totals(), 1
        return whole, unstored


class FusionMember(Protocol):
    """One view of a graph's facts. A saved fusion records the names of its features, so they must last."""

    name: str = ""
    """By which it is left out, and its gain reported. The graph's structure has none, and always stays."""
    row_features: Sequence[str] = ()
    pair_features: Sequence[str] = ()
    score: str | None = None
    """The pair feature, if any, that is its own log-score of a fact. Hard negatives are drawn by it."""
    warm_start: bool = False
    """Whether that score ranks well enough for fitting to start from it."""
    log_factors: Sequence[str] = ()
    """The features that are logarithms of factors of the odds. Fitting starts them at a weight of 1."""
    unknown_entities: Ints = np.arange(0)
    unknown_relations: Ints = np.arange(0)
    """Directed. Where either is involved its features mean nothing, and `fallback` stands in."""

    def features(self, batch: RowBatch) -> FeatureValues:
        """[rows] for each row feature, and what broadcasts to [rows, columns] for each pair feature."""

    def inputs(self) -> object:
        """What tells one state from another of all that it reads besides facts, types and artifacts."""
        return None

    def propose(self, relations: Ints, heads: Ints) -> Pairs:
        """Likely pairs of some rows, if it can find those without looking at every tail.

        Those of a row must not depend on the other rows.
        """
        return NO_PAIRS

    def evidence(self, relation: int, head: int, tail: int) -> tuple[Evidence, ...]:
        """Its reasons for a predicted fact. The fusion fills in their truth."""
        return ()

    def fallback(self, scores: Floats) -> Floats:
        """The truths that it gives alone, from its `score`, where another member cannot tell."""
        return np.zeros((), np.float32)


class GraphMember(FusionMember):
    """A member that is made from the graph alone. Its class lists its features."""

    def __init__(self, graph: Graph):
        self.graph = graph

    @classmethod
    def suits(cls, graph: Graph) -> bool:
        """Whether it has anything to say of a graph."""
        return True
