"""The small networks that query embeddings project and intersect with, and their first weights."""

from collections.abc import Callable, Mapping

import numpy as np

from reasoner.gpu.devices import Array, namespace
from reasoner.gpu.operations import linear, relu, sigmoid
from reasoner.graph import Floats

Weights = Mapping[str, Array]
"""By their names in a saved model."""
Activation = Callable[[Array], Array]

_FAINT = 0.2  # What is left of the random weights of a perceptron that starts as a linear map.
_LIFT = 1.0  # Keeps a number that passes through on the straight side of the activation.
_LAYERS = "layers.0", "layers.2", "layers.4"
_ATTENTION, _GATE = "connectives.attention", "connectives.gate"


def perceptron(weights: Weights, values: Array, activation: Activation) -> Array:
    """Two hidden layers."""
    for name in _LAYERS[:-1]:
        values = activation(_layer(weights, name, values))
    return _layer(weights, _LAYERS[-1], values)


def attention(weights: Weights, branches: Array) -> Array:
    """Each branch's share in each dimension: a softmax, across the branches, of a two-layer perceptron."""
    xp, hidden = namespace(branches), relu(_layer(weights, f"{_ATTENTION}.first", branches))
    scores = _layer(weights, f"{_ATTENTION}.second", hidden)
    shares = xp.exp(scores - xp.amax(scores, 0))
    return shares / shares.sum(0)


def attended(weights: Weights, *parts: Array) -> tuple[Array, ...]:
    """Each part's mean over the branches, under an attention that reads all the parts."""
    shares = attention(weights, namespace(parts[0]).concat(parts, -1))
    return tuple((shares * part).sum(0) for part in parts)


def gate(weights: Weights, branches: Array) -> Array:
    """A factor from 0 to 1 for each dimension, whatever the order of the branches: Deep Sets."""
    pooled = relu(_layer(weights, f"{_GATE}.first", branches)).mean(0)
    return sigmoid(_layer(weights, f"{_GATE}.second", pooled))


def _layer(weights: Weights, name: str, values: Array) -> Array:
    return linear(values, weights[f"{name}.weight"], weights.get(f"{name}.bias"))


class Start:
    """Draws the weights of an untrained model, one after another."""

    def __init__(self, seed: int):
        self.weights: dict[str, Floats] = {}
        self.random = np.random.default_rng(seed)

    def uniform(self, name: str, shape: tuple[int, ...], within: float, around: float = 0) -> Floats:
        drawn = self.weights[name] = self.random.random(shape, np.float32)
        drawn *= 2 * within
        drawn += around - within
        return drawn

    def number(self, name: str, value: float) -> None:
        self.weights[name] = np.array(value, np.float32)

    def attention(self, inputs: int, hidden: int, dim: int) -> None:
        self._layer(f"{_ATTENTION}.first", inputs, hidden)
        self._layer(f"{_ATTENTION}.second", hidden, dim)
        del self.weights[f"{_ATTENTION}.second.bias"]  # A softmax is blind to it.

    def gate(self, inputs: int, dim: int) -> None:
        self._layer(f"{_GATE}.first", inputs, dim)
        self._layer(f"{_GATE}.second", dim, dim)

    def perceptron(
        self, inputs: int, hidden: int, outputs: int, activation: Activation, near: Floats | None = None
    ) -> Floats:
        """At random, or near a linear map of [outputs, inputs]. It gives the last layer's bias.

        A random perceptron scrambles its input, and takes most of a short run to learn to keep it. To start
        as a map, each hidden layer has one further unit for each output that the map gives a value.
        """
        passed = np.arange(0) if near is None else np.flatnonzero(near.any(1))
        lanes, width = len(passed), hidden + len(passed)
        layers = list(map(self._layer, _LAYERS, (inputs, width, width), (width, width, outputs)))
        (first, lift), (second, _), (last, bias) = layers
        if near is not None:
            for weights, own_bias in layers:
                weights *= _FAINT
                own_bias.fill(0)
            first[:lanes], lift[:lanes] = near[passed], _LIFT
            second[:lanes], second[:, :lanes] = np.eye(lanes, width), np.eye(width, lanes)
            last[:, :lanes] = np.eye(outputs)[:, passed]
            bias -= perceptron(self.weights, np.zeros(inputs, np.float32), activation)
        return bias

    def _layer(self, name: str, inputs: int, outputs: int) -> tuple[Floats, Floats]:
        """Glorot and Bengio's weights, and torch's bias."""
        weights = self.uniform(f"{name}.weight", (outputs, inputs), (6 / (inputs + outputs)) ** 0.5)
        return weights, self.uniform(f"{name}.bias", (outputs,), inputs**-0.5)
