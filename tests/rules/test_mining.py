import logging
import math
from random import Random

import numpy as np
import pytest

from reasoner import InputError, ReasonerError
from reasoner.evaluation.links import evaluate_links
from reasoner.graph import GraphBuilder, Split
from reasoner.graph.paths import context_types
from reasoner.logic.facts import FactAtoms
from reasoner.rules import MiningOptions, mine
from reasoner.rules.contexts import type_order
from reasoner.rules.grounding.edges import Edges
from reasoner.rules.mining.constants import ConstantSearch
from reasoner.rules.mining.folds import own_folds
from reasoner.rules.mining.miner import Miner
from tests.generators import graph_of
from tests.rules.worlds import planted

BY_HOME = "taxed_in(X,Y) <= home(X,A), in(A,Y)"
BY_OFFICE = "taxed_in(X,Y) <= office(X,A), in(A,Y)"
QUICK = {"relation": "taxed_in", "max_length": 2, "rounds": 2}


@pytest.fixture(scope="module")
def graph():
    return planted()


@pytest.fixture(scope="module")
def rules(graph):
    return mine(graph, **QUICK)


def mrr(rules, graph):
    atoms, test = rules.atoms(graph.only(Split.TRAIN)), graph.only(Split.TEST)
    return evaluate_links(atoms.dense, test.adjacency, graph.adjacency).by_fact.mrr


def test_planted_rules_that_differ_by_context_are_recovered(rules):
    assert {str(rule) for rule in rules[:2]} == {f"[Person, Place] {BY_HOME}", f"[Firm, Place] {BY_OFFICE}"}
    assert not any(
        str(rule) in (f"[Firm, Place] {BY_HOME}", f"[Person, Place] {BY_OFFICE}") for rule in rules
    )


@pytest.mark.parametrize("options", [{}, {"hide": 0.3}, {"search": "exhaustive", "features": "counts"}])
def test_contexts_beat_one_context(graph, options):
    typed, untyped = (mine(graph, types=types, constants=False, **QUICK, **options) for types in (None, ()))
    assert all(rule.context is None for rule in untyped)
    assert mrr(typed, graph) > max(0.65, mrr(untyped, graph) + 0.2)


def test_the_papers_recipe_scores_with_sample_counts_and_mixing_coefficients(graph):
    rules = mine(graph, recipe="paper", **QUICK)
    mixing = rules._model.biases["taxed_in"]
    assert sum(map(math.exp, mixing.values())) == pytest.approx(1, abs=1e-5)
    assert math.exp(mixing["Person", "Place"]) == pytest.approx(0.5, abs=0.1)
    assert all(sum(rule.samples for rule in rules if rule.context == context) <= 50 for context in mixing)
    assert mrr(rules, graph) > 0.65

    (rule,) = alone = rules.filter(lambda rule: str(rule) == f"[Person, Place] {BY_HOME}")
    expected = 1 / (1 + math.exp(-mixing[rule.context] - rule.weight * rule.samples))
    assert rule.samples > 25
    assert alone.apply(top=1)[0].score == pytest.approx(expected, abs=2e-4)


def test_rounds_move_the_generator_towards_the_bodies_that_predict():
    """`near` and `cause` both connect every pair of `r`, but `near` connects five times as many others."""
    random, facts = Random(0), []
    for number in range(150):
        tails = [f"t{each}" for each in random.sample(range(60), 6)]
        facts += [(f"h{number}", "r", tails[0]), (f"h{number}", "cause", tails[0])]
        facts += [(f"h{number}", "near", tail) for tail in tails]

    def drawn(rounds):
        rules = mine(
            graph_of(*facts), relation="r", search="generator", max_length=1, rounds=rounds, constants=False
        )
        return next(rule.samples for rule in rules if str(rule) == "r(X,Y) <= cause(X,Y)")

    assert drawn(1) < 35 < drawn(4)


def test_a_type_atom_is_found_where_contexts_are_too_coarse():
    builder = GraphBuilder()
    for number in range(120):
        builder.add_fact(f"p{number}", "member_of", f"team{number % 7}")
        builder.add_type(f"p{number}", "person")
        if number % 3 == 0:
            builder.add_type(f"p{number}", "sport_player")
            builder.add_fact(f"p{number}", "player_of", f"team{number % 7}")
    best = mine(builder.build(), relation="player_of", types=["person"], rounds=1)[0]
    assert (str(best), best.confidence, best.support) == (
        "player_of(X,Y) <= member_of(X,Y), sport_player(X)",
        1,
        40,
    )


def speakers():
    facts = [(f"p{n}", "lives_in", f"land{n % 4}") for n in range(120)]
    return graph_of(*facts, *((f"p{n}", "speaks", f"tongue{n % 4}") for n in range(110)))


def test_rules_with_constants_are_found_and_predict():
    rules = mine(speakers(), relation="speaks", max_length=1, rounds=2)
    assert "speaks(X,tongue1) <= lives_in(X,land1)" in map(str, rules[:4])
    assert {(p.head, p.tail) for p in rules.apply(top=10)} == {
        (f"p{n}", f"tongue{n % 4}") for n in range(110, 120)
    }


