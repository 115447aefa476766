"""ConE: entities as directions, and queries as sectors."""

import math
from collections.abc import Mapping
from typing import ClassVar

import torch
from torch import Tensor, nn

from reasoner.gpu.kernels.pairwise import PairwiseSum, Targets
from reasoner.models.recipe import Recipe, published
from reasoner.models.scorers.base import Distances, EmbeddingModel, Region, perceptron


@PairwiseSum
def _sector_gaps(
    sin: Tensor, cos: Tensor, edge_sin: Tensor, edge_cos: Tensor, inside: Tensor, t_sin: Tensor, t_cos: Tensor
) -> Tensor:
    apart, along = (t_sin * cos - t_cos * sin).abs(), (t_cos * cos + t_sin * sin).abs()
    return (apart * edge_cos - along * edge_sin).relu() + inside * apart.minimum(edge_sin)


class ConE(EmbeddingModel):
    """Zhang et al. 2021, for one hop. A perceptron gives the query's axis q and half-aperture a.

    With s(z) = |sin(z / 2)|, the distance is a learned multiple of Σ outside + α Σ inside, where
    outside is 0 within the sector and else min s(t − q ± a), and inside is min(s(t − q), s(a)).
    """

    recipes: ClassVar[Mapping[str, Recipe]] = {
        "fast": Recipe(128, 0.01, batch=1024, negatives=128, hidden=512, spread=0.5),
        "paper": published(800, rate=5e-5, margin=30, steps=300_000),
    }
    rate_scales: ClassVar[Mapping[str, float]] = {"layers": 0.05, "scale": 0.3}
    activation: ClassVar[type[nn.Module]] = nn.ReLU

    def __init__(self, entities: int, relations: int, recipe: Recipe):
        super().__init__(entities, relations, recipe)
        width = (self.entity_parts + 1) * recipe.dim
        self.rel_emb = self.table(relations, width)
        self.layers = perceptron(width, recipe.hidden, width, self.activation)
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


def sin_cos(angle: Tensor) -> tuple[Tensor, Tensor]:
    return angle.sin(), angle.cos()


def _angle(values: Tensor) -> Tensor:
    return math.pi * values.tanh()
