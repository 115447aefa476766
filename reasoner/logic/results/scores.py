"""Given facts, with their scores and reasons."""

from dataclasses import dataclass
from typing import Any

from reasoner.logic.results.predictions import Prediction, as_table
from reasoner.logic.results.tabular import Tabular


@dataclass(frozen=True)
class ScoredFact(Prediction):
    """A fact that `score` or `doubt` has judged, by identifiers. It is a `Prediction` that may be stored."""

    known: bool
    """Whether the train or valid split holds it, with a confidence above 0."""

    def to_json(self, *, explain: bool = True) -> dict[str, Any]:
        """Describe the fact in plain values.

        Args:
            explain: Whether to find its evidence, which takes longer than its score.

        Returns:
            A dictionary of `head`, `relation`, `tail`, `names`, `score`, `known`, and perhaps `evidence`.

        Example:
            >>> fields = kg.score([("Portugal", "borders", "Spain")])[0].to_json()
            >>> fields["tail"], fields["known"], fields["evidence"]
            ('country/ES', True, [{'source': 'fact', 'truth': 1.0}])
        """
        reasons = {"evidence": super().to_json()["evidence"]} if explain else {}
        return self._fields() | {"known": self.known} | reasons


@dataclass(frozen=True)
class ScoredFacts(Tabular[ScoredFact]):
    """A sequence of facts: from `score` in the order given, and from `doubt` with the lowest score first."""

    model: str
    """The name of the predictor."""
    facts: tuple[ScoredFact, ...]
    """The same sequence, as a tuple."""

    @property
    def _items(self) -> tuple[ScoredFact, ...]:
        return self.facts

    def to_table(self, *, explain: bool = False) -> tuple[list[str], list[tuple[object, ...]]]:
        """Lay the facts out as a table.

        Args:
            explain: Add the column `rule`, with the strongest rule behind each fact, or "" if there is none.

        Returns:
            The column names, and a row for each fact. `head` holds the name, and `head.id` the identifier.

        Example:
            >>> columns, rows = kg.score([("Portugal", "borders", "Spain")]).to_table()
            >>> columns
            ['head', 'relation', 'tail', 'head.id', 'relation.id', 'tail.id', 'score', 'known']
        """
        return as_table(self, ["score", "known", *["rule"] * explain])
