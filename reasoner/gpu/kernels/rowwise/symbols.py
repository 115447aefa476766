"""Stand-ins for the arrays of one example, which record what a formula does with them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from reasoner.gpu.kernels.terms import Traced

REDUCTIONS = "summed", "highest"


class Place(NamedTuple):
    """A vector of `dim` numbers, or one number, in a row of one of a loop's arrays."""

    array: int
    rows: int | None
    """The list that has each example's row. With None, the row has the example's own number."""
    part: int
    parts: int
    """How many vectors the row has. With 0, it is one number."""


class Step(NamedTuple):
    operation: str
    operands: tuple[int, ...]
    is_vector: bool
    detail: Place | int | None = None
    """Where a load reads, or which constant it is."""


class Tape:
    """A `Writer` whose handles are places among its steps. Constants are data, so recipes share loops."""

    def __init__(self) -> None:
        self.steps: list[Step] = []
        self.constants: list[float] = []

    def record(self, operation: str, *operands: int) -> int:
        is_vector = any(self.steps[each].is_vector for each in operands) or operation == "spread"
        return self._add(Step(operation, operands, is_vector and operation not in REDUCTIONS))

    def load(self, place: Place) -> "Symbol":
        return Symbol(self, self._add(Step("load", (), place.parts > 0, place)))

    def constant(self, number: float) -> int:
        self.constants.append(number)
        return self._add(Step("constant", (), False, len(self.constants) - 1))

    def __getattr__(self, operation: str) -> Any:
        return lambda *operands: self.record(operation, *operands)

    def _add(self, step: Step) -> int:
        self.steps.append(step)
        return len(self.steps) - 1


class Symbol(Traced):
    """A vector or a number. Its class is also its namespace, as NumPy is an array's."""

    writer: Tape
    device = "a tape"

    @property
    def xp(self) -> type[Self]:
        return type(self)

    @property
    def is_vector(self) -> bool:
        return bool(self.writer.steps[self.value].is_vector)

    def fitted(self, gradient: Self) -> Self:
        if gradient.is_vector == self.is_vector:
            return gradient
        return self._made("spread" if self.is_vector else "summed", gradient)

    def with_slopes(self, slopes: Self, source: Self) -> Self:
        """The same value, as a function of `source` with those slopes."""
        return type(self)(self.writer, self.value, (source, lambda g: g * slopes))

    def detach(self) -> Self:
        return type(self)(self.writer, self.value)

    def sum(self, axis: int, keepdim: bool = True) -> Self:
        return self._made("summed", self, lambda g: g)

    def amax(self, axis: int, keepdim: bool = True) -> Self:
        """This and the next three pass no gradient, and so are for `with_slopes`."""
        return self._made("highest", self)

    def exp(self) -> Self:
        return self._made("exp", self)

    def log(self) -> Self:
        return self._made("log", self)

    def reciprocal(self) -> Self:
        return self._made("reciprocal", self)

    def sin(self) -> Self:
        return self._made("sin", self, lambda g: g * self._made("cos", self))

    def cos(self) -> Self:
        return self._made("cos", self, lambda g: -(g * self._made("sin", self)))

    def sqrt(self) -> Self:
        root: Self = self._made("sqrt", self, lambda g: 0.5 * g * root.reciprocal())
        return root

    def __truediv__(self, number: float) -> Self:
        return self * (1 / number)

    def __abs__(self) -> Self:
        return self.abs()

    def __getitem__(self, column: object) -> Self:
        """The one column of a table whose rows are numbers."""
        return self

    def clip(self, low: float | None, high: float | None = None) -> Self:
        above = self if low is None else self.maximum(low)
        return above if high is None else above.minimum(high)

    def ones_like(self) -> Self:
        return self.fitted(self._lift(1))

    def chunk(self, count: int, axis: int) -> tuple[Self]:
        return (self,)

    @staticmethod
    def concat(parts: Sequence["Symbol"], axis: int) -> "Wide":
        return Wide(tuple(parts))

    def _made(self, operation: str, operand: Self, pullback: Any = None) -> Self:
        operands = [(operand, pullback)] if pullback else []
        return type(self)(self.writer, self.writer.record(operation, operand.value), *operands)


@dataclass(frozen=True)
class Wide:
    """Several vectors side by side."""

    parts: tuple[Symbol, ...]
    xp = Symbol

    def chunk(self, count: int, axis: int) -> tuple[Symbol, ...]:
        assert count == len(self.parts)
        return self.parts


@dataclass(frozen=True)
class Index:
    """One of the lists that give a row for each example."""

    number: int | None
    xp = Symbol


OWN, SHARED = Index(None), Index(0)
"""The example's own row; and the first row, by a list of zeros."""


class Table:
    """An array that has rows. It remembers the ones that are read."""

    xp, device = Symbol, Symbol.device

    def __init__(self, tape: Tape, array: int, parts: int):
        self._tape, self._array, self.parts = tape, array, parts
        self.read: dict[Index, list[Symbol]] = {}
        """The parts of the row that each list gives."""

    def __getitem__(self, index: Index) -> Symbol | Wide:
        places = (Place(self._array, index.number, part, self.parts) for part in range(max(1, self.parts)))
        row = self.read[index] = self.read.get(index) or list(map(self._tape.load, places))
        return Wide(tuple(row)) if len(row) > 1 else row[0]
