"""A graph as RDF, through pyoxigraph."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

import pyoxigraph as ox

from reasoner.adapters.formats.rdf.terms import BASE, LABEL, TYPE
from reasoner.graph import Graph


def serialise(graph: Graph, path: Path, media_type: str) -> None:
    with path.open("wb") as file:
        ox.serialize(dict.fromkeys(_triples(graph)), file, ox.RdfFormat.from_media_type(media_type))


def _triples(graph: Graph) -> Iterator[ox.Triple]:
    entities, relations, types = (
        list(map(_iri, each)) for each in (graph.entities, graph.relations, graph.types)
    )
    is_a, is_called = ox.NamedNode(TYPE), ox.NamedNode(LABEL)
    facts = graph.asserted().facts
    for head, relation, tail in zip(facts.head, facts.relation, facts.tail, strict=True):
        yield ox.Triple(entities[head], relations[relation], entities[tail])
    for entity, entity_type in graph.typings:
        yield ox.Triple(entities[entity], is_a, types[entity_type])
    for names in (graph.entities, graph.relations):
        for named, label in names.labels.items():
            yield ox.Triple(_iri(named), is_called, ox.Literal(label))


def _iri(identifier: str) -> ox.NamedNode:
    if identifier.startswith(("http://", "https://", "urn:")) and not identifier.startswith(BASE):
        with suppress(ValueError):
            return ox.NamedNode(identifier)
    return ox.NamedNode(BASE + quote(identifier, safe=""))
