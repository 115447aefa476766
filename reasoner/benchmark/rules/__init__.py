"""`bench rules`: the miner, its variants and its rivals on DWIE (Zaporojets et al. 2021)."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import product
from pathlib import Path
from typing import Any

from reasoner.benchmark.rules.completion import Outcome, complete
from reasoner.benchmark.rules.corpus import Corpus
from reasoner.benchmark.rules.f1 import F1
from reasoner.benchmark.rules.golden import Golden, find_golden, read_golden
from reasoner.benchmark.rules.published import CAVEAT, COLUMNS, TABLE_1
from reasoner.benchmark.rules.refinement import Refinement
from reasoner.benchmark.rules.variants import GROUPS, VARIANTS
from reasoner.errors import InputError
from reasoner.progress import OnProgress, Progress

PROTOCOLS = ("completion", "refinement")
_FILES = ("split.tsv", "golden-rules.tsv")


@dataclass(frozen=True)
class RuleResult:
    """One variant under one protocol."""

    variant: str
    protocol: str
    outcome: Outcome
    """The F1 on the test documents, and how consistent their facts are with the golden rules."""
    seconds: float
    golden: Golden | None = None
    """For completion with our miner, whose rules are mined on the true facts of the train documents."""
    column: str | None = None
    """The column of the paper's Table 1 that the variant stands for, if any."""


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
    columns: Mapping[str, Mapping[str, float]]
    """The whole of Table 1: the F1 of LTN, NMLN, RNNLogic, LogiRE and MMD-NSL for each relation."""

    def to_json(self) -> dict[str, Any]:
        """Return the fields as plain values, with each result as a dictionary."""
        return asdict(self)


def bench_rules(
    folder: Path, variants: Sequence[str], protocols: Sequence[str], seed: int, progress: OnProgress
) -> RuleReport:
    for names, known in ((variants, (*VARIANTS, *GROUPS)), (protocols, PROTOCOLS)):
        if not names or not set(names) <= set(known):
            raise InputError(f"expected some of {', '.join(known)}, not {', '.join(names) or 'nothing'}")
    for name in (*_FILES, "atlop-predictions.tsv") if "refinement" in protocols else _FILES:
        if not (folder / name).is_file():
            raise InputError(f"this is not a folder of DWIE's benchmark files: it lacks {name}", folder)

    corpora = {fine: Corpus(folder, fine) for fine in (False, True)}
    golden, results, atlop = read_golden(folder / "golden-rules.tsv"), [], None
    chosen = dict.fromkeys(each for name in variants for each in GROUPS.get(name, [name]))
    runs = list(product(protocols, chosen))
    for done, (protocol, name) in enumerate(runs):
        progress(Progress("Benchmarking rules", done / len(runs), f"{protocol}, {name}"))
        started, variant, found = time.monotonic(), VARIANTS[name], None
        corpus = corpora[variant.fine_types]
        if protocol == "completion":
            learned = variant.method.completer(corpus, seed)
            outcome = complete(learned, corpus.graph, golden, seed)
            if learned.rules is not None:
                found = find_golden(golden, learned.rules, corpus.graph)
        else:
            refinement = Refinement(corpus.graph, folder)
            outcome = refinement.refine(variant.method.refiner(corpus, seed), golden, seed)
            atlop = refinement.baseline()
        results.append(RuleResult(name, protocol, outcome, time.monotonic() - started, found, variant.column))
    return RuleReport(results, atlop, TABLE_1, CAVEAT, COLUMNS)
