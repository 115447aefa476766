"""Searching the atomic tensor for its truest missing facts, where they are likeliest to be first."""

import time
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from reasoner.errors import ReasonerError
from reasoner.fusion.structure import Structure
from reasoner.graph import Graph, Ints, directed
from reasoner.logic.atoms import Atoms
from reasoner.logic.results.predictions import Predictions, TopPredictions
from reasoner.progress import OnProgress, Progress

_CELLS = 2**20  # Scored at once.
_MOST_HEADS = 2**16  # Of one relation: no search lasts long enough to reach more.
_PATIENCE = 10**8  # A search ends after this many cells in a row have added nothing.
_MOST = 10**6


@dataclass(frozen=True)
class Wanted:
    relation: int | None = None
    entity: int | None = None
    top: int = 20
    min_score: float = 0.0
    seconds: float = 60.0

    def __post_init__(self) -> None:
        if not 0 <= self.top <= _MOST:
            raise ReasonerError(f"top must be from 0 to {_MOST:,}, not {self.top}")
        if not 0 <= self.min_score <= 1:
            raise ReasonerError(f"the least score must be from 0 to 1, not {self.min_score}")
        if not (self.top or self.min_score):
            raise ReasonerError("every pair of entities has some score: to list all, give a least score")
        if not self.seconds > 0:
            raise ReasonerError(f"the timeout must be above 0, not {self.seconds}")


class _Batch(NamedTuple):
    promise: float
    relation: int
    heads: Ints


def prospect(name: str, atoms: Atoms, wanted: Wanted, progress: OnProgress) -> Predictions:
    """A fact is scored from one end: the entity's, or else the end with fewer entities."""
    graph, started = atoms.graph, time.monotonic()
    best, size = TopPredictions(atoms, wanted.top or _MOST, wanted.min_score), len(graph.entities)
    batches, fruitless, done = _batches(graph, wanted), 0, 0
    for done, (_, relation, heads) in enumerate(batches, 1):
        table = atoms.dense(relation, heads)
        if wanted.entity is not None and relation % 2:
            table[:, wanted.entity] = 0  # The other direction has this cell.
        rows, tails = np.nonzero(table >= best.bar)
        added = best.offer(relation, heads[rows], tails, table[rows, tails])
        fruitless = 0 if added else fruitless + table.size
        spent = (time.monotonic() - started) / wanted.seconds
        progress(Progress("Predicting", min(1, max(spent, done / len(batches)))))
        if spent > 1 or (fruitless > _PATIENCE and wanted.entity is None):
            break
    exact = done == len(batches) and (wanted.entity is not None or size <= _MOST_HEADS)
    return Predictions(name, tuple(best.found()), exact)


def _batches(graph: Graph, wanted: Wanted) -> list[_Batch]:
    relations = range(len(graph.relations)) if wanted.relation is None else [wanted.relation]
    structure, batches = Structure(graph), []
    size = max(1, min(64, _CELLS // max(1, len(graph.entities))))
    for ways in ((directed(each), directed(each, backwards=True)) for each in relations):
        if wanted.entity is not None:
            heads = np.array([wanted.entity])
            batches += [_Batch(structure.promise(way)[wanted.entity], way, heads) for way in ways]
            continue
        way = min(ways, key=structure.players)
        promise = structure.promise(way)
        order = np.argsort(-promise, kind="stable")[:_MOST_HEADS]
        batches += [
            _Batch(promise[order[at]], way, order[at : at + size]) for at in range(0, len(order), size)
        ]
    return sorted(batches, key=lambda batch: -batch.promise)
