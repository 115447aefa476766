"""The members as one predictor, whose truth values are probabilities."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from reasoner.fusion.features import FeatureNames, Features, FeatureSet
from reasoner.fusion.newcomers import linkless
from reasoner.fusion.stacking.ceiling import held_under
from reasoner.fusion.stacking.network import Network
from reasoner.gpu.devices import HOST, on
from reasoner.gpu.operations import sigmoid
from reasoner.gpu.tensor import Estimator
from reasoner.graph import Floats, Ints, Vocabulary
from reasoner.logic.atoms import CEILING, Evidence
from reasoner.runtime import cores

_CELLS = 2**18  # That a thread reads at once.


@dataclass(frozen=True, eq=False)
class Fusion:
    """What is fitted."""

    network: Network
    features: FeatureNames
    relations: Sequence[str]
    """The identifiers behind the network's numbers."""
    facts: int
    """How many held-out facts it was fitted on."""
    share: float
    """The share of all missing facts that those were taken to be."""
    negation_scale: float = 1.0
    ceiling: float = 1.0
    """No fused truth is above it."""
    without: Sequence[str] = ()
    """The features that it was told to leave out."""
    for_newcomers: "Fusion | None" = None
    """A second one, of the members that need no embedding, for entities that have none or no fact."""


class Fused:
    """An `Estimator`. A fact that some member cannot tell about goes to the fusion for newcomers.

    Without one it has the best fallback of the other members. `stand_in` is one of those fallbacks: a model
    alone, which knows names that another model does not.
    """

    beam_width = 6  # Probabilities fall off fast, so a wider beam adds little but time.
    device = HOST  # Rules are grounded there, so the models' scores join them.

    def __init__(self, fusion: Fusion, features: FeatureSet, stand_in: Estimator | None = None):
        self.features, self.negation_scale, self._stand_in = features, fusion.negation_scale, stand_in
        self._first = _MetaLearner(fusion, features)
        self._second = fusion.for_newcomers and _MetaLearner(fusion.for_newcomers, features)
        self._new = ~features.known | (linkless(features.graph) if self._second else False)
        self._covers_all = features.covers_all and not self._new.any()
        self.highest = min(CEILING, fusion.ceiling if self._covers_all else 1)
        """No truth is above it."""

    def estimate(self, relations: Ints, heads: Ints) -> Floats:
        def some(rows: Ints) -> Floats:
            return self.truths(self.features.compute(relations[rows], heads[rows]))

        parts = -(-len(heads) // max(2, _CELLS // len(self.features.graph.entities)))
        return np.concatenate(cores.spread(some, np.array_split(np.arange(len(heads)), parts)))

    def truths(self, found: Features) -> Floats:
        """[rows, columns]"""
        features, batch = self.features, found.batch
        truths = self._first(batch.relations, found.rows, found.pairs)
        if not self._covers_all:
            lone = None
            if self._stand_in:
                lone = on(HOST, self._stand_in.estimate(batch.relations, batch.heads))[:, batch.tails]
            is_new = self._new[batch.heads] | ~features.covers(batch.relations, batch.heads)
            new_columns, everything = np.flatnonzero(self._new[batch.tails]), slice(None)
            for rows, columns in ((np.flatnonzero(is_new), everything), (everything, new_columns)):
                if (pairs := found.pairs[rows][..., columns]).size:
                    if self._second:
                        alone = [self._second(batch.relations[rows], found.rows[rows], pairs)]
                    else:
                        alone = [each.fallback(pairs[:, at]) for at, each in features.scores.items()]
                    least = np.float32(0) if lone is None else lone[rows, columns]
                    truths[rows, columns] = reduce(np.maximum, alone, least)
        return np.minimum(truths, CEILING, out=truths)

    def evidence(self, relation: int, head: int, tail: int, truth: float) -> tuple[Evidence, ...]:
        """Rules come first, and then paths. Each reason carries the truth that all give together."""
        reasons = (
            replace(reason, truth=truth)
            for member in self.features.members
            if relation not in member.unknown_relations
            and not np.isin([head, tail], member.unknown_entities).any()
            for reason in member.evidence(relation, head, tail)
        )
        return tuple(sorted(reasons, key=lambda reason: (reason.rule is None, not reason.path)))


class _MetaLearner:
    """A fusion's network, on its own features among those of a set."""

    def __init__(self, fusion: Fusion, features: FeatureSet):
        known = Vocabulary("relation", fusion.relations).indices(features.graph.relations)
        self._network, self._ceiling = fusion.network.for_relations(known), fusion.ceiling
        self._rows, self._pairs = (
            slice(None) if [*own] == [*given] else list(map(given.index, own))
            for own, given in zip(fusion.features, features.names, strict=True)
        )

    def __call__(self, relations: Ints, rows: Floats, pairs: Floats) -> Floats:
        logits = self._network(relations, rows[:, self._rows], pairs[:, self._pairs])
        return np.asarray(held_under(sigmoid(logits), self._ceiling))
