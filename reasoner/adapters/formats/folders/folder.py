"""A data set folder: a table for each split, and perhaps labels, types and properties. It holds any graph."""

import logging
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from reasoner.adapters.formats.folders import numbered, verdict_tables
from reasoner.adapters.formats.options import ReadOptions
from reasoner.adapters.formats.reading import Reading
from reasoner.adapters.formats.tables.entities import PROPERTY_TABLE, read_labels, read_properties, read_types
from reasoner.adapters.formats.tables.layouts.columns import Columns
from reasoner.adapters.formats.tables.layouts.headings import ENTITY, is_exported
from reasoner.adapters.formats.tables.layouts.kinds import LABEL_TABLE, TYPE_TABLE, Kind
from reasoner.adapters.formats.tables.plain import read_table
from reasoner.adapters.formats.tables.properties.spreading import as_cells, by_entity
from reasoner.adapters.formats.tables.sheets.opening import PARQUET, WORKBOOKS, open_sheet
from reasoner.adapters.formats.tables.writer import write_table, write_whole
from reasoner.adapters.formats.triples import FACT_TABLE, fact_columns, identifiers, read_facts
from reasoner.errors import InputError
from reasoner.graph import NO_DOCUMENT, Graph, Split
from reasoner.graph.verdicts import NO_VERDICTS, Verdicts
from reasoner.streams import suffix_of

_log = logging.getLogger(__name__)

# Says what the other tables cannot: names that no fact mentions, homes, and whose label a shared name's is.
_VOCABULARY = Columns({"kind": "", "id": "", "label": "", "home": ""}, required=2, positional=4)
_SPLITS = {
    "facts": Split.TRAIN,
    "train": Split.TRAIN,
    "valid": Split.VALID,
    "validation": Split.VALID,
    "dev": Split.VALID,
    "test": Split.TEST,
}
_INFERENCE = {
    "inference": "train",
    **{f"inference{joint}{name}": "valid" for joint in "-_" for name in ("valid", "validation")},
    **dict.fromkeys(("inference-test", "inference_test", "test"), "test"),
}
"""The tables of an inductive data set's second graph, and the split of that graph which each is."""


def recognises(path: Path) -> bool:
    return path.is_dir()


def read(path: Path, reading: Reading) -> None:
    reading.refuse_split(path)
    if tool := numbered.tool_of(path, reading):
        return numbered.read(path, tool, reading)
    tables = _all_tables(path)
    if "inference" in tables.values():
        _log.info(
            "Not reading the inference graph and its test split: `reasoner bench links --inference` does."
        )
        tables = {file: stem for file, stem in tables.items() if stem not in _INFERENCE}
    return _read_tables(path, tables, reading)


def read_inference(path: Path, reading: Reading) -> None:
    """Of an inductive data set: the graph that is not trained on. A folder with one graph gives that."""
    if "inference" in (tables := _all_tables(path)).values():
        others = {file: stem for file, stem in tables.items() if stem in ("labels", "types", "properties")}
        tables = {file: _INFERENCE[stem] for file, stem in tables.items() if stem in _INFERENCE} | others
    _read_tables(path, tables, reading)


def _read_tables(path: Path, tables: dict[Path, str], reading: Reading) -> None:
    if not _SPLITS.keys() & tables.values():
        problem = "a data set folder needs a train, valid or test table, such as train.tsv"
        raise InputError(f"{problem}; to load other files, name them one by one", path)
    steps = verdict_tables.read(path, reading)
    for stem, split in _SPLITS.items():
        for file in (file for file in tables if tables[file] == stem):
            read_facts(file, reading, split, first=steps)
    readers = {"labels": read_labels, "types": read_types, "vocabulary": _read_vocabulary}
    for file, stem in tables.items():
        if stem in readers:
            readers[stem](file, reading, reading.options.for_other_tables())
        elif stem == "properties" and _is_exported(file):
            read_properties(file, replace(reading, options=ReadOptions()))
        elif stem == "properties":  # Wikidata's data sets list their relations under this name.
            _log.info("Not reading %s. If it has a row for each entity, give it as --properties.", file)
        elif stem not in _SPLITS and not (steps and stem in verdict_tables.STEMS):
            _log.info("Not reading %s, whose name is not that of a split, labels or types.", file)


