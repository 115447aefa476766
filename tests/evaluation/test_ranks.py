from random import Random

import numpy as np
import pytest

from reasoner.evaluation.holdout import hold_out
from reasoner.evaluation.links import evaluate_links
from reasoner.evaluation.ranks import Metrics, filtered_ranks
from reasoner.graph import Split
from tests.generators import graph_of, random_graph


@pytest.mark.parametrize("count", [1, 5, 60])
def test_a_rank_counts_only_non_answers_and_shares_ties(count):
    random = np.random.default_rng(count)
    scores = np.where(random.random(200) < 0.1, -np.inf, random.integers(12, size=200))
    answers, others, rivals = np.split(random.permutation(200), [count, count + 20])
    expected = [
        1 + (scores[rivals] > own).sum() + (scores[rivals] == own).sum() / 2 for own in scores[answers]
    ]
    assert filtered_ranks(scores, answers, others).tolist() == expected


def test_a_constant_scorer_ranks_in_the_middle():
    ranks = filtered_ranks(np.ones(1001), np.array([0]), np.arange(0))
    assert Metrics.of(ranks) == Metrics(1 / 501, 0, 0, 0)


def test_links_are_averaged_by_fact_and_by_query():
    graph = graph_of(("a", "r", "d"), ("a", "r", "b", 1, Split.TEST), ("a", "r", "c", 1, Split.TEST))
    scores = np.array([2.0, 9.0, 3.0, 1.0])  # a, d, b, c
    found = evaluate_links(
        lambda _, heads: np.tile(scores, (len(heads), 1)),
        graph.only(Split.TEST).adjacency,
        graph.only(Split.TRAIN).adjacency,
    )
    assert found.by_fact.mrr == pytest.approx((1 + 1 / 2 + 1 / 3 + 1 / 3) / 4)
    assert found.by_query.mrr == pytest.approx((3 / 4 + 1 / 3 + 1 / 3) / 3)


@pytest.mark.parametrize("seed", range(5))
def test_holding_out_leaves_every_entity_and_relation_a_fact(seed):
    graph = random_graph(Random(seed), entities=40, relations=9, facts=90)
    held = hold_out(graph, seed, share=0.9)
    before, after = graph.facts, graph.without(held).facts
    assert len(held.facts) > 20
    assert {*after.head, *after.tail} == {*before.head, *before.tail}
    assert {*after.relation} == {*before.relation}
