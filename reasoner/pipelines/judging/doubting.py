"""The stored facts that the rest of the graph supports least, by cross-fitting.

The facts are dealt into folds. Predictors that are made without a fold give their signals for its facts, and
for corruptions of facts. A classifier that learns on the other folds to tell the two apart gives the score.
"""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.special import expit
from sklearn.ensemble import HistGradientBoostingClassifier

from reasoner.errors import ReasonerError
from reasoner.evaluation import corruptions
from reasoner.evaluation.corruptions import as_facts, distinct_triples
from reasoner.gpu.devices import pick_device
from reasoner.graph import Floats, Graph, Ints, directed
from reasoner.graph.verdicts import places_among
from reasoner.logic.atoms import CEILING, Evidence
from reasoner.logic.results.predictions import identifiers
from reasoner.logic.results.scores import ScoredFact, ScoredFacts
from reasoner.pipelines.judging.signals import FoldLearning
from reasoner.pipelines.options import DoubtOptions
from reasoner.progress import OnProgress, Progress
from reasoner.rules.atoms import RuleAtoms
from reasoner.runtime import clock
from reasoner.workspace.snapshot import Snapshot

_log = logging.getLogger(__name__)

JUDGE = "cross-fitting"
"""What results call the predictor."""
_FOLDS, _FEWEST_FACTS = 5, 20
_WAYS = {
    corruptions.any_peer: 0.4,
    corruptions.common_peer: 0.4,
    corruptions.any_entity: 0.12,
    corruptions.turned_round: 0.06,
    corruptions.looped: 0.02,
}
"""The share of the corruptions that each way makes."""
_FEWEST_DRAWS, _MOST_DRAWS = 600, 20_000  # Of corruptions, for a fold.
_MOST_EXAMPLES = 60_000  # Of each class, for a classifier.
_LEARNING_SHARE = 0.85  # Of the time. The rest is for the classifiers.


@dataclass(frozen=True, eq=False)
class Support:
    """Every distinct fact of a graph, judged."""

    triples: Ints
    scores: Floats
    folds: Ints
    rules: Sequence[RuleAtoms]
    """Of each fold."""
    finished: bool
    """False if the time limit cut some learning short."""

    def evidence(self, place: int) -> tuple[Evidence, ...]:
        (head, relation, tail), score = self.triples[place].tolist(), float(self.scores[place])
        rules = self.rules[self.folds[place]].evidence(directed(relation), head, tail)
        return (*(replace(each, truth=score) for each in rules), Evidence("model", score, JUDGE))


def doubt(
    snapshot: Snapshot, relation: int | None, top: int, options: DoubtOptions, progress: OnProgress
) -> ScoredFacts:
    if top < 0:
        raise ReasonerError(f"top must be from 0 up, not {top}")
    graph = snapshot.visible.asserted()
    support = cross_fitted(graph, options, snapshot.device, progress)
    listed = places_among(replace(graph, facts=as_facts(support.triples)), snapshot.verdicts.accepted) < 0
    places = np.flatnonzero(listed & (relation is None or support.triples[:, 1] == relation))
    places = places[np.argsort(support.scores[places], kind="stable")][: top or None]
    facts = (
        ScoredFact(*identifiers(graph, *triple), score, graph, partial(support.evidence, place), known=True)
        for place, triple, score in zip(
            places.tolist(), support.triples[places].tolist(), support.scores[places].tolist(), strict=True
        )
    )
    return ScoredFacts(JUDGE, tuple(facts))


def cross_fitted(graph: Graph, options: DoubtOptions, device: str, progress: OnProgress) -> Support:
    """`graph` has no fact of confidence 0."""
    if graph.size < _FEWEST_FACTS:
        raise ReasonerError(f"doubting needs at least {_FEWEST_FACTS} facts, and there are {graph.size}")
    started, random = clock.now(), np.random.default_rng(options.seed)
    triples = distinct_triples(graph)
    confidences = graph.adjacency.truths[graph.adjacency.relations % 2 == 0]
    whole = replace(graph, facts=replace(as_facts(triples), confidence=confidences))
    folds = random.permutation(len(triples)) % _FOLDS
    learning = FoldLearning(whole, options.seed, pick_device(device))

    def report(fold: int, done: float) -> None:
        share = _LEARNING_SHARE * (fold + done) / _FOLDS
        progress(Progress("Doubting", share, f"fold {fold + 1} of {_FOLDS}"))

    of_facts, of_wrong, rules = [], [], []
    for fold in range(_FOLDS):
        own = triples[folds == fold]
        deadline = started + 60 * options.minutes * _LEARNING_SHARE * (fold + 1) / _FOLDS
        both = np.concatenate([own, _corrupted(whole, own, triples, random)])
        signals, mined = learning.signals(whole.select(folds != fold), both, deadline, partial(report, fold))
        table = np.stack(list(signals.values()), 1, dtype=np.float32)
        of_facts.append(table[: len(own)])
        of_wrong.append(table[len(own) :])
        rules.append(mined)

    scores, rising = np.zeros(len(triples)), [int(name.startswith("+")) for name in signals]
    for fold in range(_FOLDS):
        right, wrong = (_examples(tables, fold, random) for tables in (of_facts, of_wrong))
        scores[folds == fold] = _classified(of_facts[fold], right, wrong, rising)
        progress(Progress("Doubting", _LEARNING_SHARE + (1 - _LEARNING_SHARE) * (fold + 1) / _FOLDS))
    if not learning.finished:
        _log.info("The time limit cut learning short. With more --minutes, the scores are better and repeat.")
    return Support(triples, scores.clip(max=CEILING), folds, rules, learning.finished)


def _corrupted(whole: Graph, own: Ints, triples: Ints, random: np.random.Generator) -> Ints:
    """A wrong fact may stand in place of a right one, as for the fold's `own`, or else beside it."""
    draws, made = min(_MOST_DRAWS, max(_FEWEST_DRAWS, 2 * len(own))), []
    for way, share in _WAYS.items():
        made += [way(whole, random.choice(like, int(share * draws / 2)), random) for like in (own, triples)]
    wrong = np.concatenate(made)
    return wrong[~whole.states(as_facts(wrong))]


def _examples(tables: Sequence[Floats], but: int, random: np.random.Generator) -> Floats:
    """The signals of the other folds, or a sample of them."""
    others = np.concatenate([each for fold, each in enumerate(tables) if fold != but])
    return random.choice(others, min(len(others), _MOST_EXAMPLES), replace=False)


def _classified(signals: Floats, right: Floats, wrong: Floats, rising: Sequence[int]) -> Floats:
    """The chance of being a fact, if facts and corruptions were equally many."""
    if not len(wrong):  # Every fact that could be stated is.
        return np.ones(len(signals))
    classifier = HistGradientBoostingClassifier(
        learning_rate=0.15,
        max_iter=60,
        max_leaf_nodes=24,
        l2_regularization=5,
        monotonic_cst=rising,
        early_stopping=False,
        random_state=0,
    )
    classifier.fit(np.concatenate([right, wrong]), np.arange(len(right) + len(wrong)) < len(right))
    return np.asarray(expit(classifier.decision_function(signals) + np.log(len(wrong) / len(right))))
