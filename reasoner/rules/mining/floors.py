"""The least truth that a reliable rule gives, whatever the fitted weights make of a pair.

A fit takes every missing fact for a false one. Where a subject lacks all of its facts, it learns to tell
just those pairs from the stored ones, and on a small graph its prior outweighs the few examples.
"""

from scipy.special import bdtrc

from reasoner.rules.measures import Measures, least_confidence

_LIKELY = 0.5
_FALSE_DISCOVERIES = 0.05


def floor_of(measures: Measures, tried: int) -> float:
    """A lower bound on the confidence, if that is likely and not the luck of one of `tried` bodies, or 0."""
    bound = least_confidence(measures, errors=1)
    if bound <= _LIKELY:
        return 0.0
    chance = (measures.chance_support or 0) / measures.body_pairs
    luck = bdtrc(measures.support - 1, measures.body_pairs, min(chance, 1))
    return bound if luck * tried <= _FALSE_DISCOVERIES else 0.0
