"""Arithmetic and comparisons between two columns, for each pair of values that one owner has in them."""

import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reasoner.graph import Ints
from reasoner.graph.properties import Column, Family, Kind, Scalar

INTEGER_LIMIT = 9.22337203685e18
"""Just short of 2 ** 63, so that no rounding of a float estimate hides an overflow."""

_Array = NDArray[Any]
_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}


def _in_lower_case(test: Callable[[str, str], bool]) -> Callable[[_Array, _Array], _Array]:
    def each(texts: _Array, pieces: _Array) -> _Array:
        lowered = (map(str.lower, side.tolist()) for side in (texts, pieces))
        return np.fromiter(map(test, *lowered), np.bool_, len(texts))

    return each


_TEXT_TESTS = {
    "contains": _in_lower_case(operator.contains),
    "starts with": _in_lower_case(str.startswith),
    "ends with": _in_lower_case(str.endswith),
}
_TESTS: dict[str, Callable[[_Array, _Array], _Array]] = {
    "=": operator.eq,
    "in": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    **_TEXT_TESTS,
}


def calculate(sign: str, left: Column, right: Column) -> Column:
    """A result that is no finite number is missing. Integers become floats rather than overflow."""
    owners, first, second = _pairs(left, right)
    with np.errstate(all="ignore"):
        kind, values = Kind.FLOAT, _ARITHMETIC[sign](first.astype(np.float64), second)
    if sign != "/" and left.kind is right.kind is Kind.INTEGER and (abs(values) < INTEGER_LIMIT).all():
        kind, values = Kind.INTEGER, _ARITHMETIC[sign](first, second)
    return Column(kind, left.is_list or right.is_list, owners, values)[np.isfinite(values)]


def passing(sign: str, left: Column, right: Column) -> Ints:
    """The owners for which a comparison holds, some perhaps more than once."""
    owners, first, second = _pairs(left, right)
    family = left.kind.family
    if family is not right.kind.family or (sign in _TEXT_TESTS and family is not Family.TEXT):
        return owners if sign == "!=" else owners[:0]
    return owners[_TESTS[sign](first, second)]


def among(column: Column, scalars: Sequence[Scalar]) -> Ints:
    """The owners that have one of some values. A long list costs no more than a short one."""
    alike = [each for each in scalars if Kind.of(each).family is column.kind.family]
    if column.kind is Kind.TEXT:
        return column.owners[np.fromiter(map(set(alike).__contains__, column.values), np.bool_, len(column))]
    wanted = np.concatenate([column.values[:0], *(Kind.of(each).pack([each]) for each in alike)])
    return column.owners[np.isin(column.values.astype(wanted.dtype), wanted)]


def _pairs(left: Column, right: Column) -> tuple[Ints, _Array, _Array]:
    places, rows = right.locate(left.owners)
    return left.owners[places], left.values[places], right.values[rows]
