"""Work in pieces that ranks share out, each written down as it ends, so that a killed run can go on."""

import json
import logging
import shutil
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from reasoner.distributed import process_group
from reasoner.errors import WorkspaceError

_log = logging.getLogger(__name__)

Pieces = Mapping[str, Callable[[], Any]]
"""JSON must be able to hold each result."""


class Journal:
    """Its folder's name must be a digest of all that the results depend on. With none, nothing is kept."""

    def __init__(self, folder: Path | None):
        self._folder, self._group = folder, process_group()

    def run(self, pieces: Pieces, on_piece: Callable[[str, float], None]) -> dict[str, Any]:
        """Every result, in order. `on_piece` hears a name, and the share of this rank's work that is done."""
        earlier, done, own = self._read(), {}, self._group.shard(list(pieces))
        if earlier and self._group.is_main:
            _log.info("Going on from an earlier run that was stopped.")
        for name in own:
            done[name] = earlier[name] if name in earlier else self._kept(name, pieces[name]())
            on_piece(name, len(done) / len(own))
        for part in self._group.all_gather_text(json.dumps(done)):
            done |= json.loads(part)
        return {name: done[name] for name in pieces}

    def discard(self) -> None:
        if self._folder is not None and self._group.is_main:
            shutil.rmtree(self._folder, ignore_errors=True)

    def _read(self) -> dict[str, Any]:
        done: dict[str, Any] = {}
        for path in self._folder.glob("*.jsonl") if self._folder else ():
            for line in path.read_bytes().splitlines():
                with suppress(ValueError, TypeError):  # A kill can leave half a line.
                    done.update([json.loads(line)])
        return done

    def _kept(self, name: str, result: Any) -> Any:
        if self._folder is not None:
            try:
                self._folder.mkdir(parents=True, exist_ok=True)
                with (self._folder / f"{self._group.rank}.jsonl").open("a", encoding="utf-8") as file:
                    file.write("\n" + json.dumps([name, result]))
            except OSError as error:
                raise WorkspaceError(f"cannot write to {self._folder}: {error.strerror}") from error
        return result
