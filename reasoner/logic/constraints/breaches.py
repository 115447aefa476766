"""Which facts, each added alone, would break a constraint.

A fact breaks it if it gives it a new answer, or a new proof of an old one, as a third birthplace does. Where
`having` tests aggregates, it must give a new row, or take a row farther past the limit.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from reasoner.grammar.expression import Arithmetic, Constant, Variable
from reasoner.grammar.formula import (
    And,
    Compare,
    Formula,
    Item,
    Not,
    Program,
    Query,
    Selection,
    children,
    projected,
)
from reasoner.graph import Floats, Graph, Ints, Mask
from reasoner.graph.arrays import locate_rows, numbered_rows
from reasoner.logic.aggregation.groups import Groups
from reasoner.logic.aggregation.joins import Join
from reasoner.logic.budget import Budget, Spending, TooCostlyError
from reasoner.logic.constraints.deltas import HEAD, TAIL, Addition
from reasoner.logic.constraints.walks import with_closures
from reasoner.logic.values.bindings import Bindings

_FACT = HEAD, TAIL
_IS_AFTER = Variable("<is after>")
_ROUNDING = 1e-12


class Breaches:
    """For one resolved constraint, and the facts of one relation that the graph lacks."""

    def __init__(self, constraint: Query, relation: str, graph: Graph):
        constraint = replace(constraint, program=with_closures(constraint.program))
        self._constraint, self._graph = constraint, graph
        self._addition = addition = Addition(relation, constraint.program)
        formula, selection = constraint.formula, constraint.selection
        self._selection = selection if selection and selection.having and selection.aggregates else None
        self._ways = addition.gains(formula)
        if self._selection:
            self._ways += addition.losses(formula)
            self._versions = formula, addition.after(formula)
        elif selection and selection.having:
            self._ways = [And((way, selection.having)) for way in self._ways]

    @property
    def are_possible(self) -> bool:
        return bool(self._ways)

    def among(self, heads: Ints, tails: Ints) -> Mask:
        """[facts]"""
        facts, names = Bindings(len(heads), {HEAD: heads, TAIL: tails}), self._graph.entities.ids
        if not self._addition.needs_constants:
            return self._in_pieces(facts, replace(self._constraint.program))
        broken = np.zeros(facts.size, np.bool_)
        for place, ends in enumerate(zip(heads.tolist(), tails.tolist(), strict=True)):
            program = self._addition.program(*(Constant(names[each]) for each in ends))
            broken[place] = self._breaking(facts[np.array([place])], program)[0]
        return broken

    def _in_pieces(self, facts: Bindings, program: Program) -> Mask:
        try:
            return self._breaking(facts, program)
        except TooCostlyError:
            if facts.size < 2:
                raise
        halves = np.array_split(np.arange(facts.size), 2)
        return np.concatenate([self._in_pieces(facts[half], replace(program)) for half in halves])

    def _breaking(self, facts: Bindings, program: Program) -> Mask:
        def answers(formula: Formula, variables: Sequence[Variable], given: Bindings) -> Bindings:
            query = projected(Query((), formula, program=program), (*_FACT, *variables))
            return Join(query, self._graph, Spending(Budget()), patient=facts.size == 1).answers(given)

        selection = self._selection
        shown = selection.entities if selection else ()
        found = Bindings.concatenate([answers(way, shown, facts) for way in self._ways])
        if selection and found.size:
            touched = found.distinct(found.columns)
            versions = [answers(each, self._constraint.variables, touched) for each in self._versions]
            found = _worsened(selection, self._graph, versions)
        return locate_rows(*([rows.columns[end] for end in _FACT] for rows in (found, facts))) >= 0


def _worsened(selection: Selection, graph: Graph, versions: Iterable[Bindings]) -> Bindings:
    """The facts that make a row worse, given the answers in the rows that they touch, before and after."""
    answers = Bindings.concatenate([each.fixing({_IS_AFTER: at}) for at, each in enumerate(versions)])
    if not answers.size:
        return answers
    apart = tuple(Item(variable, variable.name) for variable in (*_FACT, _IS_AFTER))
    groups = Groups(replace(selection, items=apart + selection.items), graph, answers)
    everyone = np.arange(groups.size)
    firsts, rows = numbered_rows(*(groups.ranks(key, everyone) for key in (*_FACT, *selection.keys)))
    standings = _standings(groups, selection)
    table = np.zeros((2, len(firsts), standings.shape[1]))
    if not selection.keys:  # Its one row is there even with no answers.
        table[:] = _standings(Groups(selection, graph, answers[np.arange(0)]), selection)
    table[groups.ranks(_IS_AFTER, everyone), rows] = standings
    before, after = table
    is_worse = (after > before) & ~np.isclose(after, before, rtol=_ROUNDING, atol=_ROUNDING)
    return groups.rows(firsts[(after[:, 0] > 0) & is_worse.any(axis=1)])


def _standings(groups: Groups, selection: Selection) -> Floats:
    """[groups, 1 + tests] whether each passes `having`, and how far it is past the limit of each test."""
    assert selection.having
    everyone = np.arange(groups.size)
    columns: list[Floats] = [groups.holds(selection.having, everyone) * 1.0]
    for test, affirmed in _tests(selection.having, affirmed=True):
        gaps = groups.values(Arithmetic("-", test.left, test.right), everyone)
        gap = np.array([each if isinstance(each, int | float) else 0 for each in gaps], float)
        excess = {">": gap, "<": -gap, "!": abs(gap), "=": -abs(gap)}.get(test.operator[0], 0 * gap)
        columns.append(np.maximum(excess if affirmed else -excess, 0))
    return np.stack(columns, axis=1)


def _tests(condition: Formula, affirmed: bool) -> Iterator[tuple[Compare, bool]]:
    if isinstance(condition, Compare):
        yield condition, affirmed
    for part in children(condition):
        yield from _tests(part, affirmed != isinstance(condition, Not))
