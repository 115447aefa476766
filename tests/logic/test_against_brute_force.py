import math
from dataclasses import astuple, replace
from random import Random

import numpy as np
import pytest

from reasoner.grammar import parse, unparse
from reasoner.grammar.definitions import Definitions
from reasoner.logic.asking import ask, ask_known, assess, list_known
from reasoner.logic.budget import Budget
from reasoner.logic.execution.truths import Truths
from reasoner.logic.facts import FactAtoms
from reasoner.logic.known import known_answers
from reasoner.logic.tnorms import TNorm
from tests.generators import graph_of, random_definitions, random_graph, random_query
from tests.oracle import RandomAtoms, assert_adds_up, brute_force

CLOSE = 1e-9
ROUNDING = 1e-6  # Bounds this near the score are reported as the score, since models work in 32 bits.


def cases(seed, count=150):
    """A fifth have closures, and another fifth definitions."""
    random = Random(str(seed))
    for case in range(count):
        graph = random_graph(random, entities=5, properties=case % 4 == 0)
        definitions, defined = random_definitions(random, graph) if case % 5 == 0 else (Definitions(), None)
        names, depth = random.choice(["xy", "xyz", "wxyz"]), random.choice([0, 1, 2]) if defined else 3
        query = random_query(random, graph, names, depth, case % 5 == 1, defined)
        yield random, graph, definitions.resolve(query, graph)


def random_atoms(random, graph, query, width, scale):
    return RandomAtoms(graph, random.randrange(99), width, scale, directional=not query.program.definitions)


def numbers(answer, graph):
    return tuple(map(graph.entities.index, answer.ids))


@pytest.mark.parametrize("tnorm", TNorm)
@pytest.mark.parametrize("predicted", [False, True])
def test_any_formula_scores_what_brute_force_gives(tnorm, predicted):
    for random, graph, query in cases((tnorm, predicted)):
        scale = random.choice([1.0, 2.5])
        atoms = random_atoms(random, graph, query, None, scale) if predicted else FactAtoms(graph)
        expected = brute_force(query, atoms, tnorm)
        classical = brute_force(query, FactAtoms(graph, classical=True))
        answers = ask(query, atoms, 0, tnorm, Budget())
        scores = dict.fromkeys(expected, 0) | {numbers(each, graph): each.score for each in answers}
        assert answers.exact, unparse(query)
        assert scores == pytest.approx(expected, abs=CLOSE), unparse(query)
        assert all(each.known == classical[numbers(each, graph)] for each in answers), unparse(query)
        for answer in answers[:2]:
            assert answer.proof.truth == answer.score
            assert_adds_up(answer.proof, tnorm, atoms.negation_scale)


@pytest.mark.parametrize("tnorm", TNorm)
def test_bounds_hold_the_true_score_under_tiny_budgets(tnorm):
    outcomes = set()
    for random, graph, query in cases(("tiny", tnorm), 250):
        atoms = random_atoms(random, graph, query, random.randint(1, 3), random.choice([1.0, 2.5]))
        seconds, small = random.choice([(60, 0), (60, 0), (1e-9, 0), (1e-9, 9), (60, 9)])
        budget = Budget(
            random.randint(1, 3), random.randint(1, 4), seconds, small, filtered=random.randint(1, 2)
        )
        budget = replace(budget, waves=random.randint(1, 3), derivations=random.choice([8, 40, 10**6]))
        expected, top = brute_force(query, atoms, tnorm), random.choice([0, 1, 3])
        answers = ask(query, atoms, top, tnorm, budget)
        for answer in answers:
            lower, upper = answer.bounds
            assert lower - ROUNDING <= expected[numbers(answer, graph)] <= upper + ROUNDING, unparse(query)
            assert lower <= answer.score == answer.proof.truth <= upper
        assert bool(answers.cuts) != answers.exact
        classical = brute_force(query, FactAtoms(graph, classical=True))
        assert all(each.known == classical[numbers(each, graph)] for each in answers if each.settled)
        assert not answers.more_known or sum(classical.values()) > sum(each.known for each in answers)
        if answers.exact:
            best = sorted((each for each in expected.values() if each > CLOSE), reverse=True)[: top or None]
            assert [each.score for each in answers if each.score > CLOSE] == pytest.approx(best), unparse(
                query
            )
        outcomes.add(answers.exact)
    assert outcomes == {True, False}


def test_the_top_few_of_stored_facts_are_exact():
    for _, graph, query in cases("top"):
        best = sorted(brute_force(query, FactAtoms(graph)).values(), reverse=True)[:3]
        answers = ask(query, FactAtoms(graph), 3, TNorm.PRODUCT, Budget(1, 1, small=0))
        assert answers.exact
        assert [each.score for each in answers] == pytest.approx([each for each in best if each > 0])


