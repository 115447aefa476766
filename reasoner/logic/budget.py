"""Search limits. They never change what a query means: what they skip shows in its bounds."""

import math
from dataclasses import dataclass, replace

from reasoner.errors import QueryError, ReasonerError
from reasoner.grammar.expression import Variable
from reasoner.grammar.printing import unparse
from reasoner.runtime import clock
from reasoner.runtime.supervision import checkpoint


class TooCostlyError(QueryError):
    """Finding all the answers would take too much time or memory."""


@dataclass(frozen=True)
class Budget:
    beam_width: int | None = None
    """In place of `Atoms.beam_width`."""
    branches: int = 32
    """The assignments tried for the variables that cut a cycle."""
    seconds: float = math.inf
    small: int = 256
    """A graph of at most this many entities is searched in full, as stored facts always are."""
    glance: float = 0.25
    """The seconds spent in looking for a known answer that the list leaves out."""
    filtered: int = 128
    """The predictions that a hop follows from one source, where it takes only those that pass filters."""
    waves: int = 4
    """How often a recursion predicts the rows of one beam, and follows the stored facts from there."""
    derivations: int = 1_000_000
    """The steps that a recursion may take from its first prediction on."""
    batch: int = 4_000_000
    """The rows that one step of a join makes at once."""

    def __post_init__(self) -> None:
        if (self.beam_width is not None and self.beam_width < 1) or self.branches < 1 or not self.seconds > 0:
            raise ReasonerError("the timeout and the number of sources must be above 0")


class Spending:
    """A budget during one query, and a record of where it ran out."""

    def __init__(self, budget: Budget):
        self.budget = budget
        self._deadline = clock.now() + budget.seconds
        self._cuts: dict[Variable | str | None, str] = {}

    @property
    def cuts(self) -> tuple[str, ...]:
        return tuple(self._cuts.values())

    def out_of_time(self) -> bool:
        checkpoint()
        late = clock.now() > self._deadline
        if late:
            self._cuts[None] = f"stopped at the timeout of {self.budget.seconds:g} s"
        return late

    def require_time(self) -> None:
        """For work that is of no use unless it is whole."""
        if self.out_of_time():
            raise TooCostlyError(f"{self._cuts[None]}, before it had all the answers")

    def remainder(self) -> Budget:
        """The budget for one more search within the same time."""
        return replace(self.budget, seconds=max(self._deadline - clock.now(), 1e-9))

    def cut(self, where: Variable | str, what: str) -> None:
        """Note what was skipped at a variable, or in a derived relation."""
        self._cuts.setdefault(where, f"{where if isinstance(where, str) else unparse(where)}: {what}")
