"""One hop for all entities at once: max over sources y of T(weight(y), r(y, x)). This is Eq. 13."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from reasoner.grammar.expression import Variable
from reasoner.graph import Floats, Ints
from reasoner.graph.arrays import offsets_of, owners, scatter_max
from reasoner.logic.atoms import Rows
from reasoner.logic.execution.truths import Truths, strongest
from reasoner.logic.recursion.predicates import Predicates
from reasoner.logic.tnorms import TNorm

PairTest = Callable[[Ints, Ints], Floats]
"""The truth of something for each of some sources, with the target beside it."""

_CELLS = 2**22  # In the whole rows that are held at once.


@dataclass(frozen=True, eq=False)
class Hop:
    """The edges of a relation that a projection follows."""

    sources: Ints
    """[edges]"""
    targets: Ints
    """[edges]"""
    truths: Floats
    """[edges]"""
    rest: Floats
    """[entities] a bound on each source's edges that are not among these."""

    @classmethod
    def of(
        cls, atoms: Predicates, relation: int, expanded: Ints, weights: Floats, rows: Rows | None = None
    ) -> "Hop":
        """The rows of the expanded sources and, where those are costly, the stored facts besides."""
        rows, rest = rows or atoms.rows(relation, expanded), np.full(len(weights), float(atoms.predicts))
        rest[expanded] = rows.rest
        sources, targets, truths = expanded[owners(rows.offsets)], rows.tails, rows.truths
        if atoms.predicts:
            stored = atoms.stored_edges(relation, weights)
            sources, targets = np.append(sources, stored[0]), np.append(targets, stored[1])
            truths = np.append(truths, stored[2])
        return cls(sources, targets.astype(np.int64, copy=False), truths, rest)

    @classmethod
    def filtered(
        cls, atoms: Predicates, relation: int, expanded: Ints, weights: Floats, test: PairTest, width: int
    ) -> "Hop":
        """As `of`, but each row lists its best `width` tails among those that pass a test."""
        everyone, tails, truths, rest = np.arange(len(atoms.graph.entities)), [], [], []
        for batch in np.array_split(expanded, len(expanded) * len(everyone) // _CELLS + 1):
            for source, row in zip(batch, atoms.dense(relation, batch), strict=True):
                best = strongest(row * (test(np.full_like(everyone, source), everyone) > 0), width + 1)
                tails.append(best[:width])
                truths.append(row[best[:width]])
                rest.append(row[best[width:]].sum())
        offsets = offsets_of(np.array(list(map(len, tails)), np.int64))
        rows = Rows(
            offsets, np.concatenate([everyone[:0], *tails]), np.concatenate([[], *truths]), np.array(rest)
        )
        return cls.of(atoms, relation, expanded, weights, rows)

    def tested(self, test: PairTest, tnorm: TNorm) -> "Hop":
        """With the truth of a test joined to that of each edge."""
        return replace(self, truths=tnorm.both(self.truths, test(self.sources, self.targets)))

    def project(self, variable: Variable, weights: Truths, tnorm: TNorm) -> Truths:
        size = len(self.rest)
        sent = weights.map(lambda values: tnorm.both(values[self.sources], self.truths))
        arrived = sent.map(lambda values: scatter_max(values, self.targets, size))
        # The lowest winner is the witness, so that proofs do not depend on how a scatter breaks ties.
        # Where nothing arrives, the best source stands in, to show which hop fails.
        won = (sent.found == arrived.found[self.targets]) & (sent.found > 0)
        witness = np.where(arrived.found > 0, size, weights.found.argmax())
        np.minimum.at(witness, self.targets[won], self.sources[won])
        arrived = replace(arrived, witnesses={**weights.witnesses_at(witness), variable: witness})
        return arrived.at_most(float(tnorm.both(weights.upper, self.rest).max()))
