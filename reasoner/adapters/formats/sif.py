"""Cytoscape's simple interaction format: a node, a relation and any number of targets on each line."""

from pathlib import Path

from reasoner.adapters.formats import triples
from reasoner.adapters.formats.reading import Reading
from reasoner.adapters.formats.tables.layouts.input_table import InputTable
from reasoner.adapters.formats.tables.sheets.delimited import split_lines
from reasoner.adapters.formats.tables.sheets.sheet import Sheet
from reasoner.streams import lines, suffix_of


def recognises(path: Path) -> bool:
    return suffix_of(path) == ".sif" and not path.is_dir()


def read(path: Path, reading: Reading) -> None:
    """As in Cytoscape, spaces separate only in a file that has no tab."""
    text = list(lines(path, reading.options.encoding))
    separator = reading.options.separator or ("\t" if any("\t" in line.strip() for line in text) else " ")
    rows = split_lines(text, separator, separator != "\t", path)
    sheet, kind = Sheet(path, "SIF", rows, separator=separator), InputTable.of(reading.options)
    reading.heeded.add("separator")
    if kind.knows(sheet.sample) or reading.options.columns:  # As Hetionet and Pathway Commons write it.
        return triples.read_sheet(sheet, kind, reading, reading.split)
    reading.account.format, before = "SIF", len(reading.builder)
    for line, cells in sheet.rows:
        head, *rest = filter(None, cells)
        if len(rest) == 1:
            raise sheet.error("expected a node alone, or a node, a relation and its targets", line)
        reading.builder.add_entity(head)
        for tail in rest[1:]:
            reading.builder.add_fact(head, rest[0], tail, 1.0, reading.split)
    if sheet.sample and len(reading.builder) == before:
        raise sheet.error(
            "no line has a relation; if tabs or spaces do not separate its names, use --separator"
        )
    return None
