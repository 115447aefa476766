"""An immutable view of a workspace. A request takes one, and reads nothing else."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache, partial
from typing import TYPE_CHECKING, Self

from cachetools import LRUCache, cachedmethod

from reasoner.errors import WorkspaceError
from reasoner.grammar import parse
from reasoner.grammar.definitions import Definitions
from reasoner.grammar.formula import Query
from reasoner.graph import VISIBLE, Graph
from reasoner.graph.paths import PathRequest, PathScope, PathStatistics
from reasoner.graph.verdicts import NO_VERDICTS, Verdicts, leaving_out
from reasoner.logic.facts import FactAtoms
from reasoner.workspace.artifacts import FUSION, listed
from reasoner.workspace.artifacts.catalog import NO_PREDICTOR, Catalog
from reasoner.workspace.definitions import read_definitions, write_definitions
from reasoner.workspace.predictors import Predictor, PredictorOptions, Setting
from reasoner.workspace.workspace import PATIENCE_SECONDS, Workspace

if TYPE_CHECKING:
    from reasoner.graph.path_counter import PathCounter
    from reasoner.models.scoring import Scorer

_OPEN_PREDICTORS = 8  # Each has a cache of rows. Opening one again reads no file.


@dataclass(frozen=True, eq=False)
class Revision:
    """What a store held at one moment, and the verdicts that lay over it."""

    token: str
    """The store's own, which a verdict does not change."""
    stored: Graph
    verdicts: Verdicts = NO_VERDICTS

    @cached_property
    def graph(self) -> Graph:
        return self.verdicts.over(self.stored)

    @cached_property
    def in_force(self) -> Verdicts:
        return self.verdicts.within(self.stored)

    @cached_property
    def visible(self) -> Graph:
        return self.graph.up_to(VISIBLE)

    @cached_property
    def path_counter(self) -> Callable[[PathScope], "PathCounter"]:
        from reasoner.graph.path_counter import PathCounter

        return lru_cache(1)(partial(PathCounter.within, self.graph))


@dataclass(frozen=True, eq=False)
class _Opened:
    predictors: LRUCache[object, Predictor] = field(default_factory=lambda: LRUCache(_OPEN_PREDICTORS))
    ready: threading.Condition = field(default_factory=threading.Condition)
    """Threads that want the same predictor wait for the one that opens it."""


@dataclass(frozen=True, eq=False)
class Snapshot:
    workspace: Workspace
    """Where a job writes."""
    device: str
    revision: Revision
    artifacts: Catalog
    definitions: Definitions
    _opened: _Opened = field(default_factory=_Opened)

    @property
    def graph(self) -> Graph:
        """Everything that is stored, in every split, with the verdicts laid over it."""
        return self.revision.graph

    @property
    def upheld(self) -> Graph:
        """The same with no row for a rejected fact, for those who take every row to be true."""
        return leaving_out(self.graph, self.revision.verdicts.rejected)

    @property
    def verdicts(self) -> Verdicts:
        """Those that `graph` shows. Its `accepted` and `rejected` are sets of triples of identifiers."""
        return self.revision.in_force

    @property
    def visible(self) -> Graph:
        """What queries see."""
        return self.revision.visible

    def path_statistics(self, request: PathRequest, scope: PathScope) -> PathStatistics:
        """The store counts them, unless there are verdicts, of which it knows nothing."""
        if self.verdicts:
            return self.revision.path_counter(scope).count(request)
        return self.workspace.store.path_statistics(request, scope)

    def with_new_artifacts(self) -> Self:
        """The same facts with what has been saved since, for the next step of a job."""
        return replace(self, artifacts=listed(self.workspace, self.artifacts), _opened=_Opened())

    def resolved(self, query: str) -> Query:
        return self.definitions.resolve(parse(query), self.visible)

    def predictor_name(self, options: PredictorOptions) -> str:
        """The one that is asked for, or else the default among those that take the options."""
        if options.use is not None:
            return options.use
        return self.artifacts.default(but=FUSION if options.needs_a_model else None)

    def predictor(self, options: PredictorOptions, graph: Graph | None = None) -> Predictor:
        """On what queries see, it is opened once for all requests. On another graph it is not kept."""
        name = self.predictor_name(options)
        shared = replace(options, use=name, negation_scale=None)
        opened = self._shared(shared) if graph is None else self._open(name, self.setting(graph, shared))
        return opened.adjusted(options)

    @cachedmethod(lambda self: self._opened.predictors, condition=lambda self: self._opened.ready)
    def _shared(self, options: PredictorOptions) -> Predictor:
        return self._open(str(options.use), self.setting(self.visible, options))

    def setting(self, graph: Graph, options: PredictorOptions | None = None) -> Setting:
        return Setting(graph, options or PredictorOptions(), self.device, self.workspace.cache)

    def _open(self, name: str, setting: Setting) -> Predictor:
        if plugged := self.artifacts.plugged.get(name):
            return setting.alone(name, plugged, "facts of its maker's choosing")
        if name == NO_PREDICTOR:
            return Predictor(name, FactAtoms(setting.graph), "nothing", key=None)
        if (artifact := self.artifacts.get(name)) is None:
            there = ", ".join(sorted([NO_PREDICTOR, *self.artifacts.names]))
            raise WorkspaceError(f"there is no model or rule set named {name!r}; there are: {there}")
        if not self.artifacts.is_valid(artifact):
            raise WorkspaceError(
                f"a member of {name!r} has changed: run `reasoner {artifact.kind.command}` again"
            )
        needed = [each for member in artifact.needs if (each := self.artifacts.get(member))]
        return artifact.kind.predictor(artifact, setting, needed)


