"""The small networks that query embeddings project and intersect with."""

import torch
from torch import Tensor, nn

_FAINT = 0.2  # What is left of the random weights of a perceptron that starts as a linear map.
_LIFT = 1.0  # Keeps a number that passes through on the straight side of the activation.


def perceptron(
    inputs: int, hidden: int, outputs: int, activation: type[nn.Module], start: Tensor | None = None
) -> nn.Sequential:
    """Two hidden layers. It starts at random, or near the linear map `start`, of [outputs, inputs].

    A random perceptron scrambles its input, and takes most of a short run to learn to keep it. To start
    as a map, each hidden layer has one further unit for each output that the map gives a value.
    """
    passed = [] if start is None else start.any(1).nonzero()[:, 0].tolist()
    lanes, width = len(passed), hidden + len(passed)
    first, second, last = _linear(inputs, width), _linear(width, width), _linear(width, outputs)
    layers = nn.Sequential(first, activation(), second, activation(), last)
    if start is not None:
        with torch.no_grad():
            for layer in (first, second, last):
                layer.weight *= _FAINT
                layer.bias.zero_()
            first.weight[:lanes], first.bias[:lanes] = start[passed], _LIFT
            second.weight[:lanes], second.weight[:, :lanes] = torch.eye(lanes, width), torch.eye(width, lanes)
            last.weight[:, :lanes] = torch.eye(outputs)[:, passed]
            last.bias.sub_(layers(torch.zeros(inputs)))
    return layers


class Attention(nn.Module):
    """Each branch's share in each dimension: a softmax, across the branches, of a two-layer perceptron."""

    def __init__(self, inputs: int, hidden: int, dim: int):
        super().__init__()
        self.first, self.second = _linear(inputs, hidden), _linear(hidden, dim, bias=False)

    def forward(self, branches: Tensor) -> Tensor:
        scores: Tensor = self.second(self.first(branches).relu())
        return scores.softmax(0)

    def means(self, *parts: Tensor) -> tuple[Tensor, ...]:
        """Each part's mean over the branches, by shares that read all the parts."""
        shares = self(torch.cat(parts, -1))
        return tuple((shares * part).sum(0) for part in parts)


class Gate(nn.Module):
    """A factor from 0 to 1 for each dimension, whatever the order of the branches: Deep Sets."""

    def __init__(self, inputs: int, dim: int):
        super().__init__()
        self.first, self.second = _linear(inputs, dim), _linear(dim, dim)

    def forward(self, branches: Tensor) -> Tensor:
        scores: Tensor = self.second(self.first(branches).relu().mean(0))
        return scores.sigmoid()


def _linear(inputs: int, outputs: int, *, bias: bool = True) -> nn.Linear:
    layer = nn.Linear(inputs, outputs, bias)
    nn.init.xavier_uniform_(layer.weight)
    return layer
