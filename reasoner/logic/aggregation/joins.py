"""All the classical answers of a query at once, by joins over the stored facts.

A part of the formula whose variables are all bound is a *condition*, and filters the rows. Otherwise the
conjunct that promises the fewest rows *binds* more variables. Negation never binds: a variable that nothing
else binds ranges over all entities.

Variables that only have to exist must not multiply the rows. A *branch* of them is solved once for each value
that it hangs from, which is Yannakakis's semi-join. If inequalities tie it to the rest, it keeps a few
witnesses. Where anything else does, witnesses are tried a few at a time, until one serves.
"""

import math
from collections.abc import Hashable
from typing import assert_never

import numpy as np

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
    terms,
    unbound,
)
from reasoner.graph import Graph, Ints, Mask, directed
from reasoner.graph.arrays import offsets_of, owners
from reasoner.logic.aggregation.binders import cheapest, most_rows
from reasoner.logic.aggregation.matches import Matches
from reasoner.logic.aggregation.true_facts import TrueFacts
from reasoner.logic.aggregation.witnesses import Branch, Wanted, branches, representatives
from reasoner.logic.budget import Spending, TooCostlyError
from reasoner.logic.values.bindings import Bindings
from reasoner.logic.values.evaluator import Evaluator
from reasoner.logic.values.indexes import true_facts

MAX_BINDINGS = 20_000_000
_LINEAR = 4
"""The rows for each stored fact up to which a step counts as linear."""


