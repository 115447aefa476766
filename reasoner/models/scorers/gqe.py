"""GQE: entities and queries as points."""

from collections.abc import Mapping
from typing import ClassVar

from torch import Tensor

from reasoner.gpu.kernels.pairwise import PairwiseSum, Targets
from reasoner.models.recipe import Recipe, published
from reasoner.models.scorers.base import Distances, EmbeddingModel, Region


@PairwiseSum
def manhattan(point: Tensor, target: Tensor) -> Tensor:
    return (point - target).abs()


class GQE(EmbeddingModel):
    """Hamilton et al. 2018, for one hop: the distance is ‖h + r − t‖₁."""

    recipes: ClassVar[Mapping[str, Recipe]] = {"fast": Recipe(512, 0.001), "paper": published(800)}

    def project(self, source: Region, relations: Tensor) -> Region:
        return (source[0] + self.rel_emb(relations),)

    def distance(self, query: Region, target: Region) -> Tensor:
        return (query[0] - target[0]).abs().sum(-1)

    def distances_to(self, targets: Region) -> Distances:
        points = Targets(*targets)
        return lambda query: manhattan(query, points)
