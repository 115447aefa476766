"""The models' own intersection and negation, and the perceptron that three of them project with."""

import math
from dataclasses import replace

import numpy as np
import pytest
import torch
from torch.distributions import Beta, kl_divergence

from reasoner.gpu.devices import HOST, on
from reasoner.gpu.operations import relu
from reasoner.models.computation import Anchor, Projection
from reasoner.models.recipe import Recipe
from reasoner.models.scorers import SCORERS
from reasoner.models.scorers.networks import Start, perceptron
from reasoner.models.scoring import EmbeddingScorer
from reasoner.models.training.learner import Learner

EMBEDDINGS = ["gqe", "query2box", "betae", "cone", "cyle"]


def model_of(kind, dim=6, device="cpu"):
    recipe = replace(SCORERS[kind].recipe_for("fast", 9, 9, multi_hop=True), dim=dim)
    return SCORERS[kind].seeded(9, 4, recipe, 0).on(device)


def connectives(model):
    return [each for name, each in model.weights.items() if name.startswith("connectives.")]


def hop(model, first):
    entities = torch.arange(first, first + 4, device=model.device)
    return model.project(model.embed(entities), entities % 4)


def region(*values):
    return tuple(torch.tensor([[float(each)]]) for each in values)


@pytest.mark.parametrize("kind", EMBEDDINGS)
def test_an_intersection_ignores_the_order_of_its_branches_and_trains_all_its_weights(kind, device):
    model = Learner(model_of(kind), device).model
    a, b, c = (hop(model, first) for first in range(3))
    torch.testing.assert_close(both := model.intersect([a, b, c]), model.intersect([c, a, b]))
    slopes = torch.autograd.grad(sum(map(torch.sum, both)), connectives(model))
    host = model.on(HOST)
    on_host = host.intersect([[on(HOST, part) for part in each] for each in (a, b, c)])
    torch.testing.assert_close([on(device, part) for part in on_host], both)
    assert all(each.isfinite().all() and each.any() for each in slopes)


@pytest.mark.parametrize(
    ("kind", "one", "other", "both"),
    [
        ("gqe", [1], [4], [2.5]),
        ("query2box", [1, 3], [4, 5], [2.5, 1.5]),
        ("betae", [1, 3], [4, 5], [2.5, 4]),
        ("cone", [3, 1], [-2, 2], [0.5 - math.pi, 0.5]),  # The short way round passes π.
        ("cyle", [3, 1, 0], [-2, 2, 1], [0.5, 1.5, 0.5]),
    ],
)
def test_an_intersection_worked_out_by_hand(kind, one, other, both):
    model = model_of(kind, dim=1)
    for each in connectives(model):  # Attention is then even, and a gate a half.
        each.data.zero_()
    torch.testing.assert_close(model.intersect([region(*one), region(*other)]), region(*both))


@pytest.mark.parametrize(
    ("kind", "given", "negated"),
    [
        ("betae", [2, 0.25], [0.5, 4]),
        ("cone", [1, 1], [1 - math.pi, math.pi - 1]),
        ("cyle", [-1, 2, 3], [math.pi - 1, math.pi - 2, 3]),
    ],
)
def test_a_negation_worked_out_by_hand_and_undone_by_another(kind, given, negated):
    model = model_of(kind, dim=1)
    torch.testing.assert_close(model.negate(region(*given)), region(*negated))
    torch.testing.assert_close(model.negate(region(*negated)), region(*given))


def test_a_union_scores_as_its_better_disjunct():
    scorer = EmbeddingScorer(model_of("gqe"), range(9), range(2))
    anchors, relations = torch.tensor([[0, 1], [2, 3]]), torch.tensor([[0, 1], [3, 2]])
    union = scorer.natively([Projection(Anchor(each), each) for each in (0, 1)], anchors, relations)
    torch.testing.assert_close(union, torch.maximum(*map(scorer.scores, anchors, relations)))


def test_betaes_distance_is_the_divergence_that_torch_knows():
    query, target = (tuple(0.05 + 8 * torch.rand(2, 50, 6)) for _ in range(2))
    expected = kl_divergence(Beta(*target), Beta(*query)).sum(-1)
    torch.testing.assert_close(model_of("betae").distance(query, target), expected, rtol=1e-4, atol=1e-4)


def test_a_perceptron_starts_near_the_map_that_it_is_given():
    random, start = np.random.default_rng(0), Start(0)
    near, inputs = random.standard_normal((5, 7)) / 3, random.random((20, 7)) - 0.5
    near[2] = 0
    start.perceptron(7, 3, 5, relu, near)
    assert start.weights["layers.2.weight"].shape == (7, 7)
    np.testing.assert_allclose(perceptron(start.weights, inputs, relu), inputs @ near.T, atol=0.02)


@pytest.mark.parametrize(("kind", "inputs", "outputs"), [("betae", 12, 8), ("cone", 8, 8), ("cyle", 12, 12)])
def test_a_recipe_of_format_1_gives_the_weights_that_its_file_holds(kind, inputs, outputs):
    weights = SCORERS[kind].seeded(9, 4, Recipe(dim=4, rate=0.1, hidden=5), 0).weights
    assert {name.split(".")[0] for name in weights} <= {"node_emb", "rel_emb", "layers", "scale"}
    shapes = [weights[f"layers.{place}.weight"].shape for place in (0, 2, 4)]
    assert shapes == [(5, inputs), (5, 5), (outputs, 5)]
