"""Evaluating expressions and comparisons in each row of some bindings."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from itertools import product

import numpy as np

from reasoner.grammar.expression import (
    Aggregate,
    Arithmetic,
    EntityProperty,
    Expression,
    FactProperty,
    Literal,
    variables_in,
)
from reasoner.grammar.formula import Compare, Equal, HasType, facts_read, terms
from reasoner.graph import Graph, Ints, Mask
from reasoner.graph.properties import Column, Family, Kind, Property, Scalar, Value
from reasoner.logic.values.bindings import Bindings
from reasoner.logic.values.indexes import true_edges
from reasoner.logic.values.operators import among, calculate, passing


class Evaluator:
    """It serves one query. Where rows stand for groups, `aggregate` gives an aggregate's value in each."""

    def __init__(self, graph: Graph, aggregate: Callable[[Aggregate, Bindings], Property] | None = None):
        self.graph, self._aggregate = graph, aggregate
        self._for_each_entity: dict[Compare, Mask] = {}
        self._members = cache(graph.members)

    def meets(self, leaf: HasType | Equal | Compare, rows: Bindings) -> Mask:
        """[rows] for a leaf that is worth 1 or 0: a stored type, an equality or a comparison."""
        if isinstance(leaf, Compare):
            return self.holds(leaf, rows)
        first, *others = (rows.entities(term, self.graph) for term in terms(leaf))
        if isinstance(leaf, HasType):
            return self._members(leaf.type)[first]
        return np.asarray((first == others[0]) != leaf.negated)

    def holds(self, test: Compare, rows: Bindings) -> Mask:
        """[rows]"""
        size, variables = len(self.graph.entities), variables_in(test.left, test.right)
        if len(variables) != 1 or rows.size < size or self._aggregate:
            return self._holds(test, rows)
        if test not in self._for_each_entity:
            self._for_each_entity[test] = self._holds(test, Bindings(size, {variables[0]: np.arange(size)}))
        return self._for_each_entity[test][rows.columns[variables[0]]]

    def columns(self, expression: Expression, rows: Bindings) -> list[Column]:
        """The values, owned by rows. Those of parallel edges are a list, which several columns may share."""
        origins, edges = self._edges(rows, expression)
        is_parallel = bool((origins[1:] == origins[:-1]).any())
        return [
            replace(column, owners=origins[column.owners], is_list=column.is_list or is_parallel)
            for column in self._evaluate(expression, edges).columns
        ]

    def values(self, expression: Expression, rows: Bindings) -> list[Value | None]:
        """The value in each row: None if it is missing, and a list if parallel edges give several."""
        origins, edges = self._edges(rows, expression)
        found: list[Value | None] = [None] * rows.size
        of_edges = self._evaluate(expression, edges).values(np.arange(edges.size))
        for row, value in zip(origins.tolist(), of_edges, strict=True):
            if (earlier := found[row]) is None:
                found[row] = value
            elif value is not None:
                found[row] = several = _elements(earlier)
                several += _elements(value)
        return found

    def _holds(self, test: Compare, rows: Bindings) -> Mask:
        origins, edges = self._edges(rows, test.left, test.right)
        lefts, mask = self._evaluate(test.left, edges).columns, np.zeros(rows.size, np.bool_)
        if test.operator == "in" and isinstance(test.right, Literal):
            passed = [among(column, test.right.scalars) for column in lefts]
        else:
            pairs = product(lefts, self._evaluate(test.right, edges).columns)
            passed = [passing(test.operator, left, right) for left, right in pairs]
        for owners in passed:
            mask[origins[owners]] = True
        return mask

    def _edges(self, rows: Bindings, *expressions: Expression) -> tuple[Ints, Bindings]:
        """A row for each choice of an edge for every fact that is read, and the rows that these come from."""
        origins: Ints = np.arange(rows.size)
        for fact in facts_read(*expressions):
            ends = (rows.entities(term, self.graph) for term in (fact.head, fact.tail))
            places, edges = true_edges(self.graph, fact.relation).between(*ends)
            origins, rows = (
                origins[places],
                rows[places].binding((fact.relation, fact.head, fact.tail), edges),
            )
        return origins, rows

    def _evaluate(self, expression: Expression, rows: Bindings) -> Property:
        match expression:
            case Literal(value) if not isinstance(value, tuple):
                kind = Kind.of(value)
                values = np.broadcast_to(kind.pack([value]), rows.size)
                return Property((Column(kind, False, np.arange(rows.size), values),))
            case EntityProperty(entity, name):
                return self.graph.properties[name].at(rows.entities(entity, self.graph))
            case FactProperty(relation, _, _, name):
                return self.graph.edges[relation].properties[name].at(rows.columns[expression.fact])
            case Arithmetic(sign, left, right):
                sides = (
                    self._evaluate(side, rows).of_family(Family.NUMBER).columns for side in (left, right)
                )
                return Property.joining(calculate(sign, *pair) for pair in product(*sides))
            case Aggregate() if self._aggregate:
                return self._aggregate(expression, rows)
            case _:
                raise AssertionError(f"a resolved query has no {expression} here")


def _elements(value: Value) -> list[Scalar]:
    return value if isinstance(value, list) else [value]
