"""Cypher expressions with their types, which tell what guards they can do without."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from enum import IntEnum

from reasoner.adapters.neo4j.compiler.scope import Scope
from reasoner.adapters.neo4j.properties.values import as_moment, as_one_of, is_list
from reasoner.graph.properties import Family, Kind, Scalar, Summary

_LEAST = {Family.NUMBER: "0", Family.TEXT: "''"}


class Shape(IntEnum):
    """Arithmetic has the greater shape of its two sides."""

    SCALAR = 0
    EITHER = 1
    LIST = 2


@dataclass(frozen=True)
class Operand:
    """A missing value is null or an empty list. No element of a list is missing."""

    text: str
    kinds: frozenset[Kind]
    """Those that the value, or its elements, may have."""
    shape: Shape = Shape.SCALAR
    bound: float = math.inf
    """No number in it is further from 0."""

    @property
    def elements(self) -> str:
        """The expression of it as a list. Only a list or null comes of adding to a list."""
        return self.text if self.shape is Shape.LIST else f"[] + {self.text}"

    def of(self, family: Family) -> frozenset[Kind]:
        return frozenset(kind for kind in self.kinds if kind.family is family)


MISSING = Operand("null", frozenset())


def literal(scope: Scope, value: Scalar | tuple[Scalar, ...]) -> Operand:
    if isinstance(value, tuple):
        given = Operand(scope.parameter(list(value)), frozenset(map(Kind.of, value)), Shape.LIST)
    else:
        given = Operand(scope.parameter(value), frozenset([Kind.of(value)]), bound=_magnitude([value]))
    if Kind.ZONED not in given.kinds:
        return given
    # Some clients send the zone UTC in place of the offset 0, and to Cypher these differ.
    return _changed(scope, given, lambda scalar: as_moment(scalar, [Kind.ZONED]), given.kinds)


def stored(scope: Scope, text: str, summaries: tuple[Summary, ...]) -> Operand:
    """A property as it is read, from the expression of what Neo4j holds."""
    if not summaries:
        return MISSING
    kinds, lists = frozenset(each.kind for each in summaries), {each.is_list for each in summaries}
    shape = Shape.EITHER if len(lists) > 1 else Shape.LIST if True in lists else Shape.SCALAR
    numbers = (each for each in summaries if each.kind.family is Family.NUMBER)
    raw = Operand(text, kinds, shape, _magnitude(end for each in numbers for end in (each.low, each.high)))
    if all(each.verbatim for each in summaries):
        return raw
    # What is read as missing may be a scalar among lists.
    raw = replace(raw, text=f"([] + {text})") if shape is Shape.LIST else raw
    return _changed(scope, raw, lambda scalar: as_one_of(scalar, kinds), kinds)


def only(scope: Scope, operand: Operand, family: Family) -> Operand:
    """The numbers of an operand, or its text. Values of different types are in no order."""
    if (kinds := operand.of(family)) == operand.kinds:
        return operand
    chosen = f"CASE WHEN ({{0}} < {_LEAST[family]}) IS NOT NULL THEN {{0}} END"
    return _changed(scope, operand, chosen.format, kinds) if kinds else MISSING


def in_moments(scope: Scope, operand: Operand) -> Operand:
    """With zoned time stamps for its dates and naive ones, since Cypher compares only like with like."""
    if not (others := operand.of(Family.TIME) - {Kind.ZONED}):
        return operand
    kinds = operand.kinds - others | {Kind.ZONED}
    return _changed(scope, operand, lambda scalar: as_moment(scalar, others), kinds)


def comparable(scope: Scope, operand: Operand) -> Operand:
    """What stands for the operand where its values are grouped or sorted."""
    return in_moments(scope, operand) if len(operand.of(Family.TIME)) > 1 else operand


def or_null(scope: Scope, operand: Operand) -> Operand:
    """With null for an empty list."""
    if operand.shape is Shape.SCALAR:
        return operand
    return replace(operand, text=scope.let("CASE WHEN {0} <> [] THEN {0} END".format, operand.text))


def elementwise(scope: Scope, change: Callable[..., str], *operands: Operand) -> tuple[str, Shape]:
    """What `change` makes of each choice of an element from every operand, without its nulls."""
    shape = max(each.shape for each in operands)
    if shape is Shape.SCALAR:
        return change(*(each.text for each in operands)), shape

    def results(*texts: str) -> str:
        named = [replace(each, text=text) for each, text in zip(operands, texts, strict=True)]
        scalars = [scope.fresh("e") if each.shape else each.text for each in named]
        *outer, (name, inner) = (pair for pair in zip(scalars, named, strict=True) if pair[1].shape)
        result = scope.fresh("e")
        text = f"[{result} IN [{name} IN {inner.elements} | {change(*scalars)}] WHERE {result} IS NOT NULL]"
        for name, each in reversed(outer):
            text = flattened(scope, name, each.elements, text)
        if shape is Shape.LIST:
            return text
        listed = " OR ".join(is_list(each.text) for each in named if each.shape)
        return scope.let(lambda found: f"CASE WHEN {listed} THEN {found} ELSE {found}[0] END", text)

    return scope.let(results, *(each.text for each in operands)), shape


def flattened(scope: Scope, name: str, among: str, part: str) -> str:
    """One list of the elements of a `part` for each `name` among some."""
    joined = scope.fresh("e")
    return f"reduce({joined} = [], {name} IN {among} | {joined} + coalesce({part}, []))"


def _changed(scope: Scope, operand: Operand, change: Callable[[str], str], kinds: frozenset[Kind]) -> Operand:
    text, _ = elementwise(scope, lambda scalar: scope.let(change, scalar), operand)
    return replace(operand, text=text, kinds=kinds)


def _magnitude(ends: Iterable[Scalar | None]) -> float:
    return max((abs(float(end)) if isinstance(end, int | float) else math.inf for end in ends), default=0.0)
