"""Terms as SIMD instructions of LLVM, on vectors of floats."""

from typing import Any

from llvmlite import binding, ir

from reasoner.gpu.kernels.terms import Traced

WIDTH = 64 if binding.get_host_cpu_features().get("avx512f") else 16
"""Floats in one vector: several registers, so that a tile of four fills half the register file."""

VECTOR = ir.VectorType(ir.FloatType(), WIDTH)
_BITS = ir.VectorType(ir.IntType(32), WIDTH)
_FUSABLE = ("contract", "nsz")


class Lanes:
    """A `Writer` into the function that a builder is writing."""

    def __init__(self, builder: ir.IRBuilder):
        self._emit = builder

    def constant(self, number: float) -> ir.Value:
        return ir.Constant(VECTOR, [number] * WIDTH)

    def add(self, left: ir.Value, right: ir.Value) -> ir.Value:
        return self._emit.fadd(left, right, flags=_FUSABLE)

    def multiply(self, left: ir.Value, right: ir.Value) -> ir.Value:
        return self._emit.fmul(left, right, flags=_FUSABLE)

    def negate(self, value: ir.Value) -> ir.Value:
        return self._emit.fneg(value, flags=_FUSABLE)

    def less(self, left: ir.Value, right: ir.Value) -> ir.Value:
        return self._emit.fcmp_ordered("<", left, right)

    def select(self, condition: ir.Value, then: ir.Value, otherwise: ir.Value) -> ir.Value:
        return self._emit.select(condition, then, otherwise)

    def absolute(self, value: ir.Value) -> ir.Value:
        return self.signed(value, value)

    def signed(self, value: ir.Value, by: ir.Value) -> ir.Value:
        """One bitwise instruction."""
        emit = self._emit
        sign = emit.and_(emit.bitcast(by, _BITS), ir.Constant(_BITS, [-(2**31)] * WIDTH))
        return emit.bitcast(emit.xor(emit.bitcast(value, _BITS), sign), VECTOR)


class Memory:
    """The numbers of a contiguous array, as the function being written reads and writes them."""

    def __init__(self, builder: ir.IRBuilder, data: ir.Value, axes: int):
        self._builder, self._data, self.axes = builder, data, axes

    def __getitem__(self, offset: ir.Value) -> Traced:
        return Traced(Lanes(self._builder), self._builder.load(self._address(offset), align=4))

    def __setitem__(self, offset: ir.Value, lanes: Traced) -> None:
        self._builder.store(lanes.value, self._address(offset), align=4)

    def scalar(self, offset: ir.Value) -> ir.Value:
        return self._builder.load(self._builder.gep(self._data, [offset]))

    def repeated(self, offset: ir.Value) -> Traced:
        """One float in every lane."""
        emit, number = self._builder, self.scalar(offset)
        first = emit.insert_element(ir.Constant(VECTOR, None), number, ir.Constant(ir.IntType(32), 0))
        return Traced(Lanes(emit), emit.shuffle_vector(first, first, ir.Constant(_BITS, None)))

    def _address(self, offset: ir.Value) -> Any:
        return self._builder.bitcast(self._builder.gep(self._data, [offset]), VECTOR.as_pointer())
