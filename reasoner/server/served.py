"""The `Reasoner` that a server's requests share."""

import gc
import logging
import time
from collections.abc import Callable
from typing import TypeVar

import numpy as np

from reasoner.api import Reasoner
from reasoner.api.base import restartable
from reasoner.errors import WorkspaceError
from reasoner.fusion.structure import structure_of
from reasoner.runtime import clock
from reasoner.workspace.predictors import PredictorOptions
from reasoner.workspace.snapshot import Snapshot

_log = logging.getLogger(__name__)
_WARMING = 20  # Seconds.
_TIDYING_SHARE = 0.1  # Of the time, at most.
_Result = TypeVar("_Result")


class Served(Reasoner):
    """It also lends its snapshot, for views that are no verbs of the public `Reasoner`."""

    _tidied, _next_tidying = 1, 0.0

    def perform(self, work: Callable[["Served"], _Result]) -> _Result:
        """A request's work, which begins again if what it was about to read has been replaced."""
        try:
            return restartable(work)(self)
        finally:
            self._tidy()

    def snapshot(self) -> Snapshot:
        return self._snapshots.take()

    @property
    def exists(self) -> bool:
        return self._workspace.exists

    def prepare(self) -> None:
        """Predict one row of each relation, commonest first, so that no request waits for its rules.

        A workspace that is missing or damaged gets only a warning, since it can be mended while we serve.
        """
        gc.disable()  # It would walk the rules again and again as they are read.
        try:
            snapshot = self.snapshot()
            atoms, deadline = snapshot.predictor(PredictorOptions()).atoms, clock.now() + _WARMING
            if not atoms.predicts or not snapshot.visible.size:
                return
            structure = structure_of(snapshot.visible)
            for way in sorted(
                range(2 * len(atoms.graph.relations)), key=structure.source_count, reverse=True
            ):
                if clock.now() < deadline:
                    atoms.rows(way, np.zeros(1, np.int64))
        except WorkspaceError as error:
            _log.warning("%s", error)
        finally:
            gc.collect()  # Else the first full collection, which takes long, would fall on some request.
            gc.set_threshold(10_000)
            gc.enable()

    def _tidy(self) -> None:
        """An old snapshot holds large arrays in a few cycles, which would not prompt a collection."""
        if self._snapshots.changes > self._tidied and (started := time.monotonic()) > self._next_tidying:
            self._tidied = self._snapshots.changes
            gc.collect()
            self._next_tidying = started + (time.monotonic() - started) / _TIDYING_SHARE
