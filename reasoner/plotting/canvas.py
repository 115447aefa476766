"""A figure that is saved whole or not at all, and in which users' text stays text."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure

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
    with matplotlib.rc_context(_STYLE):
        figure = Figure((width, height), layout="constrained")
        yield figure
    save(figure, path)


def save(figure: Figure, path: Path) -> None:
    kind, drawn = path.suffix.lower().removeprefix("."), BytesIO()
    if kind not in ("png", "svg", "pdf"):
        raise ReasonerError(f"cannot draw {path}: name a .png, .svg or .pdf file")
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")  # An SVG viewer may still have the font.
        figure.savefig(drawn, format=kind, dpi=130)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(drawn.getvalue())
