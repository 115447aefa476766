"""ComplEx-N3: entities and relations as complex vectors."""

from collections.abc import Mapping
from dataclasses import replace
from functools import reduce
from operator import add
from typing import Any, ClassVar

from reasoner.gpu.devices import Array
from reasoner.gpu.kernels.pairwise import inner_products
from reasoner.gpu.operations import chunks
from reasoner.models.recipe import Recipe
from reasoner.models.scorers.base import EmbeddingModel, Region
from reasoner.models.scorers.networks import Start

_N3 = 0.05
_TINY = 1e-20  # Keeps the gradient of a square root finite at 0.
_SPREAD = 0.0017  # For a standard deviation of 0.001.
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
    on_short_runs: ClassVar[Mapping[str, Any]] = {
        "dim": 256,
        "batch": 512,
        "negatives": 256,
        "relation_weight": 1,
    }
    short_run = 1.2e-3  # About twenty passes over the facts on two cores.
    entity_parts = 2
    reversible = is_rowwise = True

    @classmethod
    def start(cls, start: Start, entities: int, relations: int, recipe: Recipe) -> None:
        for name, rows in (("node_emb.weight", entities), ("rel_emb.weight", relations)):
            start.uniform(name, (rows, 2 * recipe.dim), _SPREAD)

    def project(self, source: Region, relations: Array) -> Region:
        (a, b), (c, d) = source, chunks(self.rows("rel_emb", relations), 2)
        return a * c - b * d, a * d + b * c

    def project_back(self, target: Region, relations: Array) -> Region:
        (a, b), (c, d) = target, chunks(self.rows("rel_emb", relations), 2)
        return a * c + b * d, b * c - a * d

    def distance(self, query: Region, target: Region) -> Array:
        return -(query[0] * target[0] + query[1] * target[1]).sum(-1)

    def tabulate(self, targets: Region) -> Region:
        return (self.xp.concat(targets, -1),)

    def aim(self, query: Region) -> Region:
        return (self.xp.concat([-part for part in query], -1),)

    def sums(self, aims: Region, table: Region) -> Region:
        return (inner_products(aims[0], table[0], roughly=True),)

    def penalty(self, head: Region, relations: Array, tail: Region) -> Array:
        squares = [a * a + b * b + _TINY for a, b in (head, chunks(self.rows("rel_emb", relations), 2), tail)]
        return _N3 * reduce(add, (each * self.xp.sqrt(each) for each in squares)).sum(-1)

    def relation_query(self, head: Region, tail: Region) -> Array:
        (a, b), (c, d) = head, tail
        return self.xp.concat([a * c + b * d, a * d - b * c], -1)  # h̄ t
