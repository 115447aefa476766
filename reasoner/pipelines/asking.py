"""Answering a query from a snapshot."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, cast

from reasoner.adapters.sqlite import SqliteStore
from reasoner.errors import QueryError
from reasoner.grammar import unparse
from reasoner.grammar.formula import Selection
from reasoner.graph import VISIBLE
from reasoner.logic import asking
from reasoner.logic.budget import Budget, Spending
from reasoner.logic.facts import FactAtoms
from reasoner.logic.planning.plan import Plans, outline
from reasoner.logic.results.answers import Answer, Answers
from reasoner.logic.selecting import Selector
from reasoner.logic.tnorms import TNorm
from reasoner.workspace.predictors import PredictorOptions
from reasoner.workspace.snapshot import Snapshot

if TYPE_CHECKING:
    from reasoner.adapters.neo4j.store import Neo4jStore


def ask(
    snapshot: Snapshot,
    text: str,
    options: PredictorOptions,
    top: int,
    tnorm: TNorm,
    budget: Budget,
    min_score: float | None = None,
) -> Answers:
    query = snapshot.resolved(text)  # First, so that a mistake in it does not wait for a model.
    if query.selection:
        selector = Selector(query, query.selection, snapshot.visible, top, budget)
        return selector.ask(lambda: snapshot.predictor(options).atoms, tnorm, min_score)
    return asking.ask(query, snapshot.predictor(options).atoms, top, tnorm, budget, min_score or 0.0)


def ask_known(snapshot: Snapshot, text: str, top: int, budget: Budget) -> Answers:
    """A database answers, unless it has moved on from the snapshot. SQLite has no query engine but ours."""
    query, store, graph = snapshot.resolved(text), snapshot.workspace.store, snapshot.visible
    selector = query.selection and Selector(query, query.selection, graph, top, budget)
    if not isinstance(store, SqliteStore):
        database = cast("Neo4jStore", store)
        if selector:
            listing = partial(selector.list_known, database.rows(query, VISIBLE, graph))
        else:
            found = database.answers(query, VISIBLE, graph)
            listing = partial(asking.list_known, query, FactAtoms(graph, classical=True), found, top)
        if store.revision() == snapshot.revision.token:
            return listing()
    return selector.ask_known() if selector else asking.ask_known(query, graph, top, budget)


def why_not(
    snapshot: Snapshot, text: str, entities: Sequence[str], use: str | None, tnorm: TNorm, budget: Budget
) -> Answer:
    query, graph = snapshot.resolved(text), snapshot.visible
    shown = (query.selection and query.selection.entities) or query.variables
    if len(entities) not in (len(shown), len(query.variables)):
        wanted = ", ".join(map(unparse, shown)) or "this query has none"
        raise QueryError(f"name one entity for each answer variable ({wanted}), not {len(entities)}")
    numbers, options = tuple(map(graph.entities.find, entities)), PredictorOptions(use)
    if query.selection:
        selector = Selector(query, query.selection, graph, 1, budget)
        return selector.assess(numbers, lambda: snapshot.predictor(options).atoms, tnorm)
    return asking.assess(query, snapshot.predictor(options).atoms, numbers, tnorm, budget)


def plan(snapshot: Snapshot, text: str, budget: Budget) -> str:
    query = snapshot.resolved(text)
    spending, plans, lines = Spending(budget), Plans(query), list[str]()
    titles = [f"for each {unparse(variable)}:" for variable in query.variables] or ["whether:"]
    for place, title in enumerate(titles):
        if place and spending.out_of_time():
            lines.append(f"{title} not planned: {spending.cuts[0]}")
            break
        lines += [title, *outline(plans[place], "  ")]
    return "\n".join([*lines, *_steps(query.selection)])


def _steps(selection: Selection | None) -> Iterator[str]:
    """What is done with the answers."""
    if selection is None:
        return
    keys = ", ".join(map(unparse, selection.keys))
    yield f"make one row for each {keys}" if keys else "make one row of all the answers"
    if selection.aggregates:
        yield f"work out {', '.join(map(unparse, selection.aggregates))}"
    if selection.having:
        yield f"keep the rows where {unparse(selection.having)}"
    if selection.order:
        yield f"sort by {', '.join(map(unparse, selection.order))}"
