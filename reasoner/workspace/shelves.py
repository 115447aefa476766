"""What a workspace has learned: a folder for each kind, and a file for each name. Listing needs no torch."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from reasoner.errors import ReasonerError, WorkspaceError
from reasoner.workspace.workspace import Workspace

NO_MODEL = "facts"
"""What `--use` takes to predict nothing."""


@dataclass(frozen=True)
class Shelf:
    noun: str
    folder: str
    suffix: str
    maker: str
    """The command that fills it."""

    def files(self, workspace: Workspace) -> list[Path]:
        return by_age((workspace.root / self.folder).glob(f"[!.]*{self.suffix}"))

    def names(self, workspace: Workspace) -> list[str]:
        """From the oldest to the newest."""
        return [path.stem for path in self.files(workspace)]

    def place(self, workspace: Workspace, name: str) -> Path:
        """Where to save under a name, which no other shelf may have."""
        if not re.fullmatch(r"\w[\w.-]{0,99}", name) or name == NO_MODEL:
            raise ReasonerError(
                f"{name!r} cannot name a {self.noun}: use letters, digits, '.', '-' and '_', and not 'facts'"
            )
        for other in SHELVES:
            if other is not self and name in other.names(workspace):
                raise ReasonerError(f"a {other.noun} is named {name!r}: choose another name")
        return workspace.root / self.folder / f"{name}{self.suffix}"

    def existing(self, workspace: Workspace, name: str | None = None) -> Path:
        """The file of that name or, with no name, the newest."""
        files = {path.stem: path for path in self.files(workspace)}
        if not files:
            raise WorkspaceError(f"there is no {self.noun} yet: run `reasoner {self.maker}`")
        if name is not None and name not in files:
            raise WorkspaceError(
                f"there is no {self.noun} named {name!r}; there are: {', '.join(sorted(files))}"
            )
        return files[name or list(files)[-1]]


MODELS = Shelf("model", "models", ".safetensors", "train")
RULE_SETS = Shelf("rule set", "rules", ".rules", "mine")
FUSIONS = Shelf("fusion", "fusions", ".safetensors", "fuse")
SHELVES = MODELS, RULE_SETS, FUSIONS


def by_age(paths: Iterable[Path]) -> list[Path]:
    """From the oldest to the newest."""
    return sorted(paths, key=lambda path: (path.stat().st_mtime_ns, path.name))
