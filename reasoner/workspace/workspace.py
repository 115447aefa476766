"""A folder that holds a graph, or the address of one, with its models, rules and caches."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Self

from reasoner.adapters.sqlite import SqliteStore
from reasoner.adapters.store import Store
from reasoner.distributed import process_group
from reasoner.errors import WorkspaceError
from reasoner.graph import Graph
from reasoner.workspace.database import connect
from reasoner.workspace.files import replacing
from reasoner.workspace.graph_cache import read_graph_cache, write_graph_cache

FORMAT = 1


class Workspace:
    """Nothing is written to the folder until `create` is called."""

    def __init__(self, root: Path):
        self.root = root
        self._manifest = root / "workspace.json"
        self._store: Store | None = None
        self._last_read: tuple[str, Graph] | None = None

    @classmethod
    def open(cls, path: str | PathLike[str] | None = None) -> Self:
        """The workspace at `path`, else at `REASONER_WORKSPACE`, else at `./.reasoner`."""
        root = Path(path or os.environ.get("REASONER_WORKSPACE") or ".reasoner")
        workspace = cls(root.expanduser().absolute())
        if workspace.exists:
            workspace._check_format()
        return workspace

    @property
    def exists(self) -> bool:
        return self._manifest.exists()

    def create(self) -> None:
        """Make the folder and its manifest, unless they are there."""
        if self.root.is_file():
            raise WorkspaceError(f"{self.root} is a file, and a workspace is a folder")
        if not self.exists:
            with replacing(self._manifest) as scratch:
                scratch.write_text(json.dumps({"format": FORMAT}) + "\n")

    @property
    def store(self) -> Store:
        """The workspace's Neo4j database if it has one, and otherwise the embedded store."""
        if self._store is None:
            self._store = connect(self.root) or self.embedded()
        return self._store

    def use(self, store: Store) -> None:
        """Close the store in use, and go on with this one."""
        self.close()
        self._store = store

    def embedded(self) -> SqliteStore:
        """Open the embedded store, whether or not it is the one in use. The caller closes it."""
        self._require()
        return SqliteStore(self.root / "graph.sqlite")

    def graph(self) -> Graph:
        """Everything that is stored. The same object comes back until the store's revision changes."""
        revision = self.store.revision()
        if revision is None:
            return self.store.read()
        if self._last_read is None or self._last_read[0] != revision:
            path = self.root / "cache" / "graph.npz"
            if (graph := read_graph_cache(path, revision)) is None:
                graph = self.store.read()
                write_graph_cache(path, revision, graph)
            self._last_read = revision, graph
        return self._last_read[1]

    @contextmanager
    def lock(self, name: str, patience: float = 0) -> Iterator[None]:
        """Keep other processes from the job of this name, waiting `patience` seconds for one at it.

        The system lets go of a lock when its process dies, so a crash leaves none behind.
        """
        from filelock import FileLock, Timeout

        self._require()
        if not process_group().is_main:  # The main rank holds it for all.
            yield
            return
        try:
            held = FileLock(self.root / "locks" / f"{name}.lock").acquire(patience)
        except Timeout:
            problem = f"another process holds its {name!r} lock; try again when that has finished"
            raise WorkspaceError(f"{self.root} is busy: {problem}") from None
        except OSError as error:
            raise WorkspaceError(f"cannot write to {self.root}: {error.strerror}") from error
        with held:
            yield

    def close(self) -> None:
        """Let go of the store. Using the workspace again connects afresh."""
        if self._store is not None:
            self._store.close()
        self._store = self._last_read = None

    def _require(self) -> None:
        if not self.exists:
            raise WorkspaceError(f"there is no workspace at {self.root}: run `reasoner load` to make one")

    def _check_format(self) -> None:
        try:
            written = int(json.loads(self._manifest.read_bytes())["format"])
        except (ValueError, LookupError, TypeError, OverflowError):
            expected = json.dumps({"format": FORMAT})
            raise WorkspaceError(f"{self._manifest} is damaged: it should hold {expected}") from None
        if written > FORMAT:
            problem = f"has format {written}, and this release reads up to {FORMAT}"
            raise WorkspaceError(f"{self.root} {problem}: upgrade reasoner")
