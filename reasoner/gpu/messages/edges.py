"""The graph that messages pass along."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from reasoner.graph import Floats, Ints
from reasoner.graph.arrays import offsets_of, order_by

EPSILON = 1e-5
"""Added to the variance in a layer's norm."""


@dataclass(frozen=True, eq=False)
class Edges:
    """On the host, in the order of the nodes that receive."""

    offsets: Ints
    """[nodes + 1] in 64 bits."""
    sources: Ints
    """[edges] in 32 bits, as are the next two."""
    kinds: Ints
    weights: Floats

    @classmethod
    def of(cls, nodes: int, receivers: Ints, kinds: Ints, sources: Ints, weights: Floats) -> Self:
        """A node's edges keep their order."""
        order, offsets = order_by(receivers), offsets_of(np.bincount(receivers, minlength=nodes))
        sources, kinds = (each.astype(np.int32)[order] for each in (sources, kinds))
        return cls(offsets, sources, kinds, weights.astype(np.float32)[order])

    @property
    def nodes(self) -> int:
        return len(self.offsets) - 1

    @property
    def arrays(self) -> tuple[Ints, Ints, Ints, Floats]:
        return self.offsets, self.sources, self.kinds, self.weights
