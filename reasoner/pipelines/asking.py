"""Answering a query from a snapshot."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, cast

import numpy as np

from reasoner.adapters.sqlite import SqliteStore
from reasoner.errors import QueryError
from reasoner.grammar import parse, unparse
from reasoner.grammar.expression import Constant, FactProperty, parts
from reasoner.grammar.formula import Atom, Compare, Query, Selection, leaves, terms
from reasoner.grammar.type_checker import TypeChecker
from reasoner.graph import VISIBLE, UnknownNameError, directed
from reasoner.logic import asking
from reasoner.logic.budget import Budget, Spending
from reasoner.logic.facts import FactAtoms
from reasoner.logic.planning.plan import Plans, outline
from reasoner.logic.results.answers import Answer, Answers
from reasoner.logic.selecting import Selector
from reasoner.logic.tnorms import TNorm
from reasoner.runtime.supervision import seconds_left
from reasoner.workspace.predictors import PredictorOptions
from reasoner.workspace.snapshot import Snapshot

if TYPE_CHECKING:
    from reasoner.adapters.neo4j.compiler import Cypher
    from reasoner.adapters.neo4j.store import Neo4jStore

_log = logging.getLogger(__name__)
_WITHOUT_VERDICTS = (
    "This statement does not see the workspace's verdicts, so ask --known may answer otherwise."
)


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


def one_hop(text: str) -> Atom | None:
    """The atom of a query that is only one step from an entity, with its names as typed."""
    with suppress(QueryError):
        match parse(text):
            case Query((focus,), Atom(head=head, tail=tail, repeat=None) as atom, selection=None):
                ends = sorted((head, tail), key=lambda each: each != focus)
                return atom if ends[0] == focus and isinstance(ends[1], Constant) else None
    return None


def prepare_hops(snapshot: Snapshot, texts: Sequence[str]) -> list[bool]:
    """Predict the rows of some queries at once. It tells which were `one_hop` on a stored relation."""
    graph, defined = snapshot.visible, {name.casefold() for name in snapshot.definitions.saved}
    rows = dict[int, tuple[int, int]]()
    for place, atom in enumerate(map(one_hop, texts)):
        if atom and atom.relation.casefold() not in defined:
            backwards = isinstance(atom.tail, Constant)
            with suppress(UnknownNameError):
                source = graph.entities.find((atom.tail if backwards else atom.head).name)
                rows[place] = directed(graph.relations.find(atom.relation), backwards), source
    if rows:
        snapshot.predictor(PredictorOptions()).atoms.prepare(*np.array([*rows.values()]).T)
    return [place in rows for place in range(len(texts))]


def ask_known(snapshot: Snapshot, text: str, top: int, budget: Budget) -> Answers:
    """A database answers, unless it has moved on from the snapshot. SQLite has no query engine but ours."""
    query, graph = snapshot.resolved(text), snapshot.visible
    selector = query.selection and Selector(query, query.selection, graph, top, budget)
    if database := _database_for(snapshot, query):
        seconds = budget.seconds if query.program.derived_in(query.formula) else seconds_left()
        if selector:
            listing = partial(selector.list_known, database.rows(query, VISIBLE, graph, seconds))
        else:
            found = database.answers(query, VISIBLE, graph, seconds)
            listing = partial(asking.list_known, query, FactAtoms(graph, classical=True), found, top)
        if database.revision() == snapshot.revision.token:
            return listing()
    return selector.ask_known() if selector else asking.ask_known(query, graph, top, budget)


def cypher(snapshot: Snapshot, text: str) -> "Cypher":
    """The statement for the stored facts. It says so if verdicts make the known answers differ from those."""
    from reasoner.adapters.neo4j.compiler import compile_query
    from reasoner.adapters.neo4j.layout import View
    from reasoner.adapters.neo4j.nodes import Directory

    query, store, graph = snapshot.resolved(text), snapshot.workspace.store, snapshot.visible
    if isinstance(store, SqliteStore):
        statement = compile_query(query, VISIBLE, View(), Directory(), TypeChecker(graph).summaries)
    else:
        statement = cast("Neo4jStore", store).cypher(query, VISIBLE, graph)
    if not _is_judged(snapshot, query):
        return statement
    _log.warning(_WITHOUT_VERDICTS)
    return replace(statement, text=f"// {_WITHOUT_VERDICTS}\n{statement.text}")


def _database_for(snapshot: Snapshot, query: Query) -> "Neo4jStore | None":
    """The workspace's database, if it has one that can answer. It knows nothing of verdicts."""
    if isinstance(store := snapshot.workspace.store, SqliteStore) or _is_judged(snapshot, query):
        return None
    closures = query.program.derived_in(query.formula)
    if not all(any(isinstance(end, Constant) for end in terms(each)) for each in closures):
        return None  # A server would search again from each entity, where one pass of ours will do.
    database = cast("Neo4jStore", store)
    return database if database.can_answer(query) else None


def _is_judged(snapshot: Snapshot, query: Query) -> bool:
    """Whether there is a verdict on a relation whose facts, or their properties, a query itself reads."""
    read = {leaf.relation for leaf in leaves(query.formula) if isinstance(leaf, Atom)}
    tests = (leaf for leaf in leaves(query.formula) if isinstance(leaf, Compare))
    expressions = [side for test in tests for side in (test.left, test.right)]
    if selection := query.selection:
        expressions += [*selection.keys, *selection.derived]
    read |= {part.relation for part in parts(*expressions) if isinstance(part, FactProperty)}
    return any(verdict.relation in read for verdict in snapshot.verdicts)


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
