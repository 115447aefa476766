"""CylE: ConE's sectors, each with a height."""

import math

import torch
from torch import Tensor, nn

from reasoner.gpu.kernels.pairwise import PairwiseSum, Targets
from reasoner.models.scorers.base import Distances, Region
from reasoner.models.scorers.cone import ConE, sin_cos
from reasoner.models.scorers.gqe import manhattan


@PairwiseSum
def _arc_gaps(
    sin: Tensor, cos: Tensor, edge_sin: Tensor, edge_cos: Tensor, inside: Tensor, t_sin: Tensor, t_cos: Tensor
) -> Tensor:
    apart, along = (t_sin * cos - t_cos * sin).abs(), t_cos * cos + t_sin * sin
    outside = (1 - along * edge_cos - apart * edge_sin).where(along < edge_cos, 0)
    return outside + inside * (1 - along).minimum(1 - edge_cos)


class CylE(ConE):
    """Nguyen et al. 2023, for one hop: ConE with SiLU and s(z) = 1 − cos z, plus ‖t − q‖₁ of heights."""

    entity_parts = 2
    activation = nn.SiLU

    def embed(self, entities: Tensor) -> Region:
        axis, height = (self.node_emb(entities) / self.rho).chunk(2, -1)
        return math.pi * axis.tanh(), torch.zeros_like(axis), _height(height)

    def project(self, source: Region, relations: Tensor) -> Region:
        axis, aperture, height = super().project(source, relations)
        return axis, aperture, _height(height)

    def distance(self, query: Region, target: Region) -> Tensor:
        return super().distance(query, target) + self.scale * (target[2] - query[2]).abs().sum(-1)

    def distances_to(self, targets: Region) -> Distances:
        axes, heights = Targets(*sin_cos(targets[0])), Targets(targets[2])

        def distances(query: Region) -> Tensor:
            inside = torch.full_like(query[0], self.recipe.radius_scale)
            arcs = _arc_gaps((*sin_cos(query[0]), *sin_cos(query[1]), inside), axes)
            return self.scale * (arcs + manhattan(query[2:], heights))

        return distances

    @staticmethod
    def chord(angle: Tensor) -> Tensor:
        return 1 - angle.cos()


def _height(values: Tensor) -> Tensor:
    return 2 * math.pi * ((2 * values).sigmoid() - 0.5)
