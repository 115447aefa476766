"""Mined rules."""

from typing import Annotated

from fastapi import APIRouter, Query

from reasoner.pipelines.exploring.rules import (
    RuleDetail,
    RuleFilter,
    RuleList,
    inspect_rule,
    list_rules,
)
from reasoner.rules.ruleset import Order
from reasoner.server.web.context import LONGEST_NAME, Offset, OptionalName, Top, Work

router = APIRouter(tags=["rules"])
RuleSetName = Annotated[str | None, Query(description="The rule set. By default it is the last saved.")]


@router.get("/rules")
async def rules(
    work: Work,
    use: RuleSetName = None,
    relation: OptionalName = None,
    text: Annotated[str, Query(max_length=LONGEST_NAME, description="A part of any name in the rule.")] = "",
    min_confidence: Annotated[float, Query(ge=0, le=1)] = 0,
    min_support: Annotated[int, Query(ge=0)] = 0,
    sort: Order = "merit",
    offset: Offset = 0,
    top: Top = 50,
) -> RuleList:
    """The rules that pass a filter, highest first, a part at a time."""
    wanted, part = RuleFilter(relation, text, min_confidence, min_support), slice(offset, offset + top)
    return await work.viewing(lambda snapshot: list_rules(snapshot, use, wanted, sort, part))


@router.get("/rule")
async def rule(
    work: Work, id: Annotated[str, Query(max_length=LONGEST_NAME)], use: RuleSetName = None
) -> RuleDetail:
    """One of those, by its `id`, with examples, counter-examples and predictions."""
    return await work.viewing(lambda snapshot: inspect_rule(snapshot, use, id))
