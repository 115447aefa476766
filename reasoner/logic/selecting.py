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
from reasoner.graph.properties import Value
from reasoner.logic import asking
from reasoner.logic.aggregation.expectation import Expectation
from reasoner.logic.aggregation.fetched import Fetched
from reasoner.logic.aggregation.joins import Join
from reasoner.logic.aggregation.members import Members, bindings_of, witnessed
from reasoner.logic.aggregation.rows import Table, cells, sorted_rows
from reasoner.logic.atoms import Atoms
from reasoner.logic.execution.budget import Budget, Spending
from reasoner.logic.results.answers import Answer, Answers
from reasoner.logic.tnorms import TNorm
from reasoner.logic.values.bindings import Bindings
from reasoner.logic.values.evaluator import Evaluator
from reasoner.logic.values.ordering import sort_key

_GROWTH = 8  # How many times more answers are sought when too many have given the same row.


class Selector:
    """One resolved query with a selection, on one graph."""

    def __init__(self, query: Query, selection: Selection, graph: Graph, top: int, budget: Budget):
        self._query, self._selection, self._graph = query, selection, graph
        self._plain = projected(query, query.variables)
        self._top, self._spending = min(top or asking.MAX_ANSWERS, asking.MAX_ANSWERS), Spending(budget)

    def ask(self, predictor: Callable[[], Atoms], tnorm: TNorm, min_score: float | None) -> Answers:
        """With predictions where the query can use them. The predictor is opened only then."""
        selection = self._selection
        if not selection.needs_all_answers:
            return self._ranked(predictor(), tnorm, min_score or 0.0)
        found, expect = Answers((), (), exact=True), None
        known = self._join()
        if min_score is not None:
            found = asking.ask(self._plain, predictor(), 0, tnorm, self._spending.remainder(), min_score)
        if any(each.function is Function.EXPECTED for each in selection.aggregates):
            expect = Expectation(self._query, selection, predictor(), tnorm, self._spending)
        answers = self._local(self._members(known, found, expect), expect)
        cuts = (*answers.cuts, *found.cuts, *(expect.cuts if expect else ()))
        return replace(answers, exact=not cuts, cuts=tuple(dict.fromkeys(cuts)), known_only=min_score is None)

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
        return Join(self._graph, self._spending).answers(self._plain, given)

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
        rows = sorted_rows(table, self._selection, self._graph)
        shown = rows[: self._top]
        contents = zip(shown.tolist(), cells(table, self._selection, shown), strict=True)
        answers = tuple(replace(answer(row, entities), values=values) for row, (entities, values) in contents)
        cuts = (asking.AT_THE_LIMIT,) * (len(rows) > len(shown) == asking.MAX_ANSWERS)
        return self._headed(Answers((), answers, not cuts, cuts, more=len(shown) < len(rows)))

    def _ranked(self, atoms: Atoms, tnorm: TNorm, min_score: float) -> Answers:
        """The best rows, where each is as good as the best answer that gives it."""
        count, shown = self._top, len(self._selection.entities)
        while True:
            found = asking.ask(self._plain, atoms, count, tnorm, self._spending.remainder(), min_score)
            rows: dict[object, Answer] = {}
            for answer, values in zip(found, self._values(found), strict=True):
                key = answer.ids[:shown], *(each is None or sort_key(each) for each in values.values())
                best = rows.setdefault(key, self._row(answer, values))
                rows[key] = replace(best, known=True) if answer.known and not best.known else best
            is_whole = len(found) < count or not found.more or count == asking.MAX_ANSWERS
            if (
                is_whole
                or shown == len(self._query.variables)
                or len(rows) > self._top
                or self._spending.out_of_time()
            ):
                break
            count = min(count * _GROWTH, asking.MAX_ANSWERS)
        listed, rest = tuple(rows.values())[: self._top], tuple(rows.values())[self._top :]
        more_known = found.more_known or any(each.known for each in rest)
        return self._headed(
            replace(found, answers=listed, more=found.more or bool(rest), more_known=more_known)
        )

    def _values(self, answers: Answers) -> list[dict[str, Value | None]]:
        rows, evaluator = bindings_of(answers, self._query, self._graph), Evaluator(self._graph)
        columns = {item.name: evaluator.values(item.expression, rows) for item in self._selection.values}
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]

    def _row(self, answer: Answer, values: dict[str, Value | None]) -> Answer:
        shown = len(self._selection.entities)
        return replace(
            answer,
            ids=answer.ids[:shown],
            names=answer.names[:shown],
            values=values,
            _prove=lambda: witnessed(answer.proof, self._query, answer.ids),
        )

    def _headed(self, answers: Answers) -> Answers:
        columns = tuple(
            unparse(item.expression) if isinstance(item.expression, Variable) else item.name
            for item in self._selection.items
        )
        return replace(
            answers, variables=tuple(each.name for each in self._selection.entities), columns=columns
        )
