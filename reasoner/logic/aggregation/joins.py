"""All the classical answers of a query at once, by joins over the stored facts.

A part of the formula whose variables are all bound is a *condition*, and filters the rows. Otherwise the
conjunct that promises the fewest rows *binds* more variables. Negation never binds: a variable that nothing
else binds ranges over all entities.
"""

import math
from collections.abc import Hashable, Sequence
from typing import assert_never

import numpy as np

from reasoner.grammar.expression import Variable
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
    Query,
    children,
    conjuncts,
    free_variables,
    unbound,
)
from reasoner.graph import Graph, Mask, directed
from reasoner.graph.arrays import owners
from reasoner.logic.aggregation.binders import cheapest, most_rows
from reasoner.logic.aggregation.true_facts import TrueFacts
from reasoner.logic.budget import Spending, TooCostlyError
from reasoner.logic.values.bindings import Bindings
from reasoner.logic.values.evaluator import Evaluator
from reasoner.logic.values.indexes import true_facts

MAX_BINDINGS = 20_000_000


class Join:
    """A step of more rows than the budget's `batch` is done in pieces if the join is `patient`."""

    def __init__(self, query: Query, graph: Graph, spending: Spending, *, patient: bool = True):
        self._query, self._facts = query, TrueFacts(graph, query.program, spending)
        self._graph, self._spending, self._patient = graph, spending, patient
        self._size, self._evaluator = len(graph.entities), Evaluator(graph)

    def answers(self, given: Bindings | None = None) -> Bindings:
        """The distinct bindings of the answer variables, in ascending order. Some may be `given`."""
        return self._solve(
            [self._query.formula], given or Bindings(min(self._size, 1)), self._query.variables
        )

    def holds(self, formula: Formula, rows: Bindings) -> Mask:
        """[rows] for a formula whose free variables are bound."""
        match formula:
            case Atom() | HasType(defined=True):
                return self._facts.hold(formula, rows)
            case HasType() | Equal() | Compare():
                return self._evaluator.meets(formula, rows)
            case Not(operand):
                return ~self.holds(operand, rows)
            case And(operands) | Or(operands):
                every = np.all if isinstance(formula, And) else np.any
                return np.asarray(every([self.holds(each, rows) for each in operands], axis=0))
            case Exists(_, body) if self._is_quicker_for_all(formula, rows):
                (variable,) = free_variables(formula)
                return np.isin(
                    rows.columns[variable], self._solve([body], Bindings(1), [variable]).columns[variable]
                )
            case Exists(_, body):
                cases, places = rows.numbered(free_variables(formula))
                case, mask = object(), np.zeros(cases.size, np.bool_)
                met = self._solve([body], cases.binding(case, np.arange(cases.size)), [case])
                mask[met.columns[case]] = True
                return mask[places]
            case _:
                assert_never(formula)

    def _is_quicker_for_all(self, condition: Formula, rows: Bindings) -> bool:
        """Whether to find all the entities that meet a condition at once, and not a derived row for each."""
        is_derived = bool(self._facts.program.derived_in(condition))
        return is_derived and len(free_variables(condition)) == 1 and rows.size > math.isqrt(self._size)

    def _solve(self, pending: list[Formula], rows: Bindings, wanted: Sequence[Hashable]) -> Bindings:
        """The distinct values of the wanted columns in all extensions of the rows that meet the formulas."""
        while rows.size:
            self._spending.require_time()
            pending = [part for each in pending for part in conjuncts(each, rows.columns)]
            ready = [each for each in pending if not unbound(each, rows.columns)]
            pending = [each for each in pending if unbound(each, rows.columns)]
            for condition in sorted(ready, key=lambda each: bool(children(each))):
                rows = rows[self.holds(condition, rows)]
            open_ = [each for each in wanted if isinstance(each, Variable) and each not in rows.columns]
            if not pending and not open_:
                return rows.distinct(wanted)
            # Forgetting what is no longer needed keeps a chain's rows at one for each entity, not each path.
            needed = {*wanted, *(variable for each in pending for variable in free_variables(each))}
            if not needed >= rows.columns.keys():
                rows = rows.distinct(key for key in rows.columns if key in needed)
            best = cheapest(pending or [Equal(open_[0], open_[0])], rows, self._facts)
            rest = [each for each in pending if each is not best]
            later = {*wanted, *(variable for each in rest for variable in free_variables(each))}
            if isinstance(best, Atom) and (pooled := self._facts.pooled(best, rows, later)):
                rows, pending = pooled, rest
                continue
            if (pieces := self._pieces(best, rows)) > 1:
                return self._solve_in_pieces(pending, rows, wanted, pieces)
            rows, is_settled = self._bind(best, rows, later)
            pending = rest if is_settled else pending
        return Bindings(0, dict.fromkeys(wanted, np.arange(0)))

    def _bind(self, binder: Formula, rows: Bindings, later: set[Hashable]) -> tuple[Bindings, bool]:
        """The rows with more columns, and whether the binder is sure to hold in them."""
        graph, new = self._graph, unbound(binder, rows.columns)
        match binder:
            case Atom() if leaving := self._facts.leaving(binder, rows):
                edges = leaving.rows()
                return rows[owners(edges.offsets)].binding(new[0], edges.tails), True
            case Atom(relation, head, tail) if not self._facts.program.derives(binder):
                facts = true_facts(graph, relation)
                span = facts.span(directed(graph.relations.index(relation)))
                pairs = Bindings(
                    len(facts) // 2, {head: facts.keys[span] % self._size, tail: facts.tails[span]}
                )
                return rows.times(pairs), head != tail
            case Equal(left, right, negated=False) if left != right and len(new) == 1:
                return rows.binding(new[0], rows.entities(right if left in new else left, graph)), True
            case Or(branches):
                kept = [*rows.columns, *(each for each in new if each in later)]
                united = Bindings.concatenate([self._solve([each], rows, kept) for each in branches])
                return united.distinct(kept), True
            case _:
                scanned = (
                    min(new, key=later.__contains__) if isinstance(binder, Atom) else new[0]
                )  # To be pooled.
                entities = Bindings(self._size, {scanned: np.arange(self._size)})
                is_unary = len(free_variables(binder)) == 1
                return rows.times(entities[self.holds(binder, entities)] if is_unary else entities), is_unary

    def _pieces(self, binder: Formula, rows: Bindings) -> int:
        """How many parts the rows must be bound in. The branches of an `or` see to that themselves."""
        if isinstance(binder, Or) or rows.size < 2:
            return 1
        return min(rows.size, math.ceil(most_rows(binder, rows, self._facts) / self._spending.budget.batch))

    def _solve_in_pieces(
        self, pending: list[Formula], rows: Bindings, wanted: Sequence[Hashable], pieces: int
    ) -> Bindings:
        if not self._patient:
            raise TooCostlyError("the join is large")
        found: list[Bindings] = []
        for piece in range(pieces):
            part = rows[np.arange(rows.size * piece // pieces, rows.size * (piece + 1) // pieces)]
            found.append(self._solve(pending, part, wanted))
            if sum(each.size for each in found[1:]) > found[0].size or piece + 1 == pieces:
                found = [Bindings.concatenate(found).distinct(wanted)]
            if found[0].size > MAX_BINDINGS:
                raise TooCostlyError(f"the query has more answers than the limit of {MAX_BINDINGS:,}")
        return found[0]
