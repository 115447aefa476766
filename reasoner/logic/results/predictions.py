"""Missing facts, with their scores and reasons."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from reasoner.graph import Floats, Ints
from reasoner.logic.atoms import Atoms, Evidence
from reasoner.logic.results.tabular import Tabular

if TYPE_CHECKING:
    from reasoner.logic.results.proofs import Proof


@dataclass(frozen=True)
class Prediction:
    """A fact that is not stored, by identifiers."""

    head: str
    relation: str
    tail: str
    score: float
    """The truth that the predictor gives the fact, from 0 to 1."""
    _atoms: Atoms = field(repr=False, compare=False)
    _cell: tuple[int, int, int] = field(repr=False, compare=False)
    """The directed relation, the source and the target that it was scored as."""

    @cached_property
    def evidence(self) -> tuple[Evidence, ...]:
        """The rules behind it, each with the path that it followed, and then the models."""
        return self._atoms.evidence(*self._cell)

    @property
    def names(self) -> tuple[str, str, str]:
        """The head, relation and tail as people read them."""
        entities, relations = self._atoms.graph.entities.labels, self._atoms.graph.relations.labels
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
        fields = {"head": self.head, "relation": self.relation, "tail": self.tail, "names": list(self.names)}
        return fields | {"score": self.score, "evidence": self.proof.to_json()["evidence"]}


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
        columns = ["head", "relation", "tail", "head.id", "relation.id", "tail.id", "score", "rule"]
        rules = (next((reason.rule for reason in each.evidence if reason.rule), "") for each in self)
        return columns, [
            (*each.names, each.head, each.relation, each.tail, each.score, rule)
            for each, rule in zip(self, rules, strict=True)
        ]


class TopPredictions:
    """Keeps the best of the cells that it is offered, leaving out stored facts. With `top=0`, all of them."""

    def __init__(self, atoms: Atoms, top: int, min_score: float):
        self._atoms, self._top = atoms, top
        self.bar = max(min_score, np.nextafter(0, 1))
        """The least score that can still get in."""
        self._cells: list[Ints] = [np.zeros((0, 3), np.int64)]
        self._scores: list[Floats] = [np.zeros(0)]

    def offer(self, relation: int, heads: Ints, tails: Ints, scores: Floats) -> int:
        """How many got in."""
        new = np.flatnonzero(scores >= self.bar)
        new = new[self._atoms.graph.adjacency.locate(relation, heads[new], tails[new]) < 0]
        self._cells.append(np.stack([np.full(len(new), relation), heads[new], tails[new]], 1))
        self._scores.append(scores[new])
        if len(new) and 0 < self._top <= sum(map(len, self._scores)):
            self._settle()
            self.bar = np.nextafter(self._scores[0][-1], 2)
        return len(new)

    def found(self) -> list[Prediction]:
        self._settle()
        graph, found = self._atoms.graph, []
        for (relation, *ends), score in zip(self._cells[0].tolist(), self._scores[0].tolist(), strict=True):
            head, tail = (graph.entities.ids[each] for each in ends[:: -1 if relation % 2 else 1])
            name, cell = graph.relations.ids[relation // 2], (relation, ends[0], ends[1])
            found.append(Prediction(head, name, tail, score, self._atoms, cell))
        return found

    def _settle(self) -> None:
        scores = np.concatenate(self._scores)
        order = np.argsort(-scores, kind="stable")[: self._top or None]
        self._cells, self._scores = [np.concatenate(self._cells)[order]], [scores[order]]
