"""Drawing facts to learn from, each with the subgraph around its head in which it is hidden."""

from dataclasses import dataclass, replace

import numpy as np

from reasoner.graph import Graph, Ints
from reasoner.models.ultra.graphs import entity_graph
from reasoner.models.ultra.network import NetworkRecipe
from reasoner.models.ultra.subgraphs import OUTSIDE, Subgraphs

_ALIKE = 4  # Facts of one relation that are drawn together, since each relation costs a table.


@dataclass(frozen=True, eq=False)
class Batch:
    relations: Ints
    """[groups] directed."""
    groups: Ints
    """[facts]"""
    around: Subgraphs
    """Its edges' kinds are places in the next array, since each group has vectors of its own."""
    kinds: Ints
    """Those that occur, as group × directed relations + directed relation."""
    anchors: Ints
    """[facts] the node of each head."""
    rivals: Ints
    """[facts, places] the nodes of each subgraph, with -1 for none and for the stored answers."""
    answers: Ints
    """[facts] the place of each tail or, if that is left out, of the node that stands for it."""


def draw_batch(graph: Graph, recipe: NetworkRecipe, random: np.random.Generator) -> Batch:
    facts = graph.adjacency
    relations = facts.keys[random.integers(len(facts), size=recipe.batch // _ALIKE)] // facts.entities
    groups = np.arange(len(relations)).repeat(_ALIKE)
    own = relations[groups]
    edges = random.integers(*facts.keys.searchsorted(np.stack([own, own + 1]) * facts.entities))
    heads, tails = facts.keys[edges] % facts.entities, facts.tails[edges].astype(np.int64)
    hidden = np.stack([heads, own, tails], 1)
    around = Subgraphs.around(entity_graph(graph), heads[:, None], recipe.training_reach, hidden)

    sizes = np.diff(around.starts)
    rivals = around.starts[:-1, None] + np.minimum(np.arange(sizes.max()), sizes[:, None] - 1)
    entities = around.entities[rivals]
    anchors = around.starts[:-1] + (entities == heads[:, None]).argmax(1)
    answers = ((entities == tails[:, None]) | (entities == OUTSIDE)).argmax(1)
    rivals[np.arange(sizes.max()) >= sizes[:, None]] = -1
    offsets, sources, kinds, _ = around.edges.arrays
    for row, anchor in enumerate(anchors.tolist()):
        incoming = slice(*offsets[anchor : anchor + 2])
        places = sources[incoming][kinds[incoming] == own[row]] - around.starts[row]
        rivals[row, places[places < sizes[row] - 1]] = -1
    kinds = kinds + (2 * len(graph.relations) * groups).repeat(np.diff(offsets[around.starts]))
    occurs = np.bincount(kinds) > 0
    around = replace(around, edges=replace(around.edges, kinds=(occurs.cumsum(dtype=np.int32) - 1)[kinds]))
    return Batch(relations, groups, around, np.flatnonzero(occurs), anchors, rivals, answers)
