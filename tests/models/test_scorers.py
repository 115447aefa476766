"""The contract that every scorer keeps."""

import math
from dataclasses import replace
from functools import partial
from random import Random

import numpy as np
import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode

from reasoner import Reasoner
from reasoner.gpu.devices import HOST, on
from reasoner.graph.graph import rejected_facts
from reasoner.models.computation import ONE_HOP, Projection
from reasoner.models.foreign import AsKGEModel
from reasoner.models.recipe import Recipe
from reasoner.models.scorers import SCORERS, SpherE
from reasoner.models.scoring import EmbeddingScorer
from reasoner.models.tables import table_of
from reasoner.models.training.batches import Batches
from reasoner.models.training.learner import Learner
from reasoner.models.training.loss import Loss
from tests.generators import random_graph

ENTITIES, RELATIONS, DIM = 75, 6, 70  # None is a multiple of a tile or of a vector's width.

every_scorer = pytest.mark.parametrize("kind", SCORERS)


def shaken(kind, device=HOST, dim=DIM, **changes):
    """A model with every weight moved off its start, so that no term hides behind a 0 or a 1."""
    torch.manual_seed(0)
    recipe = SCORERS[kind].recipe_for("fast", 1000, 10_000)
    recipe = replace(recipe, dim=dim, hidden=16, radius_scale=0.3, **changes)
    model, random = SCORERS[kind].seeded(ENTITIES, RELATIONS, recipe, 0), np.random.default_rng(0)
    for each in model.weights.values():
        each += 0.1 * random.standard_normal(each.shape, np.float32)
    return model if device == HOST else Learner(model, device).model


def queries(count, device="cpu"):
    return on(device, torch.randint(ENTITIES, (count,))), on(device, torch.randint(RELATIONS, (count,)))


def scorer_of(model):
    return EmbeddingScorer(model, range(ENTITIES), range(RELATIONS))


def all_pairs(model, query, targets):
    return model.distances(query, model.tabulate(targets))


@every_scorer
@pytest.mark.parametrize("distinct", [1, RELATIONS])
def test_all_tails_score_as_the_plain_formula_has_it_on_the_host_and_in_torch(kind, distinct, device):
    model, (heads, relations) = shaken(kind), queries(7, HOST)
    triples = heads.repeat(ENTITIES), relations.repeat(ENTITIES) % distinct, np.tile(np.arange(ENTITIES), 7)
    plain = on(HOST, model.on(device).score(*(on(device, each) for each in triples)))
    np.testing.assert_allclose(model.score(*triples), plain, rtol=1e-4, atol=1e-3)
    for place in (HOST, device):
        fast = on(HOST, scorer_of(model.on(place)).scores(heads, relations % distinct))
        np.testing.assert_allclose(fast.ravel(), plain, rtol=1e-4, atol=1e-3)
    some = np.array([70, 3, 9])
    np.testing.assert_allclose(
        scorer_of(model).scores(heads, relations % distinct, some), fast[:, some], rtol=1e-4, atol=1e-3
    )


@pytest.mark.parametrize("kind", [kind for kind, model in SCORERS.items() if model.reversible])
def test_all_heads_score_as_they_do_one_by_one(kind):
    scorer, (tails, relations) = scorer_of(shaken(kind)), queries(3, HOST)
    for tail, relation, fast in zip(
        tails, relations, scorer.both_ways(tails, relations ^ 1)[3:], strict=True
    ):
        plain = scorer.scores(np.arange(ENTITIES), relation.repeat(ENTITIES))[:, tail]
        np.testing.assert_allclose(fast, plain, rtol=1e-4, atol=1e-3)


@every_scorer
def test_gradients_equal_those_of_the_plain_formula(kind, device):
    model, (heads, relations) = shaken(kind, device), queries(259, device)
    seeds = (torch.randn(259, ENTITIES) * (torch.rand(259, ENTITIES) < 0.5)).to(device)

    def gradients(model, distances):
        query = model.project(model.embed(heads), relations)
        total = (seeds * distances(query, model.embed(torch.arange(ENTITIES, device=device)))).sum()
        return [each.to_dense().double() for each in torch.autograd.grad(total, [*model.weights.values()])]

    fast = gradients(model, partial(all_pairs, model))
    # In 32 bits, the plain formula confuses a narrow sector's two edges.
    exact = type(model)(model.recipe, {name: each.double() for name, each in model.weights.items()})
    plain = gradients(
        exact, lambda query, targets: exact.distance([part[:, None] for part in query], targets)
    )
    # ComplEx's products may be in bfloat16. A few of CylE's cosines round to the other side of a kink.
    tolerance = {"complex": 1e-2, "cyle": 5e-3}.get(kind, 2e-3)
    for found, expected in zip(fast, plain, strict=True):
        assert expected.norm() > 0
        assert (found - expected).norm() <= tolerance * expected.norm()


