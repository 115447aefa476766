"""The container of models and fusions: safetensors with a JSON record. It holds no code and no pickle."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from reasoner.errors import WorkspaceError
from reasoner.workspace.files import replacing

FORMAT = 2
"""Format 1 has no scaling in a model, and no ceiling in a fusion."""


@dataclass(frozen=True)
class TensorFile:
    path: Path
    record: dict[str, Any]

    def tensors(self, prefix: str = "") -> dict[str, NDArray[Any]]:
        """Those whose names start with a prefix, by the rest of their names.

        They are read, not mapped: Windows would not let a mapped file be replaced or deleted.
        """
        with safe_open(self.path, "np", backend="pread") as file:
            names = file.keys()
            return {name[len(prefix) :]: file.get_tensor(name) for name in names if name.startswith(prefix)}


def write_tensors(path: Path, record: Mapping[str, Any], tensors: Mapping[str, NDArray[Any]]) -> None:
    with replacing(path) as scratch:
        scratch.touch()
        usual = scratch.stat().st_mode
        try:
            save_file(
                {name: np.asarray(each, order="C") for name, each in tensors.items()},
                scratch,
                {"reasoner": json.dumps({"format": FORMAT, **record})},
            )
        except SafetensorError as error:
            raise OSError(error) from error
        # safetensors puts a private file in that one's place. Not every file system has modes to change.
        with suppress(OSError):
            scratch.chmod(usual)


@contextmanager
def reading(path: Path, command: str) -> Iterator[TensorFile]:
    """Whatever the block cannot make sense of is reported as damage, with the command that mends it."""
    try:
        with safe_open(path, "np", backend="pread") as file:
            record = json.loads(file.metadata()["reasoner"])
        if record["format"] > FORMAT:
            raise WorkspaceError(f"{path} is from a newer release: upgrade reasoner")
        yield TensorFile(path, record)
    except (SafetensorError, ValueError, LookupError, TypeError, RuntimeError) as error:
        raise WorkspaceError(f"{path} is damaged ({error}): drop it, or run `reasoner {command}`") from None
