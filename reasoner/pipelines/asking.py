"""Answering a query from a snapshot."""

from collections.abc import Sequence

from reasoner.adapters.sqlite import SqliteStore
from reasoner.errors import QueryError
from reasoner.grammar import unparse
from reasoner.graph import VISIBLE
from reasoner.logic import asking
from reasoner.logic.execution.budget import Budget, Spending
from reasoner.logic.facts import FactAtoms
from reasoner.logic.planning.plan import Plans, outline
from reasoner.logic.results.answers import Answer, Answers
from reasoner.logic.tnorms import TNorm
from reasoner.workspace.predictors import PredictorOptions
from reasoner.workspace.snapshot import Snapshot


def ask(
    snapshot: Snapshot, text: str, options: PredictorOptions, top: int, tnorm: TNorm, budget: Budget
) -> Answers:
    query = snapshot.resolved(text)  # First, so that a mistake in it does not wait for a model.
    return asking.ask(query, snapshot.predictor(options).atoms, top, tnorm, budget)


def ask_known(snapshot: Snapshot, text: str, top: int, budget: Budget) -> Answers:
    """A database answers, unless it has moved on from the snapshot. SQLite has no query engine but ours."""
    query, store = snapshot.resolved(text), snapshot.workspace.store
    if not isinstance(store, SqliteStore):
        found = store.answers(query, VISIBLE)
        if store.revision() == snapshot.revision.token:
            return asking.list_known(query, FactAtoms(snapshot.visible, classical=True), found, top)
    return asking.ask_known(query, snapshot.visible, top, budget)


def why_not(
    snapshot: Snapshot, text: str, entities: Sequence[str], use: str | None, tnorm: TNorm, budget: Budget
) -> Answer:
    query = snapshot.resolved(text)
    if len(entities) != len(query.variables):
        wanted = ", ".join(map(unparse, query.variables)) or "this query has none"
        raise QueryError(f"name one entity for each answer variable ({wanted}), not {len(entities)}")
    numbers = tuple(map(snapshot.visible.entities.find, entities))
    return asking.assess(query, snapshot.predictor(PredictorOptions(use)).atoms, numbers, tnorm, budget)


def plan(snapshot: Snapshot, text: str, budget: Budget) -> str:
    query = snapshot.resolved(text)
    spending, plans, lines = Spending(budget), Plans(query), list[str]()
    titles = [f"for each {unparse(variable)}:" for variable in query.variables] or ["whether:"]
    for place, title in enumerate(titles):
        if place and spending.out_of_time():
            lines.append(f"{title} not planned: {spending.cuts[0]}")
            break
        lines += [title, *outline(plans[place], "  ")]
    return "\n".join(lines)
