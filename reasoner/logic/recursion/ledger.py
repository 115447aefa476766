"""What has been proved on the way to derived facts, so that each can be traced back."""

from bisect import bisect
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from reasoner.graph import Floats, Ints
from reasoner.logic.budget import TooCostlyError
from reasoner.logic.recursion.items import PREMISE
from reasoner.logic.recursion.steps import Hop, Refute, Test
from reasoner.logic.values.bindings import Bindings

MAX_PREMISES = 10_000_000
NOTHING = -1
"""The premise of an item that has yet to prove anything."""


class Premises(NamedTuple):
    """One step, as it was taken in some rows.

    A call has the last premise of its answer in the column "callee", and a `not` that of the best derivation
    of what it denies in "against".
    """

    step: Hop | Test | Refute
    rows: Bindings
    truths: Floats


class Ledger:
    """A premise points only to earlier ones and never changes, so no derivation is circular."""

    def __init__(self) -> None:
        self._batches: list[Premises] = []
        self._starts = [0]

    def __len__(self) -> int:
        return self._starts[-1]

    def require_room(self, count: int) -> None:
        if len(self) + count > MAX_PREMISES:
            raise TooCostlyError(f"the recursion takes more steps than the limit of {MAX_PREMISES:,}")

    def add(self, premises: Premises) -> Ints:
        """Their numbers."""
        self.require_room(premises.rows.size)
        self._batches.append(premises)
        self._starts.append(len(self) + premises.rows.size)
        return np.arange(*self._starts[-2:])

    def trace(self, last: int) -> Iterator[Premises]:
        """One derivation, a row at a time from its last premise to its first, with recursion unrolled."""
        pending = [last]
        while pending:
            if (number := pending.pop()) == NOTHING:
                continue
            batch = bisect(self._starts, number) - 1
            (step, rows, truths), row = self._batches[batch], np.array([number - self._starts[batch]])
            pending += [rows.columns[key][row].item() for key in (PREMISE, "callee") if key in rows.columns]
            if "callee" not in rows.columns:
                yield Premises(step, rows[row], truths[row])
