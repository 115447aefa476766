"""BetaE: entities and queries as Beta distributions."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from reasoner.gpu.devices import Array, namespace
from reasoner.gpu.kernels.gamma import digamma, lgamma
from reasoner.gpu.kernels.pairwise import inner_products
from reasoner.gpu.operations import chunks, relu
from reasoner.models.recipe import Recipe, published
from reasoner.models.scorers.base import (
    PERCEPTRON_RECIPE,
    WIDE_AND_RANDOM,
    Connectives,
    EmbeddingModel,
    Region,
)
from reasoner.models.scorers.networks import Start, attended, perceptron


class _Betas(Connectives):
    """An intersection has the parameters' means under one attention, and a negation their reciprocals."""

    negates = True

    @staticmethod
    def start(start: Start, dim: int) -> None:
        start.attention(2 * dim, 2 * dim, dim)

    def intersect(self, branches: Region) -> Region:
        return attended(self.weights, *branches)

    def negate(self, region: Region) -> Region:
        return tuple(1 / part for part in region)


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

    @classmethod
    def start(cls, start: Start, entities: int, relations: int, recipe: Recipe) -> None:
        super().start(start, entities, relations, recipe)
        shift = np.concat([np.eye(recipe.dim), -np.eye(recipe.dim)])  # From β to α.
        near = np.concat([np.eye(2 * recipe.dim), shift], 1) if recipe.identity_start else None
        start.perceptron(3 * recipe.dim, recipe.hidden, 2 * recipe.dim, relu, near)

    def embed(self, entities: Array) -> Region:
        return _positive(self.rows("node_emb", entities))

    def project(self, source: Region, relations: Array) -> Region:
        # Less the 1 that `_positive` added, which the first layer's bias could as well absorb.
        given = self.xp.concat([source[0] - 1, source[1] - 1, self.rows("rel_emb", relations)], -1)
        return _positive(perceptron(self.weights, given, relu))

    def distance(self, query: Region, target: Region) -> Array:
        gaps = self.xp.concat(target, -1) - self.xp.concat(query, -1)
        return _log_beta(query) - _log_beta(target) + (gaps * _mean_logs(target)).sum(-1)

    def tabulate(self, targets: Region) -> Region:
        logs = _mean_logs(targets)
        return logs, (_natural(targets) * logs).sum(-1) - _log_beta(targets)

    def aim(self, query: Region) -> Region:
        return _natural(query), _log_beta(query)

    def sums(self, aims: Region, table: Region) -> Region:
        # Between members of an exponential family, KL is linear in the query's parameters.
        return (inner_products(aims[0], table[0]),)

    def combine(self, *parts: Array) -> Array:
        products, of_query, of_target = parts
        return of_query + of_target - products

    def penalty(self, head: Region, relations: Array, tail: Region) -> Array:
        if not self.recipe.shrinkage:
            return 0.0
        return self.recipe.shrinkage * _natural((*head, *tail)).square().sum(-1)


def _positive(values: Array) -> Region:
    return chunks(namespace(values).clip(values + 1, 0.05, 1e9), 2)


def _natural(region: Region) -> Array:
    return namespace(region[0]).concat(region, -1) - 1


def _log_beta(region: Region) -> Array:
    alpha, beta = region
    return (lgamma(alpha) + lgamma(beta) - lgamma(alpha + beta)).sum(-1)


def _mean_logs(region: Region) -> Array:
    """The expectations of ln x and of ln(1 − x)."""
    alpha, beta = region
    both = digamma(alpha + beta)
    return namespace(both).concat([digamma(alpha) - both, digamma(beta) - both], -1)
