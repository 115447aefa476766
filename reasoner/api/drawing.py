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
        """Draw the facts that an answer rests on, into a PNG, SVG or PDF file.

        Example:
            >>> answer = kg.ask("?x : borders(Ireland, ?c) and capital_of(?x, ?c)", known=True)[0]
            >>> kg.draw_proof(answer, "proof.svg")
        """
        from reasoner.plotting.proofs import draw_proof

        draw_proof(answer, self.graph, Path(path))

    @restartable
    def plot_polar(self, first: str, second: str, path: _Path, *, use: str | None = None) -> None:
        """Draw two entities of a SpherE model in polar coordinates, where a hierarchy shows as rings.

        Args:
            first: An entity's identifier or label.
            second: Another entity's.
            path: A PNG, SVG or PDF file.
            use: The model. By default it is the one named "sphere", or else the last saved.

        Example:
            >>> kg.plot_polar("France", "Europe", "polar.svg")
        """
        from reasoner.pipelines.plots import plot_polar

        plot_polar(self._snapshots.take(), use, (first, second), Path(path))

    @restartable
    def plot_curves(self, path: _Path, *, use: Sequence[str] = ()) -> None:
        """Draw validation MRR and loss against training time.

        Args:
            path: A PNG, SVG or PDF file.
            use: The models to draw. By default, all are drawn.

        Example:
            >>> kg.plot_curves("curves.svg", use=["sphere", "complex"])
        """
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
        """Train a model again for each value of one setting, and measure it on validation queries.

        Each run takes as many steps as the model did, and the value that it already has needs no run. The
        saved model is not changed.

        Args:
            setting: dim or radius_scale.
            values: The values to try. By default, dim goes from 32 to 512, and radius_scale from 0 to 1.
            use: The model. By default it is the last saved.
            sample: At most this many queries of each shape.

        Returns:
            A `Sweep` of the MRR at each value, whose `draw` plots it.

        Example:
            >>> sweep = kg.sweep("dim", [32], use="complex", sample=1)  # Add values to compare them.
            >>> sweep.values, list(sweep.mrr)
            ((32,), ['1p', 'avg_p', 'avg_n'])
        """
        from reasoner.benchmark.sweeps import sweep

        return sweep(self._snapshots.take(), use, setting.replace("-", "_"), values, sample, progress)
