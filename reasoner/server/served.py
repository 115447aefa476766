"""The `Reasoner` that a server's requests share."""

import gc
import logging

import numpy as np

from reasoner.api import Reasoner
from reasoner.errors import WorkspaceError
from reasoner.fusion.structure import structure_of
from reasoner.runtime import clock
from reasoner.workspace.predictors import PredictorOptions
from reasoner.workspace.snapshot import Snapshot

_log = logging.getLogger(__name__)
_WARMING = 20  # Seconds.


class Served(Reasoner):
    """It also lends its snapshot, for views that are no verbs of the public `Reasoner`."""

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
