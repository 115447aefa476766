"""An optimiser that touches only the rows of a table that a batch touched."""

from dataclasses import astuple, dataclass

import numpy as np
import torch
from torch import Tensor

from reasoner.compiled import parallel, prange
from reasoner.graph import Floats, Ints

# Added to every square. It stands in for Adam's ε, and keeps slow denormal numbers out.
_FLOOR = 1e-24


@dataclass(frozen=True)
class Update:
    """One step for a gradient g.

    mean ← momentum · mean + (1 − momentum) g
    square ← memory · square + g²
    weights ← weights − size · mean / √square
    """

    size: float
    momentum: float
    memory: float

    @classmethod
    def adam(cls, rate: float, step: int) -> "Update":
        """Adam with betas 0.9 and 0.999, at a step counted from 1."""
        return cls(rate * ((1 - 0.999**step) / 0.001) ** 0.5 / (1 - 0.9**step), 0.9, 0.999)

    @classmethod
    def adagrad(cls, rate: float, step: int) -> "Update":
        return cls(rate, 0.0, 1.0)

    def apply(self, weights: Tensor, gradient: Tensor, mean: Tensor, square: Tensor) -> None:
        """Change a parameter and its two moments in place."""
        if not gradient.is_sparse or gradient.device.type != "cpu":
            self.apply_plain(weights, gradient, mean, square)
            return
        rows = gradient._indices()[0].numpy()
        order = rows.argsort(kind="stable")
        starts = np.flatnonzero(np.diff(rows[order], prepend=-1, append=-1))
        tables = weights.numpy(), mean.numpy(), square.numpy(), gradient._values().contiguous().numpy()
        _update_rows(*tables, rows, order, starts, np.array(astuple(self), np.float32))

    def apply_plain(self, weights: Tensor, gradient: Tensor, mean: Tensor, square: Tensor) -> None:
        """The definition, on any device."""
        if gradient.is_sparse:
            gradient = gradient.coalesce()
            rows = gradient.indices()[0]
            parts = weights[rows], mean[rows], square[rows]
            self.apply_plain(parts[0], gradient.values(), *parts[1:])
            weights[rows], mean[rows], square[rows] = parts
        else:
            mean.lerp_(gradient, 1 - self.momentum)
            square.mul_(self.memory).addcmul_(gradient, gradient).add_(_FLOOR)
            weights.addcmul_(mean, torch.rsqrt(square), value=-self.size)


@parallel
def _update_rows(
    weights: Floats,
    mean: Floats,
    square: Floats,
    gradient: Floats,
    rows: Ints,
    order: Ints,
    starts: Ints,
    settings: Floats,
) -> None:
    size, momentum, memory = settings
    fresh, floor = np.float32(1) - momentum, np.float32(_FLOOR)
    for group in prange(len(starts) - 1):
        first = order[starts[group]]
        row = rows[first]
        for repeat in range(starts[group] + 1, starts[group + 1]):
            other = order[repeat]
            for k in range(weights.shape[1]):
                gradient[first, k] += gradient[other, k]
        for k in range(weights.shape[1]):
            g = gradient[first, k]
            m = momentum * mean[row, k] + fresh * g
            v = memory * square[row, k] + g * g + floor
            mean[row, k], square[row, k] = m, v
            weights[row, k] -= size * m / np.sqrt(v)
