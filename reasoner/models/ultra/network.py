"""ULTRA's weights, and its formulas around the message passing.

A network over the graph of relations gives each relation a vector Z for a query's relation. A second one
passes messages from the query's head, along the facts, with vectors that it makes of those.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from reasoner.gpu.devices import HOST, Array, device_of, on
from reasoner.gpu.messages import fused
from reasoner.gpu.messages.edges import Edges
from reasoner.gpu.operations import relu
from reasoner.graph import Floats, Ints

OWN = "own.kinds", "own.queries"
"""The weights with a row for each directed relation that it was trained on. ULTRA itself has none."""
RELATION_NETWORK = "relation.tables", "relation.layers"


@dataclass(frozen=True)
class NetworkRecipe:
    dim: int = 64
    layers: int = 6
    rate: float = 1e-3
    """The learning rate at the start."""
    batch: int = 16
    training_reach: int = 128
    """The entities of the subgraph around a fact that it learns from."""
    reach: int | None = None
    """The entities of the subgraph that it scores on. None is as many as a query has time for."""


FINE_TUNING = NetworkRecipe(reach=512)
FROM_SCRATCH = NetworkRecipe(dim=32, rate=4e-3, reach=512)


class Ultra:
    """The same code runs on NumPy's arrays and on torch's tensors.

    One that was trained from scratch has no relation network, and so knows a relation by `OWN` alone.
    """

    def __init__(self, recipe: NetworkRecipe, weights: Mapping[str, Array]):
        self.recipe, self.weights = recipe, weights
        self.device, self.is_pretrained = device_of(weights["entity.layers"]), RELATION_NETWORK[0] in weights
        shapes = _shapes(recipe, len(weights[OWN[0]]), pretrained=self.is_pretrained)
        if {name: tuple(each.shape) for name, each in weights.items()} != shapes:
            raise ValueError("its weights do not fit its recipe")

    @classmethod
    def seeded(cls, recipe: NetworkRecipe, relations: int, seed: int) -> Self:
        """An untrained one for so many directed relations."""
        random, weights = np.random.default_rng(seed), {}
        for name, shape in _shapes(recipe, relations, pretrained=False).items():
            within = 1 if name in OWN else 1 / math.sqrt(recipe.dim)
            weights[name] = random.uniform(-within, within, shape).astype(np.float32)
        weights["entity.layers"][:, -2:] = [[1], [0]]
        return cls(recipe, weights)

    def on(self, device: str) -> Self:
        return type(self)(self.recipe, {name: on(device, each) for name, each in self.weights.items()})

    def for_relations(self, numbers: Ints) -> Self:
        """A copy on the host for another order of the relations. A new one, numbered -1, adds nothing."""
        dim, weights = self.recipe.dim, {name: on(HOST, each).copy() for name, each in self.weights.items()}
        for name in OWN:
            both_ways = np.pad(weights[name].reshape(-1, 2, dim), ((0, 1), (0, 0), (0, 0)))
            weights[name] = both_ways[numbers].reshape(-1, dim)
        return type(self)(self.recipe, weights)

    def relation_states(self, relations: Edges, relation: int) -> Array:
        """[directed relations, dim] the relation network's Z, which is the same for a relation's inverse."""
        boundary = np.zeros((relations.nodes, self.recipe.dim), np.float32)
        boundary[relation & ~1] = 1
        return self.propagate(relations, boundary, *(self.weights[name] for name in RELATION_NETWORK))

    def vectors(self, states: Array, relations: Array) -> Array:
        """[queries, directed relations, dim] for the directed relations of some queries, from their Z."""
        return states + self.weights[OWN[0]] + self.weights[OWN[1]][relations][:, None]

    def tables(self, vectors: Array) -> Array:
        """[layers, kinds, dim] what the entity network multiplies states by, from [kinds, dim]."""
        first, second = self.weights["projection.first"], self.weights["projection.second"]
        return relu(vectors @ first[:, :-1] + first[:, -1:]) @ second[:, :-1] + second[:, -1:]

    def propagate(self, edges: Edges, boundary: Floats, tables: Array, layers: Array) -> Array:
        if self.device == HOST:
            return fused.propagate(edges, boundary, tables, layers)
        from reasoner.gpu.messages import plain

        return plain.propagate(edges, on(self.device, boundary), tables, layers)

    def readout(self, queries: Array) -> tuple[Array, Array, Array, Array]:
        """A logit is relu(state × first + second) · third + fourth, where only the second is the query's."""
        hidden, output, dim = self.weights["readout.hidden"], self.weights["readout.output"], self.recipe.dim
        return hidden[:dim], queries @ hidden[dim:-1] + hidden[-1], output[:-1], output[-1]

    def logits(self, edges: Edges, anchor: int, query: Array, tables: Array) -> Floats:
        """[nodes] on the host."""
        boundary = np.zeros((edges.nodes, self.recipe.dim), np.float32)
        boundary[anchor] = on(HOST, query)
        states = self.propagate(edges, boundary, tables, self.weights["entity.layers"])
        matrix, bias, output, last = self.readout(query)
        if self.device == HOST:
            return np.asarray(fused.readout(states, matrix, bias, output) + last)
        return np.asarray(on(HOST, relu(states @ matrix + bias) @ output + last))


def _shapes(recipe: NetworkRecipe, relations: int, *, pretrained: bool) -> dict[str, tuple[int, ...]]:
    """A linear map is by its inputs, and its last row is its bias."""
    dim, layers = recipe.dim, recipe.layers
    shapes: dict[str, tuple[int, ...]] = {
        "entity.layers": (layers, 2 * dim + 3, dim),
        "projection.first": (layers, dim + 1, dim),
        "projection.second": (layers, dim + 1, dim),
        "readout.hidden": (2 * dim + 1, 2 * dim),
        "readout.output": (2 * dim + 1,),
        **dict.fromkeys(OWN, (relations, dim)),
    }
    if pretrained:
        shapes |= {"relation.tables": (layers, 4, dim), "relation.layers": shapes["entity.layers"]}
    return shapes
