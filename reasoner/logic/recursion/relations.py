"""The rows of a query's derived relations. Each is evaluated when it is first needed, and then stays."""

import threading
from collections import defaultdict
from dataclasses import replace
from functools import cache, partial
from weakref import WeakKeyDictionary

import numpy as np

from reasoner.grammar.formula import Program
from reasoner.graph import Adjacency, Floats, Graph, Ints
from reasoner.logic.atoms import Atoms
from reasoner.logic.facts import FactAtoms
from reasoner.logic.recursion.clauses import Reading
from reasoner.logic.recursion.cycles import on_cycles
from reasoner.logic.recursion.effort import Effort, Margin
from reasoner.logic.recursion.evaluation import Evaluation
from reasoner.logic.recursion.items import GOAL, PREMISE, TARGET, Items
from reasoner.logic.recursion.ledger import Ledger, Premises
from reasoner.logic.recursion.lookup import Lookup
from reasoner.logic.recursion.steps import Procedure, compile_reading
from reasoner.logic.tnorms import TNorm
from reasoner.logic.values.bindings import Bindings
from reasoner.logic.values.evaluator import Evaluator

_CLASSICAL = WeakKeyDictionary[Program, "DerivedRelations"]()


class DerivedRelations:
    def __init__(self, atoms: Atoms, program: Program, tnorm: TNorm):
        self.atoms, self.program, self.tnorm = atoms, program, tnorm
        self.classical = isinstance(atoms, FactAtoms) and atoms.classical
        self.ledger, self.evaluator = Ledger(), Evaluator(atoms.graph)
        self._procedures = cache(partial(compile_reading, program=program))
        self._tables = defaultdict[Reading, _Table](lambda: _Table(len(atoms.graph.entities)))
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

    def procedure(self, reading: Reading) -> Procedure:
        return self._procedures(reading)

    def margin(self, reading: Reading) -> Margin:
        """Over all its rows so far, both ways."""
        return self._margins[reading.name, reading.repeat]

    def lookup(self, reading: Reading, sources: Ints, effort: Effort) -> Lookup:
        with self._lock:
            table = self._tables[reading]
            if len(new := table.lacking(sources)):
                procedure, evaluation = self.procedure(reading), Evaluation(self, effort)
                table.add(
                    new,
                    evaluation.answers(procedure, Bindings(len(new), dict.fromkeys(procedure.given, new))),
                )
                self._margins[reading.name, reading.repeat] = self.margin(reading).widened(evaluation.margin)
            return table.lookup(sources)

    def truths(self, reading: Reading, sources: Ints, targets: Ints, effort: Effort) -> Floats:
        """[pairs]"""
        truths, open_ = np.zeros(len(sources)), np.ones(len(sources), np.bool_)
        steps, loops = reading.repeat, sources == targets
        is_stored_closure = steps and not self.atoms.predicts and reading.name not in self.program.definitions
        if (
            steps and is_stored_closure and loops.sum() > 1
        ):  # The rows of all entities would be the whole closure.
            cyclic = loops & on_cycles(self.atoms.graph, reading.name)[sources]
            sure = loops if steps.least == 0 else cyclic & (self.classical and steps.most is None)
            truths[sure], open_ = 1, ~loops | (cyclic & ~sure)
        reading, sources, targets = self._nearer(reading, sources[open_], targets[open_])
        truths[open_] = self.lookup(reading, sources, effort).truths(targets)
        return truths

    def premises(self, reading: Reading, source: int, target: int, effort: Effort) -> list[Premises]:
        """What the best derivation of a fact rests on, from its head to its tail."""
        reading, sources, targets = self._nearer(reading, np.array([source]), np.array([target]))
        (place,) = self.lookup(reading, sources, effort).places(targets)
        traced = list(self.ledger.trace(self._tables[reading].premise(place))) if place >= 0 else []
        return traced if reading.backwards else traced[::-1]

    def _nearer(self, reading: Reading, sources: Ints, targets: Ints) -> tuple[Reading, Ints, Ints]:
        """From the end that needs fewer new rows, where the direction makes no difference."""
        if self.atoms.predicts or not self.procedure(reading).given:
            return reading, sources, targets
        ways = (reading, sources, targets), (reading.inverse, targets, sources)
        return min(ways, key=lambda way: len(self._tables[way[0]].lacking(way[1])))


class _Table:
    """Rows in the order of their making. The arrays have room to spare, so that adding one is cheap."""

    def __init__(self, entities: int):
        self._numbers = np.zeros(entities, np.int64)
        """Of each source's row, counted from 1."""
        self._rows = self._size = 0
        self._cells, self._truths = np.zeros((3, 0), np.int64), np.zeros(0)
        """[3, edges] the row, the target and the last premise; and [edges]."""

    def lacking(self, sources: Ints) -> Ints:
        """The distinct sources that have no row yet, in their order."""
        new: Ints = sources[self._numbers[sources] == 0]
        return new[np.sort(np.unique(new, return_index=True)[1])]

    def add(self, sources: Ints, answers: Items) -> None:
        start, stop = self._size, self._size + len(answers)
        if stop > len(self._truths):
            spare = max(stop - len(self._truths), len(self._truths))
            self._cells, self._truths = (
                np.pad(self._cells, ((0, 0), (0, spare))),
                np.pad(self._truths, (0, spare)),
            )
        self._numbers[sources] = numbers = np.arange(len(sources)) + self._rows + 1
        self._cells[:, start:stop] = (
            numbers[answers.column(GOAL)],
            answers.column(TARGET),
            answers.column(PREMISE),
        )
        self._truths[start:stop] = answers.truths
        self._rows, self._size = self._rows + len(sources), stop

    def lookup(self, sources: Ints) -> Lookup:
        rows, targets, _ = self._cells[:, : self._size]
        return Lookup(
            Adjacency(len(self._numbers), rows, targets, self._truths[: self._size]),
            0,
            self._numbers[sources],
        )

    def premise(self, place: int) -> int:
        return int(self._cells[2, place])
