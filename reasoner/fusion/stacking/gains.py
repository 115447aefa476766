"""What each member adds to a fusion, by leaving it out."""

import math
from collections.abc import Collection, Mapping

import numpy as np

from reasoner.fusion.features import FeatureSet
from reasoner.fusion.stacking.examples import POSITIVE, Examples
from reasoner.fusion.stacking.fitting import fit, logits_of, losses, steps_for
from reasoner.runtime import clock

_MOST_STEPS, _FEWEST_STEPS = 800, 150
_STEP_SECONDS = 0.005


def select(
    examples: Examples,
    features: FeatureSet,
    judged: Collection[str],
    optional: Collection[str],
    share: float,
    deadline: float,
) -> tuple[FeatureSet, Mapping[str, float]]:
    """The features less those of the optional members that gain nothing, and each judged member's gain.

    A gain is by how much a member makes a held-out fact likelier, as 0.05 for 5%. Networks are fitted with it and
    without on four fifths of the examples, and compared on the rest. This is backward elimination: the worst member
    goes first, and the others that gained nothing are tried again without it.
    """
    order = np.arange(len(examples))
    train, valid = np.split(order, [len(order) * 4 // 5])
    facts = max(1.0, float(examples.weights[valid, :POSITIVE].sum()))
    allowed = (deadline - clock.now()) / (1 + len(judged)) / _STEP_SECONDS
    steps = int(min(steps_for(examples), _MOST_STEPS, max(_FEWEST_STEPS, allowed)))

    def loss(tried: FeatureSet) -> float:
        narrowed = examples.narrowed(features.names, tried.names)
        network, unseen = (
            fit(narrowed[train], tried, share, math.inf, steps=steps).on("cpu"),
            narrowed[valid].on("cpu"),
        )
        return float(losses(logits_of(network, unseen), unseen, share).sum()) / facts

    kept, gains, waiting = features, dict[str, float](), list(judged)
    present = loss(kept) if waiting else 0.0
    while waiting:
        without = {name: loss(kept.without([name])) for name in waiting}
        gains |= {name: math.expm1(min(20, each - present)) for name, each in without.items()}
        waiting = sorted(
            (name for name in waiting if name in optional and gains[name] <= 0), key=gains.__getitem__
        )
        if waiting:
            kept, present = kept.without([worst := waiting.pop(0)]), without[worst]
    return kept, gains
