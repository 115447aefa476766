"""Rows of text, wherever they came from."""

from collections.abc import Iterable, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any, Literal, Protocol

from reasoner.adapters.formats.tables.sheets.blocks import Outlet
from reasoner.errors import InputError

Row = tuple[Any, list[str]]
"""The number of a row or of its first line, or a frame's label for it, and its cells."""

Maker = Literal["reasoner", "pandas"] | None
"""Who typed a table's values. Ours are exact, while pandas lacks dates, and integers that may be missing."""

SAMPLE = 50
"""The rows at the top of a table by which its separator and its header are found."""


class Expected(Protocol):
    """What is known of a table before it is read, by which its separator or its sheet is found."""

    @property
    def widths(self) -> range:
        """How many cells a row is likely to fill."""

    @property
    def spaced(self) -> bool:
        """Whether spaces may separate the cells where there is no header."""

    @property
    def needs_header(self) -> bool:
        """Whether it has a header, even one of unknown words."""

    def knows(self, sample: Sequence[Row]) -> bool:
        """Whether some rows have a header of the right kind, or the look of a dialect that has none."""


class Sheet:
    """The rows of one table that are not empty. They can be gone through once."""

    def __init__(
        self,
        source: Path | str,
        kind: str,
        rows: Iterable[Row],
        *,
        names: Sequence[str] = (),
        separator: str | None = None,
        escaped: bool = False,
        title: str = "",
        maker: Maker = None,
        outlet: Outlet | None = None,
    ):
        self.source = source
        """A text file, or else words for the place, or nothing for a Python object."""
        self.kind = kind
        """Such as "comma-separated text"."""
        self.names = names
        """The names of the columns, where they are kept apart from the rows."""
        self.separator = separator
        self.escaped = escaped
        """Whether the cells are percent-encoded."""
        self.title = title
        """Its name in a workbook."""
        self.maker = maker
        self.outlet = outlet
        """If it can give blocks in place of some of its rows."""
        rest = iter(rows)
        self.sample = list(islice(rest, SAMPLE))
        self.rows = chain(self.sample, rest)

    def error(self, problem: str, line: Any = None) -> InputError:
        if isinstance(self.source, Path):
            return InputError(problem, self.source, line)
        place = ", ".join(filter(None, [self.source, "" if line is None else f"row {line}"]))
        return InputError(problem, place or None)


def filled(cells: Sequence[str]) -> int:
    return sum(map(bool, cells))


def column(rows: Iterable[Row], place: int) -> list[str]:
    """The cells of one column that are not empty."""
    return [cells[place] for _, cells in rows if place < len(cells) and cells[place]]
