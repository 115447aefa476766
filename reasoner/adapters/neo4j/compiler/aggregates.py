"""Aggregates. Each runs over the distinct bindings that its own variables have in a group."""

from collections.abc import Collection
from dataclasses import replace

from reasoner.adapters.neo4j.compiler.arithmetic import calculate, finite
from reasoner.adapters.neo4j.compiler.expressions import Expressions
from reasoner.adapters.neo4j.compiler.operands import Operand, Shape, comparable, only
from reasoner.adapters.neo4j.compiler.scope import Scope, block
from reasoner.grammar.expression import Aggregate, Function, Variable, constants_in, variables_in
from reasoner.graph.properties import Family, Kind

_MOST_VALUES = 1e12
"""More than any statement could aggregate."""
_EXTREMES = (Function.MIN, Function.MAX)


class Aggregation:
    """Where the answers' own rows will not do, a subquery unwinds the bindings that a group collected."""

    def __init__(self, scope: Scope, varying: Collection[Variable]):
        """`varying` are the variables in which the answers of one group may differ."""
        self._scope, self._varying = scope, varying
        self._collected: dict[tuple[Variable, ...], str] = {}
        self.items: list[str] = []
        """What the clause that groups the answers must work out."""
        self.subqueries: list[str] = []
        """The clauses that must follow it."""

    def add(self, aggregate: Aggregate) -> Operand:
        scope, argument = self._scope, aggregate.argument
        if isinstance(argument, Variable):
            return self._count(f"DISTINCT {scope.name(argument)}", self.items)
        matches, expressions = Expressions(scope).matching(argument)
        own, operand = variables_in(argument), expressions.operand(argument)
        clauses = [*map(scope.locate, constants_in(argument)), *matches]
        if operand.shape is not Shape.SCALAR:
            clauses.append(f"UNWIND {operand.elements} AS {(element := scope.fresh('e'))}")
            operand = replace(operand, text=element, shape=Shape.SCALAR)
        if not clauses and (aggregate.function in _EXTREMES or {*own} >= {*self._varying}):
            return self._apply(aggregate.function, operand, self.items)
        items: list[str] = []
        result = self._apply(aggregate.function, operand, items)
        self.subqueries.append(
            f"CALL {block([*self._unwinding(own), *clauses, 'RETURN ' + ', '.join(items)])}"
        )
        return result

    def _unwinding(self, own: tuple[Variable, ...]) -> list[str]:
        """The start of a subquery with a row for each binding of some variables."""
        scope = self._scope
        if own not in self._collected:
            binding = scope.name(own[0]) if len(own) == 1 else f"[{', '.join(map(scope.name, own))}]"
            self._collected[own] = self._named(f"collect(DISTINCT {binding})", self.items)
        group, row = self._collected[own], scope.name(own[0]) if len(own) == 1 else scope.fresh("e")
        unpacked = ", ".join(f"{row}[{place}] AS {scope.name(each)}" for place, each in enumerate(own))
        return [f"WITH {group}", f"UNWIND {group} AS {row}", *[f"WITH {unpacked}"] * (len(own) > 1)]

    def _apply(self, function: Function, scalar: Operand, items: list[str]) -> Operand:
        scope = self._scope
        if function is Function.COUNT:
            return self._count(scalar.text, items)
        if function in _EXTREMES:
            if (key := comparable(scope, scalar)) is scalar:
                return replace(scalar, text=self._named(f"{function}({scalar.text})", items))
            pair = f"CASE WHEN {scalar.text} IS NOT NULL THEN [{key.text}, {scalar.text}] END"
            return replace(scalar, text=self._named(f"{function}({pair})[1]", items))
        number = only(scope, scalar, Family.NUMBER)
        bound = number.bound * _MOST_VALUES if number.kinds else 0.0
        text = finite(scope, self._named(f"sum({number.text})", items), bound)
        total = Operand(text, frozenset([Kind.INTEGER, Kind.FLOAT]), bound=bound)
        if function is Function.SUM:
            return total
        # Cypher's `avg` is a running mean, which may miss a whole number that `having` asks for.
        return calculate(scope, "/", total, self._count(number.text, items))

    def _count(self, counted: str, items: list[str]) -> Operand:
        return Operand(self._named(f"count({counted})", items), frozenset([Kind.INTEGER]), bound=_MOST_VALUES)

    def _named(self, expression: str, items: list[str]) -> str:
        items.append(f"{expression} AS {(name := self._scope.fresh('a'))}")
        return name
