"""Terms as SIMD instructions of LLVM, on vectors of floats, and the loops around them."""

from collections.abc import Iterator
from contextlib import contextmanager

from llvmlite import ir

from reasoner.gpu.kernels.terms import Traced
from reasoner.runtime.machine_code import ENTRY

WORD = ir.IntType(64)
_FLOAT = ir.FloatType()
FLOATS = {2: ir.HalfType(), 4: _FLOAT}
"""By their bytes."""
_LINE = 64  # Bytes.
_READ_DATA_INTO_EVERY_CACHE = 0, 3, 1
_FUSABLE = ("contract", "nsz")


class Lanes:
    """A `Writer` of one function for `MachineCode`, whose values are vectors of `width` floats."""

    def __init__(self, width: int):
        self.width, self.module = width, ir.Module()
        self.vector, self._bits = ir.VectorType(_FLOAT, width), ir.VectorType(ir.IntType(32), width)
        function = ir.Function(self.module, ir.FunctionType(ir.VoidType(), [WORD.as_pointer()]), ENTRY)
        self.emit = ir.IRBuilder(function.append_basic_block())
        self._words, self._taken = function.args[0], 0

    def integers(self, count: int) -> list[ir.Value]:
        """The function's next arguments."""
        first, self._taken = self._taken, self._taken + count
        return [self.emit.load(self.emit.gep(self._words, [WORD(at)])) for at in range(first, self._taken)]

    def arrays(self, count: int, of: ir.Type = _FLOAT) -> list["Memory"]:
        """Its next arguments, which are addresses."""
        return [Memory(self, self.emit.inttoptr(each, of.as_pointer()), of) for each in self.integers(count)]

    def finish(self) -> str:
        self.emit.ret_void()
        return str(self.module)

    @contextmanager
    def each(self, start: ir.Value, stop: ir.Value, step: int = 1) -> Iterator[ir.Value]:
        """A loop over a range."""
        emit, before = self.emit, self.emit.block
        test, body, after = (emit.append_basic_block() for _ in range(3))
        emit.branch(test)
        emit.position_at_end(test)
        index = emit.phi(WORD)
        index.add_incoming(start, before)
        emit.cbranch(emit.icmp_signed("<", index, stop), body, after)
        emit.position_at_end(body)
        yield index
        index.add_incoming(emit.add(index, WORD(step)), emit.block)
        emit.branch(test)
        emit.position_at_end(after)

    def offset(self, row: ir.Value, length: ir.Value, column: ir.Value) -> ir.Value:
        return self.emit.add(self.emit.mul(row, length), column)

    def constant(self, number: float) -> ir.Value:
        return ir.Constant(self.vector, [number] * self.width)

    def repeated(self, number: ir.Value) -> ir.Value:
        first = self.emit.insert_element(ir.Constant(self.vector, None), number, WORD(0))
        return self.emit.shuffle_vector(first, first, ir.Constant(self._bits, None))

    def add(self, left: ir.Value, right: ir.Value) -> ir.Value:
        return self.emit.fadd(left, right, flags=_FUSABLE)

    def multiply(self, left: ir.Value, right: ir.Value) -> ir.Value:
        return self.emit.fmul(left, right, flags=_FUSABLE)

    def negate(self, value: ir.Value) -> ir.Value:
        return self.emit.fneg(value, flags=_FUSABLE)

    def less(self, left: ir.Value, right: ir.Value) -> ir.Value:
        return self.emit.fcmp_ordered("<", left, right)

    def select(self, condition: ir.Value, then: ir.Value, otherwise: ir.Value) -> ir.Value:
        return self.emit.select(condition, then, otherwise)

    def reciprocal(self, value: ir.Value) -> ir.Value:
        return self.emit.fdiv(self.constant(1.0), value)

    def sqrt(self, value: ir.Value) -> ir.Value:
        return self._intrinsic("sqrt", self.vector, value)

    def floor(self, value: ir.Value) -> ir.Value:
        return self._intrinsic("floor", self.vector, value)

    def summed(self, value: ir.Value) -> ir.Value:
        """The sum of the lanes, in every lane."""
        return self.repeated(self._intrinsic("vector.reduce.fadd", _FLOAT, _FLOAT(0.0), value))

    def highest(self, value: ir.Value) -> ir.Value:
        """The highest of the lanes, in every lane."""
        return self.repeated(self._intrinsic("vector.reduce.fmax", _FLOAT, value))

    def exponent(self, value: ir.Value) -> ir.Value:
        """⌊log₂ value⌋, for one above 0."""
        biased = self.emit.lshr(self.emit.bitcast(value, self._bits), self._integers(23))
        return self.emit.sitofp(self.emit.sub(biased, self._integers(127)), self.vector)

    def scaled(self, value: ir.Value, twos: ir.Value) -> ir.Value:
        """Times 2 to a whole power."""
        biased = self.emit.add(self.emit.fptosi(twos, self._bits), self._integers(127))
        return self.multiply(value, self.emit.bitcast(self.emit.shl(biased, self._integers(23)), self.vector))

    def absolute(self, value: ir.Value) -> ir.Value:
        return self.signed(value, value)

    def signed(self, value: ir.Value, by: ir.Value) -> ir.Value:
        """One bitwise instruction."""
        emit, bits = self.emit, self._bits
        sign = emit.and_(emit.bitcast(by, bits), self._integers(-(2**31)))
        return emit.bitcast(emit.xor(emit.bitcast(value, bits), sign), self.vector)

    def _integers(self, number: int) -> ir.Value:
        return ir.Constant(self._bits, [number] * self.width)

    def _intrinsic(self, name: str, result: ir.Type, *operands: ir.Value) -> ir.Value:
        name, kind = (
            f"llvm.{name}.v{self.width}f32",
            ir.FunctionType(result, [each.type for each in operands]),
        )
        function = self.module.globals.get(name) or ir.Function(self.module, kind, name)
        return self.emit.call(function, operands, fastmath=("reassoc",))


