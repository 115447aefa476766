"""The link prediction benchmark: each held-out fact, ranked from both ends."""

import time
from functools import partial

import numpy as np

from reasoner.benchmark.baselines import Popularity
from reasoner.benchmark.holdout import Trial
from reasoner.benchmark.reports import Report, Result, peak_bytes
from reasoner.errors import ReasonerError
from reasoner.evaluation.links import Dense, LinkMetrics, LinkRanking
from reasoner.graph import Ints, Split
from reasoner.logic.facts import FactAtoms
from reasoner.progress import OnProgress, Progress
from reasoner.workspace.digests import digest
from reasoner.workspace.journal import Journal


def bench_links(
    trial: Trial,
    split: Split,
    sample: int | None,
    seed: int,
    progress: OnProgress,
) -> Report:
    snapshot, system, graph = trial.snapshot, trial.system, trial.snapshot.graph
    facts, known = system.facts(graph, split), graph.up_to(Split(split - 1)).asserted()
    held_out = graph.only(split).asserted().without(known)
    if not len(held_out.facts):
        raise ReasonerError(f"the {split} split has no facts of its own: load some with --split {split}")
    ranking = LinkRanking(held_out.adjacency, known.adjacency, sample, seed)
    journals, seconds = [], 0.0

    def measure(name: str, dense: Dense, key: str | None) -> dict[str, Result]:
        nonlocal seconds
        folder = snapshot.workspace.cache / "benchmarks" / digest(key, graph, split, sample, seed)
        journals.append(Journal(folder if key else None))

        def timed(relation: int, heads: Ints) -> tuple[list[list[float]], float]:
            started = time.monotonic()
            ranks = [each.tolist() for each in ranking.ranks(dense, relation, heads)]
            return ranks, time.monotonic() - started

        pieces = {str(number): partial(timed, *batch) for number, batch in enumerate(ranking.batches)}
        results = journals[-1].run(pieces, lambda _, done: progress(Progress(f"Ranking with {name}", done)))
        seconds += sum(took for _, took in results.values())
        metrics = LinkMetrics.of([np.array(ranks) for found, _ in results.values() for ranks in found])
        return {
            "by fact": Result(metrics.facts, metrics.by_fact),
            "by query": Result(metrics.queries, metrics.by_query),
        }

    runs = []
    for predictor in system.instances(snapshot, facts, progress):
        runs.append(
            measure(
                predictor.name,
                predictor.scorer.dense if predictor.scorer else predictor.atoms.dense,
                predictor.key,
            )
        )
    baselines = {
        "traversal": measure("traversal", FactAtoms(facts).dense, None),
        "popularity": measure("popularity", Popularity(facts).dense, None),
    }
    for journal in journals:
        journal.discard()
    results = {row: Result.mean([run[row] for run in runs], of_seeds=True) for row in runs[0]}
    queries = f"{'a sample of ' if sample else ''}the {split} split's facts, from both ends"
    return Report(
        predictor.name,
        trial.described(queries),
        predictor.learned_from,
        system.described(facts),
        results,
        baselines,
        tuple(system.seeds),
        seconds,
        peak_bytes(),
    )
