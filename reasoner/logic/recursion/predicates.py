"""`Atoms` for all that a query names. Closures and recursive definitions stand beside stored relations."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from reasoner.grammar.expression import Term
from reasoner.grammar.formula import Atom, HasType, Leaf, Program
from reasoner.graph import Floats, Ints, directed
from reasoner.graph.arrays import owners
from reasoner.logic.atoms import Atoms, Evidence, Rows
from reasoner.logic.budget import Spending
from reasoner.logic.facts import FactAtoms
from reasoner.logic.planning.orientation import Orientation
from reasoner.logic.recursion.clauses import Reading
from reasoner.logic.recursion.effort import Effort, Margin
from reasoner.logic.recursion.ledger import Premises
from reasoner.logic.recursion.relations import DerivedRelations
from reasoner.logic.tnorms import TNorm

Edges = tuple[Ints, Ints, Floats]
"""Their sources, targets and truths."""
_ORIGIN = np.zeros(1, np.int64)


class Predicates(Atoms):
    """It serves one search, and numbers the derived relations after the stored ones.

    A derived truth is that of the best derivation that was found, and `margin` bounds what was not.
    """

    def __init__(self, atoms: Atoms, program: Program, tnorm: TNorm, spending: Spending):
        self.graph, self.negation_scale, self.predicts = atoms.graph, atoms.negation_scale, atoms.predicts
        self.beam_width = spending.budget.beam_width or atoms.beam_width
        self.pruned = atoms.predicts and len(atoms.graph.entities) > spending.budget.small
        self.program, self._atoms, self._tnorm, self._spending = program, atoms, tnorm, spending
        self._readings: list[Reading] = []

    @cached_property
    def stored(self) -> "Predicates":
        """The same, from stored facts alone."""
        return Predicates(FactAtoms(self.graph), self.program, self._tnorm, self._spending)

    @cached_property
    def classical(self) -> "Predicates":
        return Predicates(FactAtoms(self.graph, classical=True), self.program, self._tnorm, self._spending)

    @cached_property
    def _derived(self) -> DerivedRelations:
        return DerivedRelations.of(self._atoms, self.program, self._tnorm)

    def edge(self, atom: Atom, orientation: Orientation) -> tuple[int, Term, Term]:
        """The directed relation, the source and the target of an atom."""
        if not self.program.derives(atom):
            return orientation.edge(atom, self.graph)
        if (reading := Reading.of(atom)) not in self._readings:
            self._readings.append(reading)
        backwards, source, target = orientation.ends(atom)
        return directed(len(self.graph.relations) + self._readings.index(reading), backwards), source, target

    def rows(self, relation: int, heads: Ints) -> Rows:
        if (reading := self._reading(relation)) is None:
            return self._atoms.rows(relation, heads)
        rows = self._derived.lookup(reading, heads, self._effort()).rows()
        return replace(rows, rest=rows.rest + self._derived.margin(reading).rest)

    def dense(self, relation: int, heads: Ints) -> Floats:
        if self._reading(relation) is None:
            return self._atoms.dense(relation, heads)
        return self.rows(relation, heads).dense(len(self.graph.entities))

    def truth(self, relation: int, heads: Ints, tails: Ints) -> Floats:
        if (reading := self._reading(relation)) is None:
            return self._atoms.truth(relation, heads, tails)
        return self._derived.truths(reading, heads, tails, self._effort())

    def prepare(self, relations: Ints, heads: Ints) -> None:
        """Of stored relations."""
        self._atoms.prepare(relations, heads)

    def evidence(self, relation: int, head: int, tail: int) -> tuple[Evidence, ...]:
        """Of a stored relation. A derived fact has `premises`."""
        return self._atoms.evidence(relation, head, tail)

    def members(self, leaf: HasType) -> Floats:
        """[entities] how far each has a defined type."""
        rows = self._derived.lookup(Reading.of(leaf), _ORIGIN, self._effort()).rows()
        row: Floats = rows.dense(len(self.graph.entities))[0]
        return row

    def premises(self, reading: Reading, source: int, target: int) -> list[Premises]:
        return self._derived.premises(reading, source, target, Effort(Spending(self._spending.budget)))

    def against(self, refuted: Premises) -> list[Premises]:
        """The best derivation of what a `not` among some premises denies, if there is any."""
        return [*self._derived.ledger.trace(refuted.rows.columns["against"].item())][::-1]

    def margin(self, leaf: Leaf) -> Margin:
        """How far off the truths that it has given for a leaf may be. The spending hears why."""
        if not (isinstance(leaf, Atom | HasType) and self.program.derives(leaf)):
            return Margin()
        if (margin := self._derived.margin(reading := Reading.of(leaf))).cause:
            self._spending.cut(str(reading), margin.cause)
        return margin

    def stored_truth(self, relation: int, heads: Ints, tails: Ints) -> Floats:
        """[pairs] the truths that take no prediction to find, and otherwise 0."""
        if (reading := self._reading(relation)) is None:
            return self.stored.truth(relation, heads, tails)
        effort = self._no_effort()
        truths = self.stored._derived.truths(reading, heads, tails, effort)
        held = np.flatnonzero(truths)
        truths[held] = self._derived.truths(reading, heads[held], tails[held], effort)
        return truths

    def stored_edges(self, relation: int, sources: Ints, weights: Floats | None) -> Iterator[Edges]:
        """Those of the sources that take no prediction to find, and perhaps more.

        Given the weights of a projection, it may leave out edges that another source's make needless.
        """
        if (reading := self._reading(relation)) is None and self.predicts:
            facts = self.graph.adjacency
            span = facts.span(relation)
            yield facts.keys[span] - relation * facts.entities, facts.tails[span], facts.truths[span]
        elif reading is None:
            yield edges_of(sources, self._atoms.rows(relation, sources))
        elif weights is None:
            yield edges_of(sources, self._derived.lookup(reading, sources, self._no_effort()).rows())
        else:
            for each in self._derived.best_edges(reading, sources, weights, self._no_effort()):
                yield edges_of(sources, each.rows())

    def _reading(self, relation: int) -> Reading | None:
        place = relation // 2 - len(self.graph.relations)
        return None if place < 0 else self._readings[place]._replace(backwards=bool(relation % 2))

    def _effort(self) -> Effort:
        return Effort.predicting(self._spending, self.beam_width if self.pruned else None)

    def _no_effort(self) -> Effort:
        """It follows no prediction, but still heeds those under a `not`."""
        return Effort(self._spending, inner=self._effort())


def edges_of(sources: Ints, rows: Rows) -> Edges:
    return sources[owners(rows.offsets)], rows.tails.astype(np.int64, copy=False), rows.truths
