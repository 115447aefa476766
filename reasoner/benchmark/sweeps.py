"""One setting of a model against its accuracy: the SpherE paper's Table 3 and Figures 5 and 6."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from reasoner.benchmark.cases import Selection
from reasoner.benchmark.queries import Execution, bench_queries
from reasoner.benchmark.shapes import chosen_shapes
from reasoner.benchmark.systems import System
from reasoner.errors import ReasonerError
from reasoner.graph import Split
from reasoner.logic.budget import Budget
from reasoner.logic.tnorms import TNorm
from reasoner.plotting.charts import Panel, line_charts
from reasoner.progress import OnProgress
from reasoner.workspace.predictors import PredictorOptions
from reasoner.workspace.snapshot import Snapshot

USUAL_VALUES: dict[str, Sequence[float]] = {
    "dim": (32, 64, 128, 256, 512),
    "radius_scale": (0, 0.02, 0.1, 0.2, 0.4, 1),
}
_FIGURES = ("1p", "avg_p", "avg_n")


@dataclass(frozen=True)
class Sweep:
    """What `sweep` measured: a model's MRR on validation queries, at each value of one setting."""

    setting: str
    """The setting that was varied: dim or radius_scale."""
    values: tuple[float, ...]
    """The values that were tried, in ascending order."""
    mrr: dict[str, tuple[float, ...]]
    """For 1p, avg_p and avg_n, one figure for each value."""
    queries: str
    """Which queries were run, in words."""

    def draw(self, path: str | PathLike[str]) -> None:
        """Plot each MRR against the setting, and the averages against 1p, into a PNG, SVG or PDF file."""
        percents = {name: [100 * each for each in figures] for name, figures in self.mrr.items()}
        by_value = {name: (self.values, figures) for name, figures in percents.items()}
        by_one_hop = {name: (percents["1p"], figures) for name, figures in percents.items() if name != "1p"}
        panels = [
            Panel(self.setting, "MRR (%)", by_value),
            Panel("1p MRR (%)", "MRR (%)", by_one_hop, joined=False),
        ]
        line_charts(panels if by_one_hop else panels[:1], self.queries, Path(path))


def sweep(
    snapshot: Snapshot,
    use: str | None,
    setting: str,
    values: Sequence[float],
    sample: int,
    progress: OnProgress,
) -> Sweep:
    """Train a model again for each value, and measure it on validation queries."""
    if setting not in USUAL_VALUES:
        raise ReasonerError(f"{setting!r} cannot be swept: use dim or radius-scale")
    values = sorted({int(each) if setting == "dim" else each for each in values or USUAL_VALUES[setting]})
    selection = Selection(chosen_shapes(["standard"]), Split.VALID, sample=sample)
    execution = Execution(TNorm.PRODUCT, Budget(), baselines=False)
    systems = (System(PredictorOptions(use), change={setting: value}) for value in values)
    results = [bench_queries(snapshot, each, selection, execution, progress).results for each in systems]
    mrr = {name: tuple(each[name].metrics.mrr for each in results) for name in _FIGURES if name in results[0]}
    return Sweep(setting, tuple(values), mrr, str(selection))
