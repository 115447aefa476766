"""What a query returns."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from reasoner.logic.results.tabular import Tabular

if TYPE_CHECKING:
    from reasoner.logic.results.proofs import Proof


@dataclass(frozen=True)
class Answer:
    ids: tuple[str, ...]
    """One identifier for each answer variable."""
    names: tuple[str, ...]
    score: float
    bounds: tuple[float, float]
    """The score that a search with no limits would give lies between these."""
    known: bool
    """Whether the answer holds classically on the stored facts."""
    _prove: Callable[[], "Proof"] = field(repr=False, compare=False)

    @cached_property
    def proof(self) -> "Proof":
        return self._prove()

    def to_json(self, *, explain: bool = False) -> dict[str, Any]:
        fields = {"ids": list(self.ids), "names": list(self.names), "score": self.score}
        fields |= {"bounds": list(self.bounds), "known": self.known}
        return fields | ({"proof": self.proof.to_json()} if explain else {})


@dataclass(frozen=True)
class Answers(Tabular[Answer]):
    """Best first. A yes/no query has one answer with no identifiers, or none for "no"."""

    variables: tuple[str, ...]
    answers: tuple[Answer, ...]
    exact: bool
    """Whether these are certainly the best answers, with their true scores."""
    cuts: tuple[str, ...] = ()
    """Where the search was cut short, if that could have changed the list."""

    @property
    def _items(self) -> tuple[Answer, ...]:
        return self.answers

    def to_json(self, *, explain: bool = False) -> dict[str, Any]:
        listed = [answer.to_json(explain=explain) for answer in self]
        result = {"variables": list(self.variables), "exact": self.exact, "answers": listed}
        return result | ({"cuts": list(self.cuts)} if self.cuts else {})

    def to_table(self) -> tuple[list[str], list[tuple[object, ...]]]:
        """Column names and rows: `?x` holds the name, and `?x.id` the identifier."""
        names = [f"?{variable}" for variable in self.variables]
        columns = [*names, *(f"{name}.id" for name in names), "score", "lower", "upper", "known"]
        return columns, [(*each.names, *each.ids, each.score, *each.bounds, each.known) for each in self]
