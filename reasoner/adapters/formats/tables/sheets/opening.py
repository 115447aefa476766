"""From a file to its sheets: one for text, JSON and Parquet, and any number for an Excel workbook."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, time
from itertools import count
from pathlib import Path
from typing import Any

from reasoner.adapters.formats.options import ReadOptions
from reasoner.adapters.formats.tables.sheets.delimited import read_delimited
from reasoner.adapters.formats.tables.sheets.json_rows import read_json
from reasoner.adapters.formats.tables.sheets.sheet import Expected, Row, Sheet
from reasoner.adapters.formats.tables.sheets.values import cell_of, sheet_of
from reasoner.errors import InputError
from reasoner.streams import check_growth, read_bytes, read_zip, suffix_of

WORKBOOKS = (".xlsx", ".xlsm")
PARQUET = (".parquet", ".pq")
_JSON = (".jsonl", ".ndjson", ".json")


def open_sheets(path: Path, options: ReadOptions, expected: Expected) -> list[Sheet]:
    """There is at least one."""
    if suffix_of(path) in WORKBOOKS:
        return _workbook(path, options.sheet)
    if suffix_of(path) in PARQUET:
        return [_parquet(path)]
    if suffix_of(path) in _JSON:
        return [read_json(path)]
    return [read_delimited(path, options.encoding, expected, options.separator)]


def open_sheet(path: Path, options: ReadOptions, expected: Expected) -> Sheet:
    """Of several sheets, the only one that has a header of the right kind."""
    sheets = open_sheets(path, options, expected)
    likely = sheets if len(sheets) == 1 else [sheet for sheet in sheets if expected.knows(sheet.sample)]
    if len(likely) != 1:
        raise choose_a_sheet(path, sheets)
    return likely[0]


def choose_a_sheet(path: Path, sheets: list[Sheet]) -> InputError:
    return InputError(f"name a sheet with --sheet: {', '.join(sheet.title for sheet in sheets)}", path)


def _workbook(path: Path, wanted: str | None) -> list[Sheet]:
    from openpyxl import load_workbook

    content = read_zip(path)
    with _explaining(path, "an Excel workbook"), warnings.catch_warnings(action="ignore"):
        pages = load_workbook(io.BytesIO(content), read_only=True, data_only=True).worksheets
        chosen = [
            page
            for page in pages
            if (page.title.casefold() == wanted.casefold() if wanted else page.sheet_state == "visible")
        ]
        if not chosen:
            raise InputError(f"--sheet must be one of {', '.join(page.title for page in pages)}", path)
        sheets = [
            Sheet(f"{path}, sheet {page.title}", "Excel", _cells(page, path), title=page.title)
            for page in chosen
        ]
    return [sheet for sheet in sheets if sheet.sample] or sheets[:1]


def _cells(page: Any, path: Path) -> Iterator[Row]:
    page.reset_dimensions()  # What a sheet says of its own size is often wrong.
    with _explaining(path, "an Excel workbook"):
        for number, row in enumerate(page.iter_rows(), 1):
            if any(cells := [_shown(cell).strip() for cell in row]):
                yield number, cells


def _shown(cell: Any) -> str:
    """Excel keeps a date as its midnight, and 007 as 7 in the format 000. An error such as #N/A is empty."""
    value = None if cell.data_type == "e" else cell.value
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    if type(value) is int and set(cell.number_format) == {"0"}:
        return str(value).zfill(len(cell.number_format))
    return cell_of(value)


def _parquet(path: Path) -> Sheet:
    import pyarrow
    import pyarrow.parquet

    content = read_bytes(path)
    with _explaining(path, "a Parquet file"):
        file = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(content))
        check_growth(file.metadata.num_rows, len(content), path)
        names = [name for name in file.schema_arrow.names if not name.startswith("__index_level_")]
        frame = file.schema_arrow.pandas_metadata or {}
        names.sort(
            key=lambda name: name not in frame.get("index_columns", ())
        )  # pandas saves its index last.
        columns = [each.to_pylist() for each in file.read(names, use_threads=False).columns]
    return sheet_of(str(path), "Parquet", names, columns, count(1), "pandas" if frame else None)


@contextmanager
def _explaining(path: Path, kind: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # Both libraries meet a damaged file with errors of every class.
        raise InputError(f"this is not {kind}, or it is damaged ({error})", path) from error
