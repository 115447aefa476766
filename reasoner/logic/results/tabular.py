"""A list of results that turns into a data frame or CSV, and shows as a table in a notebook."""

import csv
import re
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from typing import TYPE_CHECKING, TextIO, TypeVar, overload

from reasoner.controls import visible_in_line
from reasoner.graph.properties import as_text

if TYPE_CHECKING:
    import pandas as pd

_Item = TypeVar("_Item")


class Tabular(Sequence[_Item]):
    @property
    @abstractmethod
    def _items(self) -> tuple[_Item, ...]: ...

    def __len__(self) -> int:
        return len(self._items)

    def __iter__(self) -> Iterator[_Item]:
        return iter(self._items)

    @overload
    def __getitem__(self, place: int) -> _Item: ...
    @overload
    def __getitem__(self, place: slice) -> Sequence[_Item]: ...
    def __getitem__(self, place: int | slice) -> _Item | Sequence[_Item]:
        return self._items[place]

    @abstractmethod
    def to_table(self) -> tuple[list[str], list[tuple[object, ...]]]:
        """Column names and rows."""

    def to_frame(self) -> "pd.DataFrame":
        """Copy the results to pandas.

        Returns:
            A frame with the columns and rows of `to_table`.

        Example:
            >>> kg.ask("?x : borders(Portugal, ?x)", known=True).to_frame()
                  ?x       ?x.id  score  lower  upper  known
            0  Spain  country/ES    1.0    1.0    1.0   True
        """
        import pandas as pd

        columns, rows = self.to_table()
        frame = pd.DataFrame(rows, columns=columns)
        for place, cells in enumerate(zip(*rows, strict=True)):
            if set(map(type, cells)) == {int, type(None)}:  # Left alone, pandas would make floats of these.
                frame.isetitem(place, pd.array(cells, "Int64"))
        return frame

    def _repr_html_(self) -> str:
        # The class keeps a notebook from typesetting a name with dollar signs as mathematics.
        return str(self.to_frame().to_html(max_rows=60, classes="tex2jax_ignore mathjax_ignore"))


def write_csv(
    stream: TextIO, columns: Sequence[str], rows: Iterable[Sequence[object]], *, for_terminal: bool = False
) -> None:
    """A cell that a spreadsheet would run as a formula gets the apostrophe that marks it as text."""

    def text(cell: object) -> object:
        if isinstance(cell, list):
            cell = as_text(cell)
        if not isinstance(cell, str):
            return cell.isoformat() if isinstance(cell, date) else cell
        return re.sub(r"^(?=\s*[=+\-@]|[\t\r])", "'", visible_in_line(cell) if for_terminal else cell)

    writer = csv.writer(stream, lineterminator="\n" if for_terminal else "\r\n")
    writer.writerow(map(text, columns))
    writer.writerows(map(text, row) for row in rows)
