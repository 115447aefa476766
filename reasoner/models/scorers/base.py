"""What every one-hop scorer shares."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, ClassVar, Self

import torch
from torch import Tensor, nn

from reasoner.models.recipe import Recipe

Region = tuple[Tensor, ...]
"""A place in a model's space: an entity, or a query. Each part is [..., dim] or [...]."""
Distances = Callable[[Region], Tensor]
"""From queries to their [queries, targets] distances."""

_DENSE = 8  # Facts for each entity.


class EmbeddingModel(nn.Module):
    """score(h, r, t) = γ − distance(project(h, r), t).

    Relations are directed, so each inverse has parameters of its own. A subclass states its
    formula twice: plainly in `distance`, and for all pairs at once in `distances_to`.
    """

    recipes: ClassVar[Mapping[str, Recipe]]
    on_dense_graphs: ClassVar[Mapping[str, Any]] = {}
    """What changes in the fast recipe where entities have many facts each."""
    rate_scales: ClassVar[Mapping[str, float]] = {}
    """The parts that the fast recipe moves at a multiple of its rate."""
    entity_parts: ClassVar[int] = 1
    """Vectors of `dim` numbers in each entity's row."""
    reversible: ClassVar[bool] = False
    """Whether it has `project_back`, which lets the fusion read a fact from both ends."""

    def __init__(self, entities: int, relations: int, recipe: Recipe):
        super().__init__()
        self.recipe = recipe
        self.rho = (recipe.margin + 2) / recipe.dim
        self.node_emb = self.table(entities, self.entity_parts * recipe.dim, recipe.spread, sparse=True)
        self.rel_emb = self.table(relations, recipe.dim)

    @classmethod
    def seeded(cls, entities: int, relations: int, recipe: Recipe, seed: int) -> Self:
        """An untrained model whose weights depend on the seed alone. torch's own generator does not move."""
        with torch.random.fork_rng([]):
            torch.manual_seed(seed)
            return cls(entities, relations, recipe)

    @classmethod
    def recipe_for(cls, name: str, facts_per_entity: float) -> Recipe:
        """One of `recipes`, as it suits a graph."""
        dense = name == "fast" and facts_per_entity >= _DENSE
        return replace(cls.recipes[name], **cls.on_dense_graphs) if dense else cls.recipes[name]

    def table(self, rows: int, columns: int, spread: float = 1, sparse: bool = False) -> nn.Embedding:
        """Embeddings that start uniformly within ±spread × ρ."""
        weights = torch.empty(rows, columns).uniform_(-spread * self.rho, spread * self.rho)
        return nn.Embedding(rows, columns, sparse=sparse, _weight=weights)

    def embed(self, entities: Tensor) -> Region:
        return tuple(self.node_emb(entities).chunk(self.entity_parts, -1))

    def project(self, source: Region, relations: Tensor) -> Region:
        """Follow a relation from an entity, or from the result of an earlier projection."""
        raise NotImplementedError

    def project_back(self, target: Region, relations: Tensor) -> Region:
        """The query whose distance to any entity e is `distance(project(e, relations), target)`."""
        raise NotImplementedError

    def distance(self, query: Region, target: Region) -> Tensor:
        """The plain formula. Its arguments broadcast."""
        raise NotImplementedError

    def distances_to(self, targets: Region) -> Distances:
        """The fast path: does once what depends on the targets alone, and builds no 3-D tensor."""
        raise NotImplementedError

    def penalty(self, head: Region, relations: Tensor, tail: Region) -> Tensor | float:
        """What the model adds to the loss of a batch of facts."""
        return 0.0

    def forward(self, head_index: Tensor, rel_type: Tensor, tail_index: Tensor) -> Tensor:
        query = self.project(self.embed(head_index), rel_type)
        return self.recipe.margin - self.distance(query, self.embed(tail_index))


def perceptron(inputs: int, hidden: int, outputs: int, activation: type[nn.Module]) -> nn.Module:
    """Two hidden layers, as the models that project through a network have."""
    layers = [nn.Linear(inputs, hidden), nn.Linear(hidden, hidden), nn.Linear(hidden, outputs)]
    for layer in layers:
        nn.init.xavier_uniform_(layer.weight)
    return nn.Sequential(layers[0], activation(), layers[1], activation(), layers[2])
