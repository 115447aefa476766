from itertools import product
from random import Random

import numpy as np
import pytest

from reasoner import Reasoner
from reasoner.gpu.devices import HOST
from reasoner.gpu.tensor import AtomicTensor
from reasoner.logic.atoms import Evidence
from reasoner.logic.probability import fact_truths, pooled
from reasoner.logic.results.predictions import TopPredictions, identifiers
from reasoner.pipelines.predicting import PredictOptions, best_first
from reasoner.progress import silent
from reasoner.workspace.predictors import Predictor
from tests.generators import random_graph


class Lopsided:
    """An estimator whose two ends of a fact have nothing to do with each other."""

    negation_scale, beam_width, device = 1.0, 4, HOST

    def __init__(self, graph, seed):
        size, random = len(graph.entities), np.random.default_rng(seed)
        self.table = random.random((2 * len(graph.relations), size, size)) ** 6
        self.table *= random.random(self.table.shape) < 0.9
        self.rows = 0

    def estimate(self, relations, heads):
        self.rows += len(heads)
        return self.table[relations, heads]

    def evidence(self, relation, head, tail, truth):
        return (Evidence("model", truth, f"way {relation % 2}"),)


def test_a_probability_is_the_mean_of_both_ends_but_at_most_four_times_the_lower():
    one, other = np.array([0.75, 0.9, 0.3, 0.5]), np.array([0.25, 0.01, 0.3, 0])
    assert pooled(one, other).tolist() == pooled(other, one).tolist() == [0.5, 0.04, 0.3, 0]


@pytest.mark.parametrize("seed", range(40))
def test_every_list_is_what_scoring_each_fact_from_both_ends_would_give(seed):
    random = Random(seed)
    graph = random_graph(random, entities=9, facts=20)
    estimator = Lopsided(graph, seed)
    atoms, table = AtomicTensor(graph, estimator), estimator.table
    top, least = random.choice([(1, 0), (5, 0), (30, 0), (5, 0.2), (0, 0.05)])
    options = PredictOptions(random.choice([None, 0]), random.choice([None, 3]), top, least)
    barred = random.choice([None, lambda heads, relations, tails: (heads + relations + tails) % 3 == 0])
    stored = set(zip(graph.facts.head, graph.facts.relation, graph.facts.tail, strict=True))
    scores = {
        identifiers(graph, h, r, t): float(pooled(table[2 * r, h, t], table[2 * r + 1, t, h]))
        for h, r, t in product(range(9), range(len(graph.relations)), range(9))
        if (h, r, t) not in stored and not (barred and barred(h, r, t))
        if options.relation in (None, r) and options.entity in (None, h, t)
    }
    wanted = sorted((each for each in scores.items() if each[1] > least), key=lambda each: -each[1])

    found = best_first(Predictor("", atoms, "", None), options, silent, barred)
    assert found.exact
    assert [((p.head, p.relation, p.tail), p.score) for p in found] == wanted[: top or None]
    assert [[reason.truth for reason in p.evidence] for p in found] == [[p.score] for p in found]


def test_stored_facts_keep_their_confidence():
    graph = random_graph(Random(0))
    facts, atoms = graph.facts, AtomicTensor(graph, Lopsided(graph, 0))
    stored = graph.adjacency.truths[graph.adjacency.locate(2 * facts.relation, facts.head, facts.tail)]
    assert fact_truths(atoms, facts.head, facts.relation, facts.tail).tolist() == stored.tolist()


def test_only_facts_that_could_get_in_are_scored_from_their_other_end_or_checked():
    graph = random_graph(Random(0), entities=400)
    estimator, checked = Lopsided(graph, 0), []
    estimator.table[:2] = 1e-3
    estimator.table[0, 7, 100:103] = estimator.table[1, 100:103, 7] = 0.5

    def barred(heads, relations, tails):
        checked.extend(tails.tolist())
        return np.zeros(len(heads), np.bool_)

    predictor = Predictor("", AtomicTensor(graph, estimator), "", None)
    assert best_first(predictor, PredictOptions(0, 7, top=3), silent, barred).exact
    assert estimator.rows <= 2 + 2 * 3
    assert len(checked) <= 2 * 3


def test_a_list_is_not_exact_if_time_ran_out_before_the_other_ends_were_scored():
    graph = random_graph(Random(0), entities=50)
    best = TopPredictions(AtomicTensor(graph, Lopsided(graph, 0)), top=2, min_score=0, deadline=0)
    best.offer(0, np.zeros(50, np.int64), np.arange(50), np.full(50, 0.9))
    assert (len(best.found()) > 0, best.exact) == (True, False)


def test_one_fact_has_one_probability_in_every_list(fused):
    with Reasoner.open(fused) as kg:
        best = kg.predict(relation="borders", top=1)[0]
        lists = kg.predict(entity=best.head), kg.predict(entity=best.tail), kg.score(best)
        for facts in lists:
            (same,) = (p for p in facts if (p.head, p.relation, p.tail) == (best.head, "borders", best.tail))
            assert [same.score, same.evidence[0].truth] == pytest.approx([best.score] * 2, rel=1e-4)
            assert [each.rule for each in same.evidence] == [each.rule for each in best.evidence]


def test_a_fact_that_would_break_a_constraint_gives_way_to_the_next(workspace):
    with Reasoner.open(workspace) as kg:
        before = [each.names for each in kg.predict(entity="Chad", top=200)]
        kg.define("island", "?x : borders(Chad, ?x) or borders(?x, Chad)", forbid=True)
        allowed = [names for names in before if names[1] != "borders"]
        assert allowed[:5] != before[:5]
        assert [each.names for each in kg.predict(entity="Chad", top=5)] == allowed[:5]
