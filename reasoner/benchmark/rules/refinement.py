"""Refinement: correct the facts that a text model, ATLOP, read from each document.

It has no such facts for the train documents, so a method learns about its mistakes on dev.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import product
from pathlib import Path

import numpy as np

from reasoner.adapters.formats.options import ReadOptions
from reasoner.adapters.formats.reading import Reading
from reasoner.adapters.formats.tables.layouts.columns import Columns
from reasoner.adapters.formats.tables.plain import read_table
from reasoner.benchmark.rules.completion import Outcome
from reasoner.benchmark.rules.corpus import stating
from reasoner.benchmark.rules.f1 import F1, FLOOR, Scores, Triple, scores_of, triples
from reasoner.benchmark.rules.golden import consistency
from reasoner.benchmark.rules.method import Refiner
from reasoner.errors import InputError
from reasoner.graph import Graph
from reasoner.rules.clause import Clause

FOLDS = 4
_BARS = [FLOOR, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99]
_ENOUGH = 30
"""With fewer of its facts of a relation in dev, ATLOP is never overruled on that relation."""


class Refinement:
    def __init__(self, graph: Graph, folder: Path):
        predictions = folder / "atlop-predictions.tsv"
        columns = Columns({"document": "", "head": "", "relation": "", "tail": ""}, required=4, positional=4)
        self._graph, self._read = graph, set[Triple]()
        for line, (document, head, relation, tail) in read_table(
            predictions, columns, Reading(ReadOptions())
        ):
            triple = f"{document}/{head}", relation, f"{document}/{tail}"
            if triple[0] not in graph.entities or triple[2] not in graph.entities:
                raise InputError("it names an entity that the documents lack", predictions, line)
            self._read.add(triple)
        self._true = triples(graph)
        # A document with no true fact shows no split, so the list of splits is read again.
        listed = list(
            read_table(folder / "split.tsv", Columns({"id": "", "split": ""}, 2, 2), Reading(ReadOptions()))
        )
        self._dev, self._test = (
            {name for _, (name, split) in listed if split.lower() == word} for word in ("dev", "test")
        )
        self._seen = Counter(relation for _, relation, _ in _within(self._read, self._dev))

    def baseline(self) -> F1:
        """ATLOP alone."""
        return self._f1(_within(self._read, self._test), self._test)

    def refine(self, learn: Refiner, golden: Sequence[Clause], seed: int) -> Outcome:
        """Thresholds come from cross-validation within dev, and the model for test from all of dev."""
        shuffled = np.random.default_rng(seed).permutation(sorted(self._dev)).tolist()
        scores: dict[Triple, float] = {}
        for fold in (set(shuffled[start::FOLDS]) for start in range(FOLDS)):
            scores |= self._scores(learn, self._dev - fold, fold)
        keep, add = max(
            product(_BARS, _BARS),
            key=lambda bars: self._f1(self._revised(scores, self._dev, *bars), self._dev).micro,
        )
        predicted = self._revised(self._scores(learn, self._dev, self._test), self._test, keep, add)
        before = consistency(golden, _within(self._read, self._test))
        return Outcome(self._f1(predicted, self._test), consistency(golden, predicted), before)

    def _revised(self, scores: Scores, documents: Collection[str], keep: float, add: float) -> set[Triple]:
        """ATLOP's facts that score `keep` or more, and others that score `add` or more."""
        read = _within(self._read, documents)
        kept = {fact for fact in read if self._seen[fact[1]] < _ENOUGH or scores.get(fact, 0) >= keep}
        return kept | {fact for fact, score in scores.items() if score >= add and fact not in read}

    def _f1(self, predicted: Collection[Triple], documents: Collection[str]) -> F1:
        return F1.of(predicted, _within(self._true, documents), self._graph.relations.ids)

    def _scores(self, learn: Refiner, train: Collection[str], tested: Collection[str]) -> Scores:
        predict = learn(self._graph_of(self._read, train), self._graph_of(self._true, train))
        return scores_of(predict(self._graph_of(self._read, tested)))

    def _graph_of(self, facts: Iterable[Triple], documents: Collection[str]) -> Graph:
        graph = self._graph
        rows = [
            (graph.entities.index(head), graph.relations.index(relation), graph.entities.index(tail))
            for head, relation, tail in _within(facts, documents)
            if relation in graph.relations
        ]
        return stating(graph, *np.array(sorted(rows), np.int64).reshape(-1, 3).T)


def _within(facts: Iterable[Triple], documents: Collection[str]) -> set[Triple]:
    return {fact for fact in facts if fact[0].partition("/")[0] in documents}
