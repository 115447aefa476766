"""Missing facts that rules predict, and those that a scorer lends them as edges."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from reasoner.graph import directed
from reasoner.graph.arrays import owners
from reasoner.logic.atoms import Atoms, Evidence
from reasoner.rules.model import Predicted

if TYPE_CHECKING:
    from reasoner.rules.atoms import RuleAtoms

_ALL_ROWS = 100_000
"""Up to this many rows, a scorer is asked about every entity, and above it about a relation's subjects."""
_EDGES_A_ROW = 3
_FAINTEST = 0.1


@dataclass(frozen=True)
class RulePrediction:
    head: str
    relation: str
    tail: str
    score: float
    _atoms: Atoms = field(repr=False, compare=False)

    @property
    def evidence(self) -> tuple[Evidence, ...]:
        """The rules behind it, each with the path that it followed."""
        graph = self._atoms.graph
        ends = map(graph.entities.index, (self.head, self.tail))
        return self._atoms.evidence(directed(graph.relations.index(self.relation)), *ends)


def likeliest(atoms: "RuleAtoms", top: int, min_score: float) -> list[RulePrediction]:
    graph, everyone = atoms.graph, np.arange(len(atoms.graph.entities))
    ids, found = graph.entities.ids, []
    for index, relation in enumerate(graph.relations):
        for heads, tails, truths in atoms.predictions(directed(index), everyone):
            new = np.flatnonzero((truths > 0) & (truths >= min_score))
            new = new[graph.adjacency.locate(directed(index), heads[new], tails[new]) < 0]
            found += [
                RulePrediction(ids[heads[i]], relation, ids[tails[i]], float(truths[i]), atoms)
                for i in new[np.argsort(-truths[new], kind="stable")[: top or None]]
            ]
            if 0 < top <= len(found):
                found = sorted(found, key=lambda each: -each.score)[:top]
                min_score = found[-1].score
    return sorted(found, key=lambda each: -each.score)


def predicted_edges(atoms: Atoms, keep_on: Callable[[float], bool]) -> Predicted:
    """The truest few edges of each row that are not stored, for as long as `keep_on(share done)` allows."""
    graph, stored = atoms.graph, atoms.graph.adjacency
    ids, relations, everyone = graph.entities.ids, 2 * len(graph.relations), np.arange(len(graph.entities))
    edges: list[tuple[str, str, str, float]] = []
    for relation in range(relations):
        few = relations * len(everyone) <= _ALL_ROWS
        sources = everyone if few else everyone[stored.degrees(relation, everyone) > 0]
        for heads in np.split(sources, range(512, len(sources), 512)):
            if not keep_on(relation / relations):
                return edges
            rows = atoms.rows(relation, heads)
            starts = heads[owners(rows.offsets)]
            new = np.flatnonzero(
                (rows.truths >= _FAINTEST) & (stored.locate(relation, starts, rows.tails) < 0)
            )
            new = new[np.lexsort((-rows.truths[new], starts[new]))]
            for i in new[np.arange(len(new)) - starts[new].searchsorted(starts[new]) < _EDGES_A_ROW]:
                head, tail = (ids[starts[i]], ids[rows.tails[i]])[:: -1 if relation % 2 else 1]
                edges.append((head, graph.relations.ids[relation // 2], tail, float(rows.truths[i])))
    return edges
