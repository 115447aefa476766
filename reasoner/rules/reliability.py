"""A reliable rule makes its pairs likely, whatever the fitted weights make of them.

A fit takes every missing fact for a false one. Where a subject lacks all of its facts, it learns to tell
just those pairs from the stored ones, and on a small graph its prior outweighs the few examples.
"""

from reasoner.graph import Floats
from reasoner.rules.measures import Measures, chance_support, least_confidence

_LIKELY = 0.5
_LEAST_CONFIDENCE = 2 / 3
"""Below this, the fitted weights ranked validation facts better on their own."""
_FALSE_DISCOVERIES = 0.05


def reliability_of(measures: Measures, tried: int) -> float:
    """A lower bound on the confidence, if that is likely and not the luck of one of `tried` bodies, or 0."""
    from scipy.special import bdtrc  # Applying rules needs no SciPy.

    bound = least_confidence(measures, errors=1)
    if bound <= _LIKELY or measures.support < _LEAST_CONFIDENCE * measures.body_pairs:
        return 0.0
    chance = (chance_support(measures) or 0) / measures.body_pairs
    luck = bdtrc(measures.support - 1, measures.body_pairs, min(chance, 1))
    return bound if luck * tried <= _FALSE_DISCOVERIES else 0.0


def raised(fitted: Floats, reliabilities: Floats) -> Floats:
    """Truths up to a rule's reliability, moved in order into the upper half of the range from 0.5 to it."""
    least = (_LIKELY + reliabilities) / 2
    return least + (reliabilities - least) * fitted / reliabilities
