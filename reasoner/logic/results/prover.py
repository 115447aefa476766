"""Making the proofs of assignments."""

from collections.abc import Iterator

import numpy as np

from reasoner.grammar.expression import (
    Constant,
    Term,
)
from reasoner.grammar.formula import (
    And,
    Atom,
    Exists,
    Formula,
    Leaf,
    Not,
    Or,
    children,
)
from reasoner.graph import Floats, Ints
from reasoner.logic.atoms import Step
from reasoner.logic.execution.search import Assignments, Search
from reasoner.logic.results.leaves import prove_leaf
from reasoner.logic.results.proofs import Proof
from reasoner.logic.values.bindings import Bindings


class Prover:
    """Evaluates a formula as written, under each of some assignments at once.

    It asks for the exact truth of each atom, including those that the search only bounded. So these
    are the scores that answers report, and a proof always adds up.
    """

    def __init__(self, search: Search, assignments: Assignments):
        self._search, self._graph, formula = search, search.atoms.graph, search.query.formula
        self._rows = Bindings(len(assignments), assignments.values)
        self._truths: dict[int, Floats] = {}
        self.scores = search.pointwise.truths(formula, self._rows, self._truths)

    def proof(self, row: int) -> Proof:
        return self._prove(self._search.query.formula, row)

    def threat(self, row: int) -> Step | None:
        """The predicted fact under `not` that costs an assignment the most, without seeking its evidence."""
        return next(self._threats(self._search.query.formula, row, negated=False), None)

    def _threats(self, formula: Formula, row: int, negated: bool) -> Iterator[Step]:
        def loss(part: Formula) -> float:
            truth = float(self._truths[id(part)][row])
            return truth if negated else 1 - truth

        if not loss(formula):
            return
        if isinstance(formula, Leaf) and self._search.query.program.derives(formula):
            yield from _threats_within(self._prove(formula, row), negated)
        elif isinstance(formula, Atom) and negated:
            relation, *ends = self._search.orientation.edge(formula, self._graph)
            if self._graph.adjacency.locate(relation, *(self._entity(each, row) for each in ends)) < 0:
                head, tail = (self._name(each, row) for each in (formula.head, formula.tail))
                yield Step(head, formula.relation, tail, loss(formula))
        for child in sorted(children(formula), key=loss, reverse=True):
            yield from self._threats(child, row, negated != isinstance(formula, Not))

    def _entity(self, term: Term, row: int) -> Ints:
        """[1]"""
        if isinstance(term, Constant):
            return np.array([self._graph.entities.index(term.name)])
        # A quantifier whose variable never occurs is not searched: any entity will do.
        values = self._rows.columns.get(term)
        return np.zeros(1, np.int64) if values is None else values[row : row + 1]

    def _name(self, term: Term, row: int) -> str:
        return self._graph.entities.ids[self._entity(term, row).item()]

    def _prove(self, formula: Formula, row: int) -> Proof:
        truth = float(self._truths[id(formula)][row])
        parts = tuple(self._prove(child, row) for child in children(formula))
        match formula:
            case Exists(variable):
                witness = self._name(variable, row) if truth > 0 else None
                return Proof("exists", truth, parts, variable.name, witness)
            case And():
                return Proof("and", truth, parts)
            case Or():
                return Proof("or", truth, parts)
            case Not():
                return Proof("not", truth, parts)
            case _:
                backwards = isinstance(formula, Atom) and self._search.orientation.ends(formula)[0]
                return prove_leaf(formula, truth, self._rows[np.array([row])], backwards, self._search.atoms)


def _threats_within(proof: Proof, negated: bool) -> Iterator[Step]:
    """The predictions in a derivation that count against the answer, from its weakest part on."""
    if proof.op == "atom" and negated and not proof.stored:
        yield Step(str(proof.head), str(proof.relation), str(proof.tail), proof.truth)
    for child in sorted(proof.children, key=lambda each: each.truth):
        yield from _threats_within(child, negated != (proof.op == "not"))
