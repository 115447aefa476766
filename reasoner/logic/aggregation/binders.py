"""Choosing the conjunct that binds a join's next variables, by how many rows it would make."""

from collections.abc import Iterable, Iterator

import numpy as np

from reasoner.grammar.expression import Constant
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
from reasoner.graph import Graph, Ints, directed
from reasoner.logic.values.bindings import Bindings
from reasoner.logic.values.indexes import true_facts

_SAMPLE = 256
_SELECTIVITY = 0.1  # The share of all entities that a comparison is guessed to leave.


def cheapest(pending: Iterable[Formula], rows: Bindings, graph: Graph) -> Formula:
    """One of the conjuncts, or a fact without which one of them is false. A sample of the rows decides."""
    sample = rows[np.arange(0, rows.size, rows.size // _SAMPLE + 1)]
    return min(_candidates(pending, rows), key=lambda each: _cost(each, sample, graph))


def most_rows(binder: Formula, rows: Bindings, graph: Graph) -> int:
    """At most how many rows a binder other than an `or` makes."""
    match binder:
        case Atom(relation) if start := start_of(binder, rows, graph):
            return int(true_facts(graph, relation).degrees(*start).sum())
        case Atom(relation):
            return rows.size * len(true_facts(graph, relation)) // 2
        case Equal(left, right, negated=False) if left != right and len(unbound(binder, rows.columns)) == 1:
            return rows.size
        case HasType(name):
            return rows.size * int(graph.members(name).sum())
        case _:
            return rows.size * len(graph.entities)


def start_of(atom: Atom, rows: Bindings, graph: Graph) -> tuple[int, Ints] | None:
    """The directed relation that leads away from an end that is bound, and that end in each row."""
    for end, backwards in (atom.head, False), (atom.tail, True):
        if isinstance(end, Constant) or end in rows.columns:
            return directed(graph.relations.index(atom.relation), backwards), rows.entities(end, graph)
    return None


def _candidates(pending: Iterable[Formula], rows: Bindings) -> Iterator[Formula]:
    for each in pending:
        yield from (fact for fact in implied_facts(each) if unbound(fact, rows.columns))
        yield each


def _cost(formula: Formula, rows: Bindings, graph: Graph) -> float:
    size, new = float(len(graph.entities)), len(unbound(formula, rows.columns))
    match formula:
        case _ if not new:
            return rows.size
        case Atom() | HasType():
            return most_rows(formula, rows, graph)
        case Equal(left, right, negated=False) if left != right and new == 1:
            return rows.size
        case Compare() if len(free_variables(formula)) == 1:
            return rows.size * size * _SELECTIVITY
        case Or(branches):  # A branch that lacks a variable holds for all its values.
            return sum(
                _cost(each, rows, graph) * size ** (len(unbound(each, rows.columns)) < new)
                for each in branches
            )
        case And() | Exists():
            return min(
                _cost(each, rows, graph) for each in _candidates(conjuncts(formula, rows.columns), rows)
            )
        case _:  # This binds one variable and narrows nothing, so a relation of any size is a better start.
            return rows.size * size**2
