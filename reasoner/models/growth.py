"""Taking new entities and relations into a trained model."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array
from torch import nn

from reasoner.graph import Adjacency, Graph, Ints, Vocabulary
from reasoner.models.trained import SavedModel


def grown(model: SavedModel, train: Graph) -> SavedModel:
    """The model with rows for the names that only the graph's facts have. The old rows keep their numbers."""
    facts, old = train.facts, model.module
    entities = _extended(model.entities, train.entities, np.append(facts.head, facts.tail))
    relations = _extended(model.relations, train.relations, facts.relation)
    if (entities, relations) == (model.entities, model.relations):
        return model
    module = old.seeded(len(entities), 2 * len(relations), old.recipe, model.run.seed)
    state = module.state_dict()
    for name, weights in old.state_dict().items():
        state[name][tuple(map(slice, weights.shape))] = weights
    has, groups, members = _peers(train.renumbered(entities, relations).adjacency, len(model.entities))
    for table in module.children():
        if isinstance(table, nn.Embedding) and table.sparse:  # It has a row for each entity.
            rows = table.weight.data.numpy()
            rows[has] = groups @ (members @ rows)
    return replace(model, module=module, entities=entities, relations=relations, paused={})


def _extended(known: list[str], names: Vocabulary, used: Ints) -> list[str]:
    present = set(known)
    return known + [name for each in np.unique(used).tolist() if (name := names.ids[each]) not in present]


def _peers(facts: Adjacency, known: int) -> tuple[Ints, csr_array, csr_array]:
    """A new entity starts at the mean of the old ones that share a relation and a neighbour with it.

    Returns the new entities that have such peers, and the means: [those, groups] and [groups, entities].
    """
    old = facts.tails < known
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