class Memory:
    """The numbers of a contiguous array, as the function being written reads and writes them."""

    def __init__(self, lanes: Lanes, data: ir.Value, kind: ir.Type):
        self._lanes, self._emit, self._data = lanes, lanes.emit, data
        self._vector = ir.VectorType(kind, lanes.width)

    def __getitem__(self, offset: ir.Value) -> Traced:
        return Traced(
            self._lanes, self._emit.fpext(self._emit.load(self._address(offset), align=2), self._lanes.vector)
        )

    def __setitem__(self, offset: ir.Value, values: Traced) -> None:
        self._emit.store(values.value, self._address(offset), align=4)

    def prefetch(self, offset: ir.Value, ahead: int) -> None:
        """Start to read the vector that is so many bytes further on. It is harmless past the end."""
        emit, byte, flag = self._emit, ir.IntType(8).as_pointer(), ir.IntType(32)
        name, module = "llvm.prefetch.p0", self._lanes.module
        kind = ir.FunctionType(ir.VoidType(), [byte, flag, flag, flag])
        function = module.globals.get(name) or ir.Function(module, kind, name)
        start = emit.bitcast(self._address(offset), byte)
        size = self._lanes.width * next(size for size, each in FLOATS.items() if each == self._vector.element)
        for line in range(ahead, ahead + size, _LINE):
            emit.call(function, [emit.gep(start, [WORD(line)]), *map(flag, _READ_DATA_INTO_EVERY_CACHE)])

    def scalar(self, offset: ir.Value) -> ir.Value:
        return self._emit.load(self._emit.gep(self._data, [offset]))

    def set_scalar(self, offset: ir.Value, values: Traced) -> None:
        """To the first lane."""
        self._emit.store(
            self._emit.extract_element(values.value, WORD(0)), self._emit.gep(self._data, [offset])
        )

    def repeated(self, offset: ir.Value) -> Traced:
        """One float in every lane."""
        return Traced(self._lanes, self._lanes.repeated(self.scalar(offset)))

    def _address(self, offset: ir.Value) -> ir.Value:
        return self._emit.bitcast(self._emit.gep(self._data, [offset]), self._vector.as_pointer())


class Total:
    """A running sum, or maximum, that stays in registers across a loop."""

    def __init__(self, lanes: Lanes, start: float = 0):
        self._lanes = lanes
        with lanes.emit.goto_entry_block():
            self._slot = lanes.emit.alloca(lanes.vector)
        lanes.emit.store(lanes.constant(float(start)), self._slot)

    def add(self, values: Traced) -> None:
        self._lanes.emit.store((self.read() + values).value, self._slot)

    def raise_to(self, values: Traced) -> None:
        self._lanes.emit.store(self.read().maximum(values).value, self._slot)

    def read(self) -> Traced:
        return Traced(self._lanes, self._lanes.emit.load(self._slot))
