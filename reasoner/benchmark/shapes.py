"""The groups of shapes that the tables average over."""

from collections.abc import Sequence

from reasoner.errors import ReasonerError
from reasoner.evaluation.cycles import CYCLES
from reasoner.evaluation.shapes import SHAPES

GROUPS = {
    "avg_p": tuple(shape for shape in SHAPES if "n" not in shape),
    "avg_n": tuple(shape for shape in SHAPES if "n" in shape),
    "avg_c": tuple(CYCLES),
}
PATHS = ("1p", "2p", "3p")
_NAMED = {
    "standard": tuple(SHAPES),
    "positive": GROUPS["avg_p"],
    "negative": GROUPS["avg_n"],
    "cyclic": tuple(CYCLES),
}


def chosen_shapes(names: Sequence[str]) -> tuple[str, ...]:
    """Shapes and names of groups, as shapes in the tables' order."""
    known, wanted = [*SHAPES, *CYCLES], {shape for name in names for shape in _NAMED.get(name, (name,))}
    if unknown := sorted(wanted.difference(known)):
        raise ReasonerError(f"{unknown[0]!r} is not a shape: use {', '.join([*known, *_NAMED])}")
    return tuple(shape for shape in known if shape in wanted)
