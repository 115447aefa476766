"""The likeliest missing facts, by a best-first search of the atomic tensor's rows."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from reasoner.adapters.store import Written
from reasoner.errors import ReasonerError, WorkspaceError
from reasoner.fusion.structure import structure_of
from reasoner.graph import Graph, Ints, directed
from reasoner.logic.results.predictions import Barred, Predictions, TopPredictions
from reasoner.pipelines.inspecting.checking import breaking
from reasoner.progress import OnProgress, Progress
from reasoner.runtime import clock
from reasoner.workspace.predictors import Predictor, PredictorOptions
from reasoner.workspace.snapshot import Snapshot

_CELLS = 2**20  # Scored at once.
_MOST_HEADS = 2**16  # Of one relation: no search lasts long enough to reach more.
_PATIENCE = 10**8  # A search ends after this many cells in a row have added nothing.
_GRACE = 1.1  # So that what is waiting when the time is up can still be scored from its other end.
_MOST = 10**6


@dataclass(frozen=True)
class PredictOptions:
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
    prior: float
    relation: int
    heads: Ints


def predict(
    snapshot: Snapshot, use: str | None, options: PredictOptions, write: bool, progress: OnProgress
) -> Predictions:
    predictor = snapshot.predictor(PredictorOptions(use))
    if not predictor.atoms.predicts:
        raise WorkspaceError("stored facts alone predict nothing: run `reasoner train` or `reasoner mine`")
    found = best_first(predictor, options, progress, breaking(snapshot))
    if write:
        rows = [Written(each.head, each.relation, each.tail, each.score, found.model) for each in found]
        snapshot.workspace.store.write_predictions(rows)
    return found


def best_first(
    predictor: Predictor, options: PredictOptions, progress: OnProgress, barred: Barred | None = None
) -> Predictions:
    """Facts are looked for from one end: the entity's, or else the end with fewer entities."""
    atoms, graph, started = predictor.atoms, predictor.atoms.graph, clock.now()
    best = TopPredictions(
        atoms, options.top or _MOST, options.min_score, barred, started + _GRACE * options.seconds
    )
    batches, fruitless, done = _batches(graph, options), 0, 0
    for done, (_, relation, heads) in enumerate(batches, 1):
        table = atoms.dense(relation, heads)
        if options.entity is not None and relation % 2:
            table[:, options.entity] = 0  # The other direction has this cell.
        rows, tails = np.nonzero(table >= best.least)
        added = best.offer(relation, heads[rows], tails, table[rows, tails])
        fruitless = 0 if added else fruitless + table.size
        spent = (clock.now() - started) / options.seconds
        progress(Progress("Predicting", min(1, max(spent, done / len(batches)))))
        if spent > 1 or (fruitless > _PATIENCE and options.entity is None):
            break
    in_reach = options.entity is not None or len(graph.entities) <= _MOST_HEADS
    found = tuple(best.found())
    return Predictions(predictor.name, found, best.exact and in_reach and done == len(batches))


def _batches(graph: Graph, options: PredictOptions) -> list[_Batch]:
    relations = range(len(graph.relations)) if options.relation is None else [options.relation]
    structure, batches = structure_of(graph), []
    size = max(1, min(64, _CELLS // max(1, len(graph.entities))))
    for ways in ((directed(each), directed(each, backwards=True)) for each in relations):
        if options.entity is not None:
            heads = np.array([options.entity])
            batches += [_Batch(structure.prior(way)[options.entity], way, heads) for way in ways]
            continue
        way = min(ways, key=structure.source_count)
        prior = structure.prior(way)
        order = np.argsort(-prior, kind="stable")[:_MOST_HEADS]
        batches += [_Batch(prior[order[at]], way, order[at : at + size]) for at in range(0, len(order), size)]
    return sorted(batches, key=lambda batch: -batch.prior)
