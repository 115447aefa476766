"""SIMD arithmetic that writes LLVM instructions, and differentiates itself.

A distance's term is a few lines of tensor arithmetic. Called on tensors it is the plain formula.
Called on `Lanes`, which has the same few methods, it writes the body of a compiled loop, and
`gradients` then writes the body of the backward loop. So each formula is stated once.
"""

from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import binding, ir

WIDTH = 64 if binding.get_host_cpu_features().get("avx512f") else 16
"""Floats in one `Lanes`: several registers, so that a tile of four fills half the register file."""

VECTOR = ir.VectorType(ir.FloatType(), WIDTH)
_BITS = ir.VectorType(ir.IntType(32), WIDTH)
_FUSABLE = ("contract", "nsz")

_Pullback = Callable[["Lanes"], "Lanes"]


class Lanes:
    """A vector of floats in the function being written, with the operands that it came from."""

    def __init__(self, builder: ir.IRBuilder, value: ir.Value, *operands: tuple["Lanes", _Pullback]):
        self.builder, self.value = builder, value
        self.operands = operands
        """Each operand, with the function that carries a gradient back to it."""

    @classmethod
    def constant(cls, builder: ir.IRBuilder, number: float) -> "Lanes":
        return cls(builder, ir.Constant(VECTOR, [float(number)] * WIDTH))

    def __add__(self, other: "Lanes | float") -> "Lanes":
        addend = self._lift(other)
        value = self.builder.fadd(self.value, addend.value, flags=_FUSABLE)
        return Lanes(self.builder, value, (self, lambda g: g), (addend, lambda g: g))

    def __mul__(self, other: "Lanes | float") -> "Lanes":
        factor = self._lift(other)
        value = self.builder.fmul(self.value, factor.value, flags=_FUSABLE)
        return Lanes(self.builder, value, (self, lambda g: g * factor), (factor, lambda g: g * self))

    def __neg__(self) -> "Lanes":
        return Lanes(self.builder, self.builder.fneg(self.value, flags=_FUSABLE), (self, lambda g: -g))

    def __sub__(self, other: "Lanes | float") -> "Lanes":
        return self + -other

    def __rsub__(self, other: float) -> "Lanes":
        return -self + other

    __rmul__ = __mul__

    def __lt__(self, other: "Lanes | float") -> ir.Value:
        return self.builder.fcmp_ordered("<", self.value, self._lift(other).value)

    def where(self, condition: ir.Value, other: "Lanes | float") -> "Lanes":
        otherwise, zero = self._lift(other), self._lift(0)
        return Lanes(
            self.builder,
            self.builder.select(condition, self.value, otherwise.value),
            (self, lambda g: g.where(condition, zero)),
            (otherwise, lambda g: zero.where(condition, g)),
        )

    def minimum(self, other: "Lanes") -> "Lanes":
        return self.where(self < other, other)

    def relu(self) -> "Lanes":
        return self.where(self._lift(0) < self, 0)

    def square(self) -> "Lanes":
        return Lanes(self.builder, (self * self).value, (self, lambda g: (g + g) * self))

    def abs(self) -> "Lanes":
        return Lanes(self.builder, self._signed_by(self).value, (self, lambda g: g._signed_by(self)))

    def _signed_by(self, other: "Lanes") -> "Lanes":
        """Negated wherever `other` is negative, which takes one bitwise instruction."""
        emit = self.builder
        sign = emit.and_(emit.bitcast(other.value, _BITS), ir.Constant(_BITS, [-(2**31)] * WIDTH))
        return Lanes(emit, emit.bitcast(emit.xor(emit.bitcast(self.value, _BITS), sign), VECTOR))

    def _lift(self, other: "Lanes | float") -> "Lanes":
        return other if isinstance(other, Lanes) else Lanes.constant(self.builder, other)


def gradients(output: Lanes, seed: Lanes, inputs: Sequence[Lanes]) -> list[Lanes]:
    """Reverse-mode differentiation: `seed` × ∂output/∂input, for each input."""
    ordered: dict[Lanes, None] = {}

    def visit(node: Lanes) -> None:
        if node not in ordered:
            for operand, _ in node.operands:
                visit(operand)
            ordered[node] = None

    visit(output)
    found = {output: seed}
    for node in reversed(ordered):
        for operand, pullback in node.operands:
            part = pullback(found[node])
            found[operand] = found[operand] + part if operand in found else part
    return [found[each] for each in inputs]


class Memory:
    """The numbers of a contiguous array, as the function being written reads and writes them."""

    def __init__(self, builder: ir.IRBuilder, data: ir.Value):
        self._builder, self._data = builder, data

    def __getitem__(self, offset: ir.Value) -> Lanes:
        return Lanes(self._builder, self._builder.load(self._address(offset), align=4))

    def __setitem__(self, offset: ir.Value, lanes: Lanes) -> None:
        self._builder.store(lanes.value, self._address(offset), align=4)

    def scalar(self, offset: ir.Value) -> ir.Value:
        return self._builder.load(self._builder.gep(self._data, [offset]))

    def repeated(self, offset: ir.Value) -> Lanes:
        """One float in every lane."""
        emit, number = self._builder, self.scalar(offset)
        first = emit.insert_element(ir.Constant(VECTOR, None), number, ir.Constant(ir.IntType(32), 0))
        return Lanes(emit, emit.shuffle_vector(first, first, ir.Constant(_BITS, None)))

    def _address(self, offset: ir.Value) -> Any:
        return self._builder.bitcast(self._builder.gep(self._data, [offset]), VECTOR.as_pointer())
