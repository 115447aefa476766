"""ConE: entities as directions, and queries as sectors."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, ClassVar

import torch
from torch import Tensor, nn

from reasoner.gpu.kernels.pairwise import PairwiseSum, Targets
from reasoner.models.recipe import Recipe, published
from reasoner.models.scorers.base import PERCEPTRON_RECIPE, Connectives, Distances, EmbeddingModel, Region
from reasoner.models.scorers.networks import Attention, Gate, perceptron


@PairwiseSum
def _sector_gaps(
    sin: Tensor, cos: Tensor, edge_sin: Tensor, edge_cos: Tensor, inside: Tensor, t_sin: Tensor, t_cos: Tensor
) -> Tensor:
    apart, along = (t_sin * cos - t_cos * sin).abs(), (t_cos * cos + t_sin * sin).abs()
    return (apart * edge_cos - along * edge_sin).relu() + inside * apart.minimum(edge_sin)


class _Sectors(Connectives):
    """An intersection has the axes' circular mean under attention, and a learned share of the least aperture.

    Both networks read the sectors' edges. The authors' dropout on the apertures is left out.
    """

    negates = True

    def __init__(self, dim: int):
        super().__init__(dim)
        self.attention, self.gate = Attention(2 * dim, dim, dim), Gate(2 * dim, dim)

    def intersect(self, branches: Region) -> Region:
        axes, apertures = branches
        edges = torch.cat([axes - apertures, axes + apertures], -1)
        shares = self.attention(edges)
        sin, cos = ((shares * each).sum(0) for each in sin_cos(axes))
        # Opposite axes have no mean, and there its gradient has no bound.
        return sin.atan2(cos.where(cos.abs() > 1e-3, 1e-3)), apertures.amin(0) * self.gate(edges)

    def negate(self, region: Region) -> Region:
        return opposite(region)


class ConE(EmbeddingModel):
    """Zhang et al. 2021. A perceptron gives the query's axis q and half-aperture a.

    With s(z) = |sin(z / 2)|, the distance is a learned multiple of Σ outside + α Σ inside, where
    outside is 0 within the sector and else min s(t − q ± a), and inside is min(s(t − q), s(a)).
    """

    recipes: ClassVar[Mapping[str, Recipe]] = {
        "fast": replace(PERCEPTRON_RECIPE, dim=96, rate=0.0015, margin=3, spread=0.05),
        "paper": published(800, rate=5e-5, margin=30, steps=300_000),
    }
    on_multi_hop_queries: ClassVar[Mapping[str, Any]] = {
        "dim": 192,
        "margin": 6,
        "rate": 0.0009,
        "adversarial": 1,
    }
    rate_scales: ClassVar[Mapping[str, float]] = {"layers": 0.08, "scale": 0.3, "connectives": 0.5}
    connectives_kind: ClassVar[type[Connectives]] = _Sectors
    activation: ClassVar[type[nn.Module]] = nn.ReLU

    def __init__(self, entities: int, relations: int, recipe: Recipe):
        super().__init__(entities, relations, recipe)
        width = (self.entity_parts + 1) * recipe.dim
        self.rel_emb = self.table(relations, width)
        apertures = slice(recipe.dim, 2 * recipe.dim)
        start = torch.eye(width) / math.pi  # Undoes the slope of `_angle`.
        start[apertures] = 0
        self.layers = perceptron(
            width, recipe.hidden, width, self.activation, start if recipe.identity_start else None
        )
        if recipe.identity_start:  # Little is learned inside a wide sector.
            self.layers.get_parameter("4.bias").data[apertures] -= 1
        self.scale = nn.Parameter(torch.tensor(2 * self.rho))

    def embed(self, entities: Tensor) -> Region:
        axis = _angle(self.node_emb(entities) / self.rho)
        return axis, torch.zeros_like(axis)

    def project(self, source: Region, relations: Tensor) -> Region:
        moved = torch.cat(source, -1) + _angle(self.rel_emb(relations) / self.rho)
        axis, aperture, *others = self.layers(moved).chunk(len(source), -1)
        return _angle(axis), (_angle(2 * aperture) + math.pi) / 2, *others

    def distance(self, query: Region, target: Region) -> Tensor:
        aperture, apart = query[1], target[0] - query[0]
        to_edge = self.chord(apart + aperture).minimum(self.chord(apart - aperture))
        to_axis, width = self.chord(apart), self.chord(aperture)
        outside, inside = torch.where(to_axis < width, 0, to_edge), to_axis.minimum(width)
        return self.scale * (outside + self.recipe.radius_scale * inside).sum(-1)

    def distances_to(self, targets: Region) -> Distances:
        axes = Targets(*sin_cos(targets[0] / 2))

        def distances(query: Region) -> Tensor:
            planes = (*sin_cos(query[0] / 2), *sin_cos(query[1] / 2))
            inside = torch.full_like(query[0], self.recipe.radius_scale)
            return self.scale * _sector_gaps((*planes, inside), axes)

        return distances

    @staticmethod
    def chord(angle: Tensor) -> Tensor:
        return (angle / 2).sin().abs()


def opposite(region: Region) -> Region:
    """The rest of the circle."""
    axis, aperture, *others = region
    return (axis - math.pi).where(axis >= 0, axis + math.pi), math.pi - aperture, *others


def sin_cos(angle: Tensor) -> tuple[Tensor, Tensor]:
    return angle.sin(), angle.cos()


def _angle(values: Tensor) -> Tensor:
    return math.pi * values.tanh()
