"""One hop for all entities at once: max over sources y of T(weight(y), r(y, x)). This is Eq. 13."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from reasoner.grammar.expression import Variable
from reasoner.graph import Floats, Ints
from reasoner.graph.arrays import offsets_of, scatter_max
from reasoner.logic.atoms import Rows
from reasoner.logic.execution.truths import Truths, strongest
from reasoner.logic.recursion.predicates import Edges, Predicates, edges_of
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
        cls,
        atoms: Predicates,
        relation: int,
        expanded: Ints,
        weights: Truths,
        tested: bool = False,
        rows: Rows | None = None,
    ) -> "Hop":
        """The rows of the expanded sources and, where those are costly, the stored facts besides.

        Unless the edges are to be `tested`, it may lack some that cannot win a projection with these weights.
        """
        parts, rest, sources = list[Edges](), np.full(len(weights.found), float(atoms.predicts)), expanded
        if atoms.predicts:
            rows = rows or atoms.rows(relation, expanded)
            parts, rest[expanded] = [edges_of(expanded, rows)], rows.rest
            sources = np.flatnonzero(weights.found > weights.found.max() / 2)
        is_plain = not tested and (atoms.predicts or weights.upper is weights.found)
        parts += atoms.stored_edges(relation, sources, weights.found if is_plain else None)
        heads, tails, truths = map(np.concatenate, zip(*parts, strict=True))
        return cls(heads, tails, truths, rest)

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


def filtered_rows(atoms: Predicates, relation: int, sources: Ints, test: PairTest, width: int) -> Rows:
    """Each lists its best `width` tails among those that pass a test."""
    everyone, tails, truths, rest = np.arange(len(atoms.graph.entities)), [], [], []
    for batch in np.array_split(sources, len(sources) * len(everyone) // _CELLS + 1):
        for source, row in zip(batch, atoms.dense(relation, batch), strict=True):
            best = strongest(row * (test(np.full_like(everyone, source), everyone) > 0), width + 1)
            tails.append(best[:width])
            truths.append(row[best[:width]])
            rest.append(row[best[width:]].sum())
    offsets = offsets_of(np.array(list(map(len, tails)), np.int64))
    return Rows(
        offsets, np.concatenate([everyone[:0], *tails]), np.concatenate([[], *truths]), np.array(rest)
    )
