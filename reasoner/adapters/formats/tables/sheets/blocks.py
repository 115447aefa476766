"""Many rows at once, as Arrow's columns, which make no Python object of a cell.

This is the fast path of a large text file. It takes only rows about which there is nothing to say. All others
go one by one, which defines what a file means, and is where every error and notice comes from.
"""

import io
import math
import re
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from reasoner.graph.builder import Coded

_SPACE = " \t\n\v\f\r\x1c\x1d\x1e\x1f\x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000"
_SPACE += "".join(map(chr, range(0x2000, 0x200B)))
"""What `str.strip` drops."""
_THREADS = 2
"""Numbering names waits on memory. Each further thread would leave one more dictionary to unite."""
_SHARE = 1 << 18
"""The fewest rows that are worth a thread."""


@dataclass(frozen=True)
class Block:
    """Rows of equal length. A column that they lack, or that is counted from the end, is empty."""

    table: Any

    @classmethod
    def parse(cls, text: str, separator: str, quoted: bool) -> Self | None:
        """The lines that are not empty, with the space around each cell dropped, if their lengths agree."""
        from pyarrow import ArrowInvalid, compute, csv, string, table

        first = re.search(r"[^\r\n]+", text)
        width = first[0].count(separator) + 1 if first else 0  # Or less, if some separators are quoted.
        reading = csv.ReadOptions(autogenerate_column_names=True, use_threads=False, block_size=1 << 30)
        parsing = csv.ParseOptions(delimiter=separator, quote_char=quoted and '"')
        as_text = csv.ConvertOptions(column_types={f"f{place}": string() for place in range(width)})
        try:
            # Arrow drops one byte-order mark, which must not be the text's own.
            cells = csv.read_csv(io.BytesIO(text.encode("utf-8-sig")), reading, parsing, as_text)
        except (ArrowInvalid, UnicodeError):
            return None
        return cls(table({name: compute.utf8_trim(cells[name], _SPACE) for name in cells.column_names}))

    @classmethod
    def concatenate(cls, blocks: Sequence["Block"]) -> Self:
        from pyarrow import concat_tables

        return cls(concat_tables(each.table for each in blocks))

    @property
    def width(self) -> int:
        return int(self.table.num_columns)

    def is_full(self, place: int) -> bool:
        """Whether no cell of a column is empty."""
        from pyarrow import compute

        return 0 <= place < self.width and compute.min(compute.binary_length(self.table[place])).as_py() > 0

    def holds(self, place: int, cell: str) -> bool:
        from pyarrow import compute

        if not (cell and 0 <= place < self.width):
            return not cell and not self.is_full(place)
        alike = compute.filter(self.table[place], compute.starts_with(self.table[place], cell))
        return cell in compute.unique(alike).to_pylist()

    def coded(self, *places: int) -> Coded:
        """The cells of some columns, row by row. Only a single column may be one that the rows lack."""
        from pyarrow import chunked_array

        if not 0 <= places[0] < self.width:
            return Coded([""], np.broadcast_to(0, self.table.num_rows))
        cells, size = self.table.select(places), max(math.ceil(self.table.num_rows / _THREADS), _SHARE)
        with ThreadPoolExecutor(_THREADS) as pool:
            shares = pool.map(_encoded, (cells.slice(start, size) for start in range(0, len(cells), size)))
        whole = chunked_array(list(shares)).combine_chunks()  # This unites their dictionaries, in order.
        return Coded(whole.dictionary.to_pylist(), np.asarray(np.from_dlpack(whole.indices), np.int32))


def _encoded(table: Any) -> Any:
    """One dictionary array of a table's cells, row by row."""
    from pyarrow import Array, DictionaryArray, chunked_array, concat_arrays, int64, py_buffer

    def interleaved(columns: list[Any]) -> Any:
        if len(columns) == 1:
            return columns[0]
        order = np.arange(len(columns) * len(columns[0])).reshape(len(columns), -1).T.ravel()
        # `pyarrow.array` would import pandas.
        return concat_arrays(columns).take(Array.from_buffers(int64(), len(order), [None, py_buffer(order)]))

    cells = chunked_array([interleaved(each.columns) for each in table.to_batches()])
    chunks = cells.dictionary_encode().chunks
    return DictionaryArray.from_arrays(
        concat_arrays([each.indices for each in chunks]), chunks[-1].dictionary
    )


class Bulk(NamedTuple):
    """How the reader of a table takes blocks in place of their rows."""

    accepts: Callable[[Block], bool]
    """Whether it can take one. This changes nothing."""
    state: Callable[[Block], None]
    """Takes several accepted ones as one, in their turn among the rows."""


@dataclass
class Outlet:
    """Where a sheet offers its blocks, once its reader has learnt enough from the sample to take them."""

    bulk: Bulk | None = None
