"""The facts that a model learned from, kept so that a change to them can be told."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from reasoner.graph import Floats, Graph, Ints, Mask
from reasoner.graph.arrays import locate_rows


@dataclass(frozen=True, eq=False)
class Lessons:
    """Distinct triples, in the model's numbering."""

    triples: Ints
    """[facts, 3] head, relation and tail."""
    truths: Floats
    """[facts] 0 for a rejected one."""

    @classmethod
    def of(cls, graph: Graph) -> Self:
        edges = graph.adjacency
        relations, backwards = np.divmod(edges.relations, 2)
        triples = np.stack([edges.heads, relations, edges.tails], 1, dtype=np.int32)
        return cls(triples, edges.truths.astype(np.float32))[backwards == 0]

    def __len__(self) -> int:
        return len(self.truths)

    def __getitem__(self, which: Mask) -> Self:
        return type(self)(self.triples[which], self.truths[which])

    def truths_of(self, triples: Ints) -> Floats:
        """NaN for a triple that is not here."""
        return np.append(self.truths, np.float32("nan"))[locate_rows(list(self.triples.T), list(triples.T))]


@dataclass(frozen=True, eq=False)
class Changes:
    """Each is [facts, 3]."""

    added: Ints
    """Facts that are new, or have another confidence."""
    rejected: Ints
    removed: Ints
    """Facts that are gone, and rejections that were taken back."""

    @classmethod
    def between(cls, old: Lessons, new: Lessons) -> Self:
        differing = new[old.truths_of(new.triples) != new.truths]
        gone = old[np.isnan(new.truths_of(old.triples))]
        return cls(
            differing[differing.truths > 0].triples, differing[differing.truths == 0].triples, gone.triples
        )

    @property
    def triples(self) -> Ints:
        return np.concatenate([self.added, self.rejected, self.removed])

    def __len__(self) -> int:
        return len(self.added) + len(self.rejected) + len(self.removed)
