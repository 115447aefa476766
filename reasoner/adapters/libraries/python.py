"""Rows of Python values, and our own `Graph`."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count, zip_longest

import numpy as np

from reasoner.adapters.formats.property_graph.elements import text_of
from reasoner.adapters.formats.reading import Reading, confidence_of
from reasoner.adapters.formats.tables.layouts.input_table import InputTable
from reasoner.adapters.formats.tables.properties.spreading import by_statement
from reasoner.adapters.formats.tables.sheets.sheet import Sheet
from reasoner.adapters.formats.tables.sheets.values import sheet_of
from reasoner.adapters.formats.triples import read_sheet
from reasoner.errors import InputError
from reasoner.graph import NO_DOCUMENT, Graph, Split

_ROW = tuple, list, np.ndarray

Row = tuple[str, str, str, float, Split, str | None]


def read(given: object, reading: Reading) -> None:
    if isinstance(given, Graph):
        return _read_graph(given, reading)
    if isinstance(given, bytes | Mapping) or not isinstance(given, Iterable):
        raise unloadable(given)
    options = reading.options
    if options.columns or options.relation or options.head_type or options.tail_type or options.header:
        return read_values(sheet_of("", "a table", (), _columns(given), count()), reading)
    reading.account.format = "rows of head, relation and tail"
    for number, row in enumerate(given):
        if not isinstance(row, _ROW) or not 3 <= len(row) <= 6:
            expected = "head, relation, tail, and perhaps confidence, split and document"
            raise InputError(f"expected a tuple of {expected}", f"row {number}")
        state_fact(reading, f"row {number}", *row)
    return None


def read_values(sheet: Sheet, reading: Reading) -> None:
    read_sheet(sheet, InputTable.of(reading.options), reading, reading.split)


def state_fact(
    reading: Reading,
    place: str,
    head: object,
    relation: object,
    tail: object,
    confidence: object = None,
    split: object = None,
    document: object = None,
) -> None:
    """State a fact from values of any type, where None, NaN and "" are missing. An error names `place`."""
    try:
        reading.builder.add_fact(
            identifier_of(head, "head"),
            identifier_of(relation, "relation"),
            identifier_of(tail, "tail"),
            confidence_of(text_of(confidence) or 1),
            Split.parse(text_of(split) or str(reading.split)),
            text_of(document),
        )
    except InputError as error:
        raise InputError(error.problem, place) from None


def identifier_of(value: object, role: str) -> str:
    if (text := text_of(value)) is None:
        raise InputError(f"the {role} is missing")
    return text


def unloadable(given: object) -> InputError:
    kinds = "a path, triples, a pandas frame, or a graph of NetworkX, rdflib, PyG, OGB or py2neo"
    return InputError(f"cannot load an object of type {type(given).__name__}: give {kinds}")


def rows(graph: Graph) -> Iterator[Row]:
    """A graph's facts by their identifiers."""
    facts, entities, documents = graph.facts, graph.entities.ids, graph.documents.ids
    columns = facts.head, facts.relation, facts.tail, facts.confidence, facts.split, facts.document
    for head, relation, tail, confidence, split, document in zip(*(c.tolist() for c in columns), strict=True):
        stated_in = None if document == NO_DOCUMENT else documents[document]
        yield (
            entities[head],
            graph.relations.ids[relation],
            entities[tail],
            confidence,
            Split(split),
            stated_in,
        )


def _columns(given: Iterable[object]) -> Iterable[Sequence[object]]:
    table = []
    for number, row in enumerate(given):
        if not isinstance(row, _ROW):
            raise InputError("expected a tuple", f"row {number}")
        table.append(row)
    return zip_longest(*table)


def _read_graph(graph: Graph, reading: Reading) -> None:
    builder = reading.builder
    for entity, home in zip(graph.entities, graph.homes.tolist(), strict=True):
        document = None if home == NO_DOCUMENT else graph.documents.ids[home]
        builder.add_entity(entity, graph.entities.labels.get(entity), document)
    for relation in graph.relations:
        builder.add_relation(relation, graph.relations.labels.get(relation))
    for number, entity_type in graph.typings.tolist():
        builder.add_type(graph.entities.ids[number], graph.types.ids[entity_type])
    for name, held in graph.properties.items():
        builder.add_property(name, ((graph.entities.ids[owner], value) for owner, value in held.items()))
    (stated, properties), start = by_statement(graph), len(builder)
    for row in rows(graph.select(stated)):
        builder.add_fact(*row)
    for name, held in properties.items():
        builder.add_fact_property(name, ((start + owner, value) for owner, value in held.items()))
