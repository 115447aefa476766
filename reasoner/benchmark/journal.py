"""What a benchmark has finished, written as it goes, so that a killed run goes on where it was."""

import json
import logging
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

_log = logging.getLogger(__name__)


class Journal:
    """Its file's name must be a digest of all that the results depend on. With no file, nothing is kept."""

    def __init__(self, path: Path | None):
        self._path = path
        self._done: dict[str, Any] = {}
        if path is not None and path.exists():
            for line in path.read_bytes().splitlines():
                with suppress(ValueError, TypeError):  # A kill can leave half a line.
                    self._done.update([json.loads(line)])
            _log.info("Going on from an earlier run that was stopped.")

    def once(self, name: str, work: Callable[[], Any]) -> Any:
        """The result of a piece of work, which JSON must be able to hold."""
        if name not in self._done:
            self._done[name] = work()
            if self._path is not None:
                self._path.parent.mkdir(parents=True, exist_ok=True)
                with self._path.open("a") as file:
                    file.write("\n" + json.dumps([name, self._done[name]]))
        return self._done[name]

    def discard(self) -> None:
        if self._path is not None:
            self._path.unlink(missing_ok=True)
