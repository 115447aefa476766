"""Opening and closing, and the state that the groups of verbs share."""

from os import PathLike
from pathlib import Path
from typing import Self

from reasoner.grammar import parse, resolve
from reasoner.grammar.definitions import Definitions
from reasoner.grammar.formula import Query
from reasoner.graph import VISIBLE, Graph
from reasoner.pipelines.sources import Sources
from reasoner.workspace.workspace import Workspace


class Opened:
    def __init__(self, workspace: Workspace, device: str = "auto"):
        self._workspace = workspace
        self._sources = Sources(workspace, device)
        self._definitions = Definitions()
        self._last_visible: tuple[Graph, Graph] | None = None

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
        return self._workspace.graph()

    def _visible(self) -> Graph:
        """What queries see. It is the same object, with its indices, until the store changes."""
        graph = self.graph
        if self._last_visible is None or self._last_visible[0] is not graph:
            self._last_visible = graph, graph.up_to(VISIBLE)
        return self._last_visible[1]

    def _resolved(self, query: str) -> Query:
        return resolve(self._definitions.expand(parse(query)), self._visible())

    def close(self) -> None:
        self._workspace.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()
