"""From the query's expressions and comparisons to Cypher's.

A comparison is null in place of false where a value is missing, which comes to the same until it is negated.
"""

from collections.abc import Container, Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from functools import partial
from typing import Self

from reasoner.adapters.neo4j.compiler.arithmetic import calculate
from reasoner.adapters.neo4j.compiler.operands import (
    Operand,
    Shape,
    in_moments,
    literal,
    only,
    stored,
)
from reasoner.adapters.neo4j.compiler.scope import Scope
from reasoner.adapters.neo4j.properties.placement import ON_NODES, ON_RELATIONSHIPS
from reasoner.grammar.expression import Arithmetic, EntityProperty, Expression, FactProperty, Literal, Term
from reasoner.grammar.formula import TEXT_OPERATORS, Atom, Compare, facts_read
from reasoner.graph.properties import Family, Kind, Scalar, as_stamp

_SIGNS = {"!=": "<>", "in": "="}


@dataclass(frozen=True)
class Expressions:
    scope: Scope
    given: Mapping[Expression, Operand] = field(default_factory=dict)
    """The keys and aggregates of a row, once answers have been grouped."""
    edges: Mapping[Atom, str] = field(default_factory=dict)
    """The relationship whose properties stand for those of each fact."""

    def matching(self, *read: Expression, unbound: Container[Term] = ()) -> tuple[list[str], Self]:
        """The clauses that choose an edge for each fact that is read, and the expressions in their rows."""
        matches = {fact: self.scope.match(fact, unbound) for fact in facts_read(*read)}
        edges = {fact: edge for fact, (edge, _) in matches.items()}
        return [clause for _, clause in matches.values()], replace(self, edges=edges)

    def operand(self, expression: Expression) -> Operand:
        scope = self.scope
        match expression:
            case _ if expression in self.given:
                return self.given[expression]
            case Literal(value):
                return literal(scope, value)
            case EntityProperty(entity, name):
                text = ON_NODES.value(scope.name(entity), name, scope.directory.all_ours)
                return stored(scope, text, scope.summaries(expression))
            case FactProperty(name=name):
                text = ON_RELATIONSHIPS.value(self.edges[Atom(*expression.fact)], name)
                return stored(scope, text, scope.summaries(expression))
            case Arithmetic(sign, left, right):
                first, second = self.operand(left), self.operand(right)
                return calculate(
                    scope, sign, first, second, second.bound if isinstance(right, Literal) else 0
                )
            case _:
                raise AssertionError(f"a resolved query has no {expression} here")

    def comparison(self, test: Compare, unbound: Container[Term] = ()) -> str:
        """A condition, or if facts are read, the clauses whose rows are the edges that meet it."""
        clauses, within = self.matching(test.left, test.right, unbound=unbound)
        condition = within._condition(test)
        return "\n".join([*clauses, f"  AND {condition}"]) if clauses else condition

    def _condition(self, test: Compare) -> str:
        scope, sign = self.scope, _SIGNS.get(test.operator, test.operator.upper())
        if test.operator in TEXT_OPERATORS:
            left, right = (only(scope, self.operand(side), Family.TEXT) for side in (test.left, test.right))
            return _for_some(scope, f"toLower({{}}) {sign} toLower({{}})", left, right)
        left, right = self._alike(test.left, test.right)
        if sign == "=" and (left.shape or right.shape):
            sought, among = sorted((left, right), key=lambda side: side.shape)
            return _for_some(scope, "{} IN {}", sought, Operand(among.elements, among.kinds))
        return _for_some(scope, f"{{}} {sign} {{}}", left, right)

    def _alike(self, *sides: Expression) -> list[Operand]:
        """With all times of one kind. Literals yield where they can, which leaves a property to its index."""
        scope = self.scope
        found: dict[Expression, Operand]
        found = {side: self.operand(side) for side in sides if not isinstance(side, Literal)}
        kinds = {kind for each in found.values() for kind in each.of(Family.TIME)}
        scalars = [each for side in sides if isinstance(side, Literal) for each in side.scalars]
        kind = kinds.pop() if len(kinds) == 1 else Kind.ZONED
        if any(_cast(Kind.ZONED, _cast(kind, each)) != _cast(Kind.ZONED, each) for each in scalars):
            kind = Kind.ZONED
        if kind is Kind.ZONED:
            found = {side: in_moments(scope, each) for side, each in found.items()}
        for side in sides:
            if isinstance(side, Literal):
                cast = tuple(map(partial(_cast, kind), side.scalars))
                found[side] = literal(scope, cast if isinstance(side.value, tuple) else cast[0])
        return [found[side] for side in sides]


def _for_some(scope: Scope, test: str, *sides: Operand) -> str:
    """The condition that a test, with a `{}` for each side, holds for some of their elements."""
    names = [side.text if side.shape is Shape.SCALAR else scope.fresh("e") for side in sides]
    test = test.format(*names)
    for name, side in zip(names, sides, strict=True):
        test = test if side.shape is Shape.SCALAR else f"any({name} IN {side.elements} WHERE {test})"
    return test


def _cast(kind: Kind, scalar: Scalar) -> Scalar:
    """A date or a time stamp as one of some kind. Anything else stays as it is."""
    if not isinstance(scalar, date):
        return scalar
    stamp = as_stamp(scalar, zoned=kind is Kind.ZONED)
    return stamp.date() if kind is Kind.DATE else stamp
