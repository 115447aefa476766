"""Elementary functions on vectors, to a 32-bit float's precision. The C library takes each number singly."""

import math
from collections.abc import Callable, Sequence
from functools import partial, reduce

from reasoner.gpu.kernels.lanes import Lanes
from reasoner.gpu.kernels.terms import Traced

_PI = 3.140625, math.pi - 3.140625  # The first has so few bits that its multiples are exact.
_LEAST_POWER = -60.0  # Products of lower ones would be denormal numbers, which are slow.


def _wave(lanes: Lanes, angle: Traced, first_power: int) -> Traced:
    """Taylor's series, within a quarter turn of a multiple of π."""
    turns = _floor(lanes, angle * (1 / math.pi) + 0.5)
    rest, sign = angle - turns * _PI[0] - turns * _PI[1], 1 - 2 * turns + 4 * _floor(lanes, 0.5 * turns)
    series = _polynomial(rest * rest, [(-1) ** n / math.factorial(2 * n + first_power) for n in range(7)])
    return series * (sign * rest if first_power else sign)


def _exp(lanes: Lanes, power: Traced) -> Traced:
    """For powers up to 0: Taylor's series, times a power of two."""
    power = power.maximum(_LEAST_POWER)
    twos = _floor(lanes, power * (1 / math.log(2)) + 0.5)
    series = _polynomial(power - twos * math.log(2), [1 / math.factorial(n) for n in range(7)])
    return Traced(lanes, lanes.scaled(series.value, twos.value))


def _log(lanes: Lanes, number: Traced) -> Traced:
    """The series of 2 artanh z, once a power of two is taken out."""
    twos = Traced(lanes, lanes.exponent((number * math.sqrt(2)).value))
    rest = Traced(lanes, lanes.scaled(number.value, (-twos).value))
    z = (rest - 1) * Traced(lanes, lanes.reciprocal((rest + 1).value))
    return twos * math.log(2) + z * _polynomial(z * z, [2 / (2 * n + 1) for n in range(4)])


def _floor(lanes: Lanes, number: Traced) -> Traced:
    return Traced(lanes, lanes.floor(number.value))


def _polynomial(x: Traced, coefficients: Sequence[float]) -> Traced:
    """By Horner's rule. The constant comes first."""
    return reduce(
        lambda inner, each: inner * x + each, coefficients[-3::-1], x * coefficients[-1] + coefficients[-2]
    )


FUNCTIONS: dict[str, Callable[[Lanes, Traced], Traced]] = {
    "sin": partial(_wave, first_power=1),
    "cos": partial(_wave, first_power=0),
    "exp": _exp,
    "log": _log,
    "spread": lambda _, number: number,
}
