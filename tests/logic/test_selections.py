"""Joins, values, aggregates, `having` and `order by`, held to brute force."""

from random import Random

import pytest

from reasoner.grammar import parse, resolve, unparse
from reasoner.grammar.expression import Variable
from reasoner.logic.aggregation.joins import Join
from reasoner.logic.budget import Budget, Spending
from reasoner.logic.facts import FactAtoms
from reasoner.logic.selecting import Selector
from reasoner.logic.tnorms import TNorm
from tests.generators import random_graph, random_query, random_selection
from tests.oracle import RandomAtoms, brute_force
from tests.value_oracle import PlainValues, missing_last


def cases(seed, count):
    random = Random(seed)
    for case in range(count):
        if case % 5 == 0:
            graph = random_graph(random, entities=5, facts=20, properties=True)
        typed = random_selection(random, graph, depth=random.choice([0, 1, 2]))
        assert parse(unparse(typed)) == typed
        yield random, graph, resolve(typed, graph)


def known(query, graph):
    return [each for each, truth in brute_force(query, FactAtoms(graph, classical=True)).items() if truth]


def cells(answer, query, graph):
    entities = iter(map(graph.entities.index, answer.ids))
    return [
        next(entities) if isinstance(item.expression, Variable) else answer.values[item.name]
        for item in query.selection.items
    ]


def comparable(row):
    """Sums differ in their last digits, and 1 is as good as 1.0, but true is no number."""
    return [missing_last(round(each, 9) if isinstance(each, float) else each) for each in row]


def test_joins_give_the_classical_answers_in_order_however_small_their_steps():
    random = Random(0)
    for case in range(250):
        graph = random_graph(random, entities=5, properties=case % 2)
        query = resolve(random_query(random, graph, random.choice(["xy", "xyz", "wxyz"])), graph)
        found = Join(query, graph, Spending(Budget(batch=random.choice([3, 20, 10**6])))).answers()
        rows = [tuple(found.columns[each][row] for each in query.variables) for row in range(found.size)]
        assert rows == known(query, graph), unparse(query)


def test_any_selection_of_known_answers_gives_the_rows_of_brute_force():
    sizes = set()
    for random, graph, query in cases("known", 250):
        expected, top = PlainValues(graph).rows(query, known(query, graph)), random.choice([0, 0, 2])
        answers = Selector(query, query.selection, graph, top, Budget()).ask_known()
        found = [comparable(cells(each, query, graph)) for each in answers]
        assert found == [comparable(row) for row, _ in expected][: top or None], unparse(query)
        assert (answers.exact, answers.more) == (True, len(expected) > len(answers))
        for answer, (_, members) in zip(answers[:1], expected, strict=False):
            assert (answer.score, answer.known, answer.proof.truth) == (1, True, 1)
            assert answer.proof.count in (None, len(members))
        sizes.add(min(len(expected), 2))
    assert sizes == {0, 1, 2}


def test_predicted_answers_join_the_rows_from_the_least_score_up():
    kinds = set()
    for random, graph, query in cases("predicted", 150):
        atoms = RandomAtoms(graph, random.randrange(99))
        atoms.tensor[1::2] = atoms.tensor[::2].swapaxes(1, 2)  # `expected` reads atoms from its group.
        selection, least = query.selection, random.choice([None, 0.3])
        scores = admitted = brute_force(query, atoms)
        if selection.needs_all_answers:
            admitted = {each: score for each, score in scores.items() if least and score >= least}
            admitted |= dict.fromkeys(known(query, graph), 1)
        admitted = {each: score for each, score in admitted.items() if score > 1e-9 and score >= (least or 0)}
        pick = min if selection.aggregates else max
        expected = [
            (comparable(row), round(pick(map(admitted.get, members), default=1), 9))
            for row, members in PlainValues(graph).rows(query, sorted(admitted), scores)
        ]
        top = 0 if selection.needs_all_answers else random.choice([0, 1, 3])
        answers = Selector(query, selection, graph, top, Budget()).ask(lambda: atoms, TNorm.PRODUCT, least)  # noqa: B023
        found = [(comparable(cells(each, query, graph)), round(each.score, 9)) for each in answers]
        assert all(row in expected for row in found), unparse(query)
        best = sorted((score for _, score in expected), reverse=True)[: top or None]
        assert sorted((score for _, score in found), reverse=True) == best, unparse(query)
        assert answers.known_only == (selection.needs_all_answers and least is None)
        assert all(each.proof.truth == pytest.approx(each.score) for each in answers[:2]), unparse(query)
        kinds.add((selection.needs_all_answers, least))
    assert len(kinds) == 4


def test_the_bounds_of_an_expected_count_hold_its_true_value_under_tiny_budgets():
    random, widths = Random(0), set()
    for _ in range(100):
        graph = random_graph(random, entities=5, properties=True)
        if len((plain := random_query(random, graph, depth=2)).variables) != 1:
            continue
        text = f"expected({unparse(plain.variables[0])}) as n : {unparse(plain.formula)}"
        query, atoms = resolve(parse(text), graph), RandomAtoms(graph, 0, width=1)
        selector = Selector(query, query.selection, graph, 0, Budget(1, 1, small=0, filtered=1))
        (answer,) = answers = selector.ask(lambda: atoms, TNorm.PRODUCT, None)  # noqa: B023
        lower, upper = answer.value_bounds["n"]
        assert lower - 1e-9 <= sum(brute_force(query, atoms).values()) <= upper + 1e-9, text
        assert lower <= answer.values["n"] <= upper
        assert not answers.exact or lower == upper
        widths.add(lower < upper)
    assert widths == {True, False}
