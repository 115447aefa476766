"""A list of results that turns into a data frame, and shows as a table in a notebook."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, TypeVar, overload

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
