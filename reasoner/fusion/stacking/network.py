"""From features to the log-odds that a fact is true."""

from collections.abc import Mapping
from typing import Self

import numpy as np

from reasoner.gpu.devices import HOST, Array, device_of, namespace, on
from reasoner.gpu.kernels.hidden_layer import with_hidden_layer
from reasoner.gpu.operations import linear, relu
from reasoner.graph import Ints

HIDDEN = 24
_ROW_HIDDEN = 32


class Network:
    """logit = b + u·x + v·relu(W x + c), for a pair's standardised features x.

    W and v are shared. The row's features and its relation give b, u and c: so b says how many facts a
    head is likely to be missing, and u how far each member is to be trusted there. The names of
    the weights are those in saved fusions, where a pair is called a cell.
    """

    def __init__(self, weights: Mapping[str, Array]):
        self.weights = weights
        rows, pairs = weights["row_scale"].shape[1], weights["cell_scale"].shape[1]
        if {name: each.shape for name, each in weights.items()} != _shapes(rows, pairs, len(weights["own"])):
            raise ValueError("the weights do not fit together")

    @classmethod
    def seeded(cls, row_features: int, pair_features: int, relations: int) -> Self:
        """One that gives 0 for everything."""
        random, shapes = np.random.default_rng(0), _shapes(row_features, pair_features, relations)
        weights = {name: np.zeros(shape, np.float32) for name, shape in shapes.items()}
        weights["row_scale"][1] = weights["cell_scale"][1] = 1
        inputs = {
            "row_layer.weight": row_features,
            "row_layer.bias": row_features,
            "cell_layer.weight": pair_features,
        }
        for name, count in inputs.items():
            weights[name][:] = random.uniform(-1, 1, shapes[name]) / count**0.5
        return cls(weights)

    def on(self, device: str) -> Self:
        return type(self)({name: on(device, each) for name, each in self.weights.items()})

    def for_relations(self, numbers: Ints) -> Self:
        """A copy for another order of the relations. One that is new, with the number -1, adds nothing."""
        own = self.weights["own"]
        both_ways = np.pad(own.reshape(-1, 2, own.shape[1]), ((0, 1), (0, 0), (0, 0)))
        return type(self)({**self.weights, "own": both_ways[numbers].reshape(-1, own.shape[1])})

    def __call__(self, relations: Array, rows: Array, pairs: Array) -> Array:
        """[rows, tails] from [rows], [rows, features] and [rows, features, tails]."""
        weights, count, on_host = self.weights, pairs.shape[1], device_of(pairs) == HOST
        # In 32 bits, BLAS would round a row's numbers differently in batches of different sizes.
        rows = rows.astype(np.float64) if on_host else rows
        rows = (rows - weights["row_scale"][0]) / weights["row_scale"][1]
        hidden = relu(linear(rows, weights["row_layer.weight"], weights["row_layer.bias"]))
        given = (
            linear(hidden, weights["row_output.weight"], weights["row_output.bias"])
            + weights["own"][relations]
        )
        # The pairs are many, so it is the weights that take on their standardisation.
        mean, deviation = weights["cell_scale"]
        direct, layer = given[:, 1 : 1 + count] / deviation, weights["cell_layer.weight"] / deviation
        bias = given[:, 0] + rows @ weights["row_direct.weight"][0] - direct @ mean
        shifts, output = given[:, 1 + count :] - layer @ mean, weights["cell_output"]
        xp = namespace(pairs)
        units = xp.concat([direct[..., None], xp.broadcast_to(layer.T, (len(pairs), *layer.T.shape))], 2)
        arguments = pairs, units, xp.hstack([bias[:, None], shifts]), output[0]
        if on_host:
            return with_hidden_layer(*arguments)
        from reasoner.gpu.kernels.hidden_gradient import WithHiddenLayer

        return WithHiddenLayer.apply(*arguments)


def _shapes(rows: int, pairs: int, relations: int) -> dict[str, tuple[int, ...]]:
    given = 1 + pairs + HIDDEN  # b, u and c.
    return {
        "row_layer.weight": (_ROW_HIDDEN, rows),
        "row_layer.bias": (_ROW_HIDDEN,),
        "row_output.weight": (given, _ROW_HIDDEN),
        "row_output.bias": (given,),
        "row_direct.weight": (1, rows),
        "own": (relations, given),  # What each directed relation adds.
        "cell_layer.weight": (HIDDEN, pairs),
        "cell_output": (1, HIDDEN),
        "row_scale": (2, rows),  # Means, and standard deviations.
        "cell_scale": (2, pairs),
    }
