"""Results that turn into a data frame, and show as a table in a notebook."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd


class Tabular(ABC):
    @abstractmethod
    def to_table(self) -> tuple[list[str], list[tuple[object, ...]]]:
        """Column names and rows."""

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        columns, rows = self.to_table()
        return pd.DataFrame(rows, columns=columns)

    def _repr_html_(self) -> str:
        # The class keeps a notebook from typesetting a name with dollar signs as mathematics.
        return str(self.to_frame().to_html(max_rows=60, classes="tex2jax_ignore mathjax_ignore"))
