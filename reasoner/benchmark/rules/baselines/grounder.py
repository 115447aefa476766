"""From bodies to the pairs that they connect, by the miner's own search."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy import sparse

from reasoner.graph import Floats, Ints, Mask
from reasoner.graph.paths import Body
from reasoner.rules.clause import chain
from reasoner.rules.grounding.edges import Edges
from reasoner.rules.grounding.plans import Plans
from reasoner.rules.grounding.scoring import worth
from reasoner.rules.grounding.search import Limits, ground
from reasoner.rules.model import Features


@dataclass(frozen=True, eq=False)
class Pairs:
    heads: Ints
    tails: Ints
    truths: sparse.csr_array
    """[pairs, bodies] g: the truth of the body's best path, times what its number of paths is worth."""

    def __getitem__(self, rows: Mask) -> "Pairs":
        return Pairs(self.heads[rows], self.tails[rows], self.truths[rows])


@dataclass(frozen=True, eq=False)
class Grounder:
    """Searches for each body once, however many relations and rounds ask for it."""

    edges: Edges
    features: Features
    _found: dict[Body, tuple[Ints, Floats]] = field(default_factory=dict)
    """A body's pairs, as head × entities + tail, and its truth for each."""

    def pairs(self, relation: str, bodies: Sequence[Body]) -> Pairs:
        """The pairs that at least one of the bodies connects."""
        if new := [body for body in bodies if body not in self._found]:
            plans = Plans.of([chain(relation, body) for body in new], self.edges)
            for place, (body, opening) in enumerate(zip(new, plans.openings(self.edges), strict=True)):
                self._found[body] = self._search(plans[np.array([place])], self.edges.members(opening))
        keys, truths = zip(*(self._found[body] for body in bodies), strict=True)
        distinct, rows = np.unique(np.concatenate(keys), return_inverse=True)
        columns = np.repeat(np.arange(len(bodies)), [len(each) for each in keys])
        matrix = sparse.csr_array((np.concatenate(truths), (rows, columns)), (len(distinct), len(bodies)))
        return Pairs(distinct // self.edges.root, distinct % self.edges.root, matrix)

    def _search(self, plan: Plans, sources: Ints) -> tuple[Ints, Floats]:
        keys, truths = [np.zeros(0, np.int64)], [np.zeros(0)]
        for found in ground(self.edges, plan, sources, Limits()):
            keys.append((sources[found.rows] * self.edges.root + found.tails)[found.pairs])
            truths.append(found.truths * worth(found.paths, self.features))
        return np.concatenate(keys), np.concatenate(truths).astype(np.float32)
