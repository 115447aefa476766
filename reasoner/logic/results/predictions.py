"""Missing facts, with their scores and reasons."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from math import inf
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from reasoner.graph import Floats, Graph, Ints, Mask, inverse
from reasoner.logic.atoms import Atoms, Evidence
from reasoner.logic.probability import MOST_GAIN, at_most, fact_evidence, pooled
from reasoner.logic.results.tabular import Tabular
from reasoner.runtime import clock

if TYPE_CHECKING:
    from reasoner.logic.results.proofs import Proof

Barred = Callable[[Ints, Ints, Ints], Mask]
"""From heads, undirected relations and tails, which facts must not be listed."""
_MOST_WAITING = 2**22


@dataclass(frozen=True)
class Prediction:
    """A fact that is not stored, by identifiers."""

    head: str
    relation: str
    tail: str
    score: float
    """The probability that the predictor gives the fact, from 0 to 1."""
    _graph: Graph = field(repr=False, compare=False)
    _explain: Callable[[], tuple[Evidence, ...]] = field(repr=False, compare=False)

    @cached_property
    def evidence(self) -> tuple[Evidence, ...]:
        """The rules behind it, each with the path that it followed, and then the models."""
        return self._explain()

    @property
    def names(self) -> tuple[str, str, str]:
        """The head, relation and tail as people read them."""
        entities, relations = self._graph.entities.labels, self._graph.relations.labels
        head, tail = (entities.get(each, each) for each in (self.head, self.tail))
        return head, relations.get(self.relation, self.relation), tail

    @property
    def proof(self) -> "Proof":
        """The fact as a `Proof` of one atom, with its score and its evidence."""
        from reasoner.logic.results.proofs import Proof

        return Proof("atom", self.score, (), None, None, self.head, self.relation, self.tail, self.evidence)

    def to_json(self) -> dict[str, Any]:
        """Describe the prediction in plain values.

        Returns:
            A dictionary of `head`, `relation`, `tail`, `names`, `score` and `evidence`.

        Example:
            >>> fields = kg.predict(relation="borders", entity="Chad", use="rules")[0].to_json()
            >>> fields["relation"], "Chad" in fields["names"]
            ('borders', True)
        """
        return self._fields() | {"evidence": self.proof.to_json()["evidence"]}

    def _fields(self) -> dict[str, Any]:
        triple = {"head": self.head, "relation": self.relation, "tail": self.tail}
        return triple | {"names": list(self.names), "score": self.score}


@dataclass(frozen=True)
class Predictions(Tabular[Prediction]):
    """Missing facts, as a sequence with the likeliest first."""

    model: str
    """The name of the predictor."""
    predictions: tuple[Prediction, ...]
    exact: bool
    """Whether every candidate was scored."""

    @property
    def _items(self) -> tuple[Prediction, ...]:
        return self.predictions

    def to_json(self) -> dict[str, Any]:
        """Describe the predictions in plain values.

        Returns:
            A dictionary of `model`, `exact` and `predictions`, each as `Prediction.to_json` gives it.

        Example:
            >>> result = kg.predict(entity="Chad", top=3, use="rules").to_json()
            >>> result["model"], result["exact"], len(result["predictions"])
            ('rules', True, 3)
        """
        return {"model": self.model, "exact": self.exact, "predictions": [each.to_json() for each in self]}

    def to_table(self) -> tuple[list[str], list[tuple[object, ...]]]:
        """Lay the predictions out as a table.

        Returns:
            The column names, and a row for each prediction. `head` holds the name, `head.id` the
            identifier, and `rule` the strongest rule behind the fact, or "" if there is none.

        Example:
            >>> columns, rows = kg.predict(entity="Chad", top=3, use="rules").to_table()
            >>> columns
            ['head', 'relation', 'tail', 'head.id', 'relation.id', 'tail.id', 'score', 'rule']
        """
        return as_table(self, ["score", "rule"])


def as_table(facts: Iterable[Prediction], last: Sequence[str]) -> tuple[list[str], list[tuple[object, ...]]]:
    """Names, identifiers, and then some fields. The field `rule` is the strongest one."""

    def cell(fact: Prediction, column: str) -> object:
        if column == "rule":
            return next((reason.rule for reason in fact.evidence if reason.rule), "")
        return getattr(fact, column)

    roles = ["head", "relation", "tail"]
    rows = [(*each.names, *(cell(each, column) for column in (*roles, *last))) for each in facts]
    return [*roles, *(f"{role}.id" for role in roles), *last], rows


class _Offer(NamedTuple):
    """Cells of a directed relation, truest first."""

    relation: int
    sources: Ints
    targets: Ints
    truths: Floats

    def above(self, bar: float, part: slice) -> "_Offer":
        """Those of a part that the other end could lift to a bar."""
        kept = np.arange(np.count_nonzero(at_most(self.truths) >= bar))[part]
        return _Offer(self.relation, self.sources[kept], self.targets[kept], self.truths[kept])


class TopPredictions:
    """Keeps the likeliest of the facts that it is offered and are not stored. With `top=0`, all of them.

    Facts are offered with their truth from one end. Only those that could still get in are scored from the
    other end too, and only those that then would are shown to `barred`. All but the best of an offer wait
    until the end, when the bar is highest.
    """

    def __init__(
        self, atoms: Atoms, top: int, min_score: float, barred: Barred | None = None, deadline: float = inf
    ):
        self._atoms, self._top, self._barred, self._deadline = atoms, top, barred, deadline
        self._bar = max(min_score, np.nextafter(0, 1))
        self._facts: list[Ints] = [np.zeros((0, 3), np.int64)]
        self._scores: list[Floats] = [np.zeros(0)]
        self._waiting: list[_Offer] = []
        self.exact = True
        """False once the deadline has left some offers unread."""

    @property
    def least(self) -> float:
        """No fact with a lower truth from one end can still get in."""
        return max(self._bar / MOST_GAIN, float(np.nextafter(0, 1)))

    def offer(self, relation: int, sources: Ints, targets: Ints, truths: Floats) -> int:
        """Cells of a directed relation. It returns how many got in at once."""
        new = np.flatnonzero(at_most(truths) >= self._bar)
        new = new[self._atoms.graph.adjacency.locate(relation, sources[new], targets[new]) < 0]
        new = new[np.argsort(-truths[new], kind="stable")]
        added = self._read(_Offer(relation, sources[new], targets[new], truths[new]), self._top or len(new))
        if sum(len(each.truths) for each in self._waiting) > _MOST_WAITING:
            self._read_waiting()
        return added

    def found(self) -> list[Prediction]:
        self._read_waiting()
        self._settle()
        graph, explain = self._atoms.graph, partial(fact_evidence, self._atoms)
        return [
            Prediction(*identifiers(graph, *fact), score, graph, partial(explain, *fact))
            for fact, score in zip(self._facts[0].tolist(), self._scores[0].tolist(), strict=True)
        ]

    def _read_waiting(self) -> None:
        count = self._top
        while self._waiting:
            offers, self._waiting, count = self._waiting, [], 2 * count
            for offer in sorted(offers, key=lambda each: -each.truths[0]):
                if clock.now() < self._deadline:
                    self._read(offer, count)
                elif at_most(offer.truths[:1]) >= self._bar:
                    self.exact = False

    def _read(self, offer: _Offer, count: int) -> int:
        """Score the first so many from their other end. Of the others, those that could get in wait."""
        relation, sources, targets, truths = offer.above(self._bar, slice(count))
        scores = (
            pooled(truths, self._atoms.truth(inverse(relation), targets, sources)) if len(truths) else truths
        )
        heads, tails = (targets, sources) if relation % 2 else (sources, targets)
        added = self._admit(np.stack([heads, np.full(len(heads), relation // 2), tails], 1), scores)
        if len((rest := offer.above(self._bar, slice(count, None))).truths):
            self._waiting.append(rest)
        return added

    def _admit(self, facts: Ints, scores: Floats) -> int:
        good = np.flatnonzero(scores >= self._bar)
        if self._barred and len(good):
            good = good[~self._barred(*facts[good].T)]
        self._facts.append(facts[good])
        self._scores.append(scores[good])
        if len(good) and 0 < self._top <= sum(map(len, self._scores)):
            self._settle()
            self._bar = np.nextafter(self._scores[0][-1], 2)
        return len(good)

    def _settle(self) -> None:
        scores = np.concatenate(self._scores)
        order = np.argsort(-scores, kind="stable")[: self._top or None]
        self._facts, self._scores = [np.concatenate(self._facts)[order]], [scores[order]]


def identifiers(graph: Graph, head: int, relation: int, tail: int) -> tuple[str, str, str]:
    return graph.entities.ids[head], graph.relations.ids[relation], graph.entities.ids[tail]
