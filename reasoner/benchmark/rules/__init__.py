"""`bench rules`: the miner and its variants on DWIE (Zaporojets et al. 2021), in LogiRE's split."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from reasoner.adapters.inputs import read_graph
from reasoner.benchmark.rules.completion import HIDDEN, Outcome, complete
from reasoner.benchmark.rules.f1 import F1
from reasoner.benchmark.rules.golden import Golden, find_golden, read_golden
from reasoner.benchmark.rules.published import CAVEAT, TABLE_1
from reasoner.benchmark.rules.refinement import Mine, Refinement
from reasoner.errors import InputError
from reasoner.graph import Graph
from reasoner.progress import OnProgress, Progress
from reasoner.rules import MiningOptions, RuleSet
from reasoner.rules.mining.miner import Miner

PROTOCOLS = ("completion", "refinement")
_FINE = "fine-types"
VARIANTS = {
    "default": MiningOptions(rounds=4),
    _FINE: MiningOptions(rounds=4),
    "no-contexts": MiningOptions(rounds=4, types=()),
    "truth-features": MiningOptions(rounds=4, features="truth"),
    "count-features": MiningOptions(rounds=4, features="counts"),
    "exhaustive": MiningOptions(rounds=1, search="exhaustive"),
    "generator": MiningOptions(rounds=5, search="generator"),
    "pretrained-only": MiningOptions(rounds=1, search="generator"),
    "paper": MiningOptions(rounds=5, recipe="paper"),
}
_FILES = ("split.tsv", "golden-rules.tsv")


@dataclass(frozen=True)
class RuleResult:
    """One variant of the miner under one protocol."""

    variant: str
    protocol: str
    outcome: Outcome
    """The F1 on the test documents, and how consistent their facts are with the golden rules."""
    seconds: float
    golden: Golden | None = None
    """For completion, whose rules are mined on the true facts of the train documents."""


@dataclass(frozen=True)
class RuleReport:
    """What `bench_rules` measured, beside the published figures."""

    results: Sequence[RuleResult]
    """One for each protocol and variant, in the order in which they ran."""
    atlop: F1 | None
    """The F1 of the text model whose facts refinement starts from, or None if refinement was not run."""
    paper: Mapping[str, float]
    """MMD-NSL's F1 for each relation, from Table 1 of its paper."""
    caveat: str
    """Why the paper's figures are not the same measurement as ours."""

    def to_json(self) -> dict[str, Any]:
        """Return the fields as plain values, with each result as a dictionary."""
        return asdict(self)


def bench_rules(
    folder: Path, variants: Sequence[str], protocols: Sequence[str], seed: int, progress: OnProgress
) -> RuleReport:
    variants = list(VARIANTS) if "all" in variants else variants
    for names, known in ((variants, VARIANTS), (protocols, PROTOCOLS)):
        if not names or not set(names) <= set(known):
            raise InputError(f"expected some of {', '.join(known)}, not {', '.join(names) or 'nothing'}")
    for name in (*_FILES, "atlop-predictions.tsv") if "refinement" in protocols else _FILES:
        if not (folder / name).is_file():
            raise InputError(f"this is not a folder of DWIE's benchmark files: it lacks {name}", folder)

    @cache
    def documents(fine: bool) -> Graph:
        return read_graph(folder, format="dwie", fine_types=fine)

    golden, results, atlop = read_golden(folder / "golden-rules.tsv"), [], None
    runs = [(protocol, variant) for protocol in protocols for variant in variants]
    for done, (protocol, variant) in enumerate(runs):
        progress(Progress("Benchmarking rules", done / len(runs), f"{protocol}, {variant}"))
        started, graph, options = (
            time.monotonic(),
            documents(variant == _FINE),
            replace(VARIANTS[variant], seed=seed),
        )
        if protocol == "completion":
            rules = _mined(graph, replace(options, hide=HIDDEN))
            outcome, found = complete(rules, graph, golden, seed), find_golden(golden, rules, graph)
        else:
            refinement = Refinement(graph, folder)
            outcome, found = refinement.refine(_refiner(options), golden, seed), None
            atlop = refinement.baseline()
        results.append(RuleResult(variant, protocol, outcome, time.monotonic() - started, found))
    return RuleReport(results, atlop, TABLE_1, CAVEAT)


def _refiner(options: MiningOptions) -> Mine:
    """Dev is too small for longer bodies, which cross-validated worse."""
    return lambda graph, heads, using: _mined(
        graph, replace(options, relation=heads, using=using, max_length=2)
    )


def _mined(graph: Graph, options: MiningOptions) -> RuleSet:
    miner = Miner(graph, options)
    rules = miner.run()
    if miner.interrupted:
        raise KeyboardInterrupt
    return rules
