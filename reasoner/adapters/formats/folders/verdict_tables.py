"""The verdicts of an exported folder, beside tables of facts that already obey them."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from functools import partial
from operator import itemgetter
from pathlib import Path

from reasoner.adapters.formats.options import ROLES, ReadOptions
from reasoner.adapters.formats.reading import Reading
from reasoner.adapters.formats.tables.layouts.dialects import VERDICTS
from reasoner.adapters.formats.tables.layouts.layout import Layout
from reasoner.adapters.formats.tables.sheets.opening import open_sheet
from reasoner.adapters.formats.tables.steps import Rows, Step
from reasoner.adapters.formats.tables.writer import write_table, write_whole
from reasoner.adapters.formats.triples import FACT_TABLE, fact_columns, read_facts, with_verdicts
from reasoner.errors import InputError
from reasoner.graph import Graph
from reasoner.graph.verdicts import Triple, Verdict, Verdicts, places_among

STEMS = _VERDICTS, _BEFORE = "verdicts", "before_verdicts"
"""The second table has the rows that were stored for the judged facts, which an undo brings back."""


def write_verdicts(folder: Path, verdicts: Verdicts) -> None:
    if verdicts:
        write_table(folder / f"{_VERDICTS}.tsv", FACT_TABLE, with_verdicts({}, verdicts))


def write(folder: Path, stored: Graph, verdicts: Verdicts) -> None:
    write_verdicts(folder, verdicts)
    if verdicts and (rows := places_among(stored, verdicts.standing) >= 0).any():
        write_whole(folder / f"{_BEFORE}.tsv", FACT_TABLE, fact_columns(stored.select(rows), splits=True))


def read_verdicts(folder: Path, reading: Reading) -> list[Verdict]:
    """State those of a folder, and give them. Another's table may have the same name."""
    path, start = folder / f"{_VERDICTS}.tsv", len(reading.verdicts)
    if path.is_file() and _is_ours(path):
        read_facts(path, replace(reading, options=ReadOptions()), None)
    return reading.verdicts[start:]


def read(folder: Path, reading: Reading) -> list[Step]:
    """Read both tables. Give the steps for the folder's other tables, which repeat the accepted facts."""
    if not (verdicts := Verdicts(tuple(read_verdicts(folder, reading)))):
        return []
    for path in (folder / f"{_BEFORE}{suffix}" for suffix in (".tsv", ".parquet")):
        if path.is_file():
            read_facts(path, replace(reading, options=ReadOptions()), None)
    return [partial(_leave_out, verdicts.accepted)]


def _is_ours(path: Path) -> bool:
    with suppress(InputError):
        return FACT_TABLE.layout(open_sheet(path, ReadOptions(), FACT_TABLE)).dialect is VERDICTS
    return False


def _leave_out(triples: Collection[Triple], rows: Rows, layout: Layout, reading: Reading) -> Rows:
    pick = itemgetter(*map(layout.place, ROLES[:3]))
    return ((line, cells) for line, cells in rows if pick(cells) not in triples)