def test_a_rule_with_a_constant_is_weighed_as_if_the_target_were_missing():
    def strengths(graph):
        found = ConstantSearch(Edges(graph), np.arange(2), False).find(1, 100, 2, 0.5)
        return dict(zip(found.clauses, found.strengths.T, strict=True))

    graph = speakers()
    whole, less = strengths(graph), strengths(graph.select(np.arange(len(graph.facts) - 1)))
    (clause,) = (each for each in whole if each.constants == ["tongue1", "land1"])
    assert whole[clause][1] == less[clause][0] < whole[clause][0]


def test_weights_over_a_scorers_edges_are_fitted_on_facts_that_it_never_saw(graph):
    """The scorer knows each home, and the store only half of them."""
    homes = graph.facts.relation == graph.relations.index("home")
    unseen = graph.only(Split.TEST)

    class Scorer(FactAtoms):
        def rows(self, relation, heads):
            rows = FactAtoms(graph.only(Split.TRAIN)).rows(relation, heads)
            rows.truths[:] = 0.5
            return rows

    some_homes = graph.select(homes & (graph.facts.head % 2 == 0) | ~homes).only(Split.TRAIN)
    rules = Miner(
        some_homes, MiningOptions(**QUICK, constants=False), targets=unseen, scorer=Scorer(some_homes)
    ).run()
    paths = [reason.path for each in rules.apply(top=0) for reason in each.evidence]
    assert any(step.relation == "home" and step.truth == 0.5 for path in paths for step in path)
    assert not rules.unseen(unseen).size


def test_a_seed_with_a_round_count_repeats_a_run(graph, rules):
    assert list(mine(graph, **QUICK)) == list(rules)
    assert [(each.number, each.mrr > 0.5) for each in rules.history] == [(1, True), (2, True)]


def test_rules_see_the_train_split_only_and_say_so(graph, rules):
    assert rules.unseen(graph).size == graph.only(Split.TEST).size
    assert list(mine(graph.only(Split.TRAIN), **QUICK)) == list(rules)
    assert rules.filter(lambda rule: rule.context is None)[0].measures.head_facts == 192


def test_thresholds_hold_for_every_rule(graph):
    rules = mine(graph, min_support=5, min_confidence=0.6, **QUICK)
    assert len(rules) >= 2
    assert all(rule.support >= 5 and rule.confidence >= 0.6 for rule in rules)


def test_no_rule_is_a_tautology_or_leaves_the_chosen_relations(graph):
    rules = mine(graph, relation="taxed_in", using=["taxed_in", "home"], rounds=2, types=())
    assert all(rule.clause.head not in rule.clause.body for rule in rules)
    assert {atom.predicate for rule in rules for atom in rule.clause.body} == {"taxed_in", "home"}


def test_an_interrupted_run_keeps_what_it_has(graph, caplog):
    def stop_after_a_round(progress):
        if progress.note:
            raise KeyboardInterrupt

    rules = mine(graph, progress=stop_after_a_round, **QUICK | {"rounds": 50})
    assert len(rules.history) == 1
    assert mrr(rules, graph) > 0.65
    assert "Interrupted" in caplog.text


def test_a_run_with_no_time_says_what_it_missed(graph, caplog):
    with caplog.at_level(logging.WARNING):
        assert not mine(graph, minutes=1e-9)
    assert "4 of 4 relations were not reached" in caplog.text


def test_facts_that_validation_shows_to_be_unlike_missing_ones_hardly_teach():
    twins = [(f"a{n}", relation, f"b{n}") for n in range(300) for relation in ("r", "s")]
    lone = [(f"a{n}", "r", f"b{n + 1}") for n in range(299)]

    def taught(valid):
        graph = graph_of(*twins, *lone, *((*fact, 1.0, Split.VALID) for fact in valid))
        (fold,) = own_folds(Edges(graph.only(Split.TRAIN)), graph.only(Split.VALID), 0, 0)
        return fold.targets.size

    assert 299 <= taught([(f"a{n}", "r", f"b{n + 2}") for n in range(200)]) < 330
    assert taught([(f"a{n}", "s", f"b{n + 1}") for n in range(200)]) == 899
    assert taught([(f"new{n}", "r", f"b{n}") for n in range(200)]) == 899


def test_an_entity_takes_its_commonest_telling_type_unless_told_otherwise():
    builder = GraphBuilder()
    for name, types in {
        "a": "thing person poet",
        "b": "thing person",
        "c": "thing",
        "d": "thing city",
    }.items():
        for each in types.split():
            builder.add_type(name, each)
    graph = builder.build()
    for wanted, expected in ((None, "person person thing city"), (["Poet", "person"], "poet person - -")):
        order = type_order(graph, wanted)
        assert [(*order, "-")[kind] for kind in context_types(graph, order)] == expected.split()


@pytest.mark.parametrize("search", ["paths", "generator"])
@pytest.mark.parametrize("facts", [[("a", "r", "b")], [("a", "r", "a"), ("b", "s", "b")]])
def test_a_graph_with_nothing_to_learn_gives_no_rules(facts, search):
    rules = mine(graph_of(*facts), search=search, rounds=2)
    assert (len(rules), rules.apply()) == (0, [])


@pytest.mark.parametrize(
    "options",
    [{"max_length": 9}, {"minutes": 0}, {"recipe": "slow"}, {"relation": "taxed"}, {"types": ["Cat"]}],
)
def test_a_bad_option_is_refused(graph, options):
    with pytest.raises(ReasonerError):
        mine(graph, **options)


def test_an_empty_graph_is_refused():
    with pytest.raises(InputError, match="no facts"):
        mine(graph_of())
