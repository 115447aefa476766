"""CylE: ConE's sectors, each with a height."""

from collections.abc import Mapping
from typing import Any, ClassVar

from reasoner.gpu.devices import Array
from reasoner.gpu.kernels.pairwise import PairwiseSum
from reasoner.gpu.operations import chunks, silu
from reasoner.models.recipe import Recipe, published
from reasoner.models.scorers.base import PERCEPTRON_RECIPE, WIDE_AND_RANDOM, Connectives, Region
from reasoner.models.scorers.cone import ConE, angle, opposite, sin_cos
from reasoner.models.scorers.gqe import manhattan
from reasoner.models.scorers.networks import Start, attended


@PairwiseSum
def _arc_gaps(
    sin: Array, cos: Array, edge_sin: Array, edge_cos: Array, inside: Array, t_sin: Array, t_cos: Array
) -> Array:
    apart, along = (t_sin * cos - t_cos * sin).abs(), t_cos * cos + t_sin * sin
    outside = (1 - along * edge_cos - apart * edge_sin).where(along < edge_cos, 0)
    return outside + inside * (1 - along).minimum(1 - edge_cos)


class _Cylinders(Connectives):
    """An intersection has the means of all three parts under one attention. A negation keeps the height."""

    negates = True

    @staticmethod
    def start(start: Start, dim: int) -> None:
        start.attention(3 * dim, 2 * dim, dim)

    def intersect(self, branches: Region) -> Region:
        return attended(self.weights, *branches)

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
    activation = staticmethod(silu)

    def embed(self, entities: Array) -> Region:
        axis, height = chunks(angle(self.rows("node_emb", entities) / self.rho), 2)
        return axis, self.xp.zeros_like(axis), height

    def project(self, source: Region, relations: Array) -> Region:
        axis, aperture, height = super().project(source, relations)
        return axis, aperture, angle(height)  # The authors' 2π (σ(2x) − ½) is the same.

    def distance(self, query: Region, target: Region) -> Array:
        return super().distance(query, target) + self.weights["scale"] * abs(target[2] - query[2]).sum(-1)

    def tabulate(self, targets: Region) -> Region:
        return *sin_cos(targets[0]), targets[2]

    def aim(self, query: Region) -> Region:
        inside = self.xp.full_like(query[0], self.recipe.radius_scale)
        return *sin_cos(query[0]), *sin_cos(query[1]), inside, query[2]

    def sums(self, aims: Region, table: Region) -> Region:
        return _arc_gaps(aims[:-1], table[:-1]), manhattan(aims[-1:], table[-1:])

    def chord(self, turn: Array) -> Array:
        return 1 - self.xp.cos(turn)
