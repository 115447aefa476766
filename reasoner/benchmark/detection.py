"""Error detection: whether `doubt` finds wrong facts that are planted in the graph."""

import time
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
from sklearn.metrics import roc_auc_score

from reasoner.benchmark.reports import Table
from reasoner.errors import ReasonerError
from reasoner.evaluation.corruptions import any_peer, as_facts, common_peer, distinct_triples, wrong_facts
from reasoner.graph import Facts
from reasoner.pipelines.judging.doubting import cross_fitted
from reasoner.pipelines.options import DoubtOptions
from reasoner.progress import OnProgress
from reasoner.workspace.snapshot import Snapshot

_SHARE, _TOP = 0.02, 100


@dataclass(frozen=True)
class Detection:
    """What `bench_doubt` measured. Every metric is from 0 to 1."""

    facts: int
    """How many facts the train and valid splits have. All count as right."""
    wrong: int
    """How many wrong ones were added."""
    auc: float
    """The area under the ROC curve: the chance that a wrong fact scores below a right one."""
    top: int
    """100, or the number of wrong facts if that is smaller."""
    precision: float
    """The share of wrong facts among the `top` that score lowest."""
    seed: int
    finished: bool
    """False if the time limit cut learning short."""
    seconds: float

    def to_json(self) -> dict[str, Any]:
        """Return the fields as plain values."""
        return asdict(self)

    def table(self) -> Table:
        """Return the column names and one row of text."""
        row = [f"{self.facts:,}", f"{self.wrong:,}", f"{self.auc:.3f}", f"{self.precision:.2f}"]
        return ["facts", "wrong facts added", "AUC", f"precision of the top {self.top}"], [row]

    def caption(self) -> list[str]:
        """Return two lines that say what was measured, and at what cost."""
        return [
            f"doubt on the train and valid splits, with corruptions of the right types (seed {self.seed}).",
            f"It took {self.seconds:,.0f} s. A stored fact that is in truth wrong counts as a false alarm.",
        ]


def bench_detection(snapshot: Snapshot, options: DoubtOptions, progress: OnProgress) -> Detection:
    started, graph = time.monotonic(), snapshot.visible.asserted()
    random = np.random.default_rng([options.seed, 1])  # Not the stream that deals the folds.
    right = distinct_triples(graph)
    wrong = wrong_facts(snapshot.graph, right, round(_SHARE * len(right)), [any_peer, common_peer], random)
    if not len(wrong):
        raise ReasonerError(
            "the graph is too small, or too full, to add 2% of wrong facts of the right types"
        )
    columns = zip(vars(graph.facts).values(), vars(as_facts(wrong)).values(), strict=True)
    spoiled = replace(graph, facts=Facts(*map(np.concatenate, columns)))
    support = cross_fitted(spoiled, options, snapshot.device, progress)
    is_wrong, top = ~graph.states(as_facts(support.triples)), min(_TOP, len(wrong))
    auc = float(roc_auc_score(is_wrong, -support.scores))
    precision = float(is_wrong[np.argsort(support.scores, kind="stable")[:top]].mean())
    seconds = time.monotonic() - started
    return Detection(len(right), len(wrong), auc, top, precision, options.seed, support.finished, seconds)
