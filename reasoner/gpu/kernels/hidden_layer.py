"""A network with one hidden layer, for many inputs at once on the host."""

from functools import cache
from pathlib import Path

import numpy as np

from reasoner.graph import Floats
from reasoner.runtime.machine_code import MachineCode

_WIDTH = 16


def with_hidden_layer(inputs: Floats, weights: Floats, biases: Floats, output: Floats) -> Floats:
    """[rows, count] the first unit, plus `output` · relu of the others.

    The inputs are [rows, features, count]. Each row has its own weights of [features, units], and biases.
    """
    rows, features, count = inputs.shape
    if count < _WIDTH:
        return with_hidden_layer(np.pad(inputs, ((0, 0), (0, 0), (0, _WIDTH))), weights, biases, output)[
            :, :count
        ]
    assert weights.shape == (rows, features, 1 + len(output))
    arrays = [np.ascontiguousarray(each, np.float32) for each in (inputs, weights, biases, output)]
    results = np.empty((rows, count), np.float32)
    _loop(1 + len(output))((rows, features, count, *(each.ctypes.data for each in (*arrays, results))))
    return results


@cache
def _loop(units: int) -> MachineCode:
    sources = [Path(__file__).with_stem(each) for each in ("hidden_layer", "lanes", "terms")]
    return MachineCode("hidden_layer", sources, units, lambda: _write(units))


def _write(units: int) -> str:
    """With an input in each lane, and each unit in a register."""
    from reasoner.gpu.kernels.lanes import WORD, Lanes, Total

    lanes = Lanes(_WIDTH)
    emit, (rows, features, count) = lanes.emit, lanes.integers(3)
    (inputs, weights, biases, output, results), last = lanes.arrays(5), emit.sub(count, WORD(_WIDTH))
    with lanes.each(WORD(0), rows) as row, lanes.each(WORD(0), count, _WIDTH) as start:
        first = emit.select(emit.icmp_signed("<", start, last), start, last)  # The last vector overlaps.
        totals = [Total(lanes) for _ in range(units)]
        for unit, total in enumerate(totals):
            total.add(biases.repeated(lanes.offset(row, WORD(units), WORD(unit))))
        with lanes.each(WORD(0), features) as feature:
            own = lanes.offset(row, features, feature)
            values = inputs[lanes.offset(own, count, first)]
            for unit, total in enumerate(totals):
                total.add(values * weights.repeated(lanes.offset(own, WORD(units), WORD(unit))))
        hidden = (total.read().maximum(0) * output.repeated(WORD(at)) for at, total in enumerate(totals[1:]))
        results[lanes.offset(row, count, first)] = sum(hidden, totals[0].read())
    return lanes.finish()
