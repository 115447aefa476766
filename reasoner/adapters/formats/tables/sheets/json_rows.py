"""Objects in JSON, one on each line or all in one array, as the rows of a table."""

import json
import re
from pathlib import Path
from typing import Any

from reasoner.adapters.formats.tables.sheets.sheet import Sheet
from reasoner.adapters.formats.tables.sheets.values import sheet_of
from reasoner.errors import InputError
from reasoner.streams import check_growth, read_bytes, suffix_of

_LISTED = re.compile(rb'\s*\{[^[{]*"predictions"\s*:\s*\[')
"""How the one object that `predict` prints begins."""
_FACTS = re.compile(rb'[\s[]*\{\s*"head"\s*:\s*["\d]')  # SPARQL's results have an object there.


def holds_facts(path: Path) -> bool:
    """Whether a file has facts as our own commands print them. Most JSON is no table."""
    content = _content(path)
    return bool(_LISTED.match(content) or _FACTS.match(content))


def read_json(path: Path) -> Sheet:
    content = _content(path)
    if content.lstrip().startswith(b"["):
        rows = dict(enumerate(_parsed(content, path, 1), 1))
    elif suffix_of(path) == ".json" and _LISTED.match(content):
        rows = dict(enumerate(_parsed(content, path, 1).get("predictions", ()), 1))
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


def _content(path: Path) -> bytes:
    return read_bytes(path).removeprefix(b"\xef\xbb\xbf")


def _parsed(content: bytes, path: Path, line: int) -> Any:
    try:
        return json.loads(content)
    except json.JSONDecodeError as error:
        raise InputError(f"this is not JSON: {error.msg}", path, line + error.lineno - 1) from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"this is not JSON in UTF-8 that can be read: {error}", path, line) from None
