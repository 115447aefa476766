"""Precedents and a lone model's scaling, against their plain formulas."""

import math
from collections import Counter
from random import Random

import numpy as np
import pytest

from reasoner.fusion.platt import scaling_features
from reasoner.fusion.precedents import Precedents
from reasoner.fusion.scaled import Scaled
from reasoner.fusion.stacking.ceiling import ceiling_of, held_under
from reasoner.fusion.stacking.examples import POSITIVE, UNLABELLED, Examples
from reasoner.gpu.operations import sigmoid
from reasoner.models.scaling import Scaling
from reasoner.models.scoring import Aligned
from tests.generators import graph_of, random_graph


def share(count, total):
    return min(1, (count + 1 / max(1, total)) / max(1, total))


def plain_room(graph, relation, entity):
    graph = graph.asserted()
    edges = list(zip(graph.adjacency.relations.tolist(), graph.adjacency.heads.tolist(), strict=True))
    degrees = Counter(head for each, head in edges if each == relation)
    holds = {*edges, *((f"type {kind}", member) for member, kind in graph.typings.tolist())}
    roles = [role for role, holder in holds if holder == entity]
    if degrees[entity] or not roles:
        counts = [degrees[each] for each in range(len(graph.entities))]
        return share(*(sum(each >= degrees[entity] + more for each in counts) for more in (1, 0)))
    holders = [[holder for each, holder in holds if each == role] for role in roles]
    together = [sum(degrees[each] > 0 for each in some) for some in holders]
    mean = math.prod(map(share, together, map(len, holders))) ** (1 / len(roles))
    return mean * (1 if any(together) else share(0, len(degrees)))


@pytest.mark.parametrize("seed", range(20))
def test_room_equals_its_formula(seed, monkeypatch):
    monkeypatch.setattr("reasoner.fusion.structure.LARGE", 0)  # So that some entities are worked out alone.
    graph = random_graph(Random(seed), entities=12, relations=3, facts=2 + 2 * seed)
    for relation in range(2 * len(graph.relations)):
        expected = [plain_room(graph, relation, each) for each in range(len(graph.entities))]
        assert np.exp(Precedents(graph).room(relation)) == pytest.approx(expected, rel=1e-4)
        assert np.exp(Precedents(graph).room(relation, np.array([7, 2]))) == pytest.approx(
            [expected[7], expected[2]], rel=1e-4
        )


def test_a_pair_turned_round_and_a_loop_have_the_precedent_of_their_relation():
    one_way = [(f"e{at}", "over", f"e{at + 1}") for at in range(10)]
    graph = graph_of(*one_way, ("e0", "near", "e1"), ("e1", "near", "e0"), ("e2", "near", "e1"))
    rows, tails, values = Precedents(graph).pairs(np.array([0, 1, 2]), np.array([1, 1, 1]))
    found = dict(zip(zip(rows.tolist(), tails.tolist(), strict=True), np.exp(values), strict=True))
    over = {(0, 0): 0.01, (0, 1): 0.01, (1, 2): 0.01, (1, 1): 0.01}
    assert found == pytest.approx(over | {(2, 0): 1, (2, 2): 1, (2, 1): 1 / 9})


class Noise:
    def __init__(self, graph):
        self.entities, self.relations = graph.entities.ids[1:], graph.relations.ids
        self._scores = 3 * np.random.default_rng(0).standard_normal(
            (2 * len(self.relations), *2 * [len(self.entities)]), np.float32
        )

    def scores(self, heads, relations):
        return self._scores[relations, heads]


@pytest.mark.parametrize("relations", [[1] * 11, [0, 3, 2, 2, 5, 1, 4, 0, 0, 3, 1]])
def test_a_scaled_model_equals_the_formula_that_was_fitted(relations):
    graph, heads = random_graph(Random(0), entities=12, relations=3, facts=40), np.arange(1, 12)
    offsets = {"gone": [5, 5], graph.relations.ids[2]: [-1, 0.5], graph.relations.ids[0]: [-2, 0.25]}
    scaling = Scaling(0.7, 1.3, 0.6, 1.8, 0.4, bias=2.0, ceiling=0.6, offsets=offsets)
    scorer, biases = Aligned(Noise(graph), graph), scaling.bias + np.array([-2, 0.25, 0, 0, -1, 0.5])
    found = scaling_features(scorer, graph).compute(np.array(relations), heads)
    rows = biases[relations] + found.rows @ np.array([scaling.head_relation_degree, scaling.head_room])
    pairs = np.array([scaling.log_softmax, scaling.tail_room, scaling.pair_precedent]) @ found.pairs
    chances = sigmoid(rows[:, None] + pairs)
    expected = np.minimum(chances, 0.6 * (0.9 + 0.1 * chances))
    truths = Scaled("", scorer, graph, scaling).estimate(np.array(relations), heads)
    expected[found.batch.stored] = truths[found.batch.stored] = expected[:, 0] = 0
    assert chances.max() > 0.6
    np.testing.assert_allclose(truths, expected, rtol=1e-4, atol=1e-12)
    assert not Scaled("", scorer, graph, scaling).estimate(np.array([0]), np.array([0])).any()


@pytest.mark.parametrize(
    ("facts", "misses", "expected"), [(1, 0, 1 / 3), (8, 0, 0.8), (8, 20, 0.4), (0, 5, 0.01)]
)
def test_the_ceiling_is_what_the_best_scored_pairs_bear_out(facts, misses, expected):
    weights, logits = np.zeros((2, 1, POSITIVE + UNLABELLED))
    weights[0, 0], weights[0, -2], weights[0, -1] = 2 * facts, misses, 1000
    logits[0, 0], logits[0, -2], logits[0, -1] = 5, 6, -5
    examples = Examples(None, None, None, weights, np.zeros(len(weights), bool))
    assert ceiling_of(logits, examples, share=1) == pytest.approx(expected)


def test_a_ceiling_keeps_the_order_and_leaves_low_truths_alone():
    truths = np.linspace(0, 1, 101)
    held = held_under(truths.copy(), 0.5)
    assert (np.diff(held) > 0).all()
    assert held[-1] == pytest.approx(0.5)
    assert np.array_equal(held[:45], truths[:45])