def test_a_cycle_is_searched_only_while_its_top_answers_can_change(monkeypatch):
    tried, or_better = [], Truths.or_better
    monkeypatch.setattr(Truths, "or_better", lambda *both: tried.append(1) or or_better(*both))
    branches = {2: 0, 0: 0}
    for seed in range(5):
        graph = random_graph(Random(seed), entities=12, facts=30)
        text = "?x : r0(e0, ?y) and r1(?y, ?x) and r0(?y, ?z) and r1(?z, ?x)"
        query, atoms = Definitions().resolve(parse(text), graph), RandomAtoms(graph, seed, None, 1.0)
        best = sorted(filter(None, brute_force(query, atoms).values()), reverse=True)
        for top in branches:
            tried.clear()
            answers = ask(query, atoms, top, TNorm.PRODUCT, Budget())
            assert answers.exact
            assert [each.score for each in answers] == pytest.approx(best[: top or None])
            branches[top] += len(tried)
    assert branches[2] < 0.75 * branches[0]


def test_a_last_hop_needs_no_prediction_once_stored_facts_fill_the_list(monkeypatch):
    graph = graph_of(("a", "r", "b"), *(("b", "s", tail) for tail in "cde"))
    query, atoms = Definitions().resolve(parse("?x : r(a, ?y) and s(?y, ?x)"), graph), RandomAtoms(graph, 0)
    expanded, rows = [], atoms.rows
    monkeypatch.setattr(
        atoms, "rows", lambda relation, heads: expanded.extend(heads) or rows(relation, heads)
    )
    best = sorted(brute_force(query, atoms).values(), reverse=True)
    for top, needs_rows in (2, False), (4, True):
        answers = ask(query, atoms, top, TNorm.PRODUCT, Budget(small=0))
        assert [each.score for each in answers] == pytest.approx(best[:top])
        assert (answers.exact, answers.more, bool(expanded)) == (True, True, needs_rows)


def test_known_answers_are_the_classical_ones():
    for _, graph, query in cases("known"):
        expected = brute_force(query, FactAtoms(graph, classical=True))
        assert known_answers(query, graph) == {each for each, truth in expected.items() if truth}


def test_any_entity_can_be_assessed():
    for random, graph, query in cases("assess"):
        atoms = random_atoms(random, graph, query, None, 1.0)
        entities, truth = random.choice(list(brute_force(query, atoms).items()))
        assert assess(query, atoms, entities, TNorm.PRODUCT, Budget()).score == pytest.approx(
            truth, abs=CLOSE
        )


@pytest.mark.parametrize("predicted", [False, True])
def test_more_tells_whether_answers_are_left_out_and_whether_one_is_known(predicted):
    outcomes = set()
    for random, graph, query in cases(("more", predicted)):
        atoms = random_atoms(random, graph, query, None, 2.5) if predicted else FactAtoms(graph)
        above_zero = {each for each, truth in brute_force(query, atoms, "godel").items() if truth}
        known = {
            each for each, truth in brute_force(query, FactAtoms(graph, classical=True)).items() if truth
        }
        top = random.choice([0, 1, 3, len(known), len(above_zero)])
        answers = ask(query, atoms, top, TNorm.GODEL, Budget(glance=math.inf))
        listed = {numbers(each, graph) for each in answers}
        assert (answers.more, answers.more_known) == (bool(above_zero - listed), bool(known - listed))
        outcomes.add((answers.more, answers.more_known))
    assert outcomes >= {(False, False), (True, False), (True, True)}


def test_known_answers_are_listed_alike_from_a_database_and_are_true_under_a_timeout():
    for random, graph, query in cases("listed"):
        facts, top = FactAtoms(graph, classical=True), random.choice([0, 1, 3, 5])
        known = [each for each, truth in brute_force(query, facts).items() if truth]
        answers = ask_known(query, graph, top, Budget(batch=random.choice([1, 1000])))
        assert [numbers(each, graph) for each in answers] == known[: top or None]
        assert answers.more == (len(answers) < len(known))
        assert answers == list_known(
            query, facts, [[graph.entities.ids[at] for at in each] for each in known], top
        )
        hurried = ask_known(query, graph, top, Budget(seconds=1e-9))
        assert all(each.known and each.score == 1 and numbers(each, graph) in known for each in hurried)
        assert not hurried.more or len(hurried) < len(known)
        assert not hurried.exact or len(hurried) == len(answers)


def test_a_known_answer_below_one_names_a_negated_prediction_of_its_proof():
    threats = 0
    for random, graph, query in cases("threat"):
        graph = replace(graph, facts=replace(graph.facts, confidence=np.ones_like(graph.facts.confidence)))
        for answer in ask(query, RandomAtoms(graph, random.randrange(99)), 3, TNorm.PRODUCT, Budget()):
            assert (answer.threat is not None) == (answer.known and answer.score < 1), unparse(query)
            against = [
                (leaf.head, leaf.relation, leaf.tail, leaf.truth)
                for leaf in answer.proof.leaves()
                if answer.proof.negates(leaf) and not leaf.stored
            ]
            assert answer.threat is None or astuple(answer.threat) in against
            threats += answer.threat is not None
    assert threats > 20
