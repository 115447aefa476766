"""Algorithm 1: rounds of proposing bodies and fitting their weights, within a budget of time."""

import logging
import math
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, field, replace
from functools import cache, partial

import numpy as np

from reasoner.errors import InputError
from reasoner.evaluation.links import evaluate_links
from reasoner.graph import NO_DOCUMENT, VISIBLE, Graph, Split
from reasoner.graph.path_counter import PathCounter
from reasoner.graph.paths import PathRequest, PathScope, PathStatistics
from reasoner.logic.atoms import Atoms
from reasoner.progress import OnProgress, Progress, silent
from reasoner.rules.atoms import RuleAtoms, with_predictions
from reasoner.rules.contexts import type_order
from reasoner.rules.grounding.edges import Edges
from reasoner.rules.mining.constants import NO_CONSTANTS, ConstantRules, ConstantSearch
from reasoner.rules.mining.examples import ROW
from reasoner.rules.mining.folds import Fold, own_folds
from reasoner.rules.mining.learner import Fitted, Learner, Proposal
from reasoner.rules.mining.pacing import Pacer
from reasoner.rules.mining.path_search import CountPaths, PathSearch, Proposer, frequencies
from reasoner.rules.model import Model
from reasoner.rules.options import MiningOptions
from reasoner.rules.predictions import predicted_edges
from reasoner.rules.provenance import Round, fingerprints
from reasoner.rules.ruleset import RuleSet
from reasoner.runtime import clock, cores

logger = logging.getLogger(__name__)

_VALIDATION_FACTS = 1000
_EFFORT = 4_000_000
"""Edges tried in the first round for a relation of average size."""
_CONSTANTS = (0, 1500, 3000)
"""Rules with a constant for a relation of average size, round by round. The last figure stays."""
_ROWS = (ROW, ROW, 3 * ROW, 6 * ROW)
"""Examples kept for a source, likewise. Once nearly every source is searched, only these add evidence."""
_PACED_SHARES = 0.15, 0.95
"""Of the time that is left, for the first round and for the second."""


class _OutOfTimeError(Exception):
    pass


@dataclass(eq=False)
class _Stage:
    """Training folds, and what has been worked out from their facts."""

    learner: Learner
    search: ConstantSearch | None
    constants: dict[str, ConstantRules] = field(default_factory=dict)


