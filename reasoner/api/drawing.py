"""Plots. The suffix of a path chooses PNG, SVG or PDF."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from reasoner.api.base import Opened, restartable
from reasoner.logic.results.answers import Answer
from reasoner.progress import OnProgress, silent

if TYPE_CHECKING:
    from reasoner.benchmark.sweeps import Sweep

_Path = str | PathLike[str]


class Drawing(Opened):
    def draw_proof(self, answer: Answer, path: _Path) -> None:
        """Draw the facts that an answer rests on."""
        from reasoner.plotting.proofs import draw_proof

        draw_proof(answer, self.graph, Path(path))

    @restartable
    def plot_polar(self, first: str, second: str, path: _Path, *, use: str | None = None) -> None:
        """Draw two entities of a SpherE model in polar coordinates, where a hierarchy shows as rings."""
        from reasoner.pipelines.plots import plot_polar

        plot_polar(self._snapshots.take(), use, (first, second), Path(path))

    @restartable
    def plot_curves(self, path: _Path, *, use: Sequence[str] = ()) -> None:
        """Draw validation MRR and loss against time, for the named models or for all."""
        from reasoner.pipelines.plots import plot_curves

        plot_curves(self._snapshots.artifacts(), [use] if isinstance(use, str) else use, Path(path))

    def sweep(
        self,
        setting: str,
        values: Sequence[float] = (),
        *,
        use: str | None = None,
        sample: int = 200,
        progress: OnProgress = silent,
    ) -> "Sweep":
        """Train a model again for each `dim` or `radius_scale`, and measure it on validation queries."""
        from reasoner.benchmark.sweeps import sweep

        return sweep(self._snapshots.take(), use, setting.replace("-", "_"), values, sample, progress)
