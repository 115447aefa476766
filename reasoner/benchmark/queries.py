"""The complex query benchmark of Ren and Leskovec 2020."""

import time
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple, dataclass, replace
from functools import partial

import numpy as np

from reasoner.benchmark.baselines import Popularity
from reasoner.benchmark.cases import Cases, Selection
from reasoner.benchmark.native import native_scores
from reasoner.benchmark.reports import Report, Result, peak_bytes
from reasoner.benchmark.shapes import GROUPS
from reasoner.benchmark.systems import System
from reasoner.errors import ReasonerError
from reasoner.evaluation.cycles import CYCLES
from reasoner.evaluation.queries import answer_ranks, hard_ranks, truths_of
from reasoner.evaluation.ranks import Metrics, Table
from reasoner.evaluation.sampling import query_of
from reasoner.evaluation.shapes import Case
from reasoner.evaluation.traversal import Traversal, by_missing_facts
from reasoner.gpu.batched import truth_tables
from reasoner.grammar.formula import Query
from reasoner.graph import Graph
from reasoner.logic.budget import Budget
from reasoner.logic.facts import FactAtoms
from reasoner.logic.tnorms import TNorm
from reasoner.progress import OnProgress, Progress
from reasoner.workspace.digests import digest
from reasoner.workspace.journal import Journal
from reasoner.workspace.predictors import Predictor
from reasoner.workspace.snapshot import Snapshot

_CHUNK = 128  # Queries between entries of the journal.

Sums = dict[str, list[float]]
"""For each named figure, how many queries had it, and then its totals over them."""


@dataclass(frozen=True)
class Execution:
    tnorm: TNorm
    budget: Budget
    negate_atoms: bool = False
    """Run pni in the SpherE paper's form. Its answers stay those of `not exists`."""
    native: bool = False
    """Answer with the model's own operators, and no executor: the paper's rows without QTO."""
    baselines: bool = True


def bench_queries(
    snapshot: Snapshot,
    system: System,
    selection: Selection,
    execution: Execution,
    progress: OnProgress,
) -> Report:
    cases, facts = Cases(snapshot, selection), system.facts(snapshot.graph, selection.split)
    by_shape = cases.by_shape(progress)
    if not by_shape:
        raise ReasonerError("there are no queries to run")
    total, runs, seconds = sum(map(len, by_shape.values())), list[dict[str, dict[str, Result]]](), 0.0
    journals = []
    for predictor in system.instances(snapshot, facts, progress):
        key = predictor.key and digest(
            predictor.key,
            predictor.atoms.negation_scale,
            snapshot.graph,
            selection,
            execution,
            by_shape.keys(),
            total,
        )
        journals.append(Journal(snapshot.workspace.cache / "benchmarks" / key if key else None))
        ranker = _Ranker(predictor, facts, cases, execution, baselines=execution.baselines and not runs)
        results = defaultdict[str, dict[str, Result]](dict)
        for shape, sums in ranker.by_shape(by_shape, journals[-1], progress).items():
            seconds += sums["seconds"][0]
            for name, result in _results(sums).items():
                results[name][shape] = result
        runs.append({name: _with_averages(each) for name, each in results.items()})
    for journal in journals:
        journal.discard()
    own = [run.pop("") for run in runs]
    merged = {row: Result.mean([each[row] for each in own], of_seeds=True) for row in own[0]}
    name = predictor.name + (" without the executor" if execution.native else "")
    return Report(
        name,
        str(selection),
        predictor.learned_from,
        system.described(facts),
        merged,
        runs[0],
        tuple(system.seeds),
        seconds,
        peak_bytes(),
    )


class _Ranker:
    def __init__(
        self, predictor: Predictor, facts: Graph, cases: Cases, execution: Execution, *, baselines: bool
    ):
        self._predictor, self._facts, self._cases, self._execution = predictor, facts, cases, execution
        self._baselines, self._seen = baselines, Traversal(facts)

    def by_shape(
        self, cases: Mapping[str, Sequence[Case]], journal: Journal, progress: OnProgress
    ) -> dict[str, Sums]:
        pieces = {
            f"{shape} {start}": partial(self._sums, listed[start : start + _CHUNK])
            for shape, listed in cases.items()
            for start in range(0, len(listed), _CHUNK)
        }
        task, totals = f"Ranking with {self._predictor.name}", defaultdict[str, Sums](dict)
        results = journal.run(pieces, lambda piece, done: progress(Progress(task, done, piece.split()[0])))
        for piece, sums in results.items():
            for name, values in sums.items():
                _add(totals[piece.split()[0]], name, values)
        return totals

    def _sums(self, chunk: Sequence[Case]) -> Sums:
        started, execution = time.monotonic(), self._execution
        cases = [case for case in map(self._cases.answered, chunk) if case.hard]
        queries = [query_of(case, self._facts, negate_atoms=execution.negate_atoms) for case in cases]
        sums: Sums = {}
        if self._baselines:
            baselines = {
                "traversal": truths_of(queries, FactAtoms(self._facts), execution.tnorm, execution.budget),
                "popularity": (scores[None] for scores in map(Popularity(self._facts).scores, queries)),
            }
            for name, tables in baselines.items():
                for ranks in hard_ranks(cases, tables):
                    _add(sums, f"ranks {name}", [1, *astuple(Metrics.of(ranks))])
        for case, (ranks, easy) in zip(cases, answer_ranks(cases, self._scores(queries)), strict=True):
            _add(sums, "ranks ", [1, *astuple(Metrics.of(ranks))])
            if len(easy):
                _add(sums, "easy", [1, float((easy == 1).mean())])
            if case.shape not in CYCLES:
                levels = by_missing_facts(case.structure, self._seen, self._cases.sampler.traversals[1])
                missing = np.array(
                    [sum(answer not in level for level in levels) for answer in sorted(case.hard or ())]
                )
                for count in set(missing.tolist()):
                    _add(sums, f"missing {count}", [1, float((1 / ranks[missing == count]).mean())])
        return sums | {"seconds": [time.monotonic() - started]}

    def _scores(self, queries: Sequence[Query]) -> Iterable[Table]:
        execution, predictor = self._execution, self._predictor
        if execution.native:
            assert predictor.scorer
            return native_scores(queries, predictor.scorer, self._facts)
        return truth_tables(queries, predictor.atoms, execution.tnorm, execution.budget)


def _add(sums: Sums, name: str, values: Sequence[float]) -> None:
    sums[name] = [own + more for own, more in zip(sums.get(name, [0] * len(values)), values, strict=True)]


def _results(sums: Sums) -> dict[str, Result]:
    """The system's result under the empty name, and each baseline's under its own."""
    means = {name: [total / count for total in totals] for name, (count, *totals) in sums.items()}
    missing = {
        int(name.split()[1]): mean[0] for name, mean in sorted(means.items()) if name.startswith("missing")
    }
    results = {
        name.removeprefix("ranks "): Result(int(sums[name][0]), Metrics(*mean))
        for name, mean in means.items()
        if name.startswith("ranks")
    }
    if results:
        results[""] = replace(results[""], easy_recall=means.get("easy", [None])[0], by_missing=missing)
    return results


def _with_averages(results: dict[str, Result]) -> dict[str, Result]:
    """An average is given only over a whole group, so that it can be compared with published ones."""
    whole = {name: group for name, group in GROUPS.items() if results.keys() >= set(group)}
    return results | {name: Result.mean([results[shape] for shape in group]) for name, group in whole.items()}
