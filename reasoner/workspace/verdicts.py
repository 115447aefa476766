"""The file of verdicts, and changing it in one step with the store."""

import json
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self
from uuid import uuid4

import numpy as np

from reasoner.errors import WorkspaceError
from reasoner.graph import Graph
from reasoner.graph.verdicts import NO_VERDICTS, Verdicts, as_row, from_row, places_among
from reasoner.workspace.files import replacing

_log = logging.getLogger(__name__)

_FILE = "verdicts.json"
_STAMP_BYTES = 64
"""They hold a token that no other version of the file has."""


class Witness(NamedTuple):
    """An entity or a fact that a change to the store adds or removes, and so tells whether that was made."""

    names: tuple[str, ...]
    """One identifier, or three."""
    rows: int
    """How many rows the store has for it."""

    @classmethod
    def of(cls, names: tuple[str, ...], stored: Graph) -> Self:
        match names:
            case (head, relation, tail):
                return cls(names, int(np.sum(places_among(stored, [(head, relation, tail)]) >= 0)))
        return cls(names, int(names[0] in stored.entities))


@dataclass(frozen=True)
class Recorded:
    """What the file holds."""

    verdicts: Verdicts = NO_VERDICTS
    pending: tuple[Witness, Verdicts] | None = None
    """The verdicts that take the place of those once the store has changed."""

    def given(self, stored: Graph) -> Verdicts:
        if self.pending is None:
            return self.verdicts
        witness, later = self.pending
        return self.verdicts if Witness.of(witness.names, stored) == witness else later


class VerdictFile:
    """A writer must hold the lock under which the store is changed."""

    def __init__(self, root: Path):
        self._path = root / _FILE
        self._last: tuple[object, Recorded] = None, Recorded()

    def read(self) -> Recorded:
        """The very same object for as long as the file is unchanged."""
        try:
            with self._path.open("rb") as file:
                status, start = os.fstat(file.fileno()), file.read(_STAMP_BYTES)
                if (stamp := (start, status.st_size, status.st_mtime_ns)) != self._last[0]:
                    self._last = stamp, _parsed(json.loads(start + file.read()))
        except (FileNotFoundError, NotADirectoryError):
            self._last = self._last if self._last[0] is None else (None, Recorded())
        except (ValueError, LookupError, TypeError, RecursionError):
            advice = "mend it, restore it, or remove it and lose the verdicts"
            raise WorkspaceError(f"{self._path} is damaged: {advice}") from None
        except OSError as error:
            raise WorkspaceError(f"cannot read {self._path}: {error.strerror}") from error
        return self._last[1]

    def write(self, recorded: Recorded) -> None:
        text = f'{{"revision": "{uuid4().hex}",\n"verdicts": {_listed(recorded.verdicts)}'
        if recorded.pending:
            witness, later = recorded.pending
            text += f',\n"witness": {json.dumps(witness)},\n"pending": {_listed(later)}'
        with replacing(self._path) as scratch:
            scratch.write_text(text + "}\n", encoding="ascii")

    @contextmanager
    def changing(self, old: Verdicts, new: Verdicts, witness: Witness | None) -> Iterator[None]:
        """Have the verdicts change at the moment when the block commits a change to the store.

        The new ones are written ahead, beside the old, and readers choose between the two by the witness.
        So whoever changes the store next must first write down the choice, as this does.
        """
        if new != old and witness:
            self.write(Recorded(old, (witness, new)))
        elif self.read().pending:
            self.write(Recorded(old))
        yield
        try:
            if new != old:
                self.write(Recorded(new))
        except WorkspaceError as error:
            if not witness:
                raise
            _log.debug("The change is made, and only its record is not tidied: %s", error)


def _listed(verdicts: Verdicts) -> str:
    return "[\n" + ",\n".join(map(json.dumps, map(as_row, verdicts.history))) + "\n]"


def _parsed(fields: Any) -> Recorded:
    def verdicts(key: str) -> Verdicts:
        return Verdicts(tuple(map(from_row, fields[key])))

    if "witness" not in fields:
        return Recorded(verdicts("verdicts"))
    (first, *others), rows = fields["witness"]
    witness = Witness(tuple(map(str, (first, *others))), int(rows))
    return Recorded(verdicts("verdicts"), (witness, verdicts("pending")))
