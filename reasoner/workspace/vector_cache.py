"""Sentence vectors on disk, by the content of their text. So a text is encoded once, whoever has it."""

import hashlib
import logging
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from reasoner.errors import WorkspaceError
from reasoner.gpu.devices import pick_device
from reasoner.graph import Floats, Ints
from reasoner.models.sentences import encode
from reasoner.progress import OnProgress, Progress, silent
from reasoner.workspace.digests import digest
from reasoner.workspace.files import replacing

_log = logging.getLogger(__name__)
_CHUNK = 2048  # Texts in a file, and so the most that Ctrl-C loses.
_MOST_FILES = 64


class VectorCache:
    """Those of one encoder."""

    def __init__(self, cache: Path, encoder: str):
        self._folder, self._encoder = cache / "vectors" / digest(encoder), encoder

    def vectors(self, texts: Sequence[str], device: str, progress: OnProgress = silent) -> Floats:
        """[texts, dim]. Only the texts that are new need the encoder."""
        hashes = (hashlib.blake2b(each.encode(errors="replace"), digest_size=8).digest() for each in texts)
        wanted, parts = np.frombuffer(b"".join(hashes), np.int64), self._read()
        distinct, firsts = np.unique(wanted, return_index=True)
        new = firsts[~np.isin(distinct, np.concatenate([wanted[:0], *(keys for keys, _ in parts)]))]
        if len(new):
            _log.info("Encoding the text of %s entities, which is done once.", f"{len(new):,}")
        for start in range(0, len(new), _CHUNK):
            progress(Progress("Encoding text", start / len(new)))
            some = new[start : start + _CHUNK]
            parts.append(
                (wanted[some], encode(self._encoder, [texts[at] for at in some], pick_device(device)))
            )
            self._write(*parts[-1])
        keys, vectors = map(np.concatenate, zip(*parts, strict=True))
        order = keys.argsort()
        return np.asarray(vectors[order[keys.searchsorted(wanted, sorter=order)]])

    def _read(self) -> list[tuple[Ints, Floats]]:
        """A damaged file is passed over. Many files become one."""
        paths, parts = sorted(self._folder.glob("[!.]*.safetensors")), list[tuple[Ints, Floats]]()
        for path in paths:
            with suppress(OSError, SafetensorError, KeyError):
                arrays = load_file(path)
                parts.append((arrays["keys"], arrays["vectors"]))
        if len(parts) > _MOST_FILES and self._write(*map(np.concatenate, zip(*parts, strict=True))):
            for path in paths:
                with suppress(OSError):
                    path.unlink()
        return parts

    def _write(self, keys: Ints, vectors: Floats) -> bool:
        try:
            with replacing(self._folder / f"{digest(keys.tobytes())}.safetensors") as scratch:
                scratch.write_bytes(save({"keys": keys, "vectors": vectors}))
        except WorkspaceError as error:  # A full or read-only disk only makes next time slower.
            _log.debug("Not keeping vectors in %s: %s", self._folder, error)
            return False
        return True
