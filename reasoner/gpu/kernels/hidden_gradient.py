"""`with_hidden_layer` on torch's tensors, with a gradient that takes two products of matrices."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from reasoner.gpu.kernels.hidden_layer import with_hidden_layer


class WithHiddenLayer(torch.autograd.Function):
    """The inputs get no gradient."""

    @staticmethod
    def forward(ctx: Any, *arguments: Tensor) -> Tensor:
        ctx.save_for_backward(*arguments)
        return torch.from_numpy(with_hidden_layer(*(each.detach().numpy() for each in arguments)))

    @staticmethod
    def backward(ctx: Any, seeds: Tensor) -> tuple[Tensor | None, ...]:
        """Where a unit is active it is linear, so all that counts is the sum of its seeded inputs there."""
        inputs, weights, biases, output = (each.detach().numpy() for each in ctx.saved_tensors)
        inputs = np.concatenate([inputs, np.ones_like(inputs[:, :1])], 1)
        weights = np.concatenate([weights, biases[:, None]], 1)
        active = inputs.swapaxes(1, 2) @ weights
        np.greater(active, 0, out=active)
        active[..., 0] = 1
        inputs *= seeds.numpy()[:, None]
        sums = inputs @ active
        to_output = np.einsum("rfu,rfu->u", sums, weights)[1:]
        sums *= np.append(np.float32(1), output)
        return None, *map(torch.from_numpy, (sums[:, :-1], sums[:, -1], to_output))
