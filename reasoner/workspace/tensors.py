"""An atomic tensor built in full on disk: a file for each directed relation, read where it is needed."""

import logging
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from reasoner.graph import Ints
from reasoner.graph.arrays import offsets_of
from reasoner.logic.atoms import Rows
from reasoner.workspace.files import replacing

_log = logging.getLogger(__name__)


class BuiltTensor:
    """The folder's name must be a digest of all that the truth values depend on."""

    def __init__(self, folder: Path):
        self.folder = folder

    def write(self, relation: int, rows: Rows) -> None:
        with replacing(self._path(relation)) as scratch:
            scratch.write_bytes(save(vars(rows)))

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
