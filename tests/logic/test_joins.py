"""Variables that only have to exist, to be absent or to differ: right answers, and no quadratic step."""

from itertools import product
from random import Random

import numpy as np
import pytest

from reasoner.grammar import parse, resolve, unparse
from reasoner.logic.aggregation.joins import Join
from reasoner.logic.aggregation.witnesses import representatives
from reasoner.logic.budget import Budget, Spending
from reasoner.logic.facts import FactAtoms
from reasoner.logic.values.bindings import Bindings
from tests.generators import graph_of, random_graph
from tests.oracle import brute_force


def tied_tree(random):
    """A tree of atoms, whose variables are also tied by inequalities, negations and further atoms."""
    names = [f"?{each}" for each in "vwxyz"[: random.choice([3, 4, 4, 5])]]

    def atom(*ends):
        return f"r{random.randrange(2)}({', '.join(random.sample(ends, 2))})"

    parts = [atom(name, random.choice([*names[:at] * 5, "e0"])) for at, name in enumerate(names) if at]
    for _ in range(random.randint(1, 4)):
        one, other = random.sample(names, 2)
        ties = [f"{one} != {other}"] * 6 + [f"not {one} = {other}", f"A({one})", atom(one, other)]
        ties += [f"not {atom(one, other)}"] * 3 + [f"({atom(one, other)} or B({one}))"]
        parts.append(random.choice([*ties, f"(not exists ?u . {atom(one, '?u')} and ?u != {other})"]))
    random.shuffle(parts)
    body = " and ".join(parts)
    used = [each for each in names if each in body]
    return f"{', '.join(random.sample(used, random.choice([0, 1, 1, 1, 2])))} : {body}"


def test_a_tree_with_inequalities_and_negations_has_the_answers_of_brute_force():
    random = Random(0)
    for _ in range(150):
        graph = random_graph(random, entities=5, facts=random.choice([12, 25, 50]))
        query = resolve(parse(tied_tree(random)), graph)
        truths = brute_force(query, FactAtoms(graph, classical=True))
        for batch in 5, 10**6:
            found = Join(query, graph, Spending(Budget(batch=batch))).answers()
            rows = [tuple(found.columns[each][row] for each in query.variables) for row in range(found.size)]
            assert rows == [each for each in truths if truths[each]], unparse(query)


@pytest.mark.parametrize("counts", [(1,), (3,), (1, 1), (2, 1), (1, 1, 1)])
def test_whatever_values_are_ruled_out_the_representatives_of_a_group_serve_if_any_row_does(counts):
    random, places = np.random.default_rng(0), range(len(counts))
    columns = {"group": random.integers(0, 20, 600) ** 2 // 40}
    columns |= {place: random.integers(0, 4, 600) * (random.random(600) < 0.15) for place in places}
    rows = Bindings(600, columns)
    kept = representatives(rows, dict(enumerate(counts)))
    assert kept.size < rows.size / 3
    for ruled_out in product(*(product(range(4), repeat=count) for count in counts)):
        served = [
            set(
                each.columns["group"][~np.any([np.isin(each.columns[at], ruled_out[at]) for at in places], 0)]
            )
            for each in (rows, kept)
        ]
        assert served[0] == served[1]


@pytest.mark.parametrize(
    ("formula", "count"),
    [
        ("r(?x, ?y) and not s(?y, ?x)", 151),
        ("r(?x, ?y) and r(?z, ?y) and ?x != ?z", 300),
        ("r(?z, ?y) and r(?x, ?y) and ?x != ?z", 300),
        ("r(?x, ?y) and not exists ?z . r(?z, ?y) and ?x != ?z", 1),
        ("r(?x, ?y) and r(?z, ?y) and not s(?z, ?x)", 301),
        ("r(?z, ?y) and r(?x, ?y) and not s(?z, ?x)", 301),
        ("r(?x, ?y) and r(?z, ?y) and r(?w, ?y) and ?x != ?z and ?x != ?w and ?z != ?w", 300),
        ("r(?x, ?y) and s(?y, ?z) and r(?z, ?w) and ?x != ?z and ?x != ?w", 300),
        ("r(?x, ?y) and s(?y, ?z) and s(?z, ?w) and ?x != ?z", 0),
    ],
)
def test_a_hub_makes_no_step_of_more_rows_than_a_few_for_each_fact(formula, count):
    facts = [(f"e{each}", "r", "hub", 0.5) for each in range(300)] + [("lone", "r", "other")]
    graph = graph_of(*facts, *(("hub", "s", f"e{each}") for each in range(150, 500)))
    query = resolve(parse(f"?x : {formula}"), graph)
    assert Join(query, graph, Spending(Budget(batch=1000)), patient=False).answers().size == count