class Snapshots:
    """Gives the snapshot of the present moment, whoever has changed the workspace since the last.

    It takes over the graph, the artifacts and the predictors that are unchanged, with their caches.
    """

    def __init__(self, workspace: Workspace, device: str):
        self.workspace, self._device = workspace, device
        self._lock = threading.RLock()
        self._artifacts, self._definitions = Catalog(), Definitions()
        self._revision: Revision | None = None
        self._last: Snapshot | None = None
        self.changes = 0
        """How often the graph or the artifacts have been found changed."""

    def take(self) -> Snapshot:
        with self._lock:
            revision, last = self._revise(), self._last
            artifacts = self.artifacts()
            self._read_definitions()
            if last is None or last.revision is not revision or last.artifacts != artifacts:
                last = Snapshot(self.workspace, self._device, revision, artifacts, self._definitions)
                self.changes += 1
            self._last = replace(last, definitions=self._definitions)
            return self._last

    def _revise(self) -> Revision:
        """The store's graph, with verdicts that did not change while it was read."""
        recorded = None
        while recorded is not (recorded := self.workspace.verdicts.read()):
            token = self.workspace.store.revision()
            if self._revision is None or self._revision.token != token:
                self._revision = self._last = None  # Lets go of the old graph before the new one is read.
                self._revision = Revision(token, self.workspace.read_graph())
        assert self._revision
        if (verdicts := recorded.given(self._revision.stored)) is not self._revision.verdicts:
            self._revision = replace(self._revision, verdicts=verdicts)
        return self._revision

    def artifacts(self) -> Catalog:
        """That part of a snapshot alone, for a request that needs no store."""
        with self._lock:
            self._artifacts = listed(self.workspace, self._artifacts)
            return self._artifacts

    def redefine(self, change: Callable[[Definitions, Graph], Definitions]) -> None:
        """Change the definitions. If another process saves one meanwhile, the change is made again."""
        with self._lock:
            snapshot = self.take()
            old, graph = snapshot.definitions, snapshot.visible
            if (new := change(old, graph)).saved != old.saved:
                self.workspace.create()
                with self.workspace.lock("definitions", PATIENCE_SECONDS):
                    if (present := self._read_definitions()) is not old:
                        new = change(present, graph)
                    write_definitions(self.workspace.root, new.saved)
            self._definitions = new

    def _read_definitions(self) -> Definitions:
        if (saved := read_definitions(self.workspace.root)) != self._definitions.saved:
            self._definitions = replace(self._definitions, saved=saved)
        return self._definitions

    def plug(self, name: str, scorer: "Scorer | None") -> None:
        """With None, the model of that name is taken out."""
        with self._lock:
            others = {each: model for each, model in self._artifacts.plugged.items() if each != name}
            self._artifacts = replace(self._artifacts, plugged=others | ({name: scorer} if scorer else {}))

    def close(self) -> None:
        with self._lock:
            self._revision = self._last = None
            self._artifacts = Catalog(plugged=self._artifacts.plugged)
            self.workspace.close()
