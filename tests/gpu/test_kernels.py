from dataclasses import replace
from random import Random

import numpy as np
import pytest
import torch
from torch.nn.functional import logsigmoid

from reasoner.gpu.kernels import autograd, gamma, loops
from reasoner.gpu.kernels.adam import Update
from reasoner.models.recipe import Recipe, published
from reasoner.models.scorers import SpherE
from reasoner.models.scorers.sphere import _sines
from reasoner.models.training.batches import Batches
from reasoner.models.training.learner import Learner
from tests.generators import random_graph

GRAPH = random_graph(Random(0), entities=40, facts=900).asserted()


@pytest.mark.parametrize(("rows", "count", "dim"), [(1, 1, 1), (5, 64, 64), (300, 130, 33)])
def test_the_fused_sum_equals_the_sliced_plain_one_forwards_and_backwards(rows, count, dim, monkeypatch):
    monkeypatch.setattr(autograd, "_SLICE", 5000)
    torch.manual_seed(0)
    planes = [torch.randn(size, dim, requires_grad=True) for size in (rows, rows, count, count)]
    seeds = torch.randn(rows, count)
    fast, plain = (way(_sines.term, planes[:2], planes[2:]) for way in (autograd.sums, autograd.plain))
    torch.testing.assert_close(fast, plain)
    torch.testing.assert_close(
        *(torch.autograd.grad(each, planes, seeds) for each in (fast, plain)), atol=1e-3, rtol=1e-4
    )


@pytest.mark.parametrize("rows", [1, 2, 7])
def test_targets_in_half_precision_give_the_sums_of_their_rounded_values(rows):
    random = np.random.default_rng(0)
    queries, targets = (random.standard_normal((2, count, 33), np.float32) for count in (rows, 130))
    rounded = torch.from_numpy(targets.astype(loops.HALF)).float()
    expected = autograd.plain(_sines.term, torch.from_numpy(queries), rounded)
    found = _sines(queries, [loops.in_blocks(each, loops.HALF) for each in targets])
    np.testing.assert_allclose(found[:, :130], expected, rtol=1e-5)


@pytest.mark.parametrize(
    ("rule", "theirs"), [(Update.adam, torch.optim.SparseAdam), (Update.adagrad, torch.optim.Adagrad)]
)
@pytest.mark.parametrize("way", [Update.apply, Update.apply_plain])
def test_row_updates_equal_torchs_own_optimisers(rule, theirs, way):
    torch.manual_seed(0)
    table = torch.nn.Embedding(30, 19, sparse=True)
    weights, moments = table.weight.data.clone(), torch.zeros(2, 30, 19)
    optimiser = theirs(table.parameters(), lr=0.1, eps=1e-12)
    for step in range(1, 6):
        optimiser.zero_grad()
        (table(torch.randint(30, (25,))) * torch.randn(25, 19)).sum().backward()
        way(rule(0.1, step), weights, table.weight.grad.clone(), *moments)
        with torch.sparse.check_sparse_tensor_invariants(False):
            optimiser.step()
    torch.testing.assert_close(weights, table.weight.data, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("negatives", [4, 30])
def test_a_known_answer_is_never_a_negative(negatives):
    batch = Batches(GRAPH.adjacency, Recipe(8, 0.1, negatives=negatives), seed=0).draw(3)
    relations, heads, tails = np.broadcast_arrays(batch.relations.T, batch.anchors.T, batch.negatives)
    known = GRAPH.adjacency.locate(relations.ravel(), heads.ravel(), tails.ravel()) >= 0
    assert batch.excluded.ravel().tolist() == known.tolist()
    assert (GRAPH.adjacency.locate(*batch.relations, *batch.anchors, batch.tails) >= 0).all()


def test_sampled_softmax_estimates_its_denominator_without_bias():
    batches = Batches(GRAPH.adjacency, Recipe(8, 0.1, batch=8, negatives=6, loss="softmax"), seed=0)
    totals = [~each.excluded @ np.exp(each.offsets) for each in map(batches.draw, range(300))]
    assert np.mean(totals) == pytest.approx(39, rel=0.03)


@pytest.mark.parametrize("adversarial", [0, 1])
def test_the_loss_is_the_papers_and_its_thinned_gradient_is_right_on_average(adversarial):
    torch.manual_seed(0)
    recipe = replace(published(8, margin=6), batch=16, negatives=40, adversarial=adversarial)
    learner = Learner(SpherE.seeded(40, 4, recipe, 0), "cpu")
    model, batch = learner.model, Batches(GRAPH.adjacency, recipe, seed=0).draw(0)
    heads, relations, tails, excluded = map(
        torch.from_numpy, (*batch.anchors, *batch.relations, batch.tails, batch.excluded)
    )
    wrong = model.score(
        heads.repeat_interleave(40), relations.repeat_interleave(40), torch.arange(40).repeat(16)
    ).view(16, 40)
    shares = (adversarial * wrong.detach()).masked_fill(excluded, -torch.inf).softmax(1)
    weights = (
        torch.from_numpy(4.0 + GRAPH.adjacency.degrees(*batch.relations, *batch.anchors)).float().rsqrt()
    )
    plain = (
        weights
        / weights.sum()
        @ (-logsigmoid(model.score(heads, relations, tails)) - (shares * logsigmoid(-wrong)).sum(1))
    )
    dithers = np.linspace(0.005, 0.995, 100, dtype=np.float32)[:, None].repeat(40, 1)
    ours = sum(learner.loss(replace(batch, dither=each)) for each in dithers) / 100
    torch.testing.assert_close(ours, plain)
    found, expected = (
        torch.autograd.grad(each, model.weights["node_emb.weight"])[0].to_dense() for each in (ours, plain)
    )
    assert (found - expected).norm() < 0.01 * expected.norm()


@pytest.mark.parametrize("name", ["lgamma", "digamma"])
def test_stirlings_series_gives_torchs_values_and_gradients(name):
    values = torch.logspace(-9, 9.4, 500).requires_grad_()  # BetaE's parameters, their sums and reciprocals.
    found, expected = getattr(gamma, name)(values), getattr(torch, name)(values.double())
    torch.testing.assert_close(found, expected.float(), rtol=1e-5, atol=1e-5)
    slopes = (torch.autograd.grad(each.sum(), values)[0] for each in (found, expected))
    torch.testing.assert_close(*slopes, rtol=1e-5, atol=1e-5)


def test_the_papers_rate_falls_fivefold_at_a_half_and_at_three_quarters():
    assert [published(8, rate=25).rate_at(each) for each in (0.49, 0.5, 0.74, 0.75)] == [25, 5, 5, 1]
