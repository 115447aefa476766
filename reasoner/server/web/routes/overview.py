"""The workspace as a whole."""

from collections.abc import Sequence
from dataclasses import dataclass
from threading import Condition

from cachetools import LRUCache, cached
from fastapi import APIRouter, Request

from reasoner.grammar.definitions import Definition
from reasoner.pipelines.exploring.examples import Example, examples_of
from reasoner.pipelines.exploring.quality import Quality, measure_predictors
from reasoner.pipelines.exploring.schema import Schema, schema_of
from reasoner.pipelines.info import Info
from reasoner.plotting.diagrams import Diagram
from reasoner.server.views.maps import schema_diagram
from reasoner.server.web.context import Work
from reasoner.server.workers import search_seconds
from reasoner.workspace.snapshot import Snapshot

router = APIRouter(tags=["overview"])
_MEASURING = 4  # Seconds.


@dataclass(frozen=True)
class Status:
    """This server."""

    workspace: str
    """The name of its folder, or of the folder around a default one."""
    exists: bool
    """False until something has been loaded."""
    allow_writes: bool


@dataclass(frozen=True)
class Overview(Schema):
    """The schema of the facts that queries see."""

    definitions: Sequence[Definition]
    examples: Sequence[Example]
    diagram: Diagram


@router.get("/status")
async def status(request: Request) -> Status:
    """Whether there is a workspace yet, and whether it may be written to."""
    kg = request.app.state.workers.kg
    folder = kg.path.parent if kg.path.name == ".reasoner" else kg.path
    return Status(folder.name, kg.exists, request.app.state.options.allow_writes)


@router.get("/info")
async def info(work: Work) -> Info:
    """What `reasoner info --json` prints."""
    return await work(lambda kg: kg.info())


@router.get("/schema")
async def schema(work: Work) -> Overview:
    """The relations, types, properties and definitions, with a drawing and example queries."""

    def describing(snapshot: Snapshot) -> Overview:
        graph, saved = snapshot.visible, list(snapshot.definitions.saved.values())
        return Overview(
            **vars(schema_of(graph)),
            definitions=saved,
            examples=examples_of(graph),
            diagram=schema_diagram(graph),
        )

    return await work.viewing(describing)


@router.get("/predictors")
async def predictors(work: Work) -> Quality:
    """How well each predictor ranks held-out facts. It is measured again when they or the store change."""
    return await work.viewing(_quality)


def _version(snapshot: Snapshot) -> object:
    files = ((each.path, each.stamp) for each in snapshot.artifacts)
    return snapshot.revision.token, snapshot.artifacts.ranking, *files


@cached(LRUCache(1), key=_version, condition=Condition())
def _quality(snapshot: Snapshot) -> Quality:
    return measure_predictors(snapshot, min(_MEASURING, search_seconds()))
