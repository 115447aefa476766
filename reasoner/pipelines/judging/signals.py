"""What speaks for a fact, by predictors that are made without one fold of the facts."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np

from reasoner.fusion.precedents import precedents_of
from reasoner.fusion.structure import PROFILE, structure_of
from reasoner.gpu.devices import HOST
from reasoner.graph import Floats, Graph, Ints, directed
from reasoner.graph.arrays import equal_ranges
from reasoner.models.scorers import SCORERS
from reasoner.models.scorers.base import EmbeddingModel
from reasoner.models.training.batches import Batches
from reasoner.models.training.learner import Learner, taking_steps
from reasoner.rules import MiningOptions
from reasoner.rules.atoms import RuleAtoms
from reasoner.rules.grounding.edges import Edges
from reasoner.rules.mining import miner
from reasoner.rules.ruleset import to_saved
from reasoner.runtime import clock

_RECIPES: dict[str, dict[str, Any]] = {
    "sphere": {"dim": 64, "rate": 0.01, "batch": 1024},
    "complex": {"dim": 64, "batch": 512, "negatives": 256},
}
"""Small, since each is trained once for every fold."""
_EPOCHS, _FEWEST_STEPS = 10, 150
_UNHURRIED = 0.6  # The share of its time within which the miner cuts nothing short.
_PAIRS = 2**14  # Scored at once.

Signals = dict[str, Floats]
"""[triples] by name. The more that one whose name starts with + says, the likelier is the fact."""


class FoldLearning:
    """Makes the predictors of each fold of one graph, in a number of seconds for each."""

    def __init__(self, whole: Graph, seed: int, device: str):
        self._whole, self._seed, self._device = whole, seed, device
        self._edges = cache(partial(Edges, whole))
        facts = whole.adjacency
        self._pairs = np.sort(facts.heads * facts.entities + facts.tails)
        self.finished = True
        """False once time has cut any learning short."""

    def signals(
        self, seen: Graph, triples: Ints, deadline: float, report: Callable[[float], None]
    ) -> tuple[Signals, RuleAtoms]:
        """Of triples that `seen` lacks, with the rules that were mined on it."""
        found, jobs = _ends(seen, triples) | self._links(triples), len(_RECIPES) + 1

        def turn(job: int) -> tuple[float, Callable[[float], None]]:
            seconds = (deadline - clock.now()) / (jobs - job)
            return max(1e-3, seconds), lambda done: report((job + done) / jobs)

        for job, kind in enumerate(_RECIPES):
            found |= _scores(kind, self._train(kind, seen, *turn(job)), triples)
        rules = self._mine(seen, *turn(jobs - 1))
        return found | {"+rules": _truths(rules, triples)}, rules

    @taking_steps()
    def _train(
        self, kind: str, seen: Graph, seconds: float, report: Callable[[float], None]
    ) -> EmbeddingModel:
        """Nothing is validated, so the fold has no say in the weights."""
        started, sizes = clock.now(), (len(seen.entities), 2 * len(seen.relations))
        recipe = replace(SCORERS[kind].recipe_for("fast", sizes[0], seen.size), **_RECIPES[kind])
        learner = Learner(SCORERS[kind].seeded(*sizes, recipe, self._seed), self._device)
        batches, done = Batches(seen.adjacency, recipe, self._seed), 0.0
        steps = max(_FEWEST_STEPS, _EPOCHS * len(seen.adjacency) // batches.size)
        while done < 1:
            learner.step(batches.draw(learner.steps), recipe.rate_at(done))
            # The clock has a say only in the second half of the time, so a run with time to spare repeats.
            hurry = 2 * (clock.now() - started) / seconds - 1
            self.finished &= hurry <= learner.steps / steps
            report(done := min(1, max(learner.steps / steps, hurry)))
        return learner.model.on(HOST)

    def _mine(self, seen: Graph, seconds: float, report: Callable[[float], None]) -> RuleAtoms:
        """The rules follow all facts, since no path from a fact's head to its tail takes the fact itself."""
        started, options = clock.now(), MiningOptions(rounds=1, minutes=seconds / 60, seed=self._seed)
        with _muted(miner.logger):
            run = miner.Miner(seen, options, lambda progress: report(progress.fraction))
            mined = to_saved(run.run())
        if run.interrupted:
            raise KeyboardInterrupt
        self.finished &= clock.now() - started < _UNHURRIED * seconds
        return RuleAtoms(mined.rules, mined.model, seen, edges=self._edges(mined.model.types))

    def _links(self, triples: Ints) -> Signals:
        """By all the other facts."""
        (heads, relations, tails), facts = triples.T, self._whole.adjacency
        starts, stops = equal_ranges(self._pairs, heads * facts.entities + tails)
        is_stored, is_loop = facts.locate(2 * relations, heads, tails) >= 0, heads == tails
        is_mutual = (facts.locate(2 * relations, tails, heads) >= 0) & ~is_loop
        others = stops - starts - is_stored * (1 + is_loop) - is_mutual
        return {"self_loop": 1.0 * is_loop, "mutual": 1.0 * is_mutual, "links": 1.0 * others}


def _ends(seen: Graph, triples: Ints) -> Signals:
    """How each end suits the relation, and what precedent there is for the pair."""
    structure, precedents, (heads, relations, tails) = structure_of(seen), precedents_of(seen), triples.T
    values = np.zeros((2, len(PROFILE) + 1, len(triples)), np.float32)
    for relation in np.unique(relations).tolist():
        at = np.flatnonzero(relations == relation)
        for backwards, ends in ((False, heads[at]), (True, tails[at])):
            way = directed(relation, backwards)
            values[int(backwards)][:, at] = *structure.profile(way, ends), precedents.room(way, ends)
    names = (f"{end}_{name}" for end in ("head", "tail") for name in (*PROFILE, "room"))
    return dict(zip(names, values.reshape(-1, len(triples)), strict=True))


def _scores(kind: str, model: EmbeddingModel, triples: Ints) -> Signals:
    """From both ends: as they are, and above the relation's mean."""
    found, relations = {}, triples[:, 1]
    lots = np.split(triples, range(_PAIRS, len(triples), _PAIRS))
    forwards = [model.score(lot[:, 0], 2 * lot[:, 1], lot[:, 2]) for lot in lots]
    backwards = [model.score(lot[:, 2], 2 * lot[:, 1] + 1, lot[:, 0]) for lot in lots]
    for way, parts in (("forwards", forwards), ("backwards", backwards)):
        found[f"+{kind}.{way}"] = scores = np.concatenate(parts)
        means = np.bincount(relations, scores) / np.bincount(relations).clip(1)
        found[f"+{kind}.{way}.centred"] = scores - means[relations]
    return found


def _truths(rules: RuleAtoms, triples: Ints) -> Floats:
    (heads, relations, tails), truths = triples.T, np.zeros(len(triples))
    for relation in np.unique(relations).tolist():
        at = np.flatnonzero(relations == relation)
        truths[at] = rules.truth(directed(relation), heads[at], tails[at])
    return truths


@contextmanager
def _muted(logger: logging.Logger) -> Iterator[None]:
    """The miner's notices speak of a rule set that the user will have."""
    logger.addFilter(refuse := lambda record: False)
    try:
        yield
    finally:
        logger.removeFilter(refuse)
