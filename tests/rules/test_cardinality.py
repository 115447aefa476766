"""A relation's observed cardinality lowers the score of a second fact."""

import numpy as np
import pytest

from reasoner.rules import RuleSet, mine
from reasoner.rules.cardinality import Cardinality
from tests.generators import graph_of
from tests.rules.worlds import shop

STAFF = [
    *((f"boss{n}", "leads", f"team{n}") for n in range(10)),
    *((f"clerk{n}", "works_in", f"team{n % 10}") for n in range(50)),
]
MANAGERS = [(f"clerk{n}", "reports_to", f"boss{n % 10}") for n in range(42)]


def score(rules, facts, head, tail):
    """It is the same from either end."""
    graph = graph_of(*facts)
    atoms, relation = rules.atoms(graph), 2 * graph.relations.index("reports_to")
    heads, tails = graph.entities.indices([head]), graph.entities.indices([tail])
    (found,) = atoms.truth(relation, heads, tails)
    assert atoms.truth(relation + 1, tails, heads) == pytest.approx(found)
    return found


@pytest.mark.parametrize("way", [1, -1], ids=["functional", "inverse functional"])
@pytest.mark.parametrize("options", [{}, {"hide": 0.3}, {"using": ["works_in", "leads"]}])
def test_a_second_manager_is_unlikely_where_nobody_has_two(way, options, tmp_path):
    facts = [*STAFF, *(fact[::way] for fact in MANAGERS), ("clerk0", "works_in", "team1")]
    mine(graph_of(*facts), relation="reports_to", rounds=2, **options).save(tmp_path / "saved")
    rules = RuleSet.load(tmp_path / "saved")
    assert score(rules, facts, *("clerk49", "boss9")[::way]) > 0.7
    assert 0 < score(rules, facts, *("clerk0", "boss1")[::way]) < 0.15
    later = [*facts, ("clerk49", "reports_to", "boss0")[::way]]
    assert score(rules, later, *("clerk49", "boss9")[::way]) < 0.15


def test_a_second_manager_is_likely_where_most_have_two():
    facts = [*STAFF, *((f"deputy{n}", "leads", f"team{n}") for n in range(10)), *MANAGERS]
    facts += [(f"clerk{n}", "reports_to", f"deputy{n % 10}") for n in range(1, 42)]
    assert score(mine(graph_of(*facts), relation="reports_to", rounds=2), facts, "clerk0", "deputy0") > 0.7


def test_only_another_fact_that_holds_is_a_rival():
    graph = graph_of(("a", "r", "b"), ("c", "r", "d", 0.0), ("d", "r", "d"), ("a", "s", "d"))
    heads, tails = graph.entities.indices("aacc"), graph.entities.indices("bdbd")
    cardinality = Cardinality(graph.adjacency, 0)
    stored = np.array([True, False, False, False])
    assert np.transpose(cardinality.taken(heads, tails, stored)).tolist() == [[0, 0], [1, 0], [0, 1], [0, 0]]
    assert cardinality.penalties() == pytest.approx([np.log(1.5 / 0.5)] * 2)


def test_the_rivals_for_an_entitys_one_fact_share_its_probability():
    """Nothing tells an order's year, so an order that lacks one gets each year at about its base rate."""
    graph = graph_of(*(fact for fact in shop() if fact[:2] != ("order0", "in_year")))
    rules = mine(graph, relation="in_year", max_length=1, rounds=2)
    scores = {each.tail: each.score for each in rules.apply(top=0) if each.head == "order0"}
    assert scores == pytest.approx({"1996": 0.25, "1997": 0.5, "1998": 0.25}, abs=0.15)
