"""A formula's truth under given values of all its variables, quantified ones too."""

from functools import reduce
from typing import assert_never

import numpy as np

from reasoner.grammar.formula import And, Atom, Compare, Equal, Exists, Formula, HasType, Not, Or, children
from reasoner.graph import Floats
from reasoner.logic.atoms import Atoms
from reasoner.logic.planning.orientation import Orientation
from reasoner.logic.tnorms import TNorm, negation
from reasoner.logic.values.bindings import Bindings
from reasoner.logic.values.evaluator import Evaluator


class Pointwise:
    def __init__(self, atoms: Atoms, orientation: Orientation, tnorm: TNorm):
        self._atoms, self._orientation, self._tnorm = atoms, orientation, tnorm
        self.evaluator = Evaluator(atoms.graph)

    def truths(self, formula: Formula, rows: Bindings, record: dict[int, Floats] | None = None) -> Floats:
        """[rows] the truths. Those of each part go into `record`, under the part's `id`."""
        graph = self._atoms.graph
        parts = [self.truths(child, rows, record) for child in children(formula)]
        match formula:
            case Atom():
                relation, *ends = self._orientation.edge(formula, graph)
                truths = self._atoms.truth(relation, *(rows.entities(end, graph) for end in ends))
            case HasType(name, term):
                truths = graph.members(name)[rows.entities(term, graph)] * 1.0
            case Equal(left, right, negated):
                truths = ((rows.entities(left, graph) == rows.entities(right, graph)) != negated) * 1.0
            case Compare():
                truths = self.evaluator.holds(formula, rows) * 1.0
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