@every_scorer
@pytest.mark.parametrize("loss", ["margin", "softmax"])
def test_the_fused_loss_and_its_gradient_are_torchs_own(kind, loss):
    model = shaken(kind, "cpu", dim=48, loss=loss, negatives=20, relation_weight=kind == "complex")
    graph = random_graph(Random(0), entities=ENTITIES, relations=RELATIONS // 2, facts=900)
    batch = Batches(graph.asserted().adjacency, model.recipe, 0, rejected_facts(graph).adjacency).draw(0)
    assert batch.rejected
    fused, plain = (Loss(model, fusing=fusing)(batch) for fusing in (True, False))
    torch.testing.assert_close(fused, plain)
    gradients = (torch.autograd.grad(each, [*model.weights.values()]) for each in (fused, plain))
    for found, expected in zip(*gradients, strict=True):
        assert (found.to_dense() - expected.to_dense()).norm() <= 2e-3 * expected.to_dense().norm() + 1e-7


@every_scorer
def test_no_tensor_of_queries_by_entities_by_dimensions_is_built(kind):
    sizes = []

    class Watching(TorchDispatchMode):
        def __torch_dispatch__(self, function, types, args=(), kwargs=None):
            result = function(*args, **kwargs or {})
            sizes.append(result.numel() if isinstance(result, torch.Tensor) else 0)
            return result

    model, (heads, relations) = shaken(kind, "cpu"), queries(100)
    with Watching():
        query = model.project(model.embed(heads), relations)
        all_pairs(model, query, model.embed(torch.arange(ENTITIES))).sum().backward()
    assert 100 * ENTITIES <= max(sizes) < 100 * ENTITIES * DIM / 8


@every_scorer
def test_pygs_own_loops_train_and_test_it(kind):
    model, (heads, relations) = AsKGEModel(shaken(kind)), queries(5)
    tails, optimiser = heads.flip(0), torch.optim.SGD(model.parameters(), 1e-5)

    def loss():
        torch.manual_seed(0)
        return sum(model.loss(*batch) for batch in model.loader(heads, relations, tails, batch_size=3))

    (before := loss()).backward()
    optimiser.step()
    assert loss() < before
    scores = scorer_of(model.model.on("cpu")).scores(heads, relations)
    above = (scores > scores.gather(1, tails[:, None])).sum(1)
    assert model.test(heads, relations, tails, ENTITIES, log=False)[0] == pytest.approx(above.float().mean())


@every_scorer
def test_projections_chain(kind):
    model, (heads, relations) = shaken(kind).on("cpu"), queries(3)
    twice = model.project(model.project(model.embed(heads), relations), relations.flip(0))
    scores = scorer_of(model).natively(
        [Projection(ONE_HOP, 1)], heads[None], torch.stack([relations, relations.flip(0)])
    )
    expected = model.recipe.margin - model.distance(twice, model.embed(torch.arange(3)))
    torch.testing.assert_close(scores.diagonal(), expected, rtol=1e-4, atol=1e-3)


@every_scorer
def test_it_learns_and_opens_again_as_it_was_saved(kind, tmp_path, no_calibration):
    teams = [(f"p{each}", "likes", f"p{other}") for each in range(48) for other in range(each % 8, 48, 8)]
    with Reasoner.open(tmp_path) as kg:
        kg.load(teams)
        rate = 0.016 if kind in ("gqe", "query2box") else None  # With a sixteenth of their dimensions.
        trained = kg.train(kind, dim=32, steps=200, rate=rate)
    with Reasoner.open(tmp_path) as kg:
        assert trained.mrr > 0.6  # Chance is 0.1.
        assert kg.train(kind, resume=True, steps=1).curve[:-1] == trained.curve
        assert kg.ask("?x : likes(p0, ?x)", top=6, use=kind)[-1].ids[0] in {
            f"p{each}" for each in range(0, 48, 8)
        }


def test_sphere_scores_hold_where_a_tangent_has_its_pole():
    model, everyone = shaken("sphere"), np.arange(ENTITIES)
    modulus, _, *rest = model.project(model.embed(np.arange(4)), np.arange(4))
    query = (modulus, np.pi / 2 * np.arange(-1, 3, dtype=np.float32)[:, None].repeat(DIM, 1), *rest)
    plain = model.distance([part[:, None] for part in query], model.embed(everyone))
    fast = model.distances(query, table_of(model, everyone))[:, :ENTITIES]
    np.testing.assert_allclose(fast, plain, rtol=1e-5, atol=1e-4)


def test_a_sphere_score_worked_out_by_hand():
    model = SpherE(
        Recipe(dim=2, rate=0, margin=2, radius_scale=0.5),  # ρ = 2, so a phase of 2 is π.
        {
            "node_emb.weight": torch.tensor([[1.0, 2.0, 0.0, 1.0], [-2.0, 0.0, 0.0, 0.0]]),
            "radius.weight": torch.tensor([[-2.0], [4.0]]),
            "rel_emb.weight": torch.tensor([[1.0, 1.0]]),
            "scale.weight": torch.tensor([[-1.5, 1.0]]),
            "bias.weight": torch.tensor([[0.5, 7.0]]),
            "growth.weight": torch.tensor([[-3.0]]),
            "modulus_weight": torch.tensor(2.0),
            "phase_weight": torch.tensor(0.5),
        },
    )
    moduli, phases, radii = math.hypot(1 * 2 + 2 * 0.5, 2 * 2 - 0), math.sin(math.pi / 4) + 1, 1 * 3 + 2
    score = model.score(torch.tensor([0]), torch.tensor([0]), torch.tensor([1]))
    assert score.item() == pytest.approx(2 - (2 * moduli + 0.5 * phases - 0.5 * radii))
