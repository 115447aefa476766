"""What every scorer shares."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar, Self

import torch
from torch import Tensor, nn

from reasoner.models.computation import Complement, Computation, Intersection, nodes
from reasoner.models.recipe import Recipe

Region = tuple[Tensor, ...]
"""A place in a model's space: an entity, or a query. Each part is [..., dim] or [...]."""
Distances = Callable[[Region], Tensor]
"""From queries to their [queries, targets] distances."""

_DENSE = 8  # Facts for each entity.
_SMALL = 500  # Entities.
_PUBLISHED_ONE_HOP = 2 / 9  # Two updates of three take paths, and a third of those have one hop.
PERCEPTRON_RECIPE = Recipe(
    64, 0.002, 4, spread=0.1, hidden=64, identity_start=True, batch=256, negatives=128, adversarial=2
)
"""Where the fast recipes of BetaE, ConE and CylE start from. Their perceptron makes each example dear."""
WIDE_AND_RANDOM = {
    "dim": 128,
    "margin": 9,
    "hidden": 512,
    "identity_start": False,
    "batch": 1024,
    "adversarial": 1,
    "shrinkage": 0,
}
"""Among few entities a perceptron soon learns from a random start, and then does better than a narrow one."""


class Connectives(nn.Module):
    """A query embedding's own intersection and negation. Union needs none, by disjunctive normal form."""

    negates: ClassVar[bool] = False
    """Whether it has `negate`."""

    def __init__(self, dim: int):
        super().__init__()

    def intersect(self, branches: Region) -> Region:
        """From parts of [branches, queries, dim] to parts of [queries, dim]."""
        raise NotImplementedError

    def negate(self, region: Region) -> Region:
        raise NotImplementedError


class EmbeddingModel(nn.Module):
    """score(h, r, t) = γ − distance(project(h, r), t).

    Relations are directed, so each inverse has parameters of its own. A subclass states its
    formula twice: plainly in `distance`, and for all pairs at once in `distances_to`.
    """

    recipes: ClassVar[Mapping[str, Recipe]]
    on_dense_graphs: ClassVar[Mapping[str, Any]] = {}
    """What changes in the fast recipe where entities have many facts each."""
    on_small_graphs: ClassVar[Mapping[str, Any]] = {}
    """What changes in it where there are few entities."""
    on_multi_hop_queries: ClassVar[Mapping[str, Any]] = {}
    """What changes in it, instead of either, when half of its steps take multi-hop queries."""
    connectives_kind: ClassVar[type[Connectives] | None] = None
    """Its authors' operators, if it has any. Only training on multi-hop queries gives a model these."""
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
        kind = self.connectives_kind
        self.connectives = kind(recipe.dim) if kind and recipe.multi_hop else None

    @classmethod
    def seeded(cls, entities: int, relations: int, recipe: Recipe, seed: int) -> Self:
        """An untrained model whose weights depend on the seed alone. torch's own generator does not move."""
        with torch.random.fork_rng([]):
            torch.manual_seed(seed)
            return cls(entities, relations, recipe)

    @classmethod
    def recipe_for(cls, name: str, entities: int, facts: int, *, multi_hop: bool = False) -> Recipe:
        """One of `recipes`, as it suits a graph and the queries to train on."""
        recipe = cls.recipes[name]
        if name != "fast":
            return replace(recipe, one_hop=_PUBLISHED_ONE_HOP) if multi_hop else recipe
        if multi_hop:
            return replace(recipe, one_hop=0.5, **cls.on_multi_hop_queries)
        recipe = replace(recipe, **cls.on_dense_graphs) if facts >= _DENSE * entities else recipe
        return replace(recipe, **cls.on_small_graphs) if entities < _SMALL else recipe

    def table(self, rows: int, columns: int, spread: float = 1, sparse: bool = False) -> nn.Embedding:
        """Embeddings that start uniformly within ±spread × ρ."""
        weights = torch.empty(rows, columns).uniform_(-spread * self.rho, spread * self.rho)
        return nn.Embedding(rows, columns, sparse=sparse, _weight=weights)

    def embed(self, entities: Tensor) -> Region:
        return tuple(self.node_emb(entities).chunk(self.entity_parts, -1))

    def project(self, source: Region, relations: Tensor) -> Region:
        """Follow a relation from an entity, or from the result of an earlier projection."""
        raise NotImplementedError

    def intersect(self, branches: Sequence[Region]) -> Region:
        assert self.connectives
        return self.connectives.intersect(tuple(map(torch.stack, zip(*branches, strict=True))))

    def negate(self, of: Region) -> Region:
        assert self.connectives
        return self.connectives.negate(of)

    def lacks(self, query: Computation) -> str | None:
        """Why its operators cannot express a query, if they cannot."""
        used = {type(node) for disjunct in query.disjuncts for node in nodes(disjunct)}
        name, kind = type(self).__name__, self.connectives_kind
        if Complement in used and not (kind and kind.negates):
            return f"{name} has no negation of its own"
        if not used & {Intersection, Complement} or self.connectives:
            return None
        if kind is None:
            return f"{name} has no intersection of its own"
        return f"{name} learns intersection and negation only with `train --queries multi-hop`"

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
