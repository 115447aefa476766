"""A table given as an input, in text, JSON lines, Parquet or Excel: of facts, or perhaps of entities."""

import logging
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from reasoner.adapters.formats.options import ROLES, ReadOptions
from reasoner.adapters.formats.reading import Reading
from reasoner.adapters.formats.tables.facts import state_rows
from reasoner.adapters.formats.tables.layouts import fact_words
from reasoner.adapters.formats.tables.layouts.dialects import VERDICTS
from reasoner.adapters.formats.tables.layouts.input_table import InputTable
from reasoner.adapters.formats.tables.layouts.words import Header
from reasoner.adapters.formats.tables.properties.spreading import as_cells, by_statement
from reasoner.adapters.formats.tables.sheets.json_rows import holds_facts
from reasoner.adapters.formats.tables.sheets.opening import choose_a_sheet, open_sheets
from reasoner.adapters.formats.tables.sheets.sheet import Sheet
from reasoner.adapters.formats.tables.steps import Step
from reasoner.adapters.formats.tables.suspicions import suspect_entities, suspect_facts
from reasoner.adapters.formats.tables.writer import has_long_lines, write_table
from reasoner.errors import InputError
from reasoner.graph import NO_DOCUMENT, Graph, Ints, Split, Vocabulary
from reasoner.graph.verdicts import NO_VERDICTS, Verdicts, as_row, leaving_out
from reasoner.streams import suffix_of

_log = logging.getLogger(__name__)

FACT_TABLE = InputTable.of(ReadOptions())
_NOT_TABLES = "xls xlsb ods json xml gexf gml pkl pt bz2 xz zst 7z"


def recognises(path: Path) -> bool:
    if suffix_of(path) == ".json" and path.is_file():
        return holds_facts(path)
    return not path.is_dir() and suffix_of(path).lstrip(".") not in _NOT_TABLES.split()


def read(path: Path, reading: Reading) -> None:
    before = len(reading.builder), len(reading.verdicts)
    read_facts(path, reading, reading.options.split)
    roles = reading.account.columns
    if (
        (len(reading.builder), len(reading.verdicts)) == before
        and "id" not in roles
        and not any(reading.lent)
    ):
        _log.warning("%s holds no facts.", path)
    named_for_a_split = path.name.lower().partition(".")[0] in ("valid", "dev", "test")
    if named_for_a_split and reading.is_loading and reading.options.split is None and "split" not in roles:
        _log.warning("Reading %s as the train split; use --split to say otherwise.", path)


def read_facts(
    path: Path, reading: Reading, split: Split | None, order: Sequence[str] = (), first: Sequence[Step] = ()
) -> None:
    """Read a file whose columns may have a fixed `order`, and whose rows may need some steps `first`."""
    separator, header = reading.lent
    options = replace(reading.options, separator=reading.options.separator or separator)
    kind = InputTable.of(options, order, header)
    for sheet in _chosen(open_sheets(path, options, kind), kind, path):
        with reading.accounting(str(sheet.source), sheet.kind):
            read_sheet(sheet, kind, reading, _split_of(sheet) if split is None else split, first)


def read_sheet(
    sheet: Sheet, kind: InputTable, reading: Reading, split: Split | None, first: Sequence[Step] = ()
) -> None:
    options, start = reading.options, len(reading.builder)
    layout = kind.layout(sheet, options.header)
    if layout.above:
        lends = layout.dialect.lends and not layout.beneath
        reading.lent = (sheet.separator, layout.header) if lends else (None, ())
    state_rows(layout, reading, split or Split.TRAIN, first)
    if "head" not in layout.places:
        suspect_entities(layout)
        return
    reading.heeded |= {"columns", "relation"}
    if options.relation:
        reading.account.columns["relation"] = repr(options.relation)
    has_words = layout.dialect.name or fact_words.ends(Header(layout.header))
    suspect_facts(
        layout,
        reading.builder,
        start,
        header=not layout.header and options.header is None,
        order=not (has_words or kind.order or options.columns),
    )


def _chosen(sheets: list[Sheet], kind: InputTable, path: Path) -> list[Sheet]:
    """Of several sheets, those that have a header or the name of a split."""
    if len(sheets) == 1:
        return sheets
    others = [each for each in sheets if not kind.knows(each.sample) and _split_of(each) is None]
    if others == sheets:
        raise choose_a_sheet(path, sheets)
    if titles := ", ".join(each.title for each in others):
        _log.warning("%s: no header is known in %s. To read such a sheet, use --sheet", path, titles)
    return [each for each in sheets if each not in others]


def _split_of(sheet: Sheet) -> Split | None:
    with suppress(InputError):
        return Split.parse(sheet.title)
    return None


def write(path: Path, graph: Graph, verdicts: Verdicts = NO_VERDICTS) -> None:
    cells = fact_columns(leaving_out(graph, verdicts.rejected), splits=True)
    write_table(path, FACT_TABLE, with_verdicts(cells, verdicts) if verdicts else cells)
    if graph.edges and has_long_lines(path):
        _log.warning("Some rows are too long for `load` to read them again. A folder keeps everything.")


def with_verdicts(facts: Mapping[str, list[str]], verdicts: Verdicts) -> dict[str, list[str]]:
    """Columns of facts, and then a row for each verdict, whose confidence tells others what it means."""
    given = dict(zip(VERDICTS.needs, map(list, zip(*map(as_row, verdicts), strict=True)), strict=True))
    given["confidence"] = [repr(float(each.verdict == "accepted")) for each in verdicts]
    count = len(facts.get("head", ()))
    above = {"confidence": ["1.0"] * count, **facts}
    return {
        name: above.get(name, [""] * count) + given.get(name, [""] * len(verdicts))
        for name in dict.fromkeys([*ROLES[:4], *facts, *given])
    }


def fact_columns(graph: Graph, splits: bool = False) -> dict[str, list[str]]:
    """The facts as columns of text, less those that would say nothing. Each parallel edge has its row."""
    rows, properties = by_statement(graph)
    facts = graph.facts[rows]
    cells = {
        "head": identifiers(graph.entities, facts.head),
        "relation": identifiers(graph.relations, facts.relation),
        "tail": identifiers(graph.entities, facts.tail),
    }
    if (facts.confidence != 1).any():
        cells["confidence"] = list(map(repr, facts.confidence.tolist()))
    if (facts.document != NO_DOCUMENT).any():
        cells["document"] = identifiers(graph.documents, facts.document)
    if splits and facts.split.any():
        cells["split"] = [str(Split(each)) for each in facts.split.tolist()]
    return cells | as_cells(properties, len(rows))


def identifiers(names: Vocabulary, numbers: Ints) -> list[str]:
    """The identifier of each number, and nothing for `NO_DOCUMENT`."""
    ids = (*names.ids, "")
    return [ids[each] for each in numbers.tolist()]
