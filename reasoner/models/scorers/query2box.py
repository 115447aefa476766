"""Query2Box: entities as points, and queries as boxes."""

from collections.abc import Mapping
from typing import Any, ClassVar

from torch import Tensor

from reasoner.gpu.kernels.pairwise import PairwiseSum, Targets
from reasoner.models.recipe import Recipe, published
from reasoner.models.scorers.base import Connectives, Distances, EmbeddingModel, Region
from reasoner.models.scorers.networks import Attention, Gate


@PairwiseSum
def _box_gaps(centre: Tensor, offset: Tensor, discount: Tensor, target: Tensor) -> Tensor:
    gap = (target - centre).abs()
    return gap - discount * gap.minimum(offset)


class _Boxes(Connectives):
    """An intersection has the centres' mean under attention, and a learned share of the least offset."""

    def __init__(self, dim: int):
        super().__init__(dim)
        self.attention, self.gate = Attention(dim, dim, dim), Gate(dim, dim)

    def intersect(self, branches: Region) -> Region:
        centres, offsets = branches
        return *self.attention.means(centres), offsets.amin(0) * self.gate(offsets)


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

    def __init__(self, entities: int, relations: int, recipe: Recipe):
        super().__init__(entities, relations, recipe)
        self.offset = self.table(relations, recipe.dim, recipe.spread)

    def project(self, source: Region, relations: Tensor) -> Region:
        offset = self.offset(relations).abs()
        return source[0] + self.rel_emb(relations), offset + source[1] if source[1:] else offset

    def distance(self, query: Region, target: Region) -> Tensor:
        centre, offset = query
        gap = (target[0] - centre).abs()
        return (gap - offset).relu().sum(-1) + self.recipe.radius_scale * gap.minimum(offset).sum(-1)

    def distances_to(self, targets: Region) -> Distances:
        points, discount = Targets(*targets), 1 - self.recipe.radius_scale
        return lambda query: _box_gaps((*query, query[0].new_full(query[0].shape, discount)), points)
