"""The rows of a query that only adds values to its answers. Each is as good as its best answer."""

from collections.abc import Callable
from dataclasses import replace

from reasoner.grammar.formula import Query, Selection
from reasoner.graph import Graph
from reasoner.graph.properties import Value, sort_key
from reasoner.logic.aggregation.members import bindings_of, witnessed
from reasoner.logic.budget import Spending
from reasoner.logic.results.answers import Answer, Answers
from reasoner.logic.values.evaluator import Evaluator

_GROWTH = 8  # How many times more answers are sought when too many have given the same row.


def best_rows(
    query: Query,
    selection: Selection,
    graph: Graph,
    top: int,
    search: Callable[[int], Answers],
    spending: Spending,
) -> Answers:
    """`search` gives as many of the best answers as it is asked for, if it can."""
    count, may_repeat = top, selection.entities != query.variables
    while True:
        rows = _distinct_rows(query, selection, graph, found := search(count))
        is_enough = len(rows) > top or len(found) < count or not (found.more and may_repeat)
        if is_enough or spending.out_of_time():
            break
        count *= _GROWTH
    more_known = found.more_known or any(each.known for each in rows[top:])
    return replace(found, answers=rows[:top], more=found.more or len(rows) > top, more_known=more_known)


def _distinct_rows(query: Query, selection: Selection, graph: Graph, answers: Answers) -> tuple[Answer, ...]:
    evaluator, bindings = Evaluator(graph), bindings_of(answers, query, graph)
    columns = {item.name: evaluator.values(item.expression, bindings) for item in selection.values}
    rows: dict[object, Answer] = {}
    for answer, *cells in zip(answers, *columns.values(), strict=True):
        row = _row(query, len(selection.entities), answer, dict(zip(columns, cells, strict=True)))
        best = rows.setdefault(key := (row.ids, *(each is None or sort_key(each) for each in cells)), row)
        if answer.known and not best.known:
            rows[key] = replace(best, known=True)
    return tuple(rows.values())


def _row(query: Query, shown: int, answer: Answer, values: dict[str, Value | None]) -> Answer:
    return replace(
        answer,
        ids=answer.ids[:shown],
        names=answer.names[:shown],
        values=values,
        _prove=lambda: witnessed(answer.proof, query, answer.ids),
    )
