"""What a query returns."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from reasoner.graph.properties import Value, as_json
from reasoner.logic.atoms import Step
from reasoner.logic.results.tabular import Tabular
from reasoner.runtime.supervision import with_checkpoints

if TYPE_CHECKING:
    from reasoner.logic.results.proofs import Proof

_ENDS = ("lower", "upper")


@dataclass(frozen=True)
class Answer:
    """One answer to a query: an entity for each answer variable, any values, a score and a proof."""

    ids: tuple[str, ...]
    """One identifier for each answer variable."""
    names: tuple[str, ...]
    """The label of each of those entities, or its identifier if it has none."""
    score: float
    """The formula's truth, from 0 to 1. It ranks answers, and is not a probability."""
    bounds: tuple[float, float]
    """The score that a search with no limits would give lies between these."""
    known: bool
    """Whether the answer holds classically on the stored facts."""
    _prove: Callable[[], "Proof"] = field(repr=False, compare=False)
    settled: bool = True
    """False if the time ran out before `known` could be decided. `known` is then false too."""
    _find_threat: Callable[[], Step | None] | None = field(default=None, repr=False, compare=False)
    values: Mapping[str, Value | None] = field(default_factory=dict, hash=False)
    """The head's other items, by their `as` names or by keys such as `m.released`. A missing one is None."""
    value_bounds: Mapping[str, tuple[float, float]] = field(default_factory=dict, hash=False)
    """For each `expected` among the values, what a search with no limits would give lies between these."""

    @cached_property
    def threat(self) -> Step | None:
        """For a known answer, the predicted fact under `not` that lowers its score the most, if any does."""
        return self._find_threat() if self._find_threat else None

    @cached_property
    def proof(self) -> "Proof":
        """The `Proof` of the score, which is built on first use."""
        return self._prove()

    def to_json(self, *, explain: bool = False) -> dict[str, Any]:
        """Describe the answer in plain values.

        Returns:
            A dictionary of `ids`, `names`, `score`, `bounds`, `known` and `values`, where a date is ISO
            text, and with `explain` also `proof`. It has `settled` only if that is false, and `threat` and
            `value_bounds` only if there are any.

        Example:
            >>> fields = kg.ask("?x, ?x.area : borders(Portugal, ?x)", known=True)[0].to_json()
            >>> fields["ids"], fields["names"], fields["score"], fields["known"], fields["values"]
            (['country/ES'], ['Spain'], 1.0, True, {'x.area': 504782})
        """
        fields: dict[str, Any] = {"ids": list(self.ids), "names": list(self.names), "score": self.score}
        fields |= {"bounds": list(self.bounds), "known": self.known}
        fields["values"] = {name: as_json(value) for name, value in self.values.items()}
        if self.value_bounds:
            fields["value_bounds"] = {name: list(ends) for name, ends in self.value_bounds.items()}
        fields |= {} if self.settled else {"settled": False}
        fields |= {"threat": asdict(self.threat)} if self.threat else {}
        return fields | ({"proof": self.proof.to_json()} if explain else {})


@dataclass(frozen=True)
class Answers(Tabular[Answer]):
    """The answers to a query, as a sequence with the best first, unless the query gives another order.

    A yes/no query has one answer with no identifiers, or none for "no".
    """

    variables: tuple[str, ...]
    """The names of the answer variables, without their question marks."""
    answers: tuple[Answer, ...]
    exact: bool
    """Whether these are certainly the best answers, with their true scores."""
    cuts: tuple[str, ...] = ()
    """Where the search was cut short, if that could have changed the list."""
    more: bool = False
    """Whether the search found answers above zero that the list leaves out."""
    more_known: bool = False
    """Whether it found a known answer that the list leaves out, even one that scores zero."""
    columns: tuple[str, ...] = ()
    """The head's items in their order: each variable with its question mark, and each key of `values`."""
    known_only: bool = False
    """Whether predicted answers were left out because the query has an aggregate, `having` or `order by`."""

    @property
    def _items(self) -> tuple[Answer, ...]:
        return self.answers

    def to_json(self, *, explain: bool = False) -> dict[str, Any]:
        """Describe the answers in plain values. With `explain`, each has its proof.

        Returns:
            A dictionary of `variables`, `columns`, `exact`, `more` and `answers`. It has `cuts` only if
            there are any, and `known_only` only if that is true.

        Example:
            >>> result = kg.ask("?x : borders(Portugal, ?x)", known=True).to_json()
            >>> result["variables"], result["exact"], result["answers"][0]["names"]
            (['x'], True, ['Spain'])
        """
        listed = [answer.to_json(explain=explain) for answer in with_checkpoints(self)]
        result = {
            "variables": list(self.variables),
            "columns": list(self.columns),
            "exact": self.exact,
            "more": self.more,
            "answers": listed,
        }
        result |= {"known_only": True} if self.known_only else {}
        return result | ({"cuts": list(self.cuts)} if self.cuts else {})

    def to_table(self) -> tuple[list[str], list[tuple[object, ...]]]:
        """Lay the answers out as a table.

        Returns:
            The column names, and a row for each answer. `?x` holds the name, `?x.id` the identifier, and
            `lower` and `upper` the bounds. Values stand under their keys, and one of ours that a value has
            taken, such as `score`, gets `_` after it.

        Example:
            >>> columns, rows = kg.ask("?x : borders(Portugal, ?x)", known=True).to_table()
            >>> columns
            ['?x', '?x.id', 'score', 'lower', 'upper', 'known']
            >>> rows
            [('Spain', 'country/ES', 1.0, 1.0, 1.0, True)]
        """
        names = [f"?{variable}" for variable in self.variables]
        bounded = list(self[0].value_bounds) if self else []
        ours = [*(f"{name}.id" for name in names), *(f"{key}.{end}" for key in bounded for end in _ENDS)]
        ours += ["score", *_ENDS, "known"]
        rows: list[tuple[object, ...]] = []
        for each in self:
            cells = {**dict(zip(names, each.names, strict=True)), **each.values}
            ends = (end for pair in each.value_bounds.values() for end in pair)
            rows.append(
                (*map(cells.get, self.columns), *each.ids, *ends, each.score, *each.bounds, each.known)
            )
        return [*self.columns, *(name + "_" * (name in self.columns) for name in ours)], rows
