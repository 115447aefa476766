"""SpherE: entities and queries as spheres whose centres have polar coordinates."""

import math
from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

from reasoner.gpu.devices import HOST, Array
from reasoner.gpu.kernels.pairwise import PairwiseSum
from reasoner.gpu.operations import chunks, once_each
from reasoner.models.recipe import Recipe, published
from reasoner.models.scorers.base import EmbeddingModel, Region
from reasoner.models.scorers.networks import Start

_TINY = 1e-12  # Keeps the gradient of a square root finite at 0.
_PHASE_SHARE = 0.3  # How far phases start from 0, beside moduli.


@PairwiseSum
def _squared_gaps(modulus: Array, stretch: Array, target: Array) -> Array:
    return (modulus - stretch * target).square()


@PairwiseSum
def _sines(sin: Array, cos: Array, target_sin: Array, target_cos: Array) -> Array:
    return (sin * target_cos - cos * target_sin).abs()


@PairwiseSum
def _sines_by_tangents(tan: Array, cos: Array, target_sin: Array, target_cos: Array) -> Array:
    """`_sines` in three instructions for four, given |cos|. Its gradient would be imprecise."""
    return cos * (tan * target_cos - target_sin).abs()


class SpherE(EmbeddingModel):
    """The SpherE paper's Eq. 7 to 10: HAKE (Zhang et al. 2020) with a radius.

    With m = |r_m| and a bias b clipped to [−m, 1], the distance is

        w_m ‖h_m (m + b) − t_m (1 − b)‖₂ + w_p Σ |sin((θ_h + θ_r − θ_t) / 2)| − λ_τ (τ_h |τ_r| + τ_t)

    A region is a modulus, half of a phase and a radius; a query also has factors for its target's modulus
    and radius.
    """

    recipes: ClassVar[Mapping[str, Recipe]] = {
        "fast": Recipe(256, 0.0017, margin=11, epochs=200),
        "paper": published(256),
    }
    # There it soon overfits, and gains from being held back.
    on_dense_graphs: ClassVar[Mapping[str, Any]] = {
        "margin": 9,
        "batch": 1024,
        "negatives": 128,
        "shrinkage": 0.001,
        "modulus_weight": 6,
        "phase_weight": 0.5,
    }
    on_short_runs: ClassVar[Mapping[str, Any]] = {"spectral": True}
    short_run = 1.5e-4  # About ten passes over the facts on two cores. A longer run may end worse for it.
    rate_scales: ClassVar[Mapping[str, float]] = {"scale": 3, "bias": 3, "growth": 3}
    entity_parts = 2
    reversible = is_rowwise = True
    entity_tables = "node_emb.weight", "radius.weight"
    relation_tables = "rel_emb.weight", "scale.weight", "bias.weight", "growth.weight"

    @classmethod
    def start(cls, start: Start, entities: int, relations: int, recipe: Recipe) -> None:
        super().start(start, entities, relations, recipe)
        start.uniform("radius.weight", (entities, 1), recipe.rho)
        start.uniform("scale.weight", (relations, recipe.dim), 0, around=1)
        start.uniform("bias.weight", (relations, recipe.dim), 0)
        start.uniform("growth.weight", (relations, 1), 0, around=1)
        start.number("modulus_weight", recipe.modulus_weight)
        start.number("phase_weight", recipe.phase_weight * recipe.rho)

    def start_entities_at(self, points: Array) -> None:
        scales = np.float32(self.rho) * np.array([1, _PHASE_SHARE], np.float32).repeat(self.recipe.dim)
        self.weights["node_emb.weight"][:] += scales * points

    def start_relation_at(self, relation: int, step: Array) -> None:
        turn = self.weights["rel_emb.weight"][relation]
        turn[:] = self.recipe.spread * turn + _PHASE_SHARE * self.rho * chunks(step, 2)[1]

    def embed(self, entities: Array) -> Region:
        modulus, phase = super().embed(entities)
        return modulus, phase * self._half_turn, abs(self.rows("radius", entities)[..., 0]) / self.rho

    def project(self, source: Region, relations: Array) -> Region:
        (modulus, phase, radius), (scale, turn, growth, stretch) = (
            source[:3],
            once_each(self._parts, relations),
        )
        return modulus * scale, phase + turn, radius * growth[:, 0], stretch, self.xp.ones_like(radius)

    def project_back(self, target: Region, relations: Array) -> Region:
        (modulus, phase, radius), (scale, turn, growth, stretch) = target, once_each(self._parts, relations)
        return modulus * stretch, phase - turn, radius, scale, growth[:, 0]

    def distance(self, query: Region, target: Region) -> Array:
        xp, (modulus, phase, radius, stretch, growth) = self.xp, query
        squares = xp.square(modulus - target[0] * stretch).sum(-1)
        return self.combine(squares, abs(xp.sin(phase - target[1])).sum(-1), radius, growth, target[2])

    def tabulate(self, targets: Region) -> Region:
        modulus, phase, radius = targets
        return modulus, self.xp.sin(phase), self.xp.cos(phase), radius

    def aim(self, query: Region) -> Region:
        xp, (modulus, phase, radius, stretch, growth) = self.xp, query
        angles = (
            (xp.tan(phase), abs(xp.cos(phase))) if self.device == HOST else (xp.sin(phase), xp.cos(phase))
        )
        return modulus, stretch, *angles, radius, growth

    def sums(self, aims: Region, table: Region) -> Region:
        sines = _sines_by_tangents if self.device == HOST else _sines
        return _squared_gaps(aims[:2], table[:1]), sines(aims[2:4], table[1:3])

    def combine(self, *parts: Array) -> Array:
        # In place wherever autograd allows: over all entities, these are the largest arrays made.
        (squares, sines, radius, growth, other), scale = parts, self.recipe.radius_scale
        total = self.xp.sqrt(squares + _TINY) * self.weights["modulus_weight"]
        total += sines * self.weights["phase_weight"]
        total -= scale * radius
        total -= (scale * growth) * other
        return total

    def penalty(self, head: Region, relations: Array, tail: Region) -> Array:
        if not self.recipe.shrinkage:
            return 0.0
        moduli, phases = ((head[part].square() + tail[part].square()).sum(-1) for part in (0, 1))
        weighted = (
            self.weights["modulus_weight"].square() * moduli + 2 * abs(self.weights["phase_weight"]) * phases
        )
        return self.recipe.shrinkage * weighted

    def _parts(self, relations: Array) -> Region:
        """m + b, half of θ_r, |τ_r| and 1 − b."""
        xp, scale = self.xp, abs(self.rows("scale", relations))
        bias = xp.maximum(xp.clip(self.rows("bias", relations), None, 1), -scale)
        turn = self.rows("rel_emb", relations) * self._half_turn
        return scale + bias, turn, abs(self.rows("growth", relations)), 1 - bias

    @property
    def _half_turn(self) -> float:
        return math.pi / self.rho / 2
