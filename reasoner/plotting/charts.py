"""Bars, curves and the polar view."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from reasoner.graph import Floats
from reasoner.plotting.canvas import canvas


@dataclass(frozen=True)
class Panel:
    x_label: str
    y_label: str
    lines: Mapping[str, tuple[Sequence[float], Sequence[float]]]
    joined: bool = True


def bar_chart(
    groups: Sequence[str], bars: Mapping[str, Sequence[float]], y_label: str, title: str, path: Path
) -> None:
    with canvas(path, max(6.5, 0.65 * len(groups)), 4) as figure:
        axes, width = figure.subplots(), 0.8 / len(bars)
        drawn = [
            axes.bar(np.arange(len(groups)) + place * width, each, width, label=name)
            for place, (name, each) in enumerate(bars.items())
        ]
        axes.bar_label(drawn[0], fmt="%.1f", fontsize=8)
        axes.set_xticks(np.arange(len(groups)) + 0.4 - width / 2, groups)
        axes.set_ylabel(y_label)
        axes.set_title(title, fontsize=10)
        figure.legend(loc="outside lower center", ncols=len(bars))


def line_charts(panels: Sequence[Panel], title: str, path: Path) -> None:
    with canvas(path, 4.6 * len(panels), 3.8) as figure:
        figure.suptitle(title, fontsize=11)
        for axes, panel in zip(figure.subplots(1, len(panels), squeeze=False)[0], panels, strict=True):
            drawn = [
                axes.plot(*line, "o-" if panel.joined else "o", markersize=4)[0]
                for line in panel.lines.values()
            ]
            axes.set(xlabel=panel.x_label, ylabel=panel.y_label)
            axes.grid(alpha=0.3)
            axes.legend(drawn, list(panel.lines))


def polar_view(points: Sequence[tuple[str, Floats, Floats]], path: Path) -> None:
    """Each entity's moduli and phases, a dot for each dimension, as HAKE draws them.

    The radius is −log₁₀ |modulus|, so an entity that is higher in a hierarchy lies further out.
    """
    with canvas(path, 5.5, 5.8) as figure:
        axes = figure.add_subplot(projection="polar")
        dots = [
            axes.scatter(
                phase + np.pi * (modulus < 0), -np.log10(np.abs(modulus).clip(1e-6, 1)), s=9, alpha=0.7
            )
            for _, modulus, phase in points
        ]
        axes.set_title("Phase, and −log₁₀ |modulus|, of each dimension", fontsize=10)
        figure.legend(dots, [name for name, *_ in points], loc="outside lower center", ncols=len(points))
