"""ln Γ and its derivative ψ for positive numbers, several times quicker than torch's own on a CPU.

torch takes each number by itself, through a loop and branches. Here every number moves up by three, by
Γ(x + 1) = x Γ(x), to where a few terms of Stirling's series reach the precision of a 32-bit float.
"""

import math
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from reasoner.gpu.devices import HOST, Array, device_of, namespace, on
from reasoner.graph import Floats
from reasoner.runtime.standalone import standalone

_f = np.float32
_LN_ROOT_TAU = math.log(math.tau) / 2


def lgamma(values: Array) -> Array:
    """As `torch.lgamma`."""
    return _polygamma(values, -1)


def digamma(values: Array) -> Array:
    """As `torch.digamma`."""
    return _polygamma(values, 0)


def _polygamma(values: Array, order: int) -> Array:
    """The derivative of ψ of this order, which for −1 is ln Γ."""
    if (device := device_of(values)) == HOST:
        values = np.ascontiguousarray(values, _f)
        result = np.log(values + 3)  # The logarithms are NumPy's, since a compiled loop takes them singly.
        _SERIES[order](values.ravel(), result.ravel())
        return result - np.log(((values + 3) * values + 2) * values) if order < 0 else result
    if device != "cpu" or values.dtype != namespace(values).float32:
        return values.lgamma() if order < 0 else values.polygamma(order)
    return _with_gradient()(values, order)


@cache
def _with_gradient() -> Callable[[Array, int], Array]:
    import torch

    class Stirling(torch.autograd.Function):
        @staticmethod
        def forward(ctx: Any, values: Array, order: int) -> Array:
            ctx.save_for_backward(values)
            ctx.order = order
            return on("cpu", _polygamma(on(HOST, values), order))

        @staticmethod
        def backward(ctx: Any, seeds: Array) -> tuple[Array, None]:
            return _polygamma(ctx.saved_tensors[0], ctx.order + 1).mul_(seeds), None

    apply: Callable[[Array, int], Array] = Stirling.apply
    return apply


@standalone
def _shifted_lgamma(values: Floats, logs: Floats) -> None:
    """ln(x + 3) becomes ln Γ(x + 3)."""
    for at in range(len(values)):
        y = values[at] + _f(3)
        r = _f(1) / y
        series = r * (_f(1 / 12) - r * r * (_f(1 / 360) - r * r * _f(1 / 1260)))
        logs[at] = (y - _f(0.5)) * logs[at] - y + _f(_LN_ROOT_TAU) + series


@standalone
def _digamma(values: Floats, logs: Floats) -> None:
    """ln(x + 3) becomes ψ(x)."""
    for at in range(len(values)):
        x = values[at]
        r = _f(1) / (x + _f(3))
        series = r * (_f(0.5) + r * (_f(1 / 12) - r * r * (_f(1 / 120) - r * r * _f(1 / 252))))
        logs[at] -= series + _f(1) / x + _f(1) / (x + _f(1)) + _f(1) / (x + _f(2))


@standalone
def _trigamma(values: Floats, result: Floats) -> None:
    for at in range(len(values)):
        x = values[at]
        a, b, c, r = _f(1) / x, _f(1) / (x + _f(1)), _f(1) / (x + _f(2)), _f(1) / (x + _f(3))
        series = r * (_f(1) + r * (_f(0.5) + r * (_f(1 / 6) - r * r * (_f(1 / 30) - r * r * _f(1 / 42)))))
        result[at] = series + a * a + b * b + c * c


_SERIES = {-1: _shifted_lgamma, 0: _digamma, 1: _trigamma}
