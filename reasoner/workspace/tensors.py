"""An atomic tensor built in full on disk: a file for each directed relation, read where it is needed."""

import logging
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from reasoner.distributed import process_group
from reasoner.gpu.tensor import AtomicTensor
from reasoner.graph import Ints
from reasoner.graph.arrays import offsets_of
from reasoner.logic.atoms import Rows
from reasoner.progress import OnProgress, Progress
from reasoner.workspace.files import replacing

_log = logging.getLogger(__name__)


class BuiltTensor:
    """The folder's name must be a digest of all that the truth values depend on."""

    def __init__(self, folder: Path):
        self.folder = folder

    def build(self, tensor: AtomicTensor, progress: OnProgress) -> None:
        """Write the relations that are not there yet, so that a build can be stopped and taken up again."""
        relations = process_group().shard(range(2 * len(tensor.graph.relations)))
        for done, relation in enumerate(relations, 1):
            if self.rows(relation, np.zeros(1, np.int64)) is None:
                with replacing(self._path(relation)) as scratch:
                    scratch.write_bytes(save(vars(tensor.whole_relation(relation))))
            progress(Progress("Building the tensor", done / len(relations)))
        process_group().barrier()

    def rows(self, relation: int, heads: Ints) -> Rows | None:
        """Some rows, or None if the relation's file is missing or damaged."""
        try:
            with safe_open(self._path(relation), "np") as file:
                offsets = file.get_tensor("offsets")
                starts, stops = offsets[heads], offsets[heads + 1]
                spans = [
                    slice(*each)
                    for each in zip(starts.tolist(), stops.tolist(), strict=True)
                    if each[0] < each[1]
                ]
                tails, truths = (
                    np.concatenate([np.zeros(0, kind), *(file.get_slice(name)[span] for span in spans)])
                    for name, kind in (("tails", np.int32), ("truths", np.float64))
                )
                return Rows(offsets_of(stops - starts), tails, truths, file.get_tensor("rest")[heads])
        except FileNotFoundError:
            return None
        except SafetensorError as error:
            _log.debug("Not using %s: %s", self._path(relation), error)
            return None

    def _path(self, relation: int) -> Path:
        return self.folder / f"{relation}.safetensors"
