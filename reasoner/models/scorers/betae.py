"""BetaE: entities and queries as Beta distributions."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, ClassVar

import torch
from torch import Tensor

from reasoner.gpu.kernels.gamma import digamma, lgamma
from reasoner.models.recipe import Recipe, published
from reasoner.models.scorers.base import (
    PERCEPTRON_RECIPE,
    WIDE_AND_RANDOM,
    Connectives,
    Distances,
    EmbeddingModel,
    Region,
)
from reasoner.models.scorers.networks import Attention, perceptron


class _Betas(Connectives):
    """An intersection has the parameters' means under one attention, and a negation their reciprocals."""

    negates = True

    def __init__(self, dim: int):
        super().__init__(dim)
        self.attention = Attention(2 * dim, 2 * dim, dim)

    def intersect(self, branches: Region) -> Region:
        return self.attention.means(*branches)

    def negate(self, region: Region) -> Region:
        return tuple(part.reciprocal() for part in region)


class BetaE(EmbeddingModel):
    """Ren and Leskovec 2020: Σ KL(t ‖ q), where the query q is a perceptron's output on [h; r]."""

    recipes: ClassVar[Mapping[str, Recipe]] = {
        "fast": replace(
            PERCEPTRON_RECIPE, rate=0.005, margin=3, shrinkage=0.002, hidden=128, negatives=256, adversarial=1
        ),
        "paper": published(400, margin=60),
    }
    on_small_graphs: ClassVar[Mapping[str, Any]] = {**WIDE_AND_RANDOM, "rate": 0.02, "spread": 1}
    on_multi_hop_queries: ClassVar[Mapping[str, Any]] = {
        "dim": 96,
        "margin": 6,
        "rate": 0.006,
        "negatives": 512,
        "shrinkage": 0,
    }
    rate_scales: ClassVar[Mapping[str, float]] = {"layers": 0.05, "connectives": 0.1}
    connectives_kind = _Betas
    entity_parts = 2

    def __init__(self, entities: int, relations: int, recipe: Recipe):
        super().__init__(entities, relations, recipe)
        shift = torch.cat([torch.eye(recipe.dim), -torch.eye(recipe.dim)])  # From β to α.
        start = torch.cat([torch.eye(2 * recipe.dim), shift], 1) if recipe.identity_start else None
        self.layers = perceptron(3 * recipe.dim, recipe.hidden, 2 * recipe.dim, torch.nn.ReLU, start)

    def embed(self, entities: Tensor) -> Region:
        return _positive(self.node_emb(entities))

    def project(self, source: Region, relations: Tensor) -> Region:
        # Less the 1 that `_positive` added, which the first layer's bias could as well absorb.
        return _positive(self.layers(torch.cat([source[0] - 1, source[1] - 1, self.rel_emb(relations)], -1)))

    def distance(self, query: Region, target: Region) -> Tensor:
        gaps = torch.cat(target, -1) - torch.cat(query, -1)
        return _log_beta(query) - _log_beta(target) + (gaps * _mean_logs(target)).sum(-1)

    def distances_to(self, targets: Region) -> Distances:
        # Between members of an exponential family, KL is linear in the query's parameters.
        logs = _mean_logs(targets)
        own = (_natural(targets) * logs).sum(-1) - _log_beta(targets)
        return lambda query: (own + _log_beta(query)[:, None]).addmm(_natural(query), logs.T, alpha=-1)

    def penalty(self, head: Region, relations: Tensor, tail: Region) -> Tensor | float:
        if not self.recipe.shrinkage:
            return 0.0
        return self.recipe.shrinkage / len(relations) * _natural((*head, *tail)).square().sum()


def _positive(values: Tensor) -> Region:
    return tuple((values + 1).clamp(0.05, 1e9).chunk(2, -1))


def _natural(region: Region) -> Tensor:
    return torch.cat(region, -1) - 1


def _log_beta(region: Region) -> Tensor:
    alpha, beta = region
    return (lgamma(alpha) + lgamma(beta) - lgamma(alpha + beta)).sum(-1)


def _mean_logs(region: Region) -> Tensor:
    """The expectations of ln x and of ln(1 − x)."""
    alpha, beta = region
    both = digamma(alpha + beta)
    return torch.cat([digamma(alpha) - both, digamma(beta) - both], -1)
