"""A formula's truth under given values of all its variables, quantified ones too."""

from functools import reduce
from typing import assert_never

import numpy as np

from reasoner.grammar.formula import And, Atom, Compare, Equal, Exists, Formula, HasType, Not, Or, children
from reasoner.graph import Floats
from reasoner.logic.planning.orientation import Orientation
from reasoner.logic.recursion.predicates import Predicates
from reasoner.logic.tnorms import TNorm, negation
from reasoner.logic.values.bindings import Bindings
from reasoner.logic.values.evaluator import Evaluator


class Pointwise:
    def __init__(self, atoms: Predicates, orientation: Orientation, tnorm: TNorm):
        self._atoms, self._orientation, self._tnorm = atoms, orientation, tnorm
        self.evaluator = Evaluator(atoms.graph)

    def truths(self, formula: Formula, rows: Bindings, record: dict[int, Floats] | None = None) -> Floats:
        """[rows] the truths. Those of each part go into `record`, under the part's `id`."""
        graph = self._atoms.graph
        parts = [self.truths(child, rows, record) for child in children(formula)]
        match formula:
            case Atom():
                relation, *ends = self._atoms.edge(formula, self._orientation)
                truths = self._atoms.truth(relation, *(rows.entities(end, graph) for end in ends))
            case HasType(_, term, defined=True):
                truths = self._atoms.members(formula)[rows.entities(term, graph)]
            case HasType() | Equal() | Compare():
                truths = self.evaluator.meets(formula, rows) * 1.0
            case And():
                truths = reduce(self._tnorm.both, parts)
            case Or():
                truths = reduce(self._tnorm.either, parts)
            case Not():
                truths = negation(parts[0], self._atoms.negation_scale)
            case Exists():
                truths = parts[0]
            case _:
                assert_never(formula)
        truths = truths.astype(np.float64, copy=False)
        if record is not None:
            record[id(formula)] = truths
        return truths
