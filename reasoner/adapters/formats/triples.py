"""A table of facts, and the tables of labels and types that go with it."""

import logging
from pathlib import Path

from reasoner.adapters.formats.reading import Reading, confidence_of
from reasoner.adapters.formats.table import Columns, read_table
from reasoner.adapters.formats.table_writer import write_table
from reasoner.errors import InputError
from reasoner.graph import NO_DOCUMENT, Graph, Ints, Split, Vocabulary
from reasoner.streams import suffix_of

_log = logging.getLogger(__name__)

FACTS = Columns(
    {
        "head": "subject source",
        "relation": "predicate relationship relation_type",
        "tail": "object target",
        "confidence": "score weight",
        "split": "",
        "document": "",
    },
    required=3,
    positional=4,
)
LABELS = Columns(
    {"id": "identifier node entity relation", "label": "name"}, required=2, positional=2, blank="empty labels"
)
TYPES = Columns(
    {"entity": "id identifier node", "type": "entity_type class category"},
    required=2,
    positional=2,
    blank="empty types",
)
_NOT_TABLES = "xlsx xls ods parquet json jsonl jsonld xml rdf owl nq n3 graphml pkl pt bz2 xz zst"


def recognises(path: Path) -> bool:
    return not path.is_dir() and suffix_of(path).lstrip(".") not in _NOT_TABLES.split()


def read(path: Path, reading: Reading) -> None:
    if reading.options.split is None and path.name.lower().partition(".")[0] in ("valid", "dev", "test"):
        _log.warning("Reading %s as the train split; use --split to say otherwise.", path)
    before = len(reading.builder)
    read_facts(path, reading, reading.split)
    if len(reading.builder) == before:
        _log.warning("%s holds no facts.", path)


def read_facts(path: Path, reading: Reading, default: Split) -> None:
    add_fact = reading.builder.add_fact
    for line, (head, relation, tail, confidence, split, document) in read_table(path, FACTS, reading):
        try:
            truth = confidence_of(confidence) if confidence else 1.0
            add_fact(head, relation, tail, truth, Split.parse(split) if split else default, document or None)
        except InputError as error:
            raise InputError(error.problem, path, line) from None


def read_labels(path: Path, reading: Reading) -> None:
    for _, (identifier, label) in read_table(path, LABELS, reading):
        reading.labels[identifier] = label


def read_types(path: Path, reading: Reading) -> None:
    for _, (entity, entity_type) in read_table(path, TYPES, reading):
        reading.builder.add_type(entity, entity_type)


def write(path: Path, graph: Graph) -> None:
    cells = fact_columns(graph)
    if graph.facts.split.any():
        cells["split"] = [str(Split(each)) for each in graph.facts.split.tolist()]
    write_table(path, FACTS, cells)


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
