"""Refinement: correct the facts that a text model, ATLOP, read from each document.

Its facts are stored under relations of their own, `atlop:r`, and bodies use only those. So
`r <= atlop:r` is a rule like any other. There are none for train, so rules are mined on dev.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import product
from pathlib import Path

import numpy as np

from reasoner.adapters.formats.options import ReadOptions
from reasoner.adapters.formats.reading import Reading
from reasoner.adapters.formats.tables.layouts.columns import Columns
from reasoner.adapters.formats.tables.plain import read_table
from reasoner.benchmark.rules.completion import Outcome
from reasoner.benchmark.rules.f1 import F1, FLOOR, Scores, Triple, scores_of, triples
from reasoner.benchmark.rules.golden import consistency
from reasoner.errors import InputError
from reasoner.graph import Graph, GraphBuilder
from reasoner.rules import RuleSet
from reasoner.rules.clause import Clause

FOLDS = 4
_BARS = [FLOOR, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7]
_ENOUGH = 30
"""With fewer of its facts of a relation in dev, ATLOP is never overruled on that relation."""
_PREFIX = "atlop:"
Mine = Callable[[Graph, list[str], list[str]], RuleSet]
"""From a graph, the heads and the relations for bodies."""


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

    def refine(self, mine: Mine, golden: Sequence[Clause], seed: int) -> Outcome:
        """Thresholds come from cross-validation within dev, and the rules for test from all of dev."""
        shuffled = np.random.default_rng(seed).permutation(sorted(self._dev)).tolist()
        scores: dict[Triple, float] = {}
        for fold in (set(shuffled[start::FOLDS]) for start in range(FOLDS)):
            scores |= self._scores(mine, self._dev - fold, fold)
        keep, add = max(
            product(_BARS, _BARS),
            key=lambda bars: self._f1(self._revised(scores, self._dev, *bars), self._dev).micro,
        )
        predicted = self._revised(self._scores(mine, self._dev, self._test), self._test, keep, add)
        before = consistency(golden, _within(self._read, self._test))
        return Outcome(self._f1(predicted, self._test), consistency(golden, predicted), before)

    def _revised(self, scores: Scores, documents: Collection[str], keep: float, add: float) -> set[Triple]:
        """ATLOP's facts that score `keep` or more, and others that score `add` or more."""
        read = _within(self._read, documents)
        kept = {fact for fact in read if self._seen[fact[1]] < _ENOUGH or scores.get(fact, 0) >= keep}
        return kept | {fact for fact, score in scores.items() if score >= add and fact not in read}

    def _f1(self, predicted: Collection[Triple], documents: Collection[str]) -> F1:
        return F1.of(predicted, _within(self._true, documents), self._graph.relations.ids)

    def _scores(self, mine: Mine, train: Collection[str], tested: Collection[str]) -> Scores:
        training = self._graph_of(_within(self._read, train), _within(self._true, train))
        using = [name for name in training.relations if name.startswith(_PREFIX)]
        rules = mine(training, list(self._graph.relations), using)
        return scores_of(rules, self._graph_of(_within(self._read, tested), ()))

    def _graph_of(self, read: Iterable[Triple], true: Iterable[Triple]) -> Graph:
        graph, builder = self._graph, GraphBuilder()
        for relation in graph.relations:
            builder.add_relation(relation)
        for fact in sorted([*true, *((head, _PREFIX + relation, tail) for head, relation, tail in read)]):
            builder.add_fact(*fact)
        for entity, entity_type in graph.typings.tolist():
            if (name := graph.entities.ids[entity]) in builder.entities:
                builder.add_entity(name, home=graph.documents.ids[graph.homes[entity]])
                builder.add_type(name, graph.types.ids[entity_type])
        return builder.build()


def _within(facts: Iterable[Triple], documents: Collection[str]) -> set[Triple]:
    return {fact for fact in facts if fact[0].partition("/")[0] in documents}
