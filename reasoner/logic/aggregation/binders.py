"""Choosing the conjunct that binds a join's next variables, by how many rows it would make."""

from collections.abc import Iterable, Iterator

import numpy as np

from reasoner.grammar.formula import (
    And,
    Atom,
    Compare,
    Equal,
    Exists,
    Formula,
    HasType,
    Or,
    conjuncts,
    free_variables,
    implied_facts,
    unbound,
)
from reasoner.logic.aggregation.true_facts import TrueFacts
from reasoner.logic.values.bindings import Bindings
from reasoner.logic.values.indexes import true_facts

_SAMPLE = 256
_SELECTIVITY = 0.1  # The share of all entities that a comparison is guessed to leave.


def cheapest(pending: Iterable[Formula], rows: Bindings, facts: TrueFacts) -> Formula:
    """One of the conjuncts, or a fact without which one of them is false. A sample of the rows decides."""
    sample = rows[np.arange(0, rows.size, rows.size // _SAMPLE + 1)]
    return min(_candidates(pending, rows), key=lambda each: _cost(each, sample, facts))


def most_rows(binder: Formula, rows: Bindings, facts: TrueFacts) -> int:
    """At most how many rows a binder other than an `or` makes."""
    graph = facts.graph
    match binder:
        case Atom() if leaving := facts.leaving(binder, rows):
            return leaving.count()
        case Atom(relation) if not facts.program.derives(binder):
            return rows.size * len(true_facts(graph, relation)) // 2
        case Equal(left, right, negated=False) if left != right and len(unbound(binder, rows.columns)) == 1:
            return rows.size
        case HasType(name, defined=False):
            return rows.size * int(graph.members(name).sum())
        case _:
            return rows.size * len(graph.entities)


def _candidates(pending: Iterable[Formula], rows: Bindings) -> Iterator[Formula]:
    for each in pending:
        yield from (fact for fact in implied_facts(each) if unbound(fact, rows.columns))
        yield each


def _cost(formula: Formula, rows: Bindings, facts: TrueFacts) -> float:
    size, new = float(len(facts.graph.entities)), len(unbound(formula, rows.columns))
    match formula:
        case _ if not new:
            return rows.size
        case Atom(_, head, tail) if facts.program.derives(formula):  # To count its edges is to derive them.
            return rows.size * (size**0.5 if new == 1 and head != tail else size**new)
        case Atom() | HasType():
            return most_rows(formula, rows, facts)
        case Equal(left, right, negated=False) if left != right and new == 1:
            return rows.size
        case Compare() if len(free_variables(formula)) == 1:
            return rows.size * size * _SELECTIVITY
        case Or(branches):  # A branch that lacks a variable holds for all its values.
            return sum(
                _cost(each, rows, facts) * size ** (len(unbound(each, rows.columns)) < new)
                for each in branches
            )
        case And() | Exists():
            return min(
                _cost(each, rows, facts) for each in _candidates(conjuncts(formula, rows.columns), rows)
            )
        case _:  # This binds one variable and narrows nothing, so a relation of any size is a better start.
            return rows.size * size**2
