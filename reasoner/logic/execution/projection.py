"""One hop for all entities at once: max over sources y of T(weight(y), r(y, x)). This is Eq. 13."""

from dataclasses import dataclass, replace

import numpy as np

from reasoner.grammar.formula import Variable
from reasoner.graph import Floats, Ints
from reasoner.graph.arrays import owners, scatter_max
from reasoner.logic.atoms import Atoms
from reasoner.logic.execution.truths import Truths
from reasoner.logic.tnorms import TNorm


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
    def of(cls, atoms: Atoms, relation: int, expanded: Ints) -> "Hop":
        """The rows of the expanded sources and, where those are costly, every stored fact besides."""
        rows, facts = atoms.rows(relation, expanded), atoms.graph.adjacency
        rest = np.full(facts.entities, float(atoms.predicts))
        rest[expanded] = rows.rest
        sources, targets, truths = expanded[owners(rows.offsets)], rows.tails, rows.truths
        if atoms.predicts:
            stored = facts.span(relation)
            sources = np.concatenate([sources, facts.keys[stored] - relation * facts.entities])
            targets = np.concatenate([targets, facts.tails[stored]])
            truths = np.concatenate([truths, facts.truths[stored]])
        return cls(sources, targets.astype(np.int64, copy=False), truths, rest)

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
