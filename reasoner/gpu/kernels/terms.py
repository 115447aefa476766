"""Arithmetic that writes the body of a kernel, and differentiates itself.

A distance's term is a few lines of tensor arithmetic. Called on tensors it is the plain formula.
Called on `Traced` values, which have the same few methods, it writes the body of a forward loop, and
`gradients` then writes that of the backward loop. So each formula is stated once, for every device.
"""

from collections.abc import Callable, Sequence
from typing import Any, Protocol, Self

Term = Callable[..., Any]
_Pullback = Callable[[Any], Any]


class Writer(Protocol):
    """Each method writes an instruction, and gives a handle on its result."""

    def constant(self, number: float) -> Any: ...
    def add(self, left: Any, right: Any) -> Any: ...
    def multiply(self, left: Any, right: Any) -> Any: ...
    def negate(self, value: Any) -> Any: ...
    def less(self, left: Any, right: Any) -> Any: ...
    def select(self, condition: Any, then: Any, otherwise: Any) -> Any: ...
    def absolute(self, value: Any) -> Any: ...
    def signed(self, value: Any, by: Any) -> Any:
        """Negated wherever `by` is negative."""


class Traced:
    """A value in the kernel being written, with the operands that it came from."""

    def __init__(self, writer: Writer, value: Any, *operands: tuple["Traced", _Pullback]):
        self.writer, self.value = writer, value
        self.operands = operands
        """Each operand, with the function that carries a gradient back to it."""

    def __add__(self, other: Self | float) -> Self:
        addend = self._lift(other)
        value = self.writer.add(self.value, addend.value)
        return type(self)(self.writer, value, (self, lambda g: g), (addend, lambda g: g))

    def __mul__(self, other: Self | float) -> Self:
        factor = self._lift(other)
        value = self.writer.multiply(self.value, factor.value)
        return type(self)(self.writer, value, (self, lambda g: g * factor), (factor, lambda g: g * self))

    def __neg__(self) -> Self:
        return type(self)(self.writer, self.writer.negate(self.value), (self, lambda g: -g))

    def __sub__(self, other: Self | float) -> Self:
        return self + -other

    def __rsub__(self, other: float) -> Self:
        return -self + other

    __radd__, __rmul__ = __add__, __mul__

    def __lt__(self, other: Self | float) -> Any:
        return self.writer.less(self.value, self._lift(other).value)

    def where(self, condition: Any, other: Self | float) -> Self:
        otherwise, zero = self._lift(other), self._lift(0)
        return type(self)(
            self.writer,
            self.writer.select(condition, self.value, otherwise.value),
            (self, lambda g: g.where(condition, zero)),
            (otherwise, lambda g: zero.where(condition, g)),
        )

    def minimum(self, other: Self | float) -> Self:
        return self.where(self < other, other)

    def maximum(self, other: Self | float) -> Self:
        return self._lift(other).where(self < other, self)

    def relu(self) -> Self:
        return self.where(self._lift(0) < self, 0)

    def square(self) -> Self:
        return type(self)(self.writer, (self * self).value, (self, lambda g: (g + g) * self))

    def abs(self) -> Self:
        def pullback(g: Self) -> Self:
            return type(self)(self.writer, self.writer.signed(g.value, self.value))

        return type(self)(self.writer, self.writer.absolute(self.value), (self, pullback))

    def fitted(self, gradient: Self) -> Self:
        """A gradient in this value's own shape, where values of several shapes are broadcast together."""
        return gradient

    def _lift(self, other: Self | float) -> Self:
        if isinstance(other, int | float):
            return type(self)(self.writer, self.writer.constant(float(other)))
        return other


def gradients(output: Traced, seed: Traced, inputs: Sequence[Traced]) -> list[Traced]:
    """Reverse-mode differentiation: `seed` × ∂output/∂input, for each input."""
    ordered: dict[Traced, None] = {}

    def visit(node: Traced) -> None:
        if node not in ordered:
            for operand, _ in node.operands:
                visit(operand)
            ordered[node] = None

    visit(output)
    found = {output: seed}
    for node in reversed(ordered):
        for operand, pullback in node.operands:
            part = operand.fitted(pullback(found[node]))
            found[operand] = found[operand] + part if operand in found else part
    return [found[each] if each in found else each.fitted(each._lift(0)) for each in inputs]
