"""Opening and closing, and the state that the groups of verbs share."""

from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from os import PathLike
from pathlib import Path
from typing import ParamSpec, Self, TypeVar

from reasoner.errors import OutdatedError
from reasoner.graph import Graph
from reasoner.workspace.snapshot import Snapshots
from reasoner.workspace.workspace import Workspace

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")
_RESTARTS = 20


def restartable(verb: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """Begin again, with a new snapshot, if an artifact or a property changed before the verb had read it."""

    @wraps(verb)
    def until_read(*arguments: _Arguments.args, **keywords: _Arguments.kwargs) -> _Result:
        for _ in range(_RESTARTS):
            with suppress(OutdatedError):
                return verb(*arguments, **keywords)
        return verb(*arguments, **keywords)

    return until_read


class Opened:
    def __init__(self, workspace: Workspace, device: str = "auto"):
        self._workspace, self._snapshots = workspace, Snapshots(workspace, device)

    @classmethod
    def open(cls, path: str | PathLike[str] | None = None, *, device: str = "auto") -> Self:
        """Open a workspace. Its folder is made when something is first stored in it.

        Args:
            path: The folder. By default it is `REASONER_WORKSPACE`, or else `./.reasoner`.
            device: Where models run: auto, cpu or cuda.

        Returns:
            A `Reasoner`, which a `with` block closes at its end.

        Example:
            >>> with Reasoner.open("people") as people:
            ...     people.load([("ada", "knows", "charles")]).added.facts
            1
        """
        return cls(Workspace.open(path), device)

    @property
    def path(self) -> Path:
        """The workspace's folder."""
        return self._workspace.root

    @property
    def graph(self) -> Graph:
        """The stored graph as it is now, with the facts of every split. A rejected one has confidence 0."""
        return self._snapshots.take().graph

    def close(self) -> None:
        """Let go of the store, and of the graph and artifacts in memory. A later call connects again.

        Example:
            >>> kg.close()
        """
        self._snapshots.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()
