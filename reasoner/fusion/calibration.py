"""Choosing a temperature and a negation scale on validation queries.

Their hard answers need the facts that `whole` has beyond those which the truth values take as stored.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import product, takewhile

import numpy as np

from reasoner.evaluation.queries import hard_ranks
from reasoner.evaluation.sampling import Sampler, query_of
from reasoner.gpu.batched import truth_tables
from reasoner.gpu.tensor import AtomicTensor
from reasoner.graph import Graph
from reasoner.logic.atoms import Atoms
from reasoner.logic.budget import Budget
from reasoner.logic.tnorms import TNorm
from reasoner.models.normalisation import Normalisation, Softmax
from reasoner.models.scoring import Aligned
from reasoner.runtime import clock

_SHARPNESS = (1.0, 0.7, 0.5, 0.35, 1.4)
_NEGATION_SCALES = (1.0, 1.5, 2.5, 4.0, 7.0)
_POSITIVE = ("2p", "ip", "pi", "up", "2i", "2u")
_NEGATED = ("2in", "inp", "pin", "pni")
_ROUNDS, _PER_ROUND = 8, 8
_LARGE = 2**16  # Entities. Each query costs more on a larger graph, which so gets fewer rounds.


def calibrate(scorer: Aligned, train: Graph, whole: Graph, seconds: float) -> Normalisation:
    started = clock.now()
    tensors = {
        each: AtomicTensor(train, Softmax("", scorer, train, Normalisation(each)), 2**25)
        for each in _SHARPNESS
    }
    sharpness = _best(_SHARPNESS, tensors.__getitem__, whole, _POSITIVE, started + seconds / 2)
    return Normalisation(
        sharpness, negation_scale=negation_scale(tensors[sharpness], whole, started + seconds)
    )


def negation_scale(atoms: Atoms, whole: Graph, deadline: float) -> float:
    return _best(_NEGATION_SCALES, atoms.with_negation_scale, whole, _NEGATED, deadline)


def _best(
    settings: Sequence[float],
    atoms_at: Callable[[float], Atoms],
    whole: Graph,
    shapes: Sequence[str],
    deadline: float,
) -> float:
    """Only queries that every setting has had time for count. With none, it is the first."""
    if clock.now() > deadline:
        return settings[0]
    train = atoms_at(settings[0]).graph
    sampler, totals = Sampler(train, whole), np.zeros(len(settings))

    def gains(shape: str, seed: int) -> Iterator[float]:
        cases = sampler.sample(shape, _PER_ROUND, seed)
        queries = [query_of(case, train) for case in cases]
        for each in takewhile(lambda _: clock.now() <= deadline, settings):
            found = truth_tables(queries, atoms_at(each), TNorm.PRODUCT, Budget())
            yield sum((1 / ranks).mean() for ranks in hard_ranks(cases, found))

    rounds = min(_ROUNDS, max(1, _ROUNDS * _LARGE // len(train.entities)))
    for seed, shape in product(range(rounds), shapes):
        if len(found := list(gains(shape, seed))) < len(settings):
            break
        totals += found
    return settings[int(totals.argmax())]
