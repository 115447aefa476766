"""Missing facts that rules predict, and those that a scorer lends them as edges."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from reasoner.errors import ReasonerError
from reasoner.graph import directed
from reasoner.graph.arrays import owners
from reasoner.logic.atoms import Atoms
from reasoner.logic.results.predictions import Prediction, TopPredictions
from reasoner.rules.model import Predicted

if TYPE_CHECKING:
    from reasoner.rules.atoms import RuleAtoms

_ALL_ROWS = 100_000
"""Up to this many rows, a scorer is asked about every entity, and above it about a relation's subjects."""
_EDGES_A_ROW = 3
_FAINTEST = 0.1


def likeliest(atoms: "RuleAtoms", top: int, min_score: float) -> list[Prediction]:
    best, everyone = TopPredictions(atoms, top, min_score), np.arange(len(atoms.graph.entities))
    for relation in map(directed, range(len(atoms.graph.relations))):
        for chunk in atoms.predictions(relation, everyone):
            best.offer(relation, *chunk)
    return best.found()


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
            if not np.isfinite(rows.truths).all():
                raise ReasonerError("the model that rules follow gave a score that is not a finite number")
            starts = heads[owners(rows.offsets)]
            new = np.flatnonzero(
                (rows.truths >= _FAINTEST) & (stored.locate(relation, starts, rows.tails) < 0)
            )
            new = new[np.lexsort((-rows.truths[new], starts[new]))]
            for i in new[np.arange(len(new)) - starts[new].searchsorted(starts[new]) < _EDGES_A_ROW]:
                head, tail = (ids[starts[i]], ids[rows.tails[i]])[:: -1 if relation % 2 else 1]
                edges.append((head, graph.relations.ids[relation // 2], tail, float(rows.truths[i])))
    return edges
