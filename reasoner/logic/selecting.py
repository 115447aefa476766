"""Answering a query that has a selection: values in its head, aggregates, `having` or `order by`."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np

from reasoner.grammar.expression import Function, Variable, variables_in
from reasoner.grammar.formula import Query, Selection, projected
from reasoner.grammar.printing import unparse
from reasoner.graph import Graph, Ints
from reasoner.logic import asking
from reasoner.logic.aggregation.best_rows import best_rows
from reasoner.logic.aggregation.expectation import Expectation
from reasoner.logic.aggregation.fetched import Fetched
from reasoner.logic.aggregation.joins import Join
from reasoner.logic.aggregation.members import Members
from reasoner.logic.aggregation.rows import Table, cells, first_rows
from reasoner.logic.atoms import Atoms
from reasoner.logic.budget import Budget, Spending
from reasoner.logic.results.answers import Answer, Answers
from reasoner.logic.tnorms import TNorm
from reasoner.logic.values.bindings import Bindings
from reasoner.logic.values.evaluator import Evaluator


class Selector:
    """One resolved query with a selection, on one graph."""

    def __init__(self, query: Query, selection: Selection, graph: Graph, top: int, budget: Budget):
        self._query, self._selection, self._graph = query, selection, graph
        self._plain = projected(query, query.variables)
        self._top, self._spending = min(top or asking.MAX_ANSWERS, asking.MAX_ANSWERS), Spending(budget)

    def ask(self, predictor: Callable[[], Atoms], tnorm: TNorm, min_score: float | None) -> Answers:
        """With predictions where the query can use them. The predictor is opened only then."""
        selection = self._selection

        def search(count: int) -> Answers:
            return asking.ask(
                self._plain, predictor(), count, tnorm, self._spending.remainder(), min_score or 0
            )

        if not selection.needs_all_answers:
            return self._headed(
                best_rows(self._query, selection, self._graph, self._top, search, self._spending)
            )
        known, found, expect = self._join(), Answers((), (), exact=True), None
        if min_score is not None:
            found = search(0)
        if any(each.function is Function.EXPECTED for each in selection.aggregates):
            expect = Expectation(self._query, selection, predictor(), tnorm, self._spending)
        answers = self._local(self._members(known, found, expect), expect)
        cuts = (*answers.cuts, *found.cuts, *(expect.cuts if expect else ()))
        answers = replace(answers, exact=not cuts, cuts=tuple(dict.fromkeys(cuts)))
        return replace(answers, known_only=True) if min_score is None else replace(answers, more_known=False)

    def ask_known(self) -> Answers:
        return self._local(self._members(self._join()))

    def list_known(self, rows: Sequence[Sequence[Any]]) -> Answers:
        """Rows that a database found, as `ask_known` would give them. Proofs are made on request."""
        table = Fetched(self._selection, self._graph, rows)
        local = cache(lambda: Selector(self._query, self._selection, self._graph, 0, Budget())._all_known())
        places = table.kept().argsort()

        def answer(row: int, entities: tuple[int, ...]) -> Answer:
            return asking.known_answer(
                entities, self._graph, lambda: local()[0].proof(local()[1][places[row]])
            )

        return self._listed(table, answer)

    def assess(self, entities: tuple[int, ...], predictor: Callable[[], Atoms], tnorm: TNorm) -> Answer:
        """For the head's plain variables, or else for all answer variables.

        If they have a row of known answers, that row, which `having` may hold back. Otherwise what the
        formula is worth for them.
        """
        query, selection = self._query, self._selection
        variables = query.variables[: len(entities)]
        given = Bindings(1).fixing(dict(zip(variables, entities, strict=True)))
        if selection.needs_all_answers and variables == selection.entities:
            members = self._members(self._join(given))
            if len(rows := np.append(members.groups.kept(), np.arange(members.groups.size))[:1]):
                ((_, values),) = cells(members.groups, selection, rows)
                truth = (proof := members.proof(rows[0])).truth
                answer = asking.known_answer(entities, self._graph, lambda: proof)
                return replace(answer, score=truth, bounds=(truth, truth), known=truth > 0, values=values)
        budget = self._spending.remainder()
        answer = asking.assess(projected(query, variables), predictor(), entities, tnorm, budget)
        settled = [
            item
            for item in selection.values
            if item.expression in selection.keys and {*variables_in(item.expression)} <= {*variables}
        ]
        values = {item.name: Evaluator(self._graph).values(item.expression, given)[0] for item in settled}
        return replace(answer, values=values)

    def _all_known(self) -> tuple[Members, Ints]:
        members = self._members(self._join())
        return members, members.groups.kept()

    def _join(self, given: Bindings | None = None) -> Bindings:
        return Join(self._plain, self._graph, self._spending).answers(given)

    def _members(
        self, known: Bindings, predicted: Sequence[Answer] = (), expect: Expectation | None = None
    ) -> Members:
        prove = partial(asking.prove_known, self._plain, self._graph)
        return Members(self._query, self._selection, self._graph, known, prove, predicted, expect)

    def _local(self, members: Members, expect: Expectation | None = None) -> Answers:
        def answer(row: int, entities: tuple[int, ...]) -> Answer:
            score, bounds, known = members.standing(row)
            found = asking.known_answer(entities, self._graph, partial(members.proof, row))
            ends = expect.bounds(members.groups.rows(np.array([row]))) if expect else {}
            return replace(found, score=score, bounds=bounds, known=known, value_bounds=ends)

        return self._listed(members.groups, answer)

    def _listed(self, table: Table, answer: Callable[[int, tuple[int, ...]], Answer]) -> Answers:
        shown = first_rows(table, rows := table.kept(), self._selection, self._graph, self._top)
        contents = zip(shown.tolist(), cells(table, self._selection, shown), strict=True)
        answers = tuple(replace(answer(row, entities), values=values) for row, (entities, values) in contents)
        cuts = (asking.AT_THE_LIMIT,) * (len(rows) > len(shown) == asking.MAX_ANSWERS)
        more = len(shown) < len(rows)
        return self._headed(Answers((), answers, not cuts, cuts, more, more_known=more))

    def _headed(self, answers: Answers) -> Answers:
        columns = tuple(
            unparse(item.expression) if isinstance(item.expression, Variable) else item.name
            for item in self._selection.items
        )
        return replace(
            answers, variables=tuple(each.name for each in self._selection.entities), columns=columns
        )
