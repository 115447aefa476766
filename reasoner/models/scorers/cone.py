"""ConE: entities as directions, and queries as sectors."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from reasoner.gpu.devices import Array, namespace
from reasoner.gpu.kernels.pairwise import PairwiseSum
from reasoner.gpu.operations import chunks, relu
from reasoner.models.recipe import Recipe, published
from reasoner.models.scorers.base import PERCEPTRON_RECIPE, Connectives, EmbeddingModel, Region
from reasoner.models.scorers.networks import Start, attention, gate, perceptron


@PairwiseSum
def _sector_gaps(
    sin: Array, cos: Array, edge_sin: Array, edge_cos: Array, inside: Array, t_sin: Array, t_cos: Array
) -> Array:
    apart, along = (t_sin * cos - t_cos * sin).abs(), (t_cos * cos + t_sin * sin).abs()
    return (apart * edge_cos - along * edge_sin).relu() + inside * apart.minimum(edge_sin)


class _Sectors(Connectives):
    """An intersection has the axes' circular mean under attention, and a learned share of the least aperture.

    Both networks read the sectors' edges. The authors' dropout on the apertures is left out.
    """

    negates = True

    @staticmethod
    def start(start: Start, dim: int) -> None:
        start.attention(2 * dim, dim, dim)
        start.gate(2 * dim, dim)

    def intersect(self, branches: Region) -> Region:
        xp, (axes, apertures) = namespace(branches[0]), branches
        edges = xp.concat([axes - apertures, axes + apertures], -1)
        shares = attention(self.weights, edges)
        sin, cos = ((shares * each).sum(0) for each in sin_cos(axes))
        # Opposite axes have no mean, and there its gradient has no bound.
        axis = xp.atan2(sin, xp.where(abs(cos) > 1e-3, cos, 1e-3))
        return axis, xp.amin(apertures, 0) * gate(self.weights, edges)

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
    activation = staticmethod(relu)

    @classmethod
    def start(cls, start: Start, entities: int, relations: int, recipe: Recipe) -> None:
        super().start(start, entities, relations, recipe)
        width, apertures = (cls.entity_parts + 1) * recipe.dim, slice(recipe.dim, 2 * recipe.dim)
        start.uniform("rel_emb.weight", (relations, width), recipe.rho)
        near = np.eye(width) / math.pi  # Undoes the slope of `angle`.
        near[apertures] = 0
        bias = start.perceptron(
            width, recipe.hidden, width, cls.activation, near if recipe.identity_start else None
        )
        if recipe.identity_start:  # Little is learned inside a wide sector.
            bias[apertures] -= 1
        start.number("scale", 2 * recipe.rho)

    def embed(self, entities: Array) -> Region:
        axis = angle(self.rows("node_emb", entities) / self.rho)
        return axis, self.xp.zeros_like(axis)

    def project(self, source: Region, relations: Array) -> Region:
        moved = self.xp.concat(source, -1) + angle(self.rows("rel_emb", relations) / self.rho)
        axis, aperture, *others = chunks(perceptron(self.weights, moved, self.activation), len(source))
        return angle(axis), (angle(2 * aperture) + math.pi) / 2, *others

    def distance(self, query: Region, target: Region) -> Array:
        xp, aperture, apart = self.xp, query[1], target[0] - query[0]
        to_edge = xp.minimum(self.chord(apart + aperture), self.chord(apart - aperture))
        to_axis, width = self.chord(apart), self.chord(aperture)
        outside, inside = xp.where(to_axis < width, 0, to_edge), xp.minimum(to_axis, width)
        return self.weights["scale"] * (outside + self.recipe.radius_scale * inside).sum(-1)

    def tabulate(self, targets: Region) -> Region:
        return sin_cos(targets[0] / 2)

    def aim(self, query: Region) -> Region:
        return (
            *sin_cos(query[0] / 2),
            *sin_cos(query[1] / 2),
            self.xp.full_like(query[0], self.recipe.radius_scale),
        )

    def sums(self, aims: Region, table: Region) -> Region:
        return (_sector_gaps(aims, table),)

    def combine(self, *parts: Array) -> Array:
        return self.weights["scale"] * sum(parts)

    def chord(self, turn: Array) -> Array:
        return abs(self.xp.sin(turn / 2))


def opposite(region: Region) -> Region:
    """The rest of the circle."""
    axis, aperture, *others = region
    return namespace(axis).where(axis >= 0, axis - math.pi, axis + math.pi), math.pi - aperture, *others


def sin_cos(turn: Array) -> tuple[Array, Array]:
    xp = namespace(turn)
    return xp.sin(turn), xp.cos(turn)


def angle(values: Array) -> Array:
    return math.pi * namespace(values).tanh(values)
