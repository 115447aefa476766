"""GQE: entities and queries as points."""

from collections.abc import Mapping
from typing import Any, ClassVar

from reasoner.gpu.devices import Array
from reasoner.gpu.kernels.pairwise import PairwiseSum
from reasoner.models.recipe import Recipe, published
from reasoner.models.scorers.base import Connectives, EmbeddingModel, Region
from reasoner.models.scorers.networks import Start, attended


@PairwiseSum
def manhattan(point: Array, target: Array) -> Array:
    return (point - target).abs()


class _Points(Connectives):
    """An intersection is the branches' mean under attention, as in Ren and Leskovec 2020."""

    @staticmethod
    def start(start: Start, dim: int) -> None:
        start.attention(dim, dim, dim)

    def intersect(self, branches: Region) -> Region:
        return attended(self.weights, *branches)


class GQE(EmbeddingModel):
    """Hamilton et al. 2018. For one hop, the distance is ‖h + r − t‖₁."""

    recipes: ClassVar[Mapping[str, Recipe]] = {"fast": Recipe(512, 0.001), "paper": published(800)}
    on_multi_hop_queries: ClassVar[Mapping[str, Any]] = {"dim": 384, "rate": 0.0013, "batch": 512}
    connectives_kind = _Points
    is_rowwise = True

    def project(self, source: Region, relations: Array) -> Region:
        return (source[0] + self.rows("rel_emb", relations),)

    def distance(self, query: Region, target: Region) -> Array:
        return abs(query[0] - target[0]).sum(-1)

    def sums(self, aims: Region, table: Region) -> Region:
        return (manhattan(aims, table),)
