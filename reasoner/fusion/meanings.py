"""Sentence vectors, and how each relation leads from one to another."""

from functools import lru_cache

import numpy as np

from reasoner.gpu.kernels import loops
from reasoner.gpu.kernels.pairwise import inner_products
from reasoner.graph import Adjacency, Floats, Ints

_SAMPLE = 2**14  # Facts of a relation, or entities, that stand for all.
_RIDGE = 1.0  # A map starts out as if it had seen a fact along each axis lead to a like vector.
_KEPT_MAPS = 128


class Meanings:
    """The vectors are whitened, so that what all texts share counts for little, and have length 1."""

    def __init__(self, vectors: Floats, facts: Adjacency):
        self._facts, self.vectors = facts, _whitened(vectors)
        self._table = loops.in_blocks(self.vectors, loops.HALF)
        self._map = lru_cache(_KEPT_MAPS)(self._ridge_regression)

    def cosines(self, queries: Floats) -> Floats:
        """[queries, entities]. A query of zeros gives zeros."""
        return np.asarray(inner_products(_unit(queries), self._table)[:, : len(self.vectors)])

    def expected(self, relation: int, head: int) -> Floats:
        """The vector that a tail is expected to have."""
        matrix, bias = self._map(relation)
        return np.asarray(self.vectors[head] @ matrix + bias)

    def expecting(self, relation: int, tail: int) -> Floats:
        """The direction in which lie the heads that expect a vector like this tail's."""
        return np.asarray(self._map(relation)[0] @ self.vectors[tail])

    def ends(self, relation: int) -> tuple[Ints, Ints]:
        """The heads and tails of a directed relation's facts, or of an even sample of them."""
        span = self._facts.span(relation)
        edges = slice(span.start, span.stop, 1 + (span.stop - span.start) // (4 * _SAMPLE))
        return self._facts.keys[edges] % self._facts.entities, self._facts.tails[edges]

    def _ridge_regression(self, relation: int) -> tuple[Floats, Floats]:
        """It shrinks towards a multiple of the identity, since the ends of most facts are alike."""
        heads, tails = (self.vectors[each[:: 1 + len(each) // _SAMPLE]] for each in self.ends(relation))
        head, tail = (each.sum(0) / (len(each) + 1) for each in (heads, tails))
        heads -= head
        own, cross, prior = (
            heads.T @ heads,
            heads.T @ (tails - tail),
            _RIDGE * np.eye(len(head), dtype=np.float32),
        )
        likeness = (cross.trace() + 1) / (own.trace() + 2)
        matrix = np.linalg.solve(own + prior, cross + likeness * prior)
        return matrix, tail - head @ matrix


def _whitened(vectors: Floats) -> Floats:
    """Few vectors tell little of their covariance, which is then mostly taken to be round."""
    centred = vectors.astype(np.float32)
    centred -= centred.mean(0)
    sample = centred[:: 1 + len(centred) // _SAMPLE]
    variances, axes = np.linalg.eigh(sample.T @ sample / len(sample))
    typical = variances @ variances / (variances.sum() + 1e-12)
    roundness = (0.05 + 2 * len(axes) / len(sample)) * typical + 1e-12
    return _unit(centred @ (axes / np.sqrt(variances.clip(0) + roundness)))


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9), np.float32)
