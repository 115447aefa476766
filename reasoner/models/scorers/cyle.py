"""CylE: ConE's sectors, each with a height."""

import math
from collections.abc import Mapping
from typing import Any, ClassVar

import torch
from torch import Tensor, nn

from reasoner.gpu.kernels.pairwise import PairwiseSum, Targets
from reasoner.models.recipe import Recipe, published
from reasoner.models.scorers.base import PERCEPTRON_RECIPE, WIDE_AND_RANDOM, Connectives, Distances, Region
from reasoner.models.scorers.cone import ConE, opposite, sin_cos
from reasoner.models.scorers.gqe import manhattan
from reasoner.models.scorers.networks import Attention


@PairwiseSum
def _arc_gaps(
    sin: Tensor, cos: Tensor, edge_sin: Tensor, edge_cos: Tensor, inside: Tensor, t_sin: Tensor, t_cos: Tensor
) -> Tensor:
    apart, along = (t_sin * cos - t_cos * sin).abs(), t_cos * cos + t_sin * sin
    outside = (1 - along * edge_cos - apart * edge_sin).where(along < edge_cos, 0)
    return outside + inside * (1 - along).minimum(1 - edge_cos)


class _Cylinders(Connectives):
    """An intersection has the means of all three parts under one attention. A negation keeps the height."""

    negates = True

    def __init__(self, dim: int):
        super().__init__(dim)
        self.attention = Attention(3 * dim, 2 * dim, dim)

    def intersect(self, branches: Region) -> Region:
        return self.attention.means(*branches)

    def negate(self, region: Region) -> Region:
        return opposite(region)


class CylE(ConE):
    """Nguyen et al. 2023: ConE with SiLU and s(z) = 1 − cos z, plus ‖t − q‖₁ of heights."""

    recipes: ClassVar[Mapping[str, Recipe]] = {
        "fast": PERCEPTRON_RECIPE,
        "paper": published(800, rate=5e-5, margin=20, steps=350_000),
    }
    on_small_graphs: ClassVar[Mapping[str, Any]] = {**WIDE_AND_RANDOM, "rate": 0.01, "spread": 0.5}
    on_multi_hop_queries: ClassVar[Mapping[str, Any]] = {
        "dim": 96,
        "margin": 6,
        "rate": 0.003,
        "negatives": 192,
    }
    rate_scales: ClassVar[Mapping[str, float]] = {"layers": 0.07, "scale": 0.3, "connectives": 0.3}
    connectives_kind = _Cylinders
    entity_parts = 2
    activation = nn.SiLU

    def embed(self, entities: Tensor) -> Region:
        axis, height = (self.node_emb(entities) / self.rho).chunk(2, -1)
        return math.pi * axis.tanh(), torch.zeros_like(axis), _height(height)

    def project(self, source: Region, relations: Tensor) -> Region:
        axis, aperture, height = super().project(source, relations)
        return axis, aperture, _height(height)

    def distance(self, query: Region, target: Region) -> Tensor:
        return super().distance(query, target) + self.scale * (target[2] - query[2]).abs().sum(-1)

    def distances_to(self, targets: Region) -> Distances:
        axes, heights = Targets(*sin_cos(targets[0])), Targets(targets[2])

        def distances(query: Region) -> Tensor:
            inside = torch.full_like(query[0], self.recipe.radius_scale)
            arcs = _arc_gaps((*sin_cos(query[0]), *sin_cos(query[1]), inside), axes)
            return self.scale * (arcs + manhattan(query[2:], heights))

        return distances

    @staticmethod
    def chord(angle: Tensor) -> Tensor:
        return 1 - angle.cos()


def _height(values: Tensor) -> Tensor:
    return 2 * math.pi * ((2 * values).sigmoid() - 0.5)
