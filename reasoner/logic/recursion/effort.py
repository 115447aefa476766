"""How much an evaluation may predict, and how far from the truth that leaves it."""

import sys
from dataclasses import dataclass
from typing import NamedTuple

from reasoner.logic.budget import Spending


class Margin(NamedTuple):
    """How some derived truths may differ from those that an evaluation with no limits would give."""

    rest: float = 0.0
    """Each may be too low, but none that is skipped is above this."""
    overstated: bool = False
    """Whether any may be too high, since something was skipped under a `not`."""
    cause: str = ""

    def widened(self, other: "Margin") -> "Margin":
        cause = other.cause if other.rest > self.rest else self.cause or other.cause
        return Margin(max(self.rest, other.rest), self.overstated or other.overstated, cause)

    def negated(self) -> "Margin":
        return Margin(float(self.overstated), self.rest > 0, self.cause)


@dataclass(eq=False)
class Effort:
    """An allowance, which an evaluation uses up. Stored facts are followed whatever is left of it."""

    spending: Spending
    width: int = 0
    """The rows that are predicted at once, before the stored facts are followed from all that they give."""
    rows: int = 0
    items: int = 0
    """The partial derivations that may be kept from the first prediction on."""
    inner: "Effort | None" = None
    """Shared by all the evaluations that this one needs, such as those under a `not`."""

    @classmethod
    def predicting(cls, spending: Spending, width: int | None) -> "Effort":
        """With a beam of this width or, with None, for every row."""
        budget = spending.budget
        allowance = width or sys.maxsize, budget.waves * width if width else sys.maxsize, budget.derivations
        return cls(spending, *allowance, inner=cls(spending, *allowance))

    @property
    def nested(self) -> "Effort":
        return self.inner or self
