"""A folder that holds a graph, or the address of one, with its models, rules and caches."""

import json
import logging
import os
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import asdict, dataclass, field
from os import PathLike
from pathlib import Path
from typing import Self

from reasoner.adapters.sqlite import SqliteStore
from reasoner.adapters.store import Store
from reasoner.distributed import process_group
from reasoner.errors import OutdatedError, WorkspaceError
from reasoner.graph import Graph, Split
from reasoner.runtime.supervision import checkpoint
from reasoner.workspace.database import (
    ADDRESS_FILE,
    Address,
    AskPassword,
    open_store,
    read_address,
    write_address,
)
from reasoner.workspace.files import replacing
from reasoner.workspace.graph_cache import GRAPH_CACHE, read_graph_cache, write_graph_cache
from reasoner.workspace.verdicts import VerdictFile

_log = logging.getLogger(__name__)

FORMAT = 2
"""Format 2 adds properties and verdicts, which a release of format 1 would pass over in silence."""
PATIENCE_SECONDS = 60


@dataclass
class Manifest:
    format: int = FORMAT
    neo4j: bool = False
    """Whether the graph has been moved to Neo4j, so that a lost address is noticed."""
    artifacts: dict[str, str] = field(default_factory=dict)
    """The name and the digest of each, from the first saved to the last."""
    ranking: list[str] = field(default_factory=list)
    """The digests of the models and rule sets that were last compared on held-out facts, best first."""


class Workspace:
    """Nothing is written to the folder until `create` is called."""

    def __init__(self, root: Path, ask_password: AskPassword | None = None):
        self.root, self.cache, self.ask_password = root, root / "cache", ask_password
        self._manifest, self._embedded = root / "workspace.json", root / "graph.sqlite"
        self.verdicts = VerdictFile(root)
        self._connecting = threading.RLock()
        self._connected: tuple[Address | None, Store] | None = None

    @classmethod
    def open(cls, path: str | PathLike[str] | None = None, ask_password: AskPassword | None = None) -> Self:
        """The workspace at `path`, else at `REASONER_WORKSPACE`, else at `./.reasoner`."""
        root = Path(path or os.environ.get("REASONER_WORKSPACE") or ".reasoner")
        workspace = cls(root.expanduser().absolute(), ask_password)
        workspace.manifest()
        return workspace

    @property
    def exists(self) -> bool:
        return self._manifest.exists()

    @property
    def has_store(self) -> bool:
        return self.exists and self._missing() is None

    def create(self) -> None:
        """Make the folder, its manifest and an embedded store, unless it has a store.

        An older workspace takes the present format here, before anything of that format is stored in it.
        """
        if self.root.is_file():
            raise WorkspaceError(f"{self.root} is a file, and a workspace is a folder")
        if self.has_store and self.manifest().format == FORMAT:
            return
        with self._connecting, self.amending() as manifest:
            if self.has_store:
                return
            self.close()
            if self.exists and (missing := self._missing()):
                _log.warning("%s is missing: going on without the facts that it held.", missing)
            SqliteStore(self._embedded).close()
            manifest.neo4j = False

    def manifest(self) -> Manifest:
        try:
            fields = json.loads(self._manifest.read_bytes())
            written = Manifest(int(fields["format"]), bool(fields.get("neo4j")))
            if written.format <= FORMAT:
                written.artifacts = {name: str(each) for name, each in fields.get("artifacts", {}).items()}
                written.ranking = list(map(str, fields.get("ranking", ())))
                return written
        except (FileNotFoundError, NotADirectoryError):
            return Manifest()
        except (ValueError, LookupError, TypeError, AttributeError, OverflowError):
            expected = json.dumps({"format": FORMAT})
            raise WorkspaceError(f"{self._manifest} is damaged: it should hold {expected}") from None
        problem = f"has format {written.format}, and this release reads up to {FORMAT}"
        raise WorkspaceError(f"{self.root} {problem}: upgrade reasoner")

    @contextmanager
    def amending(self) -> Iterator[Manifest]:
        """Give the manifest, which nobody else changes meanwhile, and write it back in the present format."""
        with self._holding("manifest", PATIENCE_SECONDS):
            yield (manifest := self.manifest())
            manifest.format = FORMAT
            with replacing(self._manifest) as scratch:
                scratch.write_text(json.dumps(asdict(manifest), indent=2) + "\n")

    @property
    def store(self) -> Store:
        """The workspace's Neo4j database if it has one, and otherwise the embedded store."""
        with self._connecting:
            self._require()
            if missing := self._missing():
                self.close()
                raise WorkspaceError(f"{missing} is missing: restore it, or load or attach the graph again")
            address = read_address(self.root)
            if self._connected is None or self._connected[0] != address:
                self.close()
                store = address and open_store(self.root, address, None, self.ask_password)
                self._connected = address, store or SqliteStore(self._embedded)
            return self._connected[1]

    def switch(self, address: Address, store: Store) -> None:
        """Keep the graph in a Neo4j database from now on, to which `store` is connected."""
        with self._connecting, self.amending() as manifest:
            write_address(self.root, address)
            self.close()
            self._connected, manifest.neo4j = (address, store), True

    def read_graph(self, since: Split = Split.TRAIN) -> Graph:
        """What is stored, from the cache if that has the store's revision. Earlier splits may be left out."""
        store, path = self.store, self.cache / GRAPH_CACHE
        if (graph := read_graph_cache(path, revision := store.revision())) is not None:
            with suppress(OutdatedError):
                return store.with_properties(graph, revision)
        graph = store.read(since)
        if since == Split.TRAIN:
            write_graph_cache(path, revision, graph)
        return graph

    def forget_graph(self) -> None:
        """Delete the cache of an earlier revision, which nothing would read, but which names what is gone."""
        with suppress(OSError):
            (self.cache / GRAPH_CACHE).unlink()

    @contextmanager
    def lock(self, name: str, patience: float = 0) -> Iterator[None]:
        """Keep other processes from the job of this name, waiting `patience` seconds for one at it.

        The system lets go of a lock when its process dies, so a crash leaves none behind.
        """
        self._require()
        with self._holding(name, patience) if process_group().is_main else nullcontext():
            yield

    def close(self) -> None:
        """Let go of the store. Using the workspace again connects afresh."""
        with self._connecting:
            if self._connected is not None:
                self._connected[1].close()
            self._connected = None

    def _holding(self, name: str, patience: float) -> AbstractContextManager[object]:
        from filelock import FileLock, Timeout

        try:
            return FileLock(self.root / "locks" / f"{name}.lock").acquire(patience, cancel_check=_is_stopped)
        except Timeout:
            problem = f"another process holds its {name!r} lock; try again when that has finished"
            raise WorkspaceError(f"{self.root} is busy: {problem}") from None
        except OSError as error:
            raise WorkspaceError(f"cannot write to {self.root}: {error.strerror}") from error

    def _missing(self) -> Path | None:
        """The store's file, if it is gone. SQLite would take a missing or empty one for an empty graph."""
        if (address := self.root / ADDRESS_FILE).exists():
            return None
        if self.manifest().neo4j:
            return address
        return None if self._embedded.exists() and self._embedded.stat().st_size else self._embedded

    def _require(self) -> None:
        if not self.exists:
            raise WorkspaceError(f"there is no workspace at {self.root}: run `reasoner load` to make one")


def _is_stopped() -> bool:
    """It raises if so."""
    checkpoint()
    return False
