"""Which roles each entity has: its types, and the directed relations that leave it."""

import numpy as np

from reasoner.graph import Floats, Graph, Ints
from reasoner.graph.arrays import offsets_of, order_by, owners, run_starts, spans

Entities = Ints | slice
EVERYONE = slice(None)


class Roles:
    """A sparse matrix of [entities, roles]. SciPy's would take a query a tenth of a second to import."""

    def __init__(self, graph: Graph):
        facts, self.relations = graph.adjacency, 2 * len(graph.relations)
        relations, heads = np.divmod(facts.keys[run_starts(facts.keys)], max(1, facts.entities))
        holders = np.concatenate([heads, graph.typings[:, 0]])
        roles = np.concatenate([relations, self.relations + graph.typings[:, 1]])
        order = order_by(holders)
        self._holders, self._roles = holders[order], roles[order]
        self.counts = np.bincount(holders, minlength=facts.entities)
        """[entities] how many each has."""
        self.holders = np.bincount(roles, minlength=self.relations + len(graph.types))
        """[roles] how many have each. The directed relations come first."""
        self._offsets = offsets_of(self.counts)

    def of(self, entities: Entities) -> tuple[Ints, Ints]:
        """The position of an entity, and one of its roles."""
        if isinstance(entities, slice):
            return self._holders, self._roles
        offsets, places = spans(self._offsets[entities], self._offsets[entities + 1])
        return owners(offsets), self._roles[places]

    def held_by(self, entities: Ints) -> Ints:
        """[roles] how many of some entities have each."""
        return np.bincount(self.of(entities)[1], minlength=len(self.holders))

    def sums(self, values: Floats | Ints, entities: Entities) -> Floats:
        """For each entity, the sum of the values of its roles."""
        places, roles = self.of(entities)
        return np.bincount(places, values[roles], len(self.counts[entities])).astype(np.float32)
