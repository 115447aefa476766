"""ComplEx-N3: entities and relations as complex vectors."""

from collections.abc import Mapping
from dataclasses import replace
from typing import ClassVar

import torch
from torch import Tensor, nn

from reasoner.gpu.devices import inner_products
from reasoner.gpu.recipe import Recipe
from reasoner.gpu.scorers.base import Distances, EmbeddingModel, Region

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


class ComplEx(EmbeddingModel):
    """Trouillon et al. 2016: the score is Re⟨h, r, t̄⟩.

    The loss adds the N3 norm (Lacroix et al. 2018) and a softmax over relations (Chen et al. 2021).
    """

    recipes: ClassVar[Mapping[str, Recipe]] = {
        "fast": replace(_QTO, dim=512, batch=2048, negatives=1024, balance=0.5, decay="linear", rate=0.2),
        "paper": _QTO,
    }
    entity_parts = 2

    def __init__(self, entities: int, relations: int, recipe: Recipe):
        super().__init__(entities, relations, recipe)
        self.rel_emb = self.table(relations, 2 * recipe.dim)
        for table in (self.node_emb, self.rel_emb):
            nn.init.normal_(table.weight, std=1e-3)

    def embed(self, entities: Tensor) -> Region:
        return (self.node_emb(entities),)

    def project(self, source: Region, relations: Tensor) -> Region:
        return (torch.view_as_real(_complex(source[0]) * _complex(self.rel_emb(relations))).flatten(-2),)

    def distance(self, query: Region, target: Region) -> Tensor:
        return -(query[0] * target[0]).sum(-1)

    def distances_to(self, targets: Region) -> Distances:
        return lambda query: inner_products(-query[0], targets[0])

    def penalty(self, head: Region, relations: Tensor, tail: Region) -> Tensor:
        cubes = _cubes(head[0]) + _cubes(tail[0]) + _cubes(self.rel_emb.weight)[relations]
        ends = torch.view_as_real(_complex(head[0]).conj() * _complex(tail[0])).flatten(-2)
        which = nn.functional.cross_entropy(inner_products(ends, self.rel_emb.weight), relations)
        return _N3 * cubes.mean() + self.recipe.relation_weight * which


def _complex(rows: Tensor) -> Tensor:
    return torch.view_as_complex(rows.unflatten(-1, (-1, 2)))


def _cubes(rows: Tensor) -> Tensor:
    """Σ |z|³ for each row."""
    squares = _complex(rows).real.square() + _complex(rows).imag.square()
    return squares.pow(1.5).sum(-1)
