"""The entities from which a relation leads back to themselves."""

import numpy as np

from reasoner.graph import Graph, Mask, directed
from reasoner.logic.values.indexes import kept_for_relation, true_facts


@kept_for_relation
def on_cycles(graph: Graph, relation: str) -> Mask:
    """[entities] those that have a fact within their strongly connected component."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    facts, size = true_facts(graph, relation), len(graph.entities)
    span = facts.span(directed(graph.relations.index(relation)))
    heads, tails = facts.keys[span] % size, facts.tails[span]
    links = coo_array((np.ones(len(heads)), (heads, tails)), (size, size))
    _, components = connected_components(links, connection="strong")
    return np.bincount(heads[components[heads] == components[tails]], minlength=size) > 0
