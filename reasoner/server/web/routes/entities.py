"""Finding an entity, and what is stored about it. Names may hold slashes, and so are parameters."""

from typing import Annotated

from fastapi import APIRouter, Query

from reasoner.pipelines.exploring.entities import Direction, Neighbours, Profile, neighbours, profile, way_of
from reasoner.pipelines.exploring.finding import Found, find
from reasoner.plotting.diagrams import Diagram
from reasoner.server.views.maps import neighbourhood
from reasoner.server.web.context import LONGEST_NAME, Name, Offset, Top, Work
from reasoner.workspace.snapshot import Snapshot

router = APIRouter(tags=["entities"])
MOST_EXPANDED = 6


@router.get("/entities")
async def find_entities(
    work: Work, text: Annotated[str, Query(max_length=LONGEST_NAME)] = "", top: Top = 20
) -> Found:
    """Those whose name holds some text, or is spelled like it. With no text, those with the most facts."""
    return await work.viewing(lambda snapshot: find(snapshot, text, top))


@router.get("/entity")
async def entity(work: Work, name: Name) -> Profile:
    """Its types and properties, and its first facts of each relation."""
    return await work.viewing(
        lambda snapshot: profile(snapshot.visible, snapshot.visible.entities.find(name))
    )


@router.get("/entity/facts")
async def facts(
    work: Work, name: Name, relation: Name, direction: Direction = "out", offset: Offset = 0, top: Top = 100
) -> Neighbours:
    """Its facts of one relation, a part at a time."""

    def listing(snapshot: Snapshot) -> Neighbours:
        graph = snapshot.visible
        way = way_of(graph.relations.find(relation), direction)
        return neighbours(graph, graph.entities.find(name), way, slice(offset, offset + top))

    return await work.viewing(listing)


@router.get("/entity/neighbourhood")
async def surroundings(
    work: Work,
    name: Name,
    expand: Annotated[list[str], Query(max_length=MOST_EXPANDED, default_factory=list)],
) -> Diagram:
    """A drawing of some of its neighbours, and of those of the entities in `expand`."""

    def drawing(snapshot: Snapshot) -> Diagram:
        own, *others = map(snapshot.visible.entities.find, (name, *expand))
        return neighbourhood(snapshot.visible, own, others)

    return await work.viewing(drawing)
