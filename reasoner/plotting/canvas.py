"""A figure that is saved whole or not at all, and in which users' text stays text."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import FuncFormatter

from reasoner.controls import visible
from reasoner.errors import ReasonerError

_STYLE: Any = {
    "svg.fonttype": "none",
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
}


@contextmanager
def canvas(path: Path, width: float, height: float) -> Iterator[Figure]:
    """Sizes are in inches. The suffix of `path` chooses the format."""
    with _styled():
        figure = Figure((width, height), layout="constrained")
        yield figure
    save(figure, path)


def save(figure: Figure, path: Path) -> None:
    kind, drawn = path.suffix.lower().removeprefix("."), BytesIO()
    if kind not in ("png", "svg", "pdf"):
        raise ReasonerError(f"cannot draw {path}: name a .png, .svg or .pdf file")
    _show_controls(figure)
    with _styled():
        figure.savefig(drawn, format=kind, dpi=130)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(drawn.getvalue())


@contextmanager
def _styled() -> Iterator[None]:
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")  # An SVG viewer may still have the font.
        yield


def _show_controls(figure: Figure) -> None:
    """No font has control characters, and an SVG file that holds one is malformed."""
    for axis in figure.findobj(Axis):  # A tick's text is set again from its formatter at each drawing.
        if isinstance(labels := axis.get_major_formatter(), FuncFormatter):
            axis.set_major_formatter(partial(_visible_label, labels))
    for text in figure.findobj(Text):
        text.set_text(visible(text.get_text()))


def _visible_label(labels: FuncFormatter, value: float, place: int) -> str:
    return visible(labels(value, place))
