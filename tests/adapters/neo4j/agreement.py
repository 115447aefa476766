"""Holding the server's answers and rows to those of the local engine."""

from dataclasses import replace
from itertools import pairwise

from reasoner.grammar import resolve, unparse
from reasoner.grammar.expression import Variable
from reasoner.graph import VISIBLE
from reasoner.logic.aggregation.joins import Join
from reasoner.logic.budget import Budget, Spending
from reasoner.logic.selecting import Selector
from tests.generators import random_query, random_selection, with_derived
from tests.value_oracle import missing_last


def comparable(value):
    """Sums differ in their last digits, and 1 is as good as 1.0, but true is no number."""
    if isinstance(value, list):
        return 0, tuple(map(comparable, value))
    return missing_last(float(f"{round(value, 9):.12g}") if isinstance(value, float) else value)


def table(answers):
    return [(each.ids, {name: comparable(cell) for name, cell in each.values.items()}) for each in answers]


def assert_agree(store, graph, typed):
    """Gives the number of rows. `graph` is what queries see."""
    query = resolve(typed, graph)
    if not (selection := query.selection):
        found = Join(query, graph, Spending(Budget())).answers()
        columns = [found.columns[variable] for variable in query.variables]
        expected = {tuple(graph.entities.ids[each[row]] for each in columns) for row in range(found.size)}
        assert store.answers(query, VISIBLE, graph) == expected, unparse(typed)
        return len(expected)
    selector, rows = Selector(query, selection, graph, 0, Budget()), store.rows(query, VISIBLE, graph)
    fetched, local = selector.list_known(rows), selector.ask_known()
    assert table(fetched) == table(local), unparse(typed)
    assert [each.proof for each in fetched[:1]] == [each.proof for each in local[:1]], unparse(typed)
    keys = [(selection.columns.index(key.expression), key) for key in selection.order]
    assert all(_in_order(*pair, keys, graph) for pair in pairwise(rows)), unparse(typed)
    return len(rows)


def assert_random_queries_agree(store, graph, random, count, closures=False):
    sizes = set()
    for case in range(count):
        draw = random_selection if case % 2 else random_query
        query = draw(random, graph, depth=random.choice([0, 1, 1, 2]))
        if closures:
            query = replace(query, formula=with_derived(random, query.formula))
        sizes.add(min(2, assert_agree(store, graph, query)))
    assert sizes == {0, 1, 2}


def _in_order(first, second, keys, graph):
    """Whether the statement itself sorted two rows rightly."""
    for place, key in keys:
        cells = [row[place] for row in (first, second)]
        if isinstance(key.expression, Variable):
            cells = [graph.entities.name(graph.entities.index(each)) for each in cells]
        before, after = map(missing_last, cells)
        if before != after:
            return (before > after) if key.descending and None not in cells else (before < after)
    return True
