"""A spectral embedding of the graph, from which a model can start."""

import numpy as np
from scipy.sparse import csr_array, diags_array, eye_array, hstack

from reasoner.graph import Adjacency, Floats, Ints
from reasoner.models.scorers.base import EmbeddingModel
from reasoner.runtime import cores

_ROUNDS, _MOST_DIRECTIONS = 2, 256
_FACTS = 128  # That a relation starts from.
_SECONDS, _MOST_SHARE = 1.2e-8, 0.4  # What it takes for each edge and dimension, and may take of a run.
_SMOOTHING = 5  # Added to how many entities share a context, so that the rarest do not weigh most.
_FLATTENING = 0.125  # The power of its eigenvalue by which a direction weighs.


def start_spectrally(model: EmbeddingModel, facts: Adjacency, seed: int, seconds: float) -> None:
    """If its recipe says so, and a run of so many seconds can afford it."""
    if not (recipe := model.recipe).spectral or _SECONDS * len(facts) * recipe.dim > _MOST_SHARE * seconds:
        return
    random, width = np.random.default_rng(seed), model.weights["node_emb.weight"].shape[1]
    points = spectral_points(facts, min(recipe.dim, _MOST_DIRECTIONS), width, random)
    model.start_entities_at(points)
    for relation in range(len(model.weights["rel_emb.weight"])):
        if (span := facts.span(relation)).stop > span.start:
            edges = random.integers(span.start, span.stop, _FACTS)
            steps_between = points[facts.tails[edges]] - points[facts.keys[edges] % facts.entities]
            model.start_relation_at(relation, steps_between.mean(0))


def spectral_points(facts: Adjacency, rank: int, width: int, random: np.random.Generator) -> Floats:
    """[entities, width] of about unit variance. Entities that share neighbours and relations lie close.

    They are the leading singular vectors of the matrix of entities and their contexts, by subspace iteration.
    """
    size = facts.entities
    neighbours = _marks(facts.tails, facts.heads, size, size) + eye_array(size, dtype=np.bool_)
    roles = _marks(facts.tails, facts.relations, size, int(facts.keys[-1]) // size + 1)
    contexts = hstack([neighbours, roles], "csr").astype(np.float32)
    by_entity, by_context = contexts.sum(1) ** -0.5, (contexts.sum(0) + _SMOOTHING) ** -0.5
    contexts = (diags_array(by_entity) @ contexts @ diags_array(by_context)).astype(np.float32)
    points = random.standard_normal((size, min(rank, size // 2)), np.float32)
    for _ in range(_ROUNDS):
        parts = np.array_split(points, min(cores.count(), points.shape[1]), 1)
        points = np.hstack(cores.spread(lambda part: contexts @ (contexts.T @ part), parts))
        values, directions = np.linalg.eigh(points.T @ points)
        values = (values / values.max()).clip(1e-6)
        points = points @ (directions * values**-0.5)
    points *= values**_FLATTENING
    points /= np.linalg.norm(points, axis=1, keepdims=True).clip(1e-12)
    points -= points.mean(0)
    # A rotation at random gives all dimensions the same share of each direction.
    rotation = np.linalg.qr(random.standard_normal((width, points.shape[1])))[0].T
    return np.asarray(points @ (rotation * width**0.5).astype(np.float32))


def _marks(rows: Ints, columns: Ints, *shape: int) -> csr_array:
    return csr_array((np.ones(len(rows), np.bool_), (rows, columns)), shape)
