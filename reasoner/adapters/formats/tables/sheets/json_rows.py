"""Objects in JSON, one on each line or all in one array, as the rows of a table."""

import json
from pathlib import Path
from typing import Any

from reasoner.adapters.formats.tables.sheets.sheet import Sheet
from reasoner.adapters.formats.tables.sheets.values import sheet_of
from reasoner.errors import InputError
from reasoner.streams import check_growth, read_bytes


def read_json(path: Path) -> Sheet:
    content = read_bytes(path).removeprefix(b"\xef\xbb\xbf")
    if content.lstrip().startswith(b"["):
        rows = dict(enumerate(_parsed(content, path, 1), 1))
    else:
        lines = enumerate(content.splitlines(), 1)
        rows = {number: _parsed(line, path, number) for number, line in lines if line.strip()}
    for number, row in rows.items():
        if not isinstance(row, dict):
            raise InputError('expected an object, such as {"id": "ada"}', f"{path}, row {number}")
        if row.get("type") in ("node", "relationship") and "id" in row and row.keys() & {"labels", "start"}:
            raise InputError("APOC's JSON cannot be read; export with apoc.export.csv.all", path)
    names = list({name: None for row in rows.values() for name in row})
    check_growth(len(names) * len(rows), len(content), path)
    columns = [[row.get(name) for row in rows.values()] for name in names]
    return sheet_of(str(path), "JSON", names, columns, rows)


def _parsed(content: bytes, path: Path, line: int) -> Any:
    try:
        return json.loads(content)
    except json.JSONDecodeError as error:
        raise InputError(f"this is not JSON: {error.msg}", path, line + error.lineno - 1) from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"this is not JSON in UTF-8 that can be read: {error}", path, line) from None
