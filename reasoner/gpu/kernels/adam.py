"""An optimiser that touches only the rows of a table that a batch touched."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from reasoner.graph import Floats, Ints
from reasoner.graph.arrays import order_by, run_starts
from reasoner.runtime import cores
from reasoner.runtime.standalone import standalone

# Added to every square. It stands in for Adam's ε, and keeps slow denormal numbers out.
_FLOOR = 1e-24
_ONE_ROW = np.arange(1), np.arange(1), np.arange(2)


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
        """Change a parameter and its two moments in place. It uses the gradient up."""
        if weights.device.type != "cpu":
            self.apply_plain(weights, gradient, mean, square)
            return
        if gradient.is_sparse:
            rows, values = gradient._indices()[0].numpy(), gradient._values()
            order, width = order_by(rows), weights.shape[1]
            starts = np.append(np.flatnonzero(run_starts(rows[order])), len(rows))
        else:
            rows, order, starts, values, width = *_ONE_ROW, gradient, weights.numel()
        own, means, squares, gradients = (
            each.numpy().reshape(-1, width) for each in (weights, mean, square, values)
        )
        tables = own, means, squares, np.ascontiguousarray(gradients)
        settings = np.array([self.size, self.momentum, self.memory], np.float32)
        cores.spread(
            lambda part: _update_rows(*tables, rows, order, starts[part.start : part.stop + 1], settings),
            cores.shares(len(starts) - 1, 16 * values.numel()),
        )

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


@standalone
def _update_rows(
    weights: Floats,
    means: Floats,
    squares: Floats,
    gradients: Floats,
    rows: Ints,
    order: Ints,
    starts: Ints,
    settings: Floats,
) -> None:
    """In that order, the gradients of a row follow each other."""
    size, momentum, memory = settings[0], settings[1], settings[2]
    fresh, floor = np.float32(1) - momentum, np.float32(_FLOOR)
    for group in range(len(starts) - 1):
        first = order[starts[group]]
        gradient, row = gradients[first], rows[first]
        for repeat in range(starts[group] + 1, starts[group + 1]):
            other = gradients[order[repeat]]
            for k in range(len(gradient)):
                gradient[k] += other[k]
        own, mean, square = weights[row], means[row], squares[row]
        for k in range(len(gradient)):
            g = gradient[k]
            m = momentum * mean[k] + fresh * g if momentum else g
            v = memory * square[k] + g * g + floor
            if momentum:  # Adagrad need not wait for that table.
                mean[k] = m
            square[k] = v
            own[k] -= size * m / np.sqrt(v)
