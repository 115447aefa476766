"""What a search knows about a formula, for each value of one variable."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import TypeVar

import numpy as np

from reasoner.grammar.expression import Variable
from reasoner.graph import Floats, Ints
from reasoner.logic.recursion.effort import Margin
from reasoner.logic.tnorms import negation

Witnesses = Mapping[Variable, Ints]
_Array = TypeVar("_Array", Floats, Ints)


@dataclass(frozen=True, eq=False)
class Truths:
    """Each array is [entities], or [1] where the variable makes no difference.

    Where nothing was skipped, the three are one array, and it is computed on once.
    """

    found: Floats
    """The truth if nothing that the search skipped matters."""
    lower: Floats
    upper: Floats
    witnesses: Witnesses = field(default_factory=dict)
    """The entity that each quantified variable takes to give `found`."""

    @classmethod
    def exactly(cls, values: Floats) -> "Truths":
        values = values.astype(np.float64, copy=False)
        return cls(values, values, values)

    def map(self, increasing: Callable[[Floats], Floats]) -> "Truths":
        found = increasing(self.found)
        lower, upper = (found if end is self.found else increasing(end) for end in (self.lower, self.upper))
        return Truths(found, lower, upper, self.witnesses)

    def join(self, other: "Truths", connective: Callable[[Floats, Floats], Floats]) -> "Truths":
        found = connective(self.found, other.found)
        lower, upper = (
            found if left is self.found and right is other.found else connective(left, right)
            for left, right in ((self.lower, other.lower), (self.upper, other.upper))
        )
        return Truths(found, lower, upper, {**self.witnesses, **other.witnesses})

    def negated(self, scale: float) -> "Truths":
        flipped = self.map(lambda values: negation(values, scale))
        return replace(flipped, lower=flipped.upper, upper=flipped.lower)

    def or_better(self, other: "Truths") -> "Truths":
        """The maximum of the two, with the witnesses of whichever wins. A tie goes to this one."""
        better = other.found > self.found
        witnesses = {
            name: np.where(better, other.witnesses[name], own) for name, own in self.witnesses.items()
        }
        return replace(self.join(other, np.maximum), witnesses=witnesses)

    def at_most(self, skipped: float) -> "Truths":
        """Allow for a part of a maximum that was not searched, and is no more than `skipped`."""
        return replace(self, upper=np.maximum(self.upper, skipped)) if skipped > 0 else self

    def within(self, margin: Margin) -> "Truths":
        """Allow for what the evaluation of a derived relation skipped."""
        lower = np.zeros_like(self.lower) if margin.overstated else self.lower
        return replace(self, lower=lower).at_most(margin.rest)

    def at(self, entities: Ints) -> "Truths":
        """The entries of some entities."""
        return replace(
            self.map(lambda values: _take(values, entities)), witnesses=self.witnesses_at(entities)
        )

    def witnesses_at(self, entities: Ints) -> Witnesses:
        return {name: _take(values, entities) for name, values in self.witnesses.items()}

    def over(self, entities: int) -> "Truths":
        """With the three arrays at full length."""
        return self if len(self.found) == entities else self.map(lambda values: values.repeat(entities))


def strongest(values: Floats, count: int) -> Ints:
    """The places of the `count` largest values above 0: largest first, and among equals earliest."""
    places = np.flatnonzero(values > 0)
    if 0 < count < len(places):
        candidates = values[places]
        bar = np.partition(candidates, -count)[-count]
        places = np.concatenate([places[candidates > bar], places[candidates == bar][:count]])
    return places[np.argsort(-values[places], kind="stable")[:count]]


def _take(values: _Array, entities: Ints) -> _Array:
    return values.repeat(len(entities)) if len(values) == 1 else values[entities]
