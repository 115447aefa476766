"""GQE: entities and queries as points."""

from collections.abc import Mapping
from typing import Any, ClassVar

from torch import Tensor

from reasoner.gpu.kernels.pairwise import PairwiseSum, Targets
from reasoner.models.recipe import Recipe, published
from reasoner.models.scorers.base import Connectives, Distances, EmbeddingModel, Region
from reasoner.models.scorers.networks import Attention


@PairwiseSum
def manhattan(point: Tensor, target: Tensor) -> Tensor:
    return (point - target).abs()


class _Points(Connectives):
    """An intersection is the branches' mean under attention, as in Ren and Leskovec 2020."""

    def __init__(self, dim: int):
        super().__init__(dim)
        self.attention = Attention(dim, dim, dim)

    def intersect(self, branches: Region) -> Region:
        return self.attention.means(*branches)


class GQE(EmbeddingModel):
    """Hamilton et al. 2018. For one hop, the distance is ‖h + r − t‖₁."""

    recipes: ClassVar[Mapping[str, Recipe]] = {"fast": Recipe(512, 0.001), "paper": published(800)}
    on_multi_hop_queries: ClassVar[Mapping[str, Any]] = {"dim": 384, "rate": 0.0013, "batch": 512}
    connectives_kind = _Points

    def project(self, source: Region, relations: Tensor) -> Region:
        return (source[0] + self.rel_emb(relations),)

    def distance(self, query: Region, target: Region) -> Tensor:
        return (query[0] - target[0]).abs().sum(-1)

    def distances_to(self, targets: Region) -> Distances:
        points = Targets(*targets)
        return lambda query: manhattan(query, points)
