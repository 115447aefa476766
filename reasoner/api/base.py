"""Opening and closing, and the state that the groups of verbs share."""

from os import PathLike
from typing import Self

from reasoner.graph import Graph
from reasoner.workspace.workspace import Workspace


class Opened:
    def __init__(self, workspace: Workspace):
        self._workspace = workspace

    @classmethod
    def open(cls, path: str | PathLike[str] | None = None) -> Self:
        """Open the workspace at `path`, else at `REASONER_WORKSPACE`, else at `./.reasoner`.

        The folder is made when something is first stored in it.
        """
        return cls(Workspace.open(path))

    @property
    def graph(self) -> Graph:
        """Everything that is stored, in every split."""
        return self._workspace.graph()

    def close(self) -> None:
        self._workspace.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()
