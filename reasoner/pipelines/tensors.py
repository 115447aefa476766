"""Building a predictor's whole atomic tensor ahead of its queries."""

import shutil
from pathlib import Path

import numpy as np

from reasoner.distributed import process_group
from reasoner.errors import ReasonerError
from reasoner.gpu.tensor import AtomicTensor
from reasoner.progress import OnProgress, Progress
from reasoner.workspace.predictors import PredictorOptions
from reasoner.workspace.snapshot import Snapshot
from reasoner.workspace.tensors import BuiltTensor


def build_tensor(snapshot: Snapshot, use: str | None, progress: OnProgress) -> Path:
    """Write the relations that are not there yet, so that a build can be stopped and taken up again."""
    predictor = snapshot.predictor(PredictorOptions(use))
    if not isinstance(predictor.atoms, AtomicTensor) or predictor.key is None:
        raise ReasonerError(f"{predictor.name!r} is not a trained model, so it has no tensor to build")
    built = BuiltTensor(snapshot.setting(snapshot.visible).tensors / predictor.key)
    relations = process_group().shard(range(2 * len(snapshot.graph.relations)))
    with snapshot.workspace.lock("tensor"):
        for done, relation in enumerate(relations, 1):
            if built.rows(relation, np.zeros(1, np.int64)) is None:
                built.write(relation, predictor.atoms.whole_relation(relation))
            progress(Progress("Building the tensor", done / len(relations)))
        process_group().barrier()
        # This predictor's others were built on earlier facts.
        for stale in set(built.folder.parent.glob(f"{predictor.key.partition('-')[0]}-*")) - {built.folder}:
            shutil.rmtree(stale, ignore_errors=True)
    return built.folder
