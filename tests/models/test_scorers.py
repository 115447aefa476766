"""The contract that every scorer keeps."""

import math
from copy import deepcopy
from dataclasses import replace

import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode

from reasoner import Reasoner
from reasoner.models.computation import ONE_HOP, Projection
from reasoner.models.foreign import AsKGEModel
from reasoner.models.recipe import Recipe
from reasoner.models.scorers import SCORERS, SpherE
from reasoner.models.scoring import EmbeddingScorer

ENTITIES, RELATIONS, DIM = 75, 6, 70  # None is a multiple of a tile or of a vector's width.

every_scorer = pytest.mark.parametrize("kind", SCORERS)


def shaken(kind):
    """A model with every parameter moved off its start, so that no term hides behind a 0 or a 1."""
    torch.manual_seed(0)
    model = SCORERS[kind](
        ENTITIES, RELATIONS, replace(SCORERS[kind].recipes["fast"], dim=DIM, hidden=16, radius_scale=0.3)
    )
    for parameter in model.parameters():
        parameter.data += 0.1 * torch.randn_like(parameter)
    return model


def queries(count, device="cpu"):
    return torch.randint(ENTITIES, (count,)).to(device), torch.randint(RELATIONS, (count,)).to(device)


@every_scorer
@pytest.mark.parametrize("distinct", [1, RELATIONS])
def test_all_tails_score_as_the_plain_formula_has_it(kind, distinct, device):
    model = shaken(kind).to(device)
    heads, relations = queries(7, device)
    relations %= distinct
    tails = torch.arange(ENTITIES, device=device)
    plain = model(heads.repeat_interleave(ENTITIES), relations.repeat_interleave(ENTITIES), tails.repeat(7))
    fast = EmbeddingScorer(model, range(ENTITIES), range(RELATIONS)).scores(heads, relations)
    torch.testing.assert_close(fast.flatten(), plain, rtol=1e-4, atol=1e-3)


@pytest.mark.parametrize("kind", [kind for kind, model in SCORERS.items() if model.reversible])
def test_all_heads_score_as_they_do_one_by_one(kind):
    scorer, (tails, relations) = EmbeddingScorer(shaken(kind), range(ENTITIES), range(RELATIONS)), queries(3)
    for tail, relation, fast in zip(
        tails, relations, scorer.both_ways(tails, relations ^ 1)[3:], strict=True
    ):
        plain = scorer.scores(torch.arange(ENTITIES), relation.repeat(ENTITIES))[:, tail]
        torch.testing.assert_close(fast, plain, rtol=1e-4, atol=1e-3)


@every_scorer
def test_gradients_equal_those_of_the_plain_formula(kind, device):
    model = shaken(kind).to(device)
    heads, relations = queries(259, device)  # More than one slab.
    seeds = (torch.randn(259, ENTITIES) * (torch.rand(259, ENTITIES) < 0.5)).to(device)

    def gradients(model, distances):
        query = model.project(model.embed(heads), relations)
        total = (seeds * distances(query, model.embed(torch.arange(ENTITIES, device=device)))).sum()
        return [each.to_dense().double() for each in torch.autograd.grad(total, list(model.parameters()))]

    fast = gradients(model, lambda query, targets: model.distances_to(targets)(query))
    exact = deepcopy(model).double()  # In 32 bits, the plain formula confuses a narrow sector's two edges.
    plain = gradients(
        exact, lambda query, targets: exact.distance([part[:, None] for part in query], targets)
    )
    tolerance = 1e-2 if kind == "complex" else 2e-3  # ComplEx's products may be in bfloat16.
    for found, expected in zip(fast, plain, strict=True):
        assert expected.norm() > 0
        assert (found - expected).norm() <= tolerance * expected.norm()


@every_scorer
def test_no_tensor_of_queries_by_entities_by_dimensions_is_built(kind):
    sizes = []

    class Watching(TorchDispatchMode):
        def __torch_dispatch__(self, function, types, args=(), kwargs=None):
            result = function(*args, **kwargs or {})
            sizes.append(result.numel() if isinstance(result, torch.Tensor) else 0)
            return result

    model, (heads, relations) = shaken(kind), queries(100)
    with Watching():
        query = model.project(model.embed(heads), relations)
        model.distances_to(model.embed(torch.arange(ENTITIES)))(query).sum().backward()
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
    scores = EmbeddingScorer(model.model, range(ENTITIES), ()).scores(heads, relations)
    above = (scores > scores.gather(1, tails[:, None])).sum(1)
    assert model.test(heads, relations, tails, ENTITIES, log=False)[0] == pytest.approx(above.float().mean())


@every_scorer
def test_projections_chain(kind):
    model, (heads, relations) = shaken(kind), queries(3)
    twice = model.project(model.project(model.embed(heads), relations), relations.flip(0))
    scores = EmbeddingScorer(model, range(ENTITIES), ()).natively(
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
    model = shaken("sphere")
    with torch.no_grad():
        targets = model.embed(torch.arange(ENTITIES))
        modulus, _, *rest = model.project(model.embed(torch.arange(4)), torch.arange(4))
        query = (modulus, torch.pi / 2 * torch.arange(-1, 3)[:, None].repeat(1, DIM), *rest)
        plain = model.distance([part[:, None] for part in query], targets)
        torch.testing.assert_close(model.distances_to(targets)(query), plain, rtol=1e-5, atol=1e-4)


def test_a_sphere_score_worked_out_by_hand():
    model = SpherE(2, 1, Recipe(dim=2, rate=0, margin=2, radius_scale=0.5))  # ρ = 2, so a phase of 2 is π.
    model.load_state_dict(
        {
            "node_emb.weight": torch.tensor([[1.0, 2.0, 0.0, 1.0], [-2.0, 0.0, 0.0, 0.0]]),
            "radius.weight": torch.tensor([[-2.0], [4.0]]),
            "rel_emb.weight": torch.tensor([[1.0, 1.0]]),
            "scale.weight": torch.tensor([[-1.5, 1.0]]),
            "bias.weight": torch.tensor([[0.5, 7.0]]),
            "growth.weight": torch.tensor([[-3.0]]),
            "modulus_weight": torch.tensor(2.0),
            "phase_weight": torch.tensor(0.5),
        }
    )
    moduli, phases, radii = math.hypot(1 * 2 + 2 * 0.5, 2 * 2 - 0), math.sin(math.pi / 4) + 1, 1 * 3 + 2
    score = model(torch.tensor([0]), torch.tensor([0]), torch.tensor([1]))
    assert score.item() == pytest.approx(2 - (2 * moduli + 0.5 * phases - 0.5 * radii))
