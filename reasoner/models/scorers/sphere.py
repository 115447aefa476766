"""SpherE: entities and queries as spheres whose centres have polar coordinates."""

import math
from collections.abc import Mapping
from typing import Any, ClassVar

import torch
from torch import Tensor, nn

from reasoner.gpu.kernels.pairwise import PairwiseSum, Targets
from reasoner.models.recipe import Recipe, published
from reasoner.models.scorers.base import Distances, EmbeddingModel, Region

_TINY = 1e-12  # Keeps the gradient of a square root finite at 0.


@PairwiseSum
def _squared_gaps(modulus: Tensor, stretch: Tensor, target: Tensor) -> Tensor:
    return (modulus - stretch * target).square()


@PairwiseSum
def _sines(sin: Tensor, cos: Tensor, target_sin: Tensor, target_cos: Tensor) -> Tensor:
    return (sin * target_cos - cos * target_sin).abs()


@PairwiseSum
def _sines_by_tangents(tan: Tensor, cos: Tensor, target_sin: Tensor, target_cos: Tensor) -> Tensor:
    """`_sines` in three instructions for four, given |cos|. Its gradient is imprecise where that is tiny."""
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
    on_dense_graphs: ClassVar[
        Mapping[str, Any]
    ] = {  # There it soon overfits, and gains from being held back.
        "margin": 9,
        "batch": 1024,
        "negatives": 128,
        "shrinkage": 0.001,
        "modulus_weight": 6,
        "phase_weight": 0.5,
    }
    rate_scales: ClassVar[Mapping[str, float]] = {"scale": 3, "bias": 3, "growth": 3}
    entity_parts = 2
    reversible = True

    def __init__(self, entities: int, relations: int, recipe: Recipe):
        super().__init__(entities, relations, recipe)
        self.radius = self.table(entities, 1, sparse=True)
        self.scale = self.table(relations, recipe.dim)
        self.bias = self.table(relations, recipe.dim, spread=0)
        self.growth = self.table(relations, 1)
        nn.init.ones_(self.scale.weight)
        nn.init.ones_(self.growth.weight)
        self.modulus_weight = nn.Parameter(torch.tensor(float(recipe.modulus_weight)))
        self.phase_weight = nn.Parameter(torch.tensor(recipe.phase_weight * self.rho))

    def embed(self, entities: Tensor) -> Region:
        modulus, phase = super().embed(entities)
        return modulus, phase * self._half_turn, self.radius(entities)[..., 0].abs() / self.rho

    def project(self, source: Region, relations: Tensor) -> Region:
        (modulus, phase, radius), (scale, turn, growth, stretch) = source[:3], self._parts(relations)
        return modulus * scale, phase + turn, radius * growth, stretch, torch.ones_like(growth)

    def project_back(self, target: Region, relations: Tensor) -> Region:
        (modulus, phase, radius), (scale, turn, growth, stretch) = target, self._parts(relations)
        return modulus * stretch, phase - turn, radius, scale, growth

    def distance(self, query: Region, target: Region) -> Tensor:
        modulus, phase, radius, stretch, growth = query
        squares = (modulus - target[0] * stretch).square().sum(-1)
        sines = (phase - target[1]).sin().abs().sum(-1)
        return self._combine(squares, sines, radius, growth, target[2])

    def distances_to(self, targets: Region) -> Distances:
        moduli, angles, radii = Targets(targets[0]), Targets(targets[1].sin(), targets[1].cos()), targets[2]

        def distances(query: Region) -> Tensor:
            modulus, phase, radius, stretch, growth = query
            squares = _squared_gaps((modulus, stretch), moduli)
            if phase.requires_grad:
                sines = _sines((phase.sin(), phase.cos()), angles)
            else:
                sines = _sines_by_tangents((phase.tan(), phase.cos().abs()), angles)
            return self._combine(squares, sines, radius[:, None], growth[:, None], radii)

        return distances

    def penalty(self, head: Region, relations: Tensor, tail: Region) -> Tensor | float:
        if not self.recipe.shrinkage:
            return 0.0
        moduli, phases = (head[part].square().sum() + tail[part].square().sum() for part in (0, 1))
        weighted = self.modulus_weight.square() * moduli + 2 * self.phase_weight.abs() * phases
        return self.recipe.shrinkage / len(relations) * weighted

    def _parts(self, relations: Tensor) -> Region:
        """m + b, half of θ_r, |τ_r| and 1 − b."""
        distinct, places = relations.unique(return_inverse=True)
        scale = self.scale(distinct).abs()
        bias = self.bias(distinct).clamp(max=1).maximum(-scale)
        parts = (
            scale + bias,
            self.rel_emb(distinct) * self._half_turn,
            self.growth(distinct)[:, 0].abs(),
            1 - bias,
        )
        if len(distinct) == 1:  # The kernels save work on a row that is repeated without being copied.
            return tuple(part.expand(len(places), *part.shape[1:]) for part in parts)
        return tuple(part.index_select(0, places) for part in parts)

    def _combine(
        self, squares: Tensor, sines: Tensor, radius: Tensor, growth: Tensor, other: Tensor
    ) -> Tensor:
        # In place wherever autograd allows: over all entities, these are the largest tensors made.
        scale = self.recipe.radius_scale
        centres = ((squares + _TINY).sqrt_() * self.modulus_weight).addcmul_(sines, self.phase_weight)
        return centres.sub_(scale * radius).addcmul_(growth, other, value=-scale)

    @property
    def _half_turn(self) -> float:
        return math.pi / self.rho / 2
