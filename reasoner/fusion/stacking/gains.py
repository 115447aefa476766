"""What each member adds to a fusion, by leaving it out."""

import math
from collections.abc import Collection

import numpy as np

from reasoner.fusion.features import FeatureSet
from reasoner.fusion.stacking.examples import POSITIVE, Examples
from reasoner.fusion.stacking.fitting import fit, logits_of, losses, steps_for
from reasoner.runtime import clock

_FOLDS, _ENOUGH = 4, 2000  # No further fold is tried once so many held-out facts have been judged.
_MOST_STEPS, _FEWEST_STEPS = 800, 100
_STEP_SECONDS = 0.004
_NOTHING = 0.001  # A lower gain is none.
_WORST = 15  # Nats for a fact. Else one wrong pair that stands for thousands would decide.
_RUN = 4  # Examples in a row that go to one fold, since those may be of one head.


def select(
    examples: Examples,
    features: FeatureSet,
    judged: Collection[str],
    optional: Collection[str],
    share: float,
    deadline: float,
) -> tuple[FeatureSet, dict[str, float]]:
    """The features less those of the optional members that gain nothing, and each judged member's gain.

    A gain is by how much a member makes a held-out fact likelier, as 0.05 for 5%, in cross-validation. The
    network is fitted again with the member's features set to 0, so that all else is the same, down to its
    first weights. This is backward elimination: the worst member goes first, and the others that gained
    nothing are tried again without it.
    """
    affordable = (deadline - clock.now()) / (1 + len(judged)) / _STEP_SECONDS
    wanted = min(_FOLDS, math.ceil(_FOLDS * _ENOUGH / max(1, examples.facts)))
    folds = int(np.clip(affordable / _FEWEST_STEPS, 1, wanted))
    steps = int(np.clip(min(steps_for(examples) / 2, affordable / folds), _FEWEST_STEPS, _MOST_STEPS))
    fold_of = np.arange(len(examples)) // _RUN % _FOLDS
    facts = max(1.0, float(examples.weights[fold_of < folds, :POSITIVE].sum()))

    def loss(silenced: Collection[str]) -> float:
        left, total = examples.silenced(features.names, features.without(silenced).names), 0.0
        for fold in range(folds):
            network = fit(left[fold_of != fold], features, share, math.inf, steps=steps).on("cpu")
            unseen = left[fold_of == fold].on("cpu")
            most = _WORST * (1 + unseen.weights[:, :POSITIVE].sum(1))
            total += float(losses(logits_of(network, unseen), unseen, share).minimum(most).sum())
        return total / facts

    dropped, gains, waiting = list[str](), dict[str, float](), list(judged)
    present = loss(dropped) if waiting else 0.0
    while waiting:
        without = {name: loss([*dropped, name]) for name in waiting}
        gains |= {name: math.expm1(min(20, each - present)) for name, each in without.items()}
        waiting = sorted((name for name in waiting if name in optional), key=gains.__getitem__)
        if waiting := [name for name in waiting if gains[name] < _NOTHING]:
            dropped.append(waiting.pop(0))
            present = without[dropped[-1]]
    return features.without(dropped), gains