def write(path: Path, stored: Graph, verdicts: Verdicts = NO_VERDICTS) -> None:
    path.mkdir()
    verdict_tables.write(path, stored, verdicts)
    graph = verdicts.upheld(stored)
    for split in Split:
        part = graph.only(split)
        if len(part.facts) or split == Split.TRAIN:
            (write_whole if graph.edges else write_table)(
                path / f"{split}.tsv", FACT_TABLE, fact_columns(part)
            )
    if graph.properties:
        owners, properties = by_entity(graph)
        cells = {ENTITY: identifiers(graph.entities, owners)} | as_cells(properties, len(owners))
        write_whole(path / "properties.tsv", PROPERTY_TABLE, cells)
    if len(graph.typings):
        entities, types = graph.typings.T
        cells = {"entity": identifiers(graph.entities, entities), "type": identifiers(graph.types, types)}
        write_table(path / "types.tsv", TYPE_TABLE, cells)
    shared = {each for each in graph.relations if each in graph.entities}
    labels = {**graph.entities.labels, **graph.relations.labels}
    if ids := [each for each in labels if each not in shared]:
        write_table(path / "labels.tsv", LABEL_TABLE, {"id": ids, "label": [labels[each] for each in ids]})
    _write_vocabulary(path / "vocabulary.tsv", graph, shared)


def _all_tables(folder: Path) -> dict[Path, str]:
    """Each file with its stem. Text comes before a table of the same name in another format."""
    text, others = _tables(folder, ".tsv", ".csv", ".txt"), _tables(folder, *PARQUET, *WORKBOOKS)
    return text | {file: stem for file, stem in others.items() if stem not in text.values()}


def _tables(folder: Path, *suffixes: str) -> dict[Path, str]:
    files = (file for file in sorted(folder.iterdir()) if not file.name.startswith((".", "~$")))
    return {file: file.name.lower().partition(".")[0] for file in files if suffix_of(file) in suffixes}


def _is_exported(path: Path) -> bool:
    with suppress(InputError):
        sheet = open_sheet(path, ReadOptions(), PROPERTY_TABLE)
        return is_exported(PROPERTY_TABLE.headed(sheet, has_header=True).header)
    return False


def _read_vocabulary(path: Path, reading: Reading, options: ReadOptions) -> None:
    for line, (kind, identifier, label, home) in read_table(path, _VOCABULARY, reading):
        match kind.lower():
            case "entity":
                reading.builder.add_entity(identifier, label or None, home or None)
            case "relation":
                reading.builder.add_relation(identifier, label or None)
            case _:
                raise InputError(f"the kind {kind!r} is neither entity nor relation", path, line)


def _write_vocabulary(path: Path, graph: Graph, shared: set[str]) -> None:
    facts = graph.facts
    stated = (
        (graph.entities, np.concatenate([facts.head, facts.tail, graph.typings[:, 0]]), graph.homes),
        (graph.relations, facts.relation, np.full(len(graph.relations), NO_DOCUMENT)),
    )
    rows = [
        (names.kind, each, names.labels.get(each, ""), home)
        for names, used, homes in stated
        for each, uses, home in zip(
            names, np.bincount(used, minlength=len(names)), identifiers(graph.documents, homes), strict=True
        )
        if home or not uses or (each in shared and each in names.labels)
    ]
    if rows:
        cells = dict(zip(_VOCABULARY.words, zip(*rows, strict=True), strict=True))
        write_table(path, Kind(_VOCABULARY), cells)
