"""What holds classically of a query's relations, stored or derived, as a join reads it."""

from collections.abc import Container, Hashable
from functools import cached_property

import numpy as np

from reasoner.grammar.expression import Constant
from reasoner.grammar.formula import Atom, Formula, HasType, Program, terms, unbound
from reasoner.graph import Graph, Ints, Mask
from reasoner.graph.arrays import equal_ranges
from reasoner.logic.aggregation.matches import Matches
from reasoner.logic.budget import Spending, TooCostlyError
from reasoner.logic.recursion.clauses import Reading
from reasoner.logic.recursion.effort import Effort
from reasoner.logic.recursion.items import GOAL, TARGET
from reasoner.logic.recursion.relations import DerivedRelations
from reasoner.logic.recursion.table import Lookup
from reasoner.logic.values.bindings import Bindings

_DENSE = 8
"""With a row for so many facts of a relation, it pays to read them all."""


class TrueFacts:
    def __init__(self, graph: Graph, program: Program, spending: Spending):
        self.graph, self.program, self._effort = graph, program, Effort(spending)

    @cached_property
    def _derived(self) -> DerivedRelations:
        return DerivedRelations.known(self.graph, self.program)

    def hold(self, leaf: Atom | HasType, rows: Bindings) -> Mask:
        """[rows] for an atom or a defined type, whose terms are bound."""
        reading, ends = Reading.of(leaf), (rows.entities(term, self.graph) for term in terms(leaf))
        heads, tails = (np.zeros(rows.size, np.int64), *ends)[-2:]
        if not self.program.derives(leaf):
            return _leads_to(Lookup.stored(self.graph, reading, heads), tails)
        truths = self._derived.truths(reading, heads, tails, self._effort)
        self._require_whole(reading)
        return truths > 0

    def leaving(self, atom: Atom, rows: Bindings) -> Lookup | None:
        """The edges that lead away from an end that is bound, in each row."""
        for end, backwards in (atom.head, False), (atom.tail, True):
            if isinstance(end, Constant) or end in rows.columns:
                reading, sources = Reading.of(atom, backwards), rows.entities(end, self.graph)
                if not self.program.derives(atom):
                    return Lookup.stored(self.graph, reading, sources)
                edges = self._derived.lookup(reading, sources, self._effort)
                self._require_whole(reading)
                return edges
        return None

    def matches(self, binder: Formula, rows: Bindings) -> Matches | None:
        """The far ends of what is `leaving`, if the binder is a stored atom with an end that is bound."""
        if not isinstance(binder, Atom) or self.program.derives(binder):
            return None
        if not (leaving := self.leaving(binder, rows)):
            return None
        edges, (far,) = leaving.edges, unbound(binder, rows.columns)
        keys = np.int64(leaving.relation) * edges.entities + leaving.heads
        return Matches(Bindings(len(edges), {far: edges.tails}), *equal_ranges(edges.keys, keys))

    def pooled(self, atom: Atom, rows: Bindings, later: Container[Hashable]) -> Bindings | None:
        """Rows with the far end of a derived atom in place of a near one that is not needed later.

        The near ends that go with the same other values are then followed as one, if that is less work.
        """
        near = [end for end in terms(atom) if end in rows.columns and end not in later]
        if not near or not self.program.derives(atom):
            return None
        groups, pools = rows.numbered([key for key in rows.columns if key in later])
        if groups.size >= len(np.unique(sources := rows.columns[near[0]])):
            return None
        reading = Reading.of(atom, backwards=near[0] == atom.tail)
        answers = self._derived.evaluate(reading, sources, self._effort, pools)
        self._require_whole(reading)
        far = atom.head if reading.backwards else atom.tail
        return groups[pools[answers.column(GOAL)]].binding(far, answers.column(TARGET))

    def _require_whole(self, reading: Reading) -> None:
        if cause := self._derived.margin(reading).cause:
            raise TooCostlyError(f"{reading}: {cause}")


def _leads_to(leaving: Lookup, targets: Ints) -> Mask:
    """Many pairs are found by one merge, where `places` would search for all as long as for a hub's."""
    edges, span = leaving.edges, leaving.edges.span(leaving.relation)
    if len(targets) * _DENSE < span.stop - span.start:
        return leaving.places(targets) >= 0
    pairs = edges.keys[span] % edges.entities * edges.entities + edges.tails[span]
    starts, stops = equal_ranges(pairs, leaving.heads.astype(np.int64) * edges.entities + targets)
    return starts < stops
