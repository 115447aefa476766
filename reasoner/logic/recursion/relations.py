"""The rows of a query's derived relations. Each is evaluated when it is first needed, and then stays."""

import threading
from collections import defaultdict
from dataclasses import replace
from functools import cache, partial
from weakref import WeakKeyDictionary

import numpy as np

from reasoner.grammar.formula import Program
from reasoner.graph import Floats, Graph, Ints, Mask
from reasoner.logic.atoms import Atoms
from reasoner.logic.facts import FactAtoms
from reasoner.logic.recursion.clauses import Reading
from reasoner.logic.recursion.cycles import on_cycles
from reasoner.logic.recursion.effort import Effort, Margin
from reasoner.logic.recursion.evaluation import evaluate
from reasoner.logic.recursion.inference import Context
from reasoner.logic.recursion.items import Items
from reasoner.logic.recursion.ledger import Ledger, Premises
from reasoner.logic.recursion.steps import compile_reading
from reasoner.logic.recursion.table import Lookup, Table
from reasoner.logic.tnorms import TNorm
from reasoner.logic.values.bindings import Bindings
from reasoner.logic.values.evaluator import Evaluator

_CLASSICAL = WeakKeyDictionary[Program, "DerivedRelations"]()


class DerivedRelations:
    def __init__(self, atoms: Atoms, program: Program, tnorm: TNorm):
        self.atoms, self.program, self.ledger = atoms, program, Ledger()
        procedure, evaluator = cache(partial(compile_reading, program=program)), Evaluator(atoms.graph)
        self._context = Context(atoms, tnorm, self.ledger, evaluator, procedure, self.lookup, self.margin)
        self._tables = defaultdict[Reading, Table](lambda: Table(len(atoms.graph.entities)))
        self._pooled = defaultdict[Reading, dict[object, Table]](dict)
        """The parts of rows that projections have needed."""
        self._margins = defaultdict[object, Margin](Margin)
        self._lock = threading.RLock()  # Proofs are made later, on any thread.

    @classmethod
    def of(cls, atoms: Atoms, program: Program, tnorm: TNorm) -> "DerivedRelations":
        is_classical = isinstance(atoms, FactAtoms) and atoms.classical
        return cls.known(atoms.graph, program) if is_classical else cls(atoms, program, tnorm)

    @classmethod
    def known(cls, graph: Graph, program: Program) -> "DerivedRelations":
        """The classical ones. They live as long as the query, so that its joins and proofs share them."""
        if (kept := _CLASSICAL.get(program)) is None or kept.atoms.graph is not graph:
            kept = _CLASSICAL[program] = cls(FactAtoms(graph, classical=True), replace(program), TNorm.GODEL)
        return kept

    def margin(self, reading: Reading) -> Margin:
        """Over all its rows so far, both ways."""
        return self._margins[reading.name, reading.repeat]

    def lookup(self, reading: Reading, sources: Ints, effort: Effort) -> Lookup:
        with self._lock:
            table = self._tables[reading]
            if len(new := sources[table.lacks(sources)]):
                table.add(new, self.evaluate(reading, new, effort))
            return table.lookup(sources)

    def evaluate(self, reading: Reading, sources: Ints, effort: Effort, pools: Ints | None = None) -> Items:
        """The best answers of each source or, with `pools`, only the best among the sources of each pool."""
        procedure = self._context.procedure(reading)
        given = Bindings(len(sources), dict.fromkeys(procedure.given, sources))
        with self._lock:
            answers, margin = evaluate(procedure, given, self._context, effort, pools)
            self._margins[reading.name, reading.repeat] = self.margin(reading).widened(margin)
        return answers

    def best_edges(self, reading: Reading, sources: Ints, weights: Floats, effort: Effort) -> list[Lookup]:
        """Enough edges for a projection: among sources of equal weight, only the best to each target.

        That takes one pass over the graph, where a row for each source would take one each.
        """
        table = self._tables[reading]
        new = sources[table.lacks(sources)]
        levels, pools = np.unique(weights[new], return_inverse=True)
        if len(levels) == len(new):
            return [self.lookup(reading, sources, effort)]
        if (key := (new.tobytes(), pools.tobytes())) not in self._pooled[reading]:
            (winners := Table(len(weights))).add(new, self.evaluate(reading, new, effort, pools))
            self._pooled[reading][key] = winners
        return [each.lookup(sources) for each in (table, self._pooled[reading][key])]

    def truths(self, reading: Reading, sources: Ints, targets: Ints, effort: Effort) -> Floats:
        """[pairs]"""
        truths, open_ = self._loops(reading, sources, targets)
        for winners in [*self._pooled[reading].values()]:
            truths[open_] = winners.lookup(sources[open_]).truths(targets[open_])
            open_ &= truths == 0
        reading, sources, targets = self._nearer(reading, sources[open_], targets[open_])
        truths[open_] = self.lookup(reading, sources, effort).truths(targets)
        return truths

    def premises(self, reading: Reading, source: int, target: int, effort: Effort) -> list[Premises]:
        """What the best derivation of a fact rests on, from its head to its tail."""
        pooled = (winners.premise(source, target) for winners in [*self._pooled[reading].values()])
        if (last := next((each for each in pooled if each is not None), None)) is None:
            reading, sources, targets = self._nearer(reading, np.array([source]), np.array([target]))
            self.lookup(reading, sources, effort)
            last = self._tables[reading].premise(sources[0], targets[0])
        traced = [] if last is None else list(self.ledger.trace(last))
        return traced if reading.backwards else traced[::-1]

    def _loops(self, reading: Reading, sources: Ints, targets: Ints) -> tuple[Floats, Mask]:
        """The truths that the cycles of a stored relation settle, and which pairs that leaves open.

        Without this, `r+(?x, ?x)` would take the whole closure.
        """
        steps, loops = reading.repeat, sources == targets
        if not steps or self.atoms.predicts or reading.name in self.program.definitions or loops.sum() < 2:
            return np.zeros(len(loops)), np.ones_like(loops)
        cyclic = loops & on_cycles(self.atoms.graph, reading.name)[sources]
        sure = loops if steps.least == 0 else cyclic & (self._context.is_classical and steps.most is None)
        return sure * 1.0, ~loops | (cyclic & ~sure)

    def _nearer(self, reading: Reading, sources: Ints, targets: Ints) -> tuple[Reading, Ints, Ints]:
        """From the end that needs fewer new rows, where the direction makes no difference."""
        if self.atoms.predicts or not self._context.procedure(reading).given:
            return reading, sources, targets
        ways = (reading, sources, targets), (reading.inverse, targets, sources)
        return min(ways, key=lambda way: len(self._tables[way[0]].lacks(way[1])))
