"""A rule that was planted in a clean graph is found and trusted, and none is trusted in a random graph."""

from itertools import product
from random import Random

import pytest

from reasoner.rules import mine
from tests.generators import graph_of
from tests.rules.worlds import chains, planted

ONE_TO_ONE, ONE_TO_MANY, MANY_TO_ONE, MANY_TO_MANY = FANS = (1, 1), (1, 3), (3, 1), (2, 2)


def assert_recovered(facts, missing, clause, **options):
    rules = mine(graph_of(*facts), relation="r", **options)
    (rule,) = rules.filter(lambda rule: rule.clause == clause)
    first = rules.apply(top=len(missing))
    assert rule.weight > 0
    assert {(each.head, each.tail) for each in first} == missing
    assert 0.5 < first[-1].score <= first[0].score < 0.95


@pytest.mark.parametrize("whole_subjects", [False, True])
@pytest.mark.parametrize("fans", FANS)
@pytest.mark.parametrize("steps", [1, 2, 3])
def test_a_planted_rule_gives_its_missing_facts_first(steps, fans, whole_subjects):
    seed = f"{steps}{fans}{whole_subjects}"
    for facts, noise, search in ((30, 0, "paths"), (50, 0.25, "exhaustive"), (400, 0.25, "paths")):
        assert_recovered(*chains(seed + search, facts, steps, fans, whole_subjects, noise), search=search)


def test_the_generator_finds_a_planted_rule_too():
    assert_recovered(*chains(0, 100, 3, ONE_TO_MANY, True, 0.25), search="generator", rounds=1)


def test_a_planted_rule_is_found_among_100_000_facts():
    assert_recovered(*chains(0, 100_000, 3, ONE_TO_MANY, True, 0.25), rounds=2, constants=False)


def test_a_planted_rule_is_found_through_a_hub():
    assert_recovered(*chains(0, 8000, 3, (1100, 1)), rounds=2, constants=False)


def test_a_reliable_rule_follows_every_edge_of_a_hub():
    facts = [(f"p{n}", "s0", f"shop{n}") for n in range(900)]
    facts += [(f"shop{n}", "s1", f"town{n % 3}") for n in range(900)]
    facts += [(f"p{n}", "r", f"town{n % 3}") for n in range(900) if n % 5]
    graph = graph_of(*facts)
    atoms = mine(graph, relation="r", rounds=1).atoms(graph)
    residents = atoms.dense(2 * graph.relations.index("r") + 1, graph.entities.indices(["town0"]))
    assert (residents > 0.5).sum() == 300


def test_a_rule_is_found_from_both_ends_of_a_typed_relation():
    """Examples that were found from the tail count in the context of the head and the tail, in that order."""
    rules = mine(planted(), relation="taxed_in", using=["home", "office", "in"], max_length=2, rounds=1)
    assert set(rules._model.biases["taxed_in"]) == {None, ("Person", "Place"), ("Firm", "Place")}


@pytest.mark.parametrize(("entities", "facts"), [(12, 30), (30, 100), (20, 300), (100, 600)])
def test_a_random_graph_gets_no_reliable_rule_and_scores_near_its_density(entities, facts):
    cells = [each for each in product(range(entities), "rst", range(entities)) if each[0] != each[2]]
    density = facts / len(cells)
    for seed in range(2):
        graph = graph_of(*((f"e{h}", r, f"e{t}") for h, r, t in Random(seed).sample(cells, facts)))
        rules = mine(graph, relation="r", rounds=2)
        assert not any(rule.reliability for rule in rules)
        scores = [each.score for each in rules.apply(top=0)]
        assert sum(scores) / (len(cells) / 3) < 1.2 * density
        assert max(scores, default=0) < density + 0.45
