"""Writing a tape as a loop over the examples."""

import math
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

from reasoner.gpu.kernels.lanes import WORD, Lanes, Total
from reasoner.gpu.kernels.rowwise.functions import FUNCTIONS
from reasoner.gpu.kernels.rowwise.symbols import REDUCTIONS, Place, Step
from reasoner.gpu.kernels.terms import Traced


class Store(NamedTuple):
    step: int
    place: Place
    adds: bool = False


def loop(width: int, steps: Sequence[Step], stores: Sequence[Store], arrays: int, lists: int) -> str:
    """Its arguments are the number of examples, `dim`, the constants, the arrays and the lists.

    An example's vectors are walked once for each depth of sums and maxima. What a walk needs of an earlier
    one is worked out again, which is quicker than keeping it. A number stands in every lane.
    """
    lanes = Lanes(width)
    (examples, dim), (constants,) = lanes.integers(2), lanes.arrays(1)
    memories, rows = lanes.arrays(arrays), lanes.arrays(lists, WORD)
    sums: dict[int, Any] = {}

    @cache
    def depth(at: int) -> int:
        return max(map(depth, steps[at].operands), default=0) + (steps[at].operation in REDUCTIONS)

    def offset(place: Place, axis: Any) -> Any:
        row = example if place.rows is None else rows[place.rows].scalar(example)
        return (
            lanes.offset(lanes.offset(row, WORD(place.parts), WORD(place.part)), dim, axis)
            if place.parts
            else row
        )

    def value(at: int, axis: Any, known: dict[int, Any]) -> Any:
        operation, operands, _, detail = steps[at]
        if at in known:
            return known[at]
        if isinstance(detail, Place):
            memory, own = memories[detail.array], offset(detail, axis)
            known[at] = (memory[own] if detail.parts else memory.repeated(own)).value
        elif operation == "constant":
            known[at] = constants.repeated(WORD(detail)).value
        elif operation in FUNCTIONS:
            known[at] = FUNCTIONS[operation](lanes, Traced(lanes, value(operands[0], axis, known))).value
        else:
            known[at] = getattr(lanes, operation)(*(value(each, axis, known) for each in operands))
        return known[at]

    def store(some: Sequence[Store], axis: Any, known: dict[int, Any]) -> None:
        found = [Traced(lanes, value(each.step, axis, known)) for each in some]
        for (_, place, adds), new in zip(some, found, strict=True):
            memory, own = memories[place.array], offset(place, axis)
            if place.parts:
                memory[own] = memory[own] + new if adds else new
            else:
                memory.set_scalar(own, memory.repeated(own) + new if adds else new)

    with lanes.each(WORD(0), examples) as example:
        for walk in range(1 + max(depth(each.step) for each in stores)):
            reduced = [
                at for at, step in enumerate(steps) if step.operation in REDUCTIONS and depth(at) == walk + 1
            ]
            totals = {at: Total(lanes, 0 if steps[at].operation == "summed" else -math.inf) for at in reduced}
            # Numbers come first, since LLVM cannot tell that the stores leave them as they are.
            known = dict(sums)
            for at in (at for at, step in enumerate(steps) if not step.is_vector and depth(at) <= walk):
                value(at, None, known)
            with lanes.each(WORD(0), dim, width) as axis:
                for at, total in totals.items():
                    take = total.add if steps[at].operation == "summed" else total.raise_to
                    take(Traced(lanes, value(steps[at].operands[0], axis, known)))
                store([each for each in stores if each.place.parts and depth(each.step) == walk], axis, known)
            sums |= {
                at: getattr(lanes, steps[at].operation)(total.read().value) for at, total in totals.items()
            }
        store([each for each in stores if not each.place.parts], None, dict(sums))
    return lanes.finish()
