"""Query2Box: entities as points, and queries as boxes."""

from collections.abc import Mapping
from typing import Any, ClassVar

from reasoner.gpu.devices import Array, namespace
from reasoner.gpu.kernels.pairwise import PairwiseSum
from reasoner.gpu.operations import relu
from reasoner.models.recipe import Recipe, published
from reasoner.models.scorers.base import Connectives, EmbeddingModel, Region
from reasoner.models.scorers.networks import Start, attended, gate


@PairwiseSum
def _box_gaps(centre: Array, offset: Array, discount: Array, target: Array) -> Array:
    gap = (target - centre).abs()
    return gap - discount * gap.minimum(offset)


class _Boxes(Connectives):
    """An intersection has the centres' mean under attention, and a learned share of the least offset."""

    @staticmethod
    def start(start: Start, dim: int) -> None:
        start.attention(dim, dim, dim)
        start.gate(dim, dim)

    def intersect(self, branches: Region) -> Region:
        centres, offsets = branches
        return *attended(self.weights, centres), namespace(offsets).amin(offsets, 0) * gate(
            self.weights, offsets
        )


class Query2Box(EmbeddingModel):
    """Ren, Hu and Leskovec 2020.

    With δ = |t − (h + r)| and the relation's offset o, the distance is
    ‖relu(δ − o)‖₁ + α ‖min(δ, o)‖₁, where α is the recipe's `radius_scale`.
    """

    recipes: ClassVar[Mapping[str, Recipe]] = {
        "fast": Recipe(512, 0.001, batch=1024, negatives=128),
        "paper": published(400),
    }
    on_multi_hop_queries: ClassVar[Mapping[str, Any]] = {"dim": 384, "rate": 0.0013, "batch": 512}
    rate_scales: ClassVar[Mapping[str, float]] = {"offset": 0.1}  # Little is learned inside a wide box.
    connectives_kind = _Boxes
    is_rowwise = True
    relation_tables = "rel_emb.weight", "offset.weight"

    @classmethod
    def start(cls, start: Start, entities: int, relations: int, recipe: Recipe) -> None:
        super().start(start, entities, relations, recipe)
        start.uniform("offset.weight", (relations, recipe.dim), recipe.spread * recipe.rho)

    def project(self, source: Region, relations: Array) -> Region:
        offset = abs(self.rows("offset", relations))
        return source[0] + self.rows("rel_emb", relations), offset + source[1] if source[1:] else offset

    def distance(self, query: Region, target: Region) -> Array:
        centre, offset = query
        gap = abs(target[0] - centre)
        return relu(gap - offset).sum(-1) + self.recipe.radius_scale * self.xp.minimum(gap, offset).sum(-1)

    def sums(self, aims: Region, table: Region) -> Region:
        return (_box_gaps((*aims, self.xp.full_like(aims[0], 1 - self.recipe.radius_scale)), table),)
