"""ComplEx-N3: entities and relations as complex vectors."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, ClassVar

import torch
from torch import Tensor, nn

from reasoner.gpu.devices import inner_products
from reasoner.gpu.kernels.pairwise import PairwiseSum, Targets
from reasoner.models.recipe import Recipe
from reasoner.models.scorers.base import Distances, EmbeddingModel, Region

_N3 = 0.05
_QTO = Recipe(
    1000,
    0.1,
    margin=0,
    batch=1000,
    negatives=None,
    loss="softmax",
    balance=0,
    optimiser="adagrad",
    decay="none",
)


@PairwiseSum
def _products(query: Tensor, target: Tensor) -> Tensor:
    return query * target


class ComplEx(EmbeddingModel):
    """Trouillon et al. 2016: the score is Re⟨h, r, t̄⟩.

    The loss adds the N3 norm (Lacroix et al. 2018) and a softmax over relations (Chen et al. 2021).
    """

    recipes: ClassVar[Mapping[str, Recipe]] = {
        "fast": replace(
            _QTO,
            dim=512,
            batch=1024,
            negatives=1024,
            balance=0.25,
            decay="linear",
            rate=0.2,
            relation_weight=0,
        ),
        "paper": _QTO,
    }
    on_dense_graphs: ClassVar[Mapping[str, Any]] = {"dim": 384, "balance": 0.5, "relation_weight": 2}
    entity_parts = 2
    reversible = True

    def __init__(self, entities: int, relations: int, recipe: Recipe):
        super().__init__(entities, relations, recipe)
        self.rel_emb = self.table(relations, 2 * recipe.dim)
        for table in (self.node_emb, self.rel_emb):
            nn.init.normal_(table.weight, std=1e-3)

    def project(self, source: Region, relations: Tensor) -> Region:
        (a, b), (c, d) = source, self.rel_emb(relations).chunk(2, -1)
        return (a * c).addcmul_(b, d, value=-1), (a * d).addcmul_(b, c)

    def project_back(self, target: Region, relations: Tensor) -> Region:
        (a, b), (c, d) = target, self.rel_emb(relations).chunk(2, -1)
        return (a * c).addcmul_(b, d), (b * c).addcmul_(a, d, value=-1)

    def distance(self, query: Region, target: Region) -> Tensor:
        return -(query[0] * target[0]).addcmul_(query[1], target[1]).sum(-1)

    def distances_to(self, targets: Region) -> Distances:
        opposites = torch.cat(targets, -1).neg_()
        if not opposites.requires_grad and opposites.device.type == "cpu":  # BLAS is slow with few rows.
            points = Targets(opposites)
            return lambda query: _products([torch.cat(query, -1)], points)
        return lambda query: inner_products(torch.cat(query, -1), opposites)

    def penalty(self, head: Region, relations: Tensor, tail: Region) -> Tensor:
        (a, b), (c, d), table = head, tail, self.rel_emb.weight
        cubes = _Cubes.apply(*head) + _Cubes.apply(*tail) + _Cubes.apply(*table.chunk(2, -1))[relations]
        penalty: Tensor = _N3 * cubes.mean()
        if weight := self.recipe.relation_weight:
            ends = torch.cat([(a * c).addcmul_(b, d), (a * d).addcmul_(b, c, value=-1)], -1)  # h̄ t
            penalty = penalty + weight * nn.functional.cross_entropy(inner_products(ends, table), relations)
        return penalty


class _Cubes(torch.autograd.Function):
    """Σ |z|³ for each row. Its gradient is 3 |z| z, which autograd would reach by a long way round."""

    @staticmethod
    def forward(ctx: Any, real: Tensor, imaginary: Tensor) -> Tensor:
        squares = real.square().addcmul_(imaginary, imaginary)
        ctx.save_for_backward(real, imaginary, moduli := squares.sqrt())
        return squares.mul_(moduli).sum(-1)

    @staticmethod
    def backward(ctx: Any, seeds: Tensor) -> tuple[Tensor, Tensor]:
        real, imaginary, moduli = ctx.saved_tensors
        scales = moduli * (3 * seeds[:, None])
        return real * scales, imaginary * scales
