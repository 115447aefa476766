"""Opening and closing, and the state that the groups of verbs share."""

from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from os import PathLike
from pathlib import Path
from typing import ParamSpec, Self, TypeVar

from reasoner.graph import Graph
from reasoner.workspace.artifacts.base import OutdatedError
from reasoner.workspace.snapshot import Snapshots
from reasoner.workspace.workspace import Workspace

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


def restartable(verb: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """Begin again, with a new snapshot, if an artifact was replaced before the verb had read it."""

    @wraps(verb)
    def until_read(*arguments: _Arguments.args, **keywords: _Arguments.kwargs) -> _Result:
        while True:
            with suppress(OutdatedError):
                return verb(*arguments, **keywords)

    return until_read


class Opened:
    def __init__(self, workspace: Workspace, device: str = "auto"):
        self._workspace, self._snapshots = workspace, Snapshots(workspace, device)

    @classmethod
    def open(cls, path: str | PathLike[str] | None = None, *, device: str = "auto") -> Self:
        """Open the workspace at `path`, else at `REASONER_WORKSPACE`, else at `./.reasoner`.

        The folder is made when something is first stored in it. Models run on `device`: auto, cpu or cuda.
        """
        return cls(Workspace.open(path), device)

    @property
    def path(self) -> Path:
        """The workspace's folder."""
        return self._workspace.root

    @property
    def graph(self) -> Graph:
        """Everything that is stored, in every split."""
        return self._snapshots.take().graph

    def close(self) -> None:
        self._snapshots.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()
