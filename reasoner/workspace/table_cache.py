"""Models' tables on disk. They are mapped into memory, so a process need neither make nor read them."""

import logging
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from reasoner.errors import WorkspaceError
from reasoner.workspace.files import replacing

_log = logging.getLogger(__name__)
Bytes = NDArray[np.uint8]


def kept_table(folder: Path, size: int, make: Callable[[], Bytes]) -> Bytes:
    """The folder's name must be a digest of all that the table depends on."""
    path = folder / "table.npy"
    with suppress(Exception):  # A damaged header can raise anything.
        mapped = np.load(path, mmap_mode="r", allow_pickle=False)
        if (mapped.shape, mapped.dtype) == ((size,), np.uint8):
            return np.asarray(mapped)
    table = make()
    try:
        with replacing(path) as scratch:
            np.save(scratch, table)
    except WorkspaceError as error:  # A full or read-only disk only makes next time slower.
        _log.debug("Not keeping %s: %s", path, error)
    return table
