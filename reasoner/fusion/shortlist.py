"""A fusion on a large graph, where only the tails that cheap members propose are scored by all members."""

from collections.abc import Callable, Iterator
from typing import cast

import numpy as np

from reasoner.fusion.fused import Fused
from reasoner.fusion.members.base import NO_PAIRS
from reasoner.gpu.tensor import WIDTH, AtomicTensor, Cut
from reasoner.graph import Floats, Graph, Ints
from reasoner.graph.arrays import owners
from reasoner.logic.atoms import Rows
from reasoner.runtime.supervision import checkpoint

_ROWS = 8  # Scored at once. Each is scored on the candidates of all.


def tensor_of(
    graph: Graph, fused: Fused, memory: int = 2**29, built: Callable[[int, Ints], Rows | None] | None = None
) -> AtomicTensor:
    return (ShortlistTensor if fused.features.is_large else AtomicTensor)(graph, fused, memory, built)


class ShortlistTensor(AtomicTensor):
    """Every pair has the truth that a whole row would give it. A sparse row lists only its best candidates.

    Nothing is known of the other tails, so their bound is the highest truth that the fusion can give.
    """

    estimator: Fused

    def best_predictions(self, relations: Ints, heads: Ints) -> Iterator[Cut]:
        for batch in (slice(start, start + _ROWS) for start in range(0, len(heads), _ROWS)):
            checkpoint()
            found = self.estimator.features.compute(relations[batch], heads[batch], only=NO_PAIRS)
            table = self._checked(self.estimator.truths(found)) * (found.batch.weights == 1)
            tails = cast(Ints, found.batch.tails)
            stored = self.graph.adjacency.leaving(relations[batch], heads[batch])  # Rejected facts too.
            found.batch.put(table, (owners(stored[0]), self.graph.adjacency.tails[stored[1]]), 0)
            bars = np.sort(table)[:, -min(WIDTH + 1, len(tails))]
            rows, columns = np.nonzero(table > bars[:, None])
            yield Cut(
                batch, rows, tails[columns], table[rows, columns], np.full(len(table), self.estimator.highest)
            )

    def _predicted(self, relation: int, heads: Ints, tails: list[Ints]) -> Iterator[Floats]:
        for start in range(0, len(heads), _ROWS):
            checkpoint()
            some, wanted = heads[start : start + _ROWS], tails[start : start + _ROWS]
            pairs = np.arange(len(some)).repeat(list(map(len, wanted))), np.concatenate(wanted)
            found = self.estimator.features.compute(np.full(len(some), relation), some, only=pairs)
            for row, own in zip(self._checked(self.estimator.truths(found)), wanted, strict=True):
                yield row[found.batch.columns(own)]
