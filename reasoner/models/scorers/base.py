"""What every scorer shares."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar, Self

from reasoner.gpu.devices import Array, device_of, namespace, on
from reasoner.gpu.operations import chunks, rows_of
from reasoner.models.computation import Complement, Computation, Intersection, nodes
from reasoner.models.recipe import Recipe
from reasoner.models.scorers.networks import Start, Weights

Region = tuple[Array, ...]
"""A place in a model's space: an entity, or a query. Each part is [..., dim] or [...]."""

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


class Connectives:
    """A query embedding's own intersection and negation. Union needs none, by disjunctive normal form."""

    negates: ClassVar[bool] = False
    """Whether it has `negate`."""

    def __init__(self, weights: Weights):
        self.weights = weights

    @staticmethod
    def start(start: Start, dim: int) -> None:
        """Draw its weights."""
        raise NotImplementedError

    def intersect(self, branches: Region) -> Region:
        """From parts of [branches, queries, dim] to parts of [queries, dim]."""
        raise NotImplementedError

    def negate(self, region: Region) -> Region:
        raise NotImplementedError


class EmbeddingModel:
    """score(h, r, t) = γ − distance(project(h, r), t).

    Relations are directed, so each inverse has parameters of its own. A subclass states its
    distance twice: plainly in `distance`, and for all pairs at once in `distances`.
    The same code runs on NumPy's arrays for queries, and on torch's tensors for training and on a GPU.
    """

    recipes: ClassVar[Mapping[str, Recipe]]
    on_dense_graphs: ClassVar[Mapping[str, Any]] = {}
    """What changes in the fast recipe where entities have many facts each."""
    on_small_graphs: ClassVar[Mapping[str, Any]] = {}
    """What changes in it where there are few entities."""
    on_short_runs: ClassVar[Mapping[str, Any]] = {}
    """What changes besides on a dense graph that is not small, if the time limit is below `short_run`."""
    short_run: ClassVar[float] = 0
    """Seconds for each fact."""
    on_multi_hop_queries: ClassVar[Mapping[str, Any]] = {}
    """What changes in it, instead of those, when half of its steps take multi-hop queries."""
    connectives_kind: ClassVar[type[Connectives] | None] = None
    """Its authors' operators, if it has any. Only training on multi-hop queries gives a model these."""
    rate_scales: ClassVar[Mapping[str, float]] = {}
    """The parts that the fast recipe moves at a multiple of its rate."""
    entity_parts: ClassVar[int] = 1
    """Vectors of `dim` numbers in each entity's row."""
    reversible: ClassVar[bool] = False
    """Whether it has `project_back`, which lets the fusion read a fact from both ends."""
    is_rowwise: ClassVar[bool] = False
    """Whether its one-hop formulas, but for `sums`, keep to what `gpu.kernels.rowwise` can fuse."""
    entity_tables: ClassVar[Sequence[str]] = ("node_emb.weight",)
    relation_tables: ClassVar[Sequence[str]] = ("rel_emb.weight",)
    """The weights that have a row for each entity, and for each directed relation."""

    def __init__(self, recipe: Recipe, weights: Weights):
        self.recipe, self.weights, self.rho = recipe, weights, recipe.rho
        self._some = next(iter(weights.values()))
        self.device = device_of(self._some)
        kind = self.connectives_kind
        self.connectives = kind(weights) if kind and recipe.multi_hop else None

    @property
    def xp(self) -> Any:
        """The library of its arrays."""
        return namespace(self._some)

    @classmethod
    def seeded(cls, entities: int, relations: int, recipe: Recipe, seed: int) -> Self:
        """An untrained model on the host."""
        cls.start(start := Start(seed), entities, relations, recipe)
        if cls.connectives_kind and recipe.multi_hop:
            cls.connectives_kind.start(start, recipe.dim)
        return cls(recipe, start.weights)

    @classmethod
    def start(cls, start: Start, entities: int, relations: int, recipe: Recipe) -> None:
        """Draw its weights."""
        start.uniform(
            "node_emb.weight", (entities, cls.entity_parts * recipe.dim), recipe.spread * recipe.rho
        )
        start.uniform("rel_emb.weight", (relations, recipe.dim), recipe.rho)

    @classmethod
    def recipe_for(
        cls, name: str, entities: int, facts: int, *, multi_hop: bool = False, seconds: float = math.inf
    ) -> Recipe:
        """One of `recipes`, as it suits a graph, the queries to train on and the time for that."""
        recipe = cls.recipes[name]
        if name != "fast":
            return replace(recipe, one_hop=_PUBLISHED_ONE_HOP) if multi_hop else recipe
        if multi_hop:
            return replace(recipe, one_hop=0.5, **cls.on_multi_hop_queries)
        recipe = (
            replace(recipe, **cls.on_dense_graphs) if (is_dense := facts >= _DENSE * entities) else recipe
        )
        if entities < _SMALL:
            return replace(recipe, **cls.on_small_graphs)
        return (
            replace(recipe, **cls.on_short_runs) if is_dense and seconds < cls.short_run * facts else recipe
        )

    def check(self, entities: int, relations: int) -> None:
        """Raise a ValueError unless its weights have the names and the shapes of so large a model."""
        rows = dict.fromkeys(self.entity_tables, entities) | dict.fromkeys(self.relation_tables, relations)
        usual = self.seeded(0, 0, self.recipe, 0).weights
        shapes = {
            name: (rows[name], each.shape[1]) if name in rows else each.shape for name, each in usual.items()
        }
        if shapes != {name: each.shape for name, each in self.weights.items()}:
            raise ValueError("its weights do not fit its recipe")

    def start_entities_at(self, points: Array) -> None:
        """Add a spectral embedding, of the shape of `node_emb`, to its weights."""
        raise NotImplementedError

    def start_relation_at(self, relation: int, step: Array) -> None:
        """Make a directed relation take the mean step between the points of its facts' ends."""
        raise NotImplementedError

    def on(self, device: str) -> Self:
        """The same model there, with no gradients. The host and torch's CPU share its weights."""
        return type(self)(self.recipe, {name: on(device, each) for name, each in self.weights.items()})

    def rows(self, table: str, numbers: Array) -> Array:
        name = f"{table}.weight"
        return rows_of(self.weights[name], numbers, sparse=name in self.entity_tables)

    def embed(self, entities: Array) -> Region:
        return chunks(self.rows("node_emb", entities), self.entity_parts)

    def project(self, source: Region, relations: Array) -> Region:
        """Follow a relation from an entity, or from the result of an earlier projection."""
        raise NotImplementedError

    def intersect(self, branches: Sequence[Region]) -> Region:
        assert self.connectives
        return self.connectives.intersect(tuple(map(self.xp.stack, zip(*branches, strict=True))))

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

    def project_back(self, target: Region, relations: Array) -> Region:
        """The query whose distance to any entity e is `distance(project(e, relations), target)`."""
        raise NotImplementedError

    def distance(self, query: Region, target: Region) -> Array:
        """The plain formula. Its arguments broadcast."""
        raise NotImplementedError

    def tabulate(self, targets: Region) -> Region:
        """What `distances` needs of the targets alone. Each part is [targets, dim] or [targets]."""
        return targets

    def aim(self, query: Region) -> Region:
        """What `distances` needs of the queries alone."""
        return query

    def sums(self, aims: Region, table: Region) -> Region:
        """Each [queries, targets], by a `PairwiseSum` of the parts that have two axes."""
        raise NotImplementedError

    def combine(self, *parts: Array) -> Array:
        """The distance, from the sums and then the other parts of the aims and of the table."""
        return parts[0]

    def distances(self, query: Region, table: Region) -> Array:
        """[queries, targets] the fast path, which builds no 3-D tensor."""
        aims = self.aim(query)
        numbers = (
            *(each[:, None] for each in aims if each.ndim == 1),
            *(each for each in table if each.ndim == 1),
        )
        return self.combine(*self.sums(aims, table), *numbers)

    def penalty(self, head: Region, relations: Array, tail: Region) -> Array:
        """What the model adds to the loss of each fact."""
        return 0.0

    def relation_query(self, head: Region, tail: Region) -> Array:
        """If its recipe predicts relations: the vector whose products with `rel_emb` score a pair's."""
        raise NotImplementedError

    def score(self, heads: Array, relations: Array, tails: Array) -> Array:
        """Of some facts, by the plain formula."""
        query = self.project(self.embed(heads), relations)
        return self.recipe.margin - self.distance(query, self.embed(tails))
