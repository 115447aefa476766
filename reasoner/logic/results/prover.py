"""Making the proofs of assignments."""

from collections.abc import Iterator
from functools import partial
from typing import assert_never

import numpy as np

from reasoner.grammar.expression import (
    Aggregate,
    Constant,
    Term,
    inputs,
)
from reasoner.grammar.formula import (
    And,
    Atom,
    Compare,
    Equal,
    Exists,
    Formula,
    HasType,
    Not,
    Or,
    children,
    map_terms,
)
from reasoner.grammar.printing import heading, unparse
from reasoner.graph import Floats, Ints
from reasoner.logic.atoms import Step
from reasoner.logic.execution.search import Assignments, Search
from reasoner.logic.results.proofs import Proof
from reasoner.logic.values.bindings import Bindings
from reasoner.logic.values.evaluator import Evaluator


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
        if isinstance(formula, Atom) and negated:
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
        name = partial(self._name, row=row)
        truth = float(self._truths[id(formula)][row])
        parts = tuple(self._prove(child, row) for child in children(formula))
        match formula:
            case Atom(label, head, tail):
                relation, *ends = self._search.orientation.edge(formula, self._graph)
                evidence = self._search.atoms.evidence(
                    relation, *(self._entity(each, row).item() for each in ends)
                )
                return Proof(
                    "atom", truth, head=name(head), relation=label, tail=name(tail), evidence=evidence
                )
            case HasType(label, term):
                return Proof("type", truth, head=name(term), relation=label)
            case Equal(left, right, negated):
                return Proof(
                    "equal", truth, head=name(left), relation="!=" if negated else "=", tail=name(right)
                )
            case Compare():
                return prove_comparison(
                    formula, self._search.pointwise.evaluator, self._rows[np.array([row])]
                )
            case Exists(variable):
                return Proof("exists", truth, parts, variable.name, name(variable) if truth > 0 else None)
            case And():
                return Proof("and", truth, parts)
            case Or():
                return Proof("or", truth, parts)
            case Not():
                return Proof("not", truth, parts)
            case _:
                assert_never(formula)


def prove_comparison(test: Compare, evaluator: Evaluator, row: Bindings) -> Proof:
    """The proof of a comparison in one row, with the values that it saw."""
    entities = evaluator.graph.entities

    def named(term: Term) -> Term:
        return Constant(entities.name(row.entities(term, evaluator.graph).item()))

    read = list(inputs(test.left, test.right))
    text = unparse(test if any(isinstance(each, Aggregate) for each in read) else map_terms(test, named))
    seen = {heading(each): evaluator.values(each, row)[0] for each in read}
    return Proof("compare", float(evaluator.holds(test, row)[0]), comparison=text, values=seen)
