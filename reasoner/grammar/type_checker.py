"""Refusing an expression or a comparison that no value of a graph's properties could suit."""

from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime

from reasoner.grammar.expression import (
    Aggregate,
    Arithmetic,
    Constant,
    EntityProperty,
    Expression,
    FactProperty,
    Function,
    Literal,
    Variable,
)
from reasoner.grammar.formula import TEXT_OPERATORS, Compare
from reasoner.grammar.mistakes import MISSING_VALUES, MistakeError
from reasoner.grammar.printing import literal, unparse
from reasoner.graph import Graph
from reasoner.graph.properties import Family, Kind, Scalar, Summary, as_value


class TypeChecker:
    """Its expressions name properties and relations as the graph does."""

    def __init__(self, graph: Graph):
        self._graph = graph

    def families(self, expression: Expression, offset: int | None = None) -> set[Family]:
        """Those that the expression's values may belong to. `offset` is that of what holds it."""
        match expression:
            case Variable():
                hint = f"write one of its properties, as in {unparse(expression)}.name"
                raise MistakeError(f"{unparse(expression)} is an entity, and has no value: {hint}", offset)
            case Constant(name, offset):
                hint = (
                    MISSING_VALUES if name.lower() == "null" else f"write {literal(name)}, in double quotes"
                )
                raise MistakeError(f"{name} is no value, nor a name given by 'as'; {hint}", offset)
            case Literal():
                return {Kind.of(each).family for each in expression.scalars}
            case EntityProperty() | FactProperty():
                return {each.kind.family for each in self.summaries(expression)}
            case Arithmetic(operator, left, right, offset):
                for side in left, right:
                    self._require(Family.NUMBER, side, repr(operator), offset)
            case Aggregate(Function.COUNT | Function.EXPECTED, Variable()):
                pass
            case Aggregate(Function.COUNT, argument, offset):
                self.families(argument, offset)
            case Aggregate(Function.MIN | Function.MAX, argument, offset):
                return self.families(argument, offset)
            case Aggregate(function, argument, offset):
                self._require(Family.NUMBER, argument, function, offset)
        return {Family.NUMBER}

    def summaries(self, wanted: EntityProperty | FactProperty) -> tuple[Summary, ...]:
        graph = self._graph
        owner = graph if isinstance(wanted, EntityProperty) else graph.edges[wanted.relation]
        return owner.properties.summaries(wanted.name)

    def comparison(self, test: Compare) -> Compare:
        """The comparison, with dates in place of the ISO text that stands beside one."""
        if test.operator in TEXT_OPERATORS:
            for side in test.left, test.right:
                self._require(Family.TEXT, side, repr(test.operator), test.offset)
            return test
        left, right = (self.families(side, test.offset) for side in (test.left, test.right))
        test = replace(test, left=_dated(test.left, right), right=_dated(test.right, left))
        if isinstance(test.left, Literal):
            self._require_alike(test.right, test.left, test.offset)
        else:
            self._require_alike(test.left, test.right, test.offset)
        return test

    def _require(self, family: Family, expression: Expression, user: str, offset: int | None) -> None:
        if (found := self.families(expression, offset)) and family not in found:
            raise MistakeError(f"{user} needs {family}, but {self._described(expression)}", offset)

    def _require_alike(self, held: Expression, other: Expression, offset: int | None) -> None:
        families = self.families(held)
        for each in map(Literal, other.scalars) if isinstance(other, Literal) else [other]:
            if families and (found := self.families(each)) and families.isdisjoint(found):
                hint = ""
                if Family.TIME in families:
                    hint = '; write a date as quoted ISO text, such as "2020-12-31"'
                elif families == {Family.TEXT} and isinstance(each, Literal):
                    hint = "; text goes in double quotes"
                problem = f"{self._described(held)}, but {self._described(each)}"
                raise MistakeError(problem + hint, offset)

    def _described(self, expression: Expression) -> str:
        if isinstance(expression, EntityProperty | FactProperty):
            types = " or ".join(each.type for each in self.summaries(expression))
            return f"{unparse(expression)} has the type {types}"
        return f"{unparse(expression)} is {' or '.join(sorted(self.families(expression)))}"


def _dated(expression: Expression, beside: set[Family]) -> Expression:
    if not isinstance(expression, Literal) or Family.TIME not in beside:
        return expression
    scalars = tuple(map(_moment, expression.scalars))
    return replace(expression, value=scalars if isinstance(expression.value, tuple) else scalars[0])


def _moment(scalar: Scalar) -> Scalar:
    """The date or the time stamp that some text spells. Anything else stays as it is."""
    for kind in (date, datetime) if isinstance(scalar, str) else ():
        with suppress(ValueError, OverflowError):
            if isinstance(moment := as_value(kind.fromisoformat(str(scalar))), date):
                return moment
    return scalar
