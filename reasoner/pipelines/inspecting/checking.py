"""Holding the stored facts, and those that might be added, to the saved constraints."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import islice

import numpy as np

from reasoner.errors import OutdatedError, QueryError, ReasonerError
from reasoner.grammar.definitions import Definition
from reasoner.grammar.formula import Query, projected
from reasoner.graph import Graph, Ints, Mask, Vocabulary, directed
from reasoner.logic.aggregation.groups import Groups
from reasoner.logic.aggregation.joins import Join
from reasoner.logic.budget import Budget, Spending, TooCostlyError
from reasoner.logic.constraints.breaches import Breaches
from reasoner.logic.constraints.checks import Checked, Outcome
from reasoner.logic.constraints.suggestions import Suggestion, suggestions
from reasoner.logic.values.indexes import true_facts
from reasoner.pipelines.asking import ask_known
from reasoner.workspace.snapshot import Snapshot

_log = logging.getLogger(__name__)


def check(snapshot: Snapshot, names: Sequence[str], top: int, budget: Budget) -> Checked:
    """With no names, all the constraints. Each has the whole budget, and one that fails stops no other."""
    saved = snapshot.definitions.constraints
    known = Vocabulary("constraint", (each.name for each in saved))
    chosen = [saved[place] for place in dict.fromkeys(map(known.find, names))] if names else saved
    return Checked(tuple(_checked(snapshot, each, top, Spending(budget)) for each in chosen))


def suggest(snapshot: Snapshot, top: int) -> list[Suggestion]:
    definitions, saved = snapshot.definitions, list[Query]()
    for each in definitions.constraints:
        with suppress(QueryError):
            saved.append(snapshot.resolved(each.query))
    taken = {*definitions.saved, *definitions.unsaved}
    hidden = taken - {each.name for each in definitions.constraints}
    return list(islice(suggestions(snapshot.visible, saved, taken, hidden), top or None))


def breaking(snapshot: Snapshot) -> Callable[[Ints, Ints, Ints], Mask]:
    """Tells of heads, undirected relations and tails whether each fact, added alone, breaks a constraint.

    One that is stored adds nothing, and so breaks none. A constraint that no longer resolves gets a warning.
    """
    graph, constraints = snapshot.visible, list(_usable(snapshot))

    @cache
    def at_stake(relation: str) -> list[Breaches]:
        return [each for query in constraints if (each := Breaches(query, relation, graph)).are_possible]

    def breaks(heads: Ints, relations: Ints, tails: Ints) -> Mask:
        broken = np.zeros(len(heads), np.bool_)
        for number in np.unique(relations).tolist() if constraints else ():
            for breaches in at_stake(relation := graph.relations.ids[number]):
                at = np.flatnonzero((relations == number) & ~broken)
                at = at[true_facts(graph, relation).locate(directed(number), heads[at], tails[at]) < 0]
                broken[at] = breaches.among(heads[at], tails[at])
        return broken

    return breaks


def _usable(snapshot: Snapshot) -> Iterator[Query]:
    for each in snapshot.definitions.constraints:
        try:
            yield snapshot.resolved(each.query)
        except QueryError as error:
            _log.warning("The constraint %r is not applied: %s", each.name, error.problem)


def _checked(snapshot: Snapshot, constraint: Definition, top: int, spending: Spending) -> Outcome:
    result = Outcome(constraint.name, constraint.query)
    try:
        found = ask_known(snapshot, constraint.query, top, spending.budget)
    except OutdatedError:
        raise
    except ReasonerError as error:
        return replace(result, error=error.problem if isinstance(error, QueryError) else str(error))
    result = replace(result, count=len(found), violations=found.answers)
    if found.exact and not found.more:
        return result
    if not found:
        return replace(result, error="; ".join(found.cuts) or "the search was cut short")
    try:
        return replace(result, count=_count(snapshot.resolved(constraint.query), snapshot.visible, spending))
    except TooCostlyError as error:
        return replace(result, error=error.problem)


def _count(query: Query, graph: Graph, spending: Spending) -> int:
    """The rows of a query's result, without making an `Answer` of each."""
    answers = Join(projected(query, query.variables), graph, spending).answers()
    return len(Groups(query.selection, graph, answers).kept()) if query.selection else answers.size
