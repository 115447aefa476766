"""Predictions, doubted facts and violations, and the verdicts on them."""

from dataclasses import dataclass, replace
from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Query, Request
from pydantic import Field
from typing_extensions import TypedDict

from reasoner.graph.verdicts import Ruling, as_fields
from reasoner.logic.results.predictions import Predictions
from reasoner.pipelines.changing.reviewing import fields_of
from reasoner.server.doubts import Doubting, Doubts
from reasoner.server.questions import Body
from reasoner.server.served import Served
from reasoner.server.views.cases import Cases, predicted, unjudged, violations
from reasoner.server.views.explanations import PlainWording
from reasoner.server.web import shapes
from reasoner.server.web.context import Offset, OptionalName, Timeout, Top, Work
from reasoner.server.workers import search_seconds

router = APIRouter(tags=["review"])
_VIOLATIONS = 20  # Of each constraint.


@dataclass(frozen=True)
class _Search:
    relation: OptionalName = None
    entity: OptionalName = None
    top: Top = 20
    min_score: Annotated[float, Query(ge=0, le=1)] = 0
    use: Annotated[str | None, Query(description="The fusion, model or rule set that predicts.")] = None
    timeout: Timeout = None

    def made(self, kg: Served) -> Predictions:
        return kg.predict(
            relation=self.relation,
            entity=self.entity,
            top=self.top,
            min_score=self.min_score,
            use=self.use,
            timeout=search_seconds(),
        )


class Doubt(Body):
    minutes: Annotated[float, Field(gt=0, le=10)] = 2
    """The most time to spend on learning."""


class Judgement(Body):
    """A fact, by identifiers or labels, and what to say of it."""

    head: str
    relation: str
    tail: str
    verdict: Ruling
    undo: bool = False
    """Withdraw that verdict."""


class WordedVerdict(shapes.Verdict):
    words: str


class Verdicts(TypedDict):
    count: int
    verdicts: list[WordedVerdict]


async def _writable(request: Request) -> None:
    if not request.app.state.options.allow_writes:
        raise HTTPException(403, "this server is read-only: start it with --allow-writes to give verdicts")


@router.get("/predictions", response_model=shapes.Predictions)
async def predictions(work: Work, search: Annotated[_Search, Depends()]) -> dict[str, Any]:
    """What `reasoner predict --json` prints."""
    return await work(lambda kg: search.made(kg).to_json(), search.timeout)


@router.get("/review/predictions")
async def predicted_cases(work: Work, search: Annotated[_Search, Depends()]) -> Cases:
    """The same facts, each with its evidence in words and as a drawing."""
    return await work(lambda kg: predicted(search.made(kg), kg.snapshot().visible), search.timeout)


@router.get("/review/violations")
async def violation_cases(work: Work) -> Cases:
    """The first violations of each saved constraint."""

    def checking(kg: Served) -> Cases:
        count = max(1, sum(each.forbidden for each in kg.definitions()))
        return violations(kg.check(top=_VIOLATIONS, timeout=search_seconds() / count), kg.graph)

    return await work(checking)


@router.get("/review/doubts")
async def doubted_cases(request: Request, work: Work) -> Doubts:
    """The last search for stored facts that may be wrong, less the facts that have a verdict by now."""
    state: Doubts = request.app.state.doubting.state
    return await work.viewing(lambda snapshot: replace(state, cases=unjudged(state.cases, snapshot)))


@router.post("/review/doubts", status_code=202)
async def start_doubting(request: Request, body: Doubt) -> Doubts:
    """Start such a search, unless one is running. It stores nothing."""
    doubting: Doubting = request.app.state.doubting
    doubting.start(body.minutes)
    return doubting.state


@router.get("/verdicts", response_model=Verdicts)
async def verdicts(work: Work, offset: Offset = 0, top: Top = 100) -> dict[str, Any]:
    """Those that stand, newest first."""

    def listing(kg: Served) -> dict[str, Any]:
        standing, wording = kg.verdicts()[::-1], PlainWording(kg.graph)
        listed = [
            as_fields(each) | {"words": wording.fact(*each[:3])} for each in standing[offset : offset + top]
        ]
        return {"count": len(standing), "verdicts": listed}

    return await work(listing)


@router.post("/verdicts", response_model=shapes.Reviewed, dependencies=[Depends(_writable)])
async def judge(body: Judgement, work: Work) -> dict[str, Any]:
    """Accept or reject a fact, or undo that. It gives what `reasoner accept --json` prints."""
    verb = Served.accept if body.verdict == "accepted" else Served.reject
    reviewed = await work(lambda kg: verb(kg, body.head, body.relation, body.tail, undo=body.undo))
    return fields_of(reviewed, body.undo)
