"""A table given as an input, in text, Parquet or Excel: of facts as a rule, but perhaps of entities."""

import logging
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from reasoner.adapters.formats.options import ReadOptions
from reasoner.adapters.formats.reading import Reading
from reasoner.adapters.formats.tables.columns import FACTS
from reasoner.adapters.formats.tables.facts import Names, state_rows
from reasoner.adapters.formats.tables.opening import choose_a_sheet, open_sheets
from reasoner.adapters.formats.tables.roles import Roles
from reasoner.adapters.formats.tables.sheet import Sheet
from reasoner.adapters.formats.tables.suspicions import suspect_facts
from reasoner.adapters.formats.tables.writer import write_table
from reasoner.errors import InputError
from reasoner.graph import NO_DOCUMENT, Graph, Ints, Split, Vocabulary
from reasoner.streams import suffix_of

_log = logging.getLogger(__name__)

_NOT_TABLES = "xls xlsb ods json jsonl xml gexf gml pkl pt bz2 xz zst 7z"


def recognises(path: Path) -> bool:
    return not path.is_dir() and suffix_of(path).lstrip(".") not in _NOT_TABLES.split()


def read(path: Path, reading: Reading) -> None:
    before, accounts = len(reading.builder), len(reading.accounts)
    read_facts(path, reading, reading.options.split)
    of_facts = all("id" not in each.columns for each in reading.accounts[accounts - 1 :])
    if len(reading.builder) == before and of_facts and not reading.lent:
        _log.warning("%s holds no facts.", path)
    named_for_a_split = path.name.lower().partition(".")[0] in ("valid", "dev", "test")
    if named_for_a_split and reading.options.split is None and "split" not in reading.account.columns:
        _log.warning("Reading %s as the train split; use --split to say otherwise.", path)


def read_facts(
    path: Path,
    reading: Reading,
    split: Split | None,
    names: Names | None = None,
    order: Mapping[str, int] | None = None,
) -> None:
    """Of a workbook's sheets, those are read that have a header or the name of a split."""
    options, roles = reading.options, Roles(reading.options, order)
    reading.heeded |= {"separator", "sheet"}
    if reading.lent:
        options = replace(options, separator=options.separator or reading.lent.separator)
    sheets = open_sheets(path, options, roles.columns, roles.knows)
    chosen = (
        sheets
        if len(sheets) == 1
        else [each for each in sheets if roles.knows(each.sample) or _split_of(each) is not None]
    )
    if not chosen:
        raise choose_a_sheet(path, sheets)
    if others := [sheet.title for sheet in sheets if sheet not in chosen]:
        _log.warning(
            "%s: no header is known in %s. To read such a sheet, use --sheet", path, ", ".join(others)
        )
    for sheet in chosen:
        with reading.accounting(str(sheet.source), sheet.kind):
            read_sheet(
                sheet, reading, roles, (_split_of(sheet) if split is None else split) or Split.TRAIN, names
            )


def read_sheet(
    sheet: Sheet, reading: Reading, roles: Roles, split: Split, names: Names | None = None
) -> None:
    options, start = reading.options, len(reading.builder)
    reading.heeded |= {"columns", "relation", "header"}
    layout = roles.layout(sheet, reading.lent.sample[-1][1] if reading.lent and sheet.separator else ())
    if layout.above:  # neo4j-admin lets a header have a file to itself, before the files of its rows.
        reading.lent = sheet if layout.dialect.lends and not layout.beneath else None
    layout.tell(reading)
    state_rows(layout, reading, split, names)
    if options.relation and "head" in layout.places:
        reading.account.columns["relation"] = repr(options.relation)
    guessed = layout.by_position and not options.columns and roles.order is None
    suspect_facts(layout, reading.builder, start, header=options.header is None, order=guessed)


def _split_of(sheet: Sheet) -> Split | None:
    with suppress(InputError):
        return Split.parse(sheet.title)
    return None


def write(path: Path, graph: Graph) -> None:
    cells = fact_columns(graph)
    if graph.facts.split.any():
        cells["split"] = [str(Split(each)) for each in graph.facts.split.tolist()]
    write_facts(path, cells)


def write_facts(path: Path, cells: Mapping[str, Sequence[str]]) -> None:
    write_table(path, FACTS, cells, Roles(ReadOptions()).knows)


def fact_columns(graph: Graph) -> dict[str, list[str]]:
    """The facts as columns of text, less those that would say nothing."""
    facts = graph.facts
    cells = {
        "head": identifiers(graph.entities, facts.head),
        "relation": identifiers(graph.relations, facts.relation),
        "tail": identifiers(graph.entities, facts.tail),
    }
    if (facts.confidence != 1).any():
        cells["confidence"] = list(map(repr, facts.confidence.tolist()))
    if (facts.document != NO_DOCUMENT).any():
        cells["document"] = identifiers(graph.documents, facts.document)
    return cells


def identifiers(names: Vocabulary, numbers: Ints) -> list[str]:
    """The identifier of each number, and nothing for `NO_DOCUMENT`."""
    ids = (*names.ids, "")
    return [ids[each] for each in numbers.tolist()]
