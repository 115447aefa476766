"""A graph as RDF, through pyoxigraph."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from itertools import chain
from pathlib import Path
from urllib.parse import quote

import pyoxigraph as ox

from reasoner.adapters.formats.rdf.literals import literals_of
from reasoner.adapters.formats.rdf.reification import RULING, TIME, Triple, reified
from reasoner.adapters.formats.rdf.terms import BASE, LABEL, TYPE, XSD
from reasoner.adapters.formats.tables.properties.spreading import by_statement
from reasoner.graph import Graph
from reasoner.graph.properties import Properties, Value
from reasoner.graph.verdicts import Verdicts

_Subject = tuple[ox.NamedNode, Iterable[Triple], Mapping[str, Value]]
"""An entity or an edge, any statements that say what it is, and its properties."""


def serialise(graph: Graph, verdicts: Verdicts, path: Path, media_type: str) -> None:
    with path.open("wb") as file:
        triples = dict.fromkeys(chain(_triples(verdicts.over(graph).asserted()), _verdicts(verdicts)))
        ox.serialize(triples, file, ox.RdfFormat.from_media_type(media_type))


def _triples(graph: Graph) -> Iterator[ox.Triple]:
    entities, relations, types = (
        list(map(_iri, each)) for each in (graph.entities, graph.relations, graph.types)
    )
    is_a, is_called = ox.NamedNode(TYPE), ox.NamedNode(LABEL)
    facts = graph.facts
    for head, relation, tail in zip(facts.head, facts.relation, facts.tail, strict=True):
        yield ox.Triple(entities[head], relations[relation], entities[tail])
    for entity, entity_type in graph.typings:
        yield ox.Triple(entities[entity], is_a, types[entity_type])
    for names in (graph.entities, graph.relations):
        for named, label in names.labels.items():
            yield ox.Triple(_iri(named), is_called, ox.Literal(label))
    yield from _described(list(_subjects(graph, entities, relations)))


def _verdicts(verdicts: Verdicts) -> Iterator[ox.Triple]:
    """To describe a statement is not to assert it, so a rejected fact is no part of the graph."""
    node = ox.NamedNode
    for head, relation, tail, ruling, time in verdicts:
        subject, statements = reified((_iri(head).value, _iri(relation).value, _iri(tail).value), 0)
        yield from (ox.Triple(*map(node, each)) for each in statements)
        yield ox.Triple(node(subject), node(RULING), ox.Literal(ruling))
        yield ox.Triple(
            node(subject), node(TIME), ox.Literal(time.isoformat(), datatype=node(f"{XSD}dateTime"))
        )


def _subjects(
    graph: Graph, entities: list[ox.NamedNode], relations: list[ox.NamedNode]
) -> Iterator[_Subject]:
    for entity, record in sorted(graph.properties.records().items()):
        yield entities[entity], (), record
    (rows, held), places = by_statement(graph), Counter[Triple]()
    facts = graph.facts[rows]
    for row, record in sorted(Properties.of(held).records().items()):
        head, relation, tail = (
            entities[facts.head[row]],
            relations[facts.relation[row]],
            entities[facts.tail[row]],
        )
        places[triple := (head.value, relation.value, tail.value)] += 1
        edge, statements = reified(triple, places[triple])
        yield ox.NamedNode(edge), statements, record


def _described(subjects: list[_Subject]) -> Iterator[ox.Triple]:
    """Each subject's statements and literals together, which Turtle writes as one block."""
    columns = defaultdict(list)
    for _, _, record in subjects:
        for name, value in record.items():
            columns[name].append(value)
    literals, node = {name: literals_of(values) for name, values in columns.items()}, cache(ox.NamedNode)
    predicates = {name: _own_iri(name) for name in columns}
    for subject, statements, record in subjects:
        yield from (ox.Triple(*map(node, each)) for each in statements)
        for name in record:
            for text, _, datatype in next(literals[name]):
                yield ox.Triple(subject, predicates[name], ox.Literal(text, datatype=node(datatype)))


def _iri(identifier: str) -> ox.NamedNode:
    if identifier.startswith(("http://", "https://", "urn:")) and not identifier.startswith(BASE):
        with suppress(ValueError):
            return ox.NamedNode(identifier)
    return _own_iri(identifier)


def _own_iri(identifier: str) -> ox.NamedNode:
    return ox.NamedNode(BASE + quote(identifier, safe=""))
