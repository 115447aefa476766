"""Choosing a model's temperature and negation scale on validation queries."""

import time
from collections.abc import Sequence
from dataclasses import replace

from reasoner.evaluation.queries import hard_ranks, truths_of
from reasoner.evaluation.sampling import Sampler, query_of
from reasoner.gpu.normalisation import Normalisation, Softmax
from reasoner.gpu.scoring import Aligned
from reasoner.gpu.tensor import AtomicTensor
from reasoner.graph import Graph
from reasoner.logic.budget import Budget
from reasoner.logic.tnorms import TNorm

_SHARPNESS = (1.0, 0.7, 0.5, 0.35, 1.4)
_NEGATION_SCALES = (1.0, 1.5, 2.5, 4.0, 7.0)
_POSITIVE = ("2p", "ip", "pi", "up", "2i", "2u")
_NEGATED = ("2in", "inp", "pin", "pni")
_ROUNDS, _PER_ROUND = 8, 8


def calibrate(scorer: Aligned, train: Graph, whole: Graph, seconds: float) -> Normalisation:
    """Fit on queries whose hard answers need the facts that `whole` has beyond `train`."""
    sampler, deadline = Sampler(train, whole), time.monotonic() + seconds

    def best(settings: Sequence[Normalisation], shapes: Sequence[str], until: float) -> Normalisation:
        tensors = {each: AtomicTensor(train, Softmax("", scorer, train, each), 2**25) for each in settings}
        totals = dict.fromkeys(settings, 0.0)
        for seed in range(_ROUNDS):
            for shape in shapes:
                if time.monotonic() > until:
                    break
                cases = sampler.sample(shape, _PER_ROUND, seed)
                queries = [query_of(case, train) for case in cases]
                for each, atoms in tensors.items():
                    found = truths_of(queries, atoms, TNorm.PRODUCT, Budget())
                    totals[each] += sum((1 / ranks).mean() for ranks in map(hard_ranks, cases, found))
        return max(settings, key=totals.__getitem__)

    fitted = best([Normalisation(each) for each in _SHARPNESS], _POSITIVE, deadline - seconds / 2)
    return best([replace(fitted, negation_scale=each) for each in _NEGATION_SCALES], _NEGATED, deadline)
