"""The seam between the signals and their fusion."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from torch import Tensor

from reasoner.graph import Floats, Graph, Ints, Mask
from reasoner.logic.atoms import Evidence

LOWEST = -30.0
"""Logarithms are held above this."""

FeatureValues = Mapping[str, Tensor | Floats | Mask]


@dataclass(frozen=True, eq=False)
class RowBatch:
    """Some rows of the atomic tensor. A *pair* is a row with one entity as its tail."""

    relations: Ints
    """[rows] directed."""
    heads: Ints
    """[rows]"""
    stored: tuple[Ints, Ints]
    """The row and the tail of each stored fact."""

    def log_totals(self, shares: Tensor) -> tuple[Tensor, Tensor]:
        """The logarithm of each row's sum, with its stored tails and without. It sets those to 1."""
        whole = shares.sum(1)
        shares.numpy()[self.stored] = 0
        unstored = shares.sum(1).clamp_(min=np.exp(LOWEST))
        shares.numpy()[self.stored] = 1
        return whole.log_(), unstored.log_()


class FusionMember(Protocol):
    """One view of a graph's facts. A saved fusion records the names of its features, so they must last."""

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
        """[rows] for each row feature, and what broadcasts to [rows, entities] for each pair feature."""

    def evidence(self, relation: int, head: int, tail: int) -> tuple[Evidence, ...]:
        """Its reasons for a predicted fact. The fusion fills in their truth."""
        return ()

    def fallback(self, scores: Tensor) -> Tensor:
        """The truths that it gives alone, from its `score`, where another member cannot tell."""
        return scores.new_zeros(())


class GraphMember(FusionMember):
    """A member that is made from the graph alone. Its class lists its features."""

    def __init__(self, graph: Graph):
        self.graph = graph
