"""Queries: their answers, their proofs and their completion."""

import io
from typing import Annotated, Any

from fastapi import APIRouter, Response
from pydantic import Field
from typing_extensions import TypedDict

from reasoner.errors import InputError
from reasoner.grammar.completion import Offer, complete
from reasoner.logic.results.tabular import write_csv
from reasoner.server.questions import Ask, Body, Question
from reasoner.server.served import Served
from reasoner.server.views.explanations import Explanation, explained
from reasoner.server.web import shapes
from reasoner.server.web.context import Work
from reasoner.server.workers import search_seconds
from reasoner.workspace.snapshot import Snapshot

router = APIRouter(tags=["asking"])


class Explain(Question):
    entities: Annotated[list[str] | None, Field(max_length=64)] = None
    """One for each answer variable, however low they rank. Without them, it is the answer at `place`."""
    place: Annotated[int, Field(ge=0)] = 0
    """In the list of answers, from 0."""


class Typing(Body):
    text: str
    """A query, up to the cursor."""
    requested: bool = False
    """Make offers even if no name has been begun."""


class Offers(TypedDict):
    offers: list[Offer]


@router.post("/ask", response_model=shapes.Answers)
async def ask(body: Ask, work: Work) -> dict[str, Any]:
    """What `reasoner ask --json` prints."""
    return await work.answer(body)


@router.post("/ask.csv", response_class=Response, responses={200: {"content": {"text/csv": {}}}})
async def ask_csv(body: Question, work: Work) -> Response:
    """What `reasoner ask --csv` prints."""
    text = io.StringIO()
    await work(lambda kg: write_csv(text, *body.asked(kg).to_table()), body.timeout)
    return Response(text.getvalue(), media_type="text/csv")


@router.post("/explain")
async def explain(body: Explain, work: Work) -> Explanation:
    """One answer's proof in words and as a drawing, or why some entities are no answer."""

    def explaining(kg: Served) -> Explanation:
        if body.entities is not None:
            use = "facts" if body.known else body.use
            answer = kg.why_not(
                body.query, *body.entities, tnorm=body.tnorm, use=use, timeout=search_seconds()
            )
        elif body.place < len(answers := body.asked(kg)):
            answer = answers[body.place]
        else:
            raise InputError(f"there is no answer at place {body.place}: the list has {len(answers):,}")
        return explained(answer, kg.graph)

    return await work(explaining, body.timeout)


@router.post("/complete")
async def complete_query(body: Typing, work: Work) -> Offers:
    """The names that may follow the beginning of a query."""

    def offering(snapshot: Snapshot) -> Offers:
        defined = [name for name, each in snapshot.definitions.saved.items() if not each.forbidden]
        return {"offers": complete(body.text, snapshot.visible, defined, requested=body.requested)}

    return await work.viewing(offering)
