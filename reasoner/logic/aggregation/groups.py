"""The answers of a query in groups, one for each row of its result."""

from collections.abc import Callable
from dataclasses import replace
from functools import reduce

import numpy as np

from reasoner.grammar.expression import Aggregate, Expression, Function, Variable, variables_in
from reasoner.grammar.formula import And, Compare, Formula, Not, Selection, children
from reasoner.graph import Floats, Graph, Ints, Mask
from reasoner.graph.arrays import numbered_rows
from reasoner.graph.properties import Property, Value
from reasoner.logic.aggregation.aggregates import aggregate, counts
from reasoner.logic.values.bindings import Bindings
from reasoner.logic.values.evaluator import Evaluator
from reasoner.logic.values.ordering import missing_last, ranks

_GROUP = "group"

Expect = Callable[[Variable, Bindings], Floats]
"""[rows, 3] the sum of a variable's scores in the group of each row, and its lower and upper bound."""


class Groups:
    """An aggregate is worked out when it is first needed. Without `expect`, `expected` is `count`."""

    def __init__(self, selection: Selection, graph: Graph, answers: Bindings, expect: Expect | None = None):
        self._selection, self._expect, self._plain = selection, expect, Evaluator(graph)
        self.answers, self.evaluator = answers, Evaluator(graph, self._aggregate)
        self._results: dict[Aggregate, Property] = {}
        keys = [  # A property of entities that come earlier in the head neither parts nor orders rows.
            ranks(self._plain, key, answers)
            for place, key in enumerate(selection.keys)
            if not place or not {*variables_in(key)} <= {*selection.keys[:place]}
        ]
        firsts, self.membership = numbered_rows(
            *map(missing_last, keys or [np.zeros(answers.size, np.int64)])
        )
        """[answers] the group of each."""
        self.size = len(firsts) if keys else 1
        # Outside its aggregates a row reads only what all its answers agree in, so one stands for them.
        self._firsts = (answers[firsts] if keys else Bindings(1)).binding(_GROUP, np.arange(self.size))

    def rows(self, groups: Ints) -> Bindings:
        """What `evaluator` takes to stand for some groups."""
        return self._firsts[groups]

    def values(self, expression: Expression, groups: Ints) -> list[Value | None]:
        return self.evaluator.values(expression, self.rows(groups))

    def ranks(self, expression: Expression, groups: Ints) -> Ints:
        return ranks(self.evaluator, expression, self.rows(groups))

    def kept(self) -> Ints:
        """Those that `having` lets pass."""
        having, everyone = self._selection.having, np.arange(self.size)
        return everyone[self.holds(having, everyone)] if having else everyone

    def holds(self, condition: Formula, groups: Ints) -> Mask:
        if isinstance(condition, Compare):
            return self.evaluator.holds(condition, self.rows(groups))
        parts = [self.holds(each, groups) for each in children(condition)]
        if isinstance(condition, Not):
            return ~parts[0]
        return reduce(np.logical_and if isinstance(condition, And) else np.logical_or, parts)

    def _aggregate(self, wanted: Aggregate, rows: Bindings) -> Property:
        if wanted.function is Function.EXPECTED and self._expect and isinstance(wanted.argument, Variable):
            return Property.of(enumerate(self._expect(wanted.argument, rows)[:, 0].tolist()))
        if wanted not in self._results:
            self._results[wanted] = self._over_all_groups(wanted)
        return self._results[wanted].at(rows.columns[_GROUP])

    def _over_all_groups(self, wanted: Aggregate) -> Property:
        own, cases = variables_in(wanted.argument), self.answers.binding(_GROUP, self.membership)
        if not {*own, *self._selection.entities} >= self.answers.columns.keys():
            cases = cases.distinct([_GROUP, *own])
        groups = cases.columns[_GROUP]
        if isinstance(wanted.argument, Variable):
            return counts(groups, self.size)
        columns = self._plain.columns(wanted.argument, cases)
        return aggregate(
            wanted.function, [replace(each, owners=groups[each.owners]) for each in columns], self.size
        )