class Miner:
    """One run. Rules are learned from the train split, and validated on facts that they never saw.

    Those are from the valid split, if there is one. Otherwise they are held out of the training
    facts, and a last pass fits the same bodies on all of those.
    """

    def __init__(
        self,
        graph: Graph,
        options: MiningOptions,
        progress: OnProgress = silent,
        targets: Graph | None = None,
        scorer: Atoms | None = None,
        part: slice = slice(None),
        store: Callable[[PathRequest, PathScope], PathStatistics] | None = None,
    ):
        """With `targets`, weights are fitted to find those missing facts, also along a `scorer`'s edges.

        A `part` of the heads gets the rules that it would get in a run for all of them. `store` counts
        the paths of the same graph where it is kept, for the option `in_store`.
        """
        self._started = clock.now()
        self._deadline = self._started + options.seconds
        self._options, self._progress, self._targets, self._scorer = options, progress, targets, scorer
        self._stated, self._store = graph.up_to(VISIBLE), store
        graph = self._visible = self._stated.asserted()  # To the fit, whatever does not hold is a wrong pair.
        self._facts = graph.only(Split.TRAIN) if targets is None else graph.only(Split.TRAIN).without(targets)
        self._valid = graph.only(Split.VALID).without(self._facts)
        if not self._facts.size:
            raise InputError("there are no facts in the train split to mine rules from")
        self._model = Model(type_order(graph, options.types), options.features, options.recipe == "paper")
        self._edges = cache(partial(Edges, types=self._model.types))
        self._using = set(_identifiers(graph, options.using))
        sizes = dict(
            zip(
                graph.relations,
                np.bincount(self._facts.facts.relation, minlength=len(graph.relations)),
                strict=True,
            )
        )
        mean = len(self._facts.facts) / np.count_nonzero(list(sizes.values()))
        heads = sorted(
            (name for name in _identifiers(graph, options.relation) if sizes[name]), key=lambda r: -sizes[r]
        )
        self._all_heads = heads
        self._shares = {
            name: math.sqrt(sizes[name] / mean) * math.sqrt(max(1, 100 / len(heads))) for name in heads[part]
        }
        """The heads, largest first, and how much effort each deserves."""
        self._workers = cores.count()
        self._fitted: dict[str, Fitted] = {}
        self._proposals: dict[str, tuple[Proposal, int]] = {}
        self._history: list[Round] = []
        self.interrupted = False

    def run(self) -> RuleSet:
        """When time runs out, or on Ctrl-C, each relation keeps its latest rules."""
        try:
            self._mine()
        except KeyboardInterrupt:
            self.interrupted = True
            logger.warning("Interrupted: keeping the rules found so far.")
        if missed := len(self._shares) - len(self._fitted):
            logger.warning(
                "%d of %d relations were not reached, and have no rules.", missed, len(self._shares)
            )
        edges = self._edges(self._facts)
        rules = [
            replace(rule, _edges=edges) for name in sorted(self._fitted) for rule in self._fitted[name].rules
        ]
        seen = np.concatenate(
            [fingerprints(each) for each in (self._facts, self._targets) if each is not None]
        )
        return RuleSet(rules, self._fitted_model(), edges, tuple(self._history), seen).sorted()

    def _mine(self) -> None:
        if self._scorer is not None:
            edges = predicted_edges(self._scorer, self._preparing("Predicting edges"))
            self._model = replace(self._model, predicted=edges)
        valid = self._valid
        held_apart = self._targets is None and bool(valid.size)
        held = self._sample(valid, 3) if held_apart else self._sample(self._targets or self._facts, 10)
        refit = not held_apart and bool(held.size)
        train = self._facts.without(held)
        stage = self._stage(train, self._targets and self._targets.without(held))
        alone = self._targets is not None or self._visible is self._facts
        background = train if alone else self._visible.without(held)

        self._deadline = end = self._started + 0.97 * self._options.seconds
        try:
            proposer = self._proposer(stage)
            for number in range(self._rounds):
                if number:
                    proposer.learn(self._fitted)
                pacer = Pacer(self._shares, self._end_of(number))
                self._each_relation(partial(self._propose_and_fit, stage, proposer, pacer, number), number)
                if refit:  # Only now, for a rule for every relation matters more than counts on all facts.
                    self._deadline = self._started + 0.6 * self._options.seconds
                self._validate(number, held, background)
        except _OutOfTimeError:
            logger.info("Time ran out in round %d.", len(self._history) + 1)
        if refit:
            self._deadline = end
            try:
                self._check_time()
                stage = self._stage(self._facts, self._targets)
                self._each_relation(partial(self._refit, stage), self._rounds)
            except _OutOfTimeError:
                logger.info("Time ran out while fitting on all facts: some counts leave out %d.", held.size)
        self._progress(Progress("Mining rules", 1.0, self._note))

    @property
    def _rounds(self) -> int:
        usual = {"paths": 7 if self._options.minutes else 4, "generator": 10, "exhaustive": 1}
        return self._options.rounds or usual[self._options.search]

    def _end_of(self, number: int) -> float:
        """When a round should end. The second brings the most, and a later one may stop half way."""
        if number > 1 or self._rounds == 1 or self._options.search != "paths":
            return math.inf
        return clock.now() + _PACED_SHARES[number] * (self._deadline - clock.now())

    @property
    def _note(self) -> str:
        return str(self._history[-1]) if self._history else ""

    def _done(self, rounds: float) -> float:
        by_time = (clock.now() - self._started) / self._options.seconds
        return min(max(rounds / (self._rounds + 1), by_time), 0.99)

    def _sample(self, graph: Graph, one_in: int) -> Graph:
        """Validation facts, of the heads that are mined."""
        facts = graph.facts
        rows = np.flatnonzero(np.isin(facts.relation, graph.relations.indices(self._all_heads)))
        size = min(_VALIDATION_FACTS, len(rows) // one_in)
        return graph.select(np.random.default_rng(self._options.seed).choice(rows, size, replace=False))

    def _stage(self, facts: Graph, targets: Graph | None) -> _Stage:
        stored = self._edges(facts)
        if targets is None:
            folds = own_folds(stored, self._valid, self._options.hide, self._options.seed)
        else:
            walked = Edges(with_predictions(facts, self._model.predicted), stored.types)
            folds = [Fold(stored, walked, targets, leave_one_out=False)]
        learner = Learner(folds, self._options, self._check_time)
        # An entity that is local to a document can say nothing about the next document.
        if not self._options.constants or (facts.homes != NO_DOCUMENT).all():
            return _Stage(learner, None)
        return _Stage(
            learner, ConstantSearch(stored, facts.relations.indices(self._using), bool(self._model.types))
        )

    def _counter(self, train: Graph) -> CountPaths:
        """Grounding follows any fact, wherever it was stated, and so the statistics pool all documents."""
        if not self._options.in_store:
            return PathCounter(train, pooled=True).count
        if self._store is None:
            raise InputError("in_store needs a workspace: use `Reasoner.mine`")
        left_out = self._stated.only(Split.TRAIN).without(train)
        facts, entities, relations = left_out.facts, left_out.entities.ids, left_out.relations.ids
        triples = zip(facts.head, facts.relation, facts.tail, strict=True)
        without = frozenset((entities[h], relations[r], entities[t]) for h, r, t in triples)
        store, scope = self._store, PathScope(Split.TRAIN, without, pooled=True)
        return lambda request: store(request, scope)

    def _proposer(self, stage: _Stage) -> Proposer:
        edges, options = stage.learner.stored, self._options
        counter = self._counter(edges.graph)
        if options.search != "generator":
            return PathSearch(counter, edges, self._using, options.max_length, options.search == "exhaustive")
        statistics: dict[str, PathStatistics] = {}
        for relation in self._shares:
            self._check_time()
            pairs = 2000 if edges.types else 250
            statistics[relation] = frequencies(
                counter, edges, relation, options.max_length, self._using, edges.types, pairs, 100
            )
        if not any(statistics.values()):
            return PathSearch(counter, edges, self._using, options.max_length, exhaustive=False)

        from reasoner.rules.mining.generator import Generator

        keep_on = self._preparing("Pre-training the generator")
        return Generator(statistics, edges, self._using, options.max_length, options.seed, keep_on)

    def _preparing(self, task: str) -> Callable[[float], bool]:
        """Reports on a job that comes before the rounds, and tells it to stop at half of the time left."""
        end = (clock.now() + self._deadline) / 2

        def keep_on(share: float) -> bool:
            self._progress(Progress(task, share))
            return clock.now() < end

        return keep_on

    def _each_relation(self, turn: Callable[[str], None], number: int) -> None:
        with ThreadPoolExecutor(self._workers) as pool:
            try:
                for done, future in enumerate(
                    as_completed([pool.submit(turn, name) for name in self._shares])
                ):
                    future.result()
                    self._progress(
                        Progress("Mining rules", self._done(number + done / len(self._shares)), self._note)
                    )
            except BaseException:
                self._deadline = (
                    -math.inf
                )  # The turns that are under way, or waiting, end at their next check.
                raise

    def _propose_and_fit(
        self, stage: _Stage, proposer: Proposer, pacer: Pacer, number: int, relation: str
    ) -> None:
        self._check_time()
        # The path search starts small, and grows. The others are at full size from the start.
        level = number if self._options.search == "paths" else 3
        with pacer.turn(relation) as pace:
            self._fit(stage, relation, proposer.propose(relation, number, pace), level, number, pace)

    def _refit(self, stage: _Stage, relation: str) -> None:
        if relation in self._proposals:
            self._fit(stage, relation, *self._proposals[relation])

    def _fit(
        self, stage: _Stage, relation: str, proposal: Proposal, level: int, number: int = 0, pace: float = 1
    ) -> None:
        self._check_time()
        options, share = self._options, self._shares[relation]
        index = self._facts.relations.index(relation)
        limit = int(share * _at(level, _CONSTANTS))
        if stage.search and limit and (level < len(_CONSTANTS) or relation not in stage.constants):
            stage.constants[relation] = stage.search.find(
                index, limit, options.min_support, options.min_confidence
            )
        self._fitted[relation] = stage.learner.fit(
            relation,
            proposal,
            self._fitted.get(relation, Fitted()),
            stage.constants.get(relation, NO_CONSTANTS),
            int(_EFFORT * pace * share * 2.5 ** min(level, 10)),
            options.memory * 2**30 / self._workers,
            np.random.default_rng([options.seed, number, index]),
            _at(level, _ROWS),
            pace,
        )
        self._proposals[relation] = proposal, level

    def _validate(self, number: int, held: Graph, background: Graph) -> None:
        rules = [rule for fitted in self._fitted.values() for rule in fitted.rules]
        mrr, held = None, held.select(np.isin(held.facts.relation, held.relations.indices(self._shares)))
        if held.size:
            self._check_time()
            edges = None if self._model.predicted else self._edges(background)
            atoms = RuleAtoms(rules, self._fitted_model(), background, edges=edges)
            mrr = evaluate_links(
                atoms.dense, held.adjacency, self._visible.adjacency, progress=lambda _: self._check_time()
            ).by_fact.mrr
        self._history.append(Round(number + 1, clock.now() - self._started, len(rules), mrr))
        self._progress(Progress("Mining rules", self._done(number + 1), self._note))

    def _fitted_model(self) -> Model:
        fitted = sorted(self._fitted.items())
        return replace(
            self._model,
            biases={name: each.biases for name, each in fitted},
            penalties={name: each.penalties for name, each in fitted if each.penalties},
        )

    def _check_time(self) -> None:
        if clock.now() > self._deadline:
            raise _OutOfTimeError


def _at(level: int, schedule: Sequence[int]) -> int:
    return schedule[min(level, len(schedule) - 1)]


def _identifiers(graph: Graph, names: str | Sequence[str] | None) -> list[str]:
    if names is None:
        return list(graph.relations)
    found = map(graph.relations.find, [names] if isinstance(names, str) else names)
    return [graph.relations.ids[index] for index in dict.fromkeys(found)]
