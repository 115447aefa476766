"""Taking entities and relations into a trained model, and out of it."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from reasoner.graph import Adjacency, Graph, Ints, Mask, Split, Vocabulary
from reasoner.graph.arrays import locate_rows
from reasoner.models.scorers.base import EmbeddingModel
from reasoner.models.trained import SavedModel


def grown(model: SavedModel, graph: Graph) -> SavedModel:
    """The model with untrained rows for the train split's new names. The old rows keep their numbers."""
    facts, old = graph.only(Split.TRAIN).asserted().facts, model.embeddings
    entities = _extended(model.entities, graph.entities, np.append(facts.head, facts.tail))
    relations = _extended(model.relations, graph.relations, facts.relation)
    if (entities, relations) == (model.entities, model.relations):
        return model
    larger = old.seeded(len(entities), 2 * len(relations), old.recipe, model.run.seed)
    for name, weights in old.weights.items():
        larger.weights[name][tuple(map(slice, weights.shape))] = weights
    return replace(model, embeddings=larger, entities=entities, relations=relations, paused={})


def pruned(model: SavedModel, graph: Graph) -> SavedModel:
    """The model without the names that the train split no longer has a fact of."""
    facts = graph.only(Split.TRAIN).asserted().renumbered(model.entities, model.relations).facts
    entities, relations = np.union1d(facts.head, facts.tail), np.unique(facts.relation)
    if not len(facts) or (len(entities), len(relations)) == (len(model.entities), len(model.relations)):
        return model
    old, directed = model.embeddings, (2 * relations[:, None] + (0, 1)).ravel()
    tables = {name: old.weights[name][entities] for name in old.entity_tables}
    tables |= {name: old.weights[name][directed] for name in old.relation_tables}
    columns = zip((entities, relations, entities), model.held_out.T, strict=True)
    held_out = np.stack([locate_rows([kept], [column]) for kept, column in columns], 1)
    return replace(
        model,
        embeddings=type(old)(old.recipe, {**old.weights, **tables}),
        entities=[model.entities[each] for each in entities.tolist()],
        relations=[model.relations[each] for each in relations.tolist()],
        held_out=held_out[(held_out >= 0).all(1)],
    )


def start_among_peers(model: EmbeddingModel, facts: Adjacency, new: Mask) -> None:
    """Put each new entity at the mean of the old ones that share a relation and a neighbour with it."""
    has, groups, members = _peers(facts, new)
    for name in model.entity_tables:
        model.weights[name][has] = groups @ (members @ model.weights[name])


def _extended(known: list[str], names: Vocabulary, used: Ints) -> list[str]:
    present = set(known)
    return known + [name for each in np.unique(used).tolist() if (name := names.ids[each]) not in present]


def _peers(facts: Adjacency, new: Mask) -> tuple[Ints, csr_array, csr_array]:
    """The new entities that have peers, and the means: [those, groups] and [groups, entities]."""
    old = ~new[facts.tails]
    shared = np.intersect1d(facts.keys[old], facts.keys[~old])
    places, inside = shared.searchsorted(facts.keys), np.isin(facts.keys, shared)
    has, rows = np.unique(facts.tails[inside & ~old], return_inverse=True)
    return (
        has,
        _means(rows, places[inside & ~old], (len(has), len(shared))),
        _means(places[inside & old], facts.tails[inside & old], (len(shared), facts.entities)),
    )


def _means(rows: Ints, columns: Ints, shape: tuple[int, int]) -> csr_array:
    return csr_array(((1 / np.bincount(rows)[rows]).astype(np.float32), (rows, columns)), shape)
