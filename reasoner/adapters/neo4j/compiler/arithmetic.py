"""Arithmetic that never fails, where Cypher's own stops at an overflow or a division by zero."""

import math
import sys

from reasoner.adapters.neo4j.compiler.operands import MISSING, Operand, elementwise, only
from reasoner.adapters.neo4j.compiler.scope import Scope
from reasoner.graph.properties import Family, Kind
from reasoner.logic.values.operators import INTEGER_LIMIT

_LARGEST_FLOAT = sys.float_info.max


def calculate(scope: Scope, sign: str, left: Operand, right: Operand, least: float = 0.0) -> Operand:
    """A result that is no finite number is missing. The right side is known to be `least` away from 0."""
    left, right = (only(scope, side, Family.NUMBER) for side in (left, right))
    if not (left.kinds and right.kinds):
        return MISSING
    bound = _bound(sign, left, right, least)
    is_whole = sign != "/" and Kind.INTEGER in left.kinds & right.kinds

    def widening(first: str, second: str) -> str:
        estimate = f"toFloat({first}) {sign} {second}"
        return f"CASE WHEN abs({estimate}) < {INTEGER_LIMIT} THEN {first} {sign} {second} ELSE {estimate} END"

    def result(first: str, second: str) -> str:
        if sign == "/":
            second = second if least else scope.let("CASE WHEN {0} <> 0 THEN {0} END".format, second)
            text = f"(toFloat({first}) / {second})"
        elif is_whole and bound >= INTEGER_LIMIT:
            text = scope.let(widening, first, second)
        else:
            text = f"({first} {sign} {second})"
        return finite(scope, text, bound)

    text, shape = elementwise(scope, result, left, right)
    kinds = {Kind.INTEGER, Kind.FLOAT} if is_whole else {Kind.FLOAT}
    return Operand(text, frozenset(kinds), shape, bound)


def finite(scope: Scope, number: str, bound: float) -> str:
    """The expression of a number that is within a bound of 0, or of null where it has overflowed."""
    if bound < _LARGEST_FLOAT:
        return number
    return scope.let(f"CASE WHEN abs({{0}}) <= {_LARGEST_FLOAT} THEN {{0}} END".format, number)


def _bound(sign: str, left: Operand, right: Operand, least: float) -> float:
    first, second = (min(side.bound, _LARGEST_FLOAT) for side in (left, right))
    if sign == "/":
        least = least or float(right.kinds == {Kind.INTEGER})
        return first / least if least else math.inf
    return first * second if sign == "*" else first + second
