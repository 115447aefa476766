"""BetaE: entities and queries as Beta distributions."""

from collections.abc import Mapping
from typing import ClassVar

import torch
from torch import Tensor
from torch.distributions import Beta, kl_divergence

from reasoner.models.recipe import Recipe, published
from reasoner.models.scorers.base import Distances, EmbeddingModel, Region, perceptron


class BetaE(EmbeddingModel):
    """Ren and Leskovec 2020, for one hop: Σ KL(t ‖ q), where q is a perceptron's output on [h; r]."""

    recipes: ClassVar[Mapping[str, Recipe]] = {
        "fast": Recipe(128, 0.02, batch=1024, hidden=512, spread=1),
        "paper": published(400, margin=60),
    }
    rate_scales: ClassVar[Mapping[str, float]] = {"layers": 0.1}
    entity_parts = 2

    def __init__(self, entities: int, relations: int, recipe: Recipe):
        super().__init__(entities, relations, recipe)
        self.layers = perceptron(3 * recipe.dim, recipe.hidden, 2 * recipe.dim, torch.nn.ReLU)

    def embed(self, entities: Tensor) -> Region:
        return _positive(self.node_emb(entities))

    def project(self, source: Region, relations: Tensor) -> Region:
        # Less the 1 that `_positive` added, which the first layer's bias could as well absorb.
        return _positive(self.layers(torch.cat([source[0] - 1, source[1] - 1, self.rel_emb(relations)], -1)))

    def distance(self, query: Region, target: Region) -> Tensor:
        return kl_divergence(Beta(target[0], target[1]), Beta(query[0], query[1])).sum(-1)

    def distances_to(self, targets: Region) -> Distances:
        # Between members of an exponential family, KL is linear in the query's parameters.
        alpha, beta = targets
        logs = torch.cat([alpha.digamma(), beta.digamma()], -1) - (alpha + beta).digamma().repeat(1, 2)
        own = (_natural(targets) * logs).sum(-1) - _log_beta(targets)
        return lambda query: (own + _log_beta(query)[:, None]).addmm(_natural(query), logs.T, alpha=-1)


def _positive(values: Tensor) -> Region:
    return tuple((values + 1).clamp(0.05, 1e9).chunk(2, -1))


def _natural(region: Region) -> Tensor:
    return torch.cat(region, -1) - 1


def _log_beta(region: Region) -> Tensor:
    alpha, beta = region
    return (alpha.lgamma() + beta.lgamma() - (alpha + beta).lgamma()).sum(-1)