class Join:
    """A step of over the budget's `batch` of rows goes in pieces, if it is linear or the join `patient`."""

    def __init__(self, query: Query, graph: Graph, spending: Spending, *, patient: bool = True):
        self._query, self._facts = query, TrueFacts(graph, query.program, spending)
        self._graph, self._spending, self._patient = graph, spending, patient
        self._size, self._evaluator = len(graph.entities), Evaluator(graph)

    def answers(self, given: Bindings | None = None) -> Bindings:
        """The distinct bindings of the answer variables, in ascending order. Some may be `given`."""
        return self._solve(
            [self._query.formula], given or Bindings(min(self._size, 1)), Wanted(self._query.variables)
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
                    rows.columns[variable],
                    self._solve([body], Bindings(1), Wanted([variable])).columns[variable],
                )
            case Exists(_, body):
                cases, places = rows.numbered(free_variables(formula))
                case, mask = object(), np.zeros(cases.size, np.bool_)
                met = self._solve([body], cases.binding(case, np.arange(cases.size)), Wanted([case]))
                mask[met.columns[case]] = True
                return mask[places]
            case _:
                assert_never(formula)

    def _is_quicker_for_all(self, condition: Formula, rows: Bindings) -> bool:
        """Whether to find all the entities that meet a condition at once, and not a derived row for each."""
        is_derived = bool(self._facts.program.derived_in(condition))
        return is_derived and len(free_variables(condition)) == 1 and rows.size > math.isqrt(self._size)

    def _solve(self, pending: list[Formula], rows: Bindings, wanted: Wanted) -> Bindings:
        """The distinct values of the wanted columns in all extensions of the rows that meet the formulas."""
        start = None
        while rows.size:
            self._spending.require_time()
            pending = [part for each in pending for part in conjuncts(each, rows.columns)]
            ready = [each for each in pending if not unbound(each, rows.columns)]
            pending = [each for each in pending if unbound(each, rows.columns)]
            for condition in sorted(ready, key=lambda each: bool(children(each))):
                rows = rows[self.holds(condition, rows)]
            open_ = wanted.missing(rows)
            if not pending and not open_:
                return representatives(rows.distinct(wanted.columns), wanted.rivals)
            # Forgetting what is no longer needed keeps a chain's rows at one for each entity, not each path.
            if not (needed := wanted.besides(pending)) >= rows.columns.keys():
                rows = rows.distinct(key for key in rows.columns if key in needed)
            rows = representatives(rows, wanted.rivals_with(pending))
            start = start or (pending, rows)
            best = cheapest(pending or [Equal(open_[0], open_[0])], rows, self._facts)
            rest = [each for each in pending if each is not best]
            if isinstance(best, Atom) and (pooled := self._facts.pooled(best, rows, wanted.besides(rest))):
                rows, pending = pooled, rest
                continue
            matches, made, rest = self._plan(best, pending, rows, wanted)
            if matches and made > max(2 * rows.size, matches.table.size):  # The same edges, over and over.
                if not open_:
                    return self._find_witnesses(rest, rows, matches, wanted)
                conjunction, given = start  # If it began at the wrong end, it begins again at the answers.
                is_last = given.size == 1 and wanted.missing(given) == unbound(best, rows.columns)
                if is_last and isinstance(best, Atom) and self._is_costly(made):
                    return self._solve(conjunction, given.times(self._candidates(best, rows)), wanted)
            if made > self._spending.budget.batch and rows.size > 1:
                return self._solve_in_pieces(pending, rows, wanted, made)
            rows, is_settled = (
                (matches.joined(rows), True) if matches else self._bind(best, rows, wanted.besides(rest))
            )
            pending = rest if is_settled else pending
        return Bindings(0, dict.fromkeys(wanted.columns, np.arange(0)))

    def _plan(
        self, best: Formula, pending: list[Formula], rows: Bindings, wanted: Wanted
    ) -> tuple[Matches | None, int, list[Formula]]:
        """The next step, if it is a look-up; at most how many rows it makes; and the conjuncts it leaves."""
        rest, new = [each for each in pending if each is not best], unbound(best, rows.columns)[0]
        if matches := self._facts.matches(best, rows):
            rivals = wanted.rivals_with(rest)
            if new in rivals or new not in wanted.besides(rest):
                matches = matches.first(rivals.get(new, 0) + 1)
                return matches, matches.count, rest
            made = matches.count
        else:  # The operands of an `or` see to their own size.
            made = 0 if isinstance(best, Or) else most_rows(best, rows, self._facts)
        for branch in branches(pending, rows.columns, wanted):
            is_due = new in branch.own or made > rows.size
            # A derived relation has its own way to share work, and may cost far more than its size.
            if is_due and not self._facts.program.derived_in(And(tuple(branch.conjuncts))):
                cases, places = rows.numbered(branch.roots)
                others = [each for each in pending if each not in branch.conjuncts]
                if others or cases.size < rows.size:
                    matches = self._solve_branch(branch, cases, places)
                    return matches, matches.count, others
        return matches, made, rest

    def _solve_branch(self, branch: Branch, cases: Bindings, places: Ints) -> Matches:
        """The witnesses of some rows, which have the values of `cases` at `places` for the branch's roots."""
        case = object()
        wanted = Wanted([case, *branch.rivals], branch.rivals)
        found = self._solve(branch.conjuncts, cases.binding(case, np.arange(cases.size)), wanted)
        offsets = offsets_of(np.bincount(found.columns[case], minlength=cases.size))
        witnesses = Bindings(found.size, {each: found.columns[each] for each in branch.rivals})
        return Matches(witnesses, offsets[places], offsets[places + 1])

    def _find_witnesses(
        self, pending: list[Formula], rows: Bindings, matches: Matches, wanted: Wanted
    ) -> Bindings:
        """`_solve` for the rows with their matches, of which ever more are tried while none has served."""
        (cases, places), case = rows.numbered(wanted.columns), object()
        rows, is_met, width, tried = rows.binding(case, places), np.zeros(cases.size, np.bool_), 1, 0
        while rows.size:
            trial = matches.first(width)
            self._require_patience(tried := tried + trial.count)
            is_met[self._solve(pending, trial.joined(rows), Wanted([case])).columns[case]] = True
            matches = matches.after(width)
            is_open = ~is_met[rows.columns[case]] & (matches.starts < matches.stops)
            rows, matches = rows[is_open], matches[is_open]
            width = min(4 * width, self._spending.budget.batch // (rows.size + 1) + 1)
        return cases[is_met]

    def _candidates(self, atom: Atom, rows: Bindings) -> Bindings:
        """The edges that leave the rows, once each. From these the rows' other columns are only witnesses."""
        return self._bind(atom, rows.distinct(each for each in terms(atom) if each in rows.columns), set())[0]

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
            case Or(operands):
                kept = [*rows.columns, *(each for each in new if each in later)]
                united = Bindings.concatenate([self._solve([each], rows, Wanted(kept)) for each in operands])
                return united.distinct(kept), True
            case _:
                scanned = (
                    min(new, key=later.__contains__) if isinstance(binder, Atom) else new[0]
                )  # To be pooled.
                entities = Bindings(self._size, {scanned: np.arange(self._size)})
                is_unary = len(free_variables(binder)) == 1
                return rows.times(entities[self.holds(binder, entities)] if is_unary else entities), is_unary

    def _is_costly(self, made: int) -> bool:
        """Over a batch, and not linear. With several answer variables, that could be the answers alone."""
        linear = _LINEAR * len(self._graph.facts) if len(self._query.variables) < 2 else 0
        return made > max(self._spending.budget.batch, linear)

    def _require_patience(self, made: int) -> None:
        if not self._patient and self._is_costly(made):
            raise TooCostlyError("the join is large")

    def _solve_in_pieces(self, pending: list[Formula], rows: Bindings, wanted: Wanted, made: int) -> Bindings:
        self._require_patience(made)
        found, pieces = list[Bindings](), min(rows.size, math.ceil(made / self._spending.budget.batch))
        for piece in range(pieces):
            part = rows[np.arange(rows.size * piece // pieces, rows.size * (piece + 1) // pieces)]
            found.append(self._solve(pending, part, wanted))
            if sum(each.size for each in found[1:]) > found[0].size or piece + 1 == pieces:
                found = [Bindings.concatenate(found).distinct(wanted.columns)]
            if found[0].size > MAX_BINDINGS:
                raise TooCostlyError(f"the query has more answers than the limit of {MAX_BINDINGS:,}")
        return found[0]
