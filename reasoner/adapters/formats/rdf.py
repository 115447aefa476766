"""N-Triples and Turtle, through rdflib.

An IRI is an identifier. `rdf:type` gives a type and `rdfs:label` a label; other literals are left
out, since the query language has no property filters.
"""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from reasoner.adapters.formats.reading import Reading
from reasoner.errors import InputError
from reasoner.graph import Graph
from reasoner.streams import read_bytes, suffix_of

_BASE = "http://reasoner.invalid/"
"""Makes an IRI of an identifier that is not one, and is taken off again in reading."""
_IRI = re.compile(r'(https?://|urn:)[^\x00-\x20<>"{}|^`\\]+')


@dataclass(frozen=True)
class Syntax:
    """One way of writing RDF."""

    name: str
    """rdflib's name for it."""
    suffix: str

    def recognises(self, path: Path) -> bool:
        return suffix_of(path) == self.suffix

    def read(self, path: Path, reading: Reading) -> None:
        _state(self._parse(read_bytes(path), path), reading)

    def write(self, path: Path, graph: Graph) -> None:
        import rdflib

        rdf = rdflib.Graph("SimpleMemory")
        for statement in _statements(graph):
            rdf.add(statement)
        with path.open("wb") as file:
            rdf.serialize(file, self.name, encoding="utf-8")

    def _parse(self, content: bytes, path: Path) -> list[Any]:
        """The statements in the file's own order, which an rdflib graph would not keep."""
        import rdflib
        from rdflib.plugins.parsers.notation3 import BadSyntax
        from rdflib.plugins.parsers.ntriples import NTGraphSink, W3CNTriplesParser

        statements: list[Any] = []
        sink: Any = rdflib.Graph()
        sink.add = statements.append
        line = None
        try:
            text = re.sub(r"\r\n?", "\n", content.decode("utf-8-sig"))
            if self.name == "turtle":
                sink.parse(data=text, format="turtle", publicID=_BASE)
            else:
                parser = W3CNTriplesParser(NTGraphSink(sink))
                for line, statement in enumerate(text.split("\n"), 1):  # noqa: B007
                    parser.line = statement
                    parser.parseline()
        except UnicodeDecodeError as error:
            raise InputError(
                "RDF must be UTF-8 text", path, 1 + content.count(b"\n", 0, error.start)
            ) from None
        except Exception as error:  # rdflib meets bad input with assertions, IndexErrors and more.
            line = error.lines + 1 if isinstance(error, BadSyntax) else line
            raise InputError(f"this is not valid {self.name}", path, line) from error
        return statements


TURTLE = Syntax("turtle", ".ttl")
NTRIPLES = Syntax("ntriples", ".nt")


def _state(statements: list[Any], reading: Reading) -> None:
    from rdflib import RDF, RDFS, BNode, Literal

    # A blank node is named by its place and by a digest of what else the file says. So the same
    # file always gives the same names, and two files never share one.
    digest = hashlib.sha256()
    for statement in statements:
        digest.update(
            " ".join("_" if type(each) is BNode else each for each in statement).encode(errors="replace")
        )
    scope, blanks = digest.hexdigest()[:8], dict[BNode, str]()

    def identifier(term: Any) -> str:
        if isinstance(term, BNode):
            return blanks.setdefault(term, f"_:{scope}-{len(blanks)}")
        if term.startswith(_BASE) and len(term) > len(_BASE):
            return unquote(term.removeprefix(_BASE))
        reading.spare_labels[str(term)] = _last_word(term)
        return str(term)

    typings, labels, is_a, is_called = [], [], RDF.type, RDFS.label
    for subject, predicate, value in statements:
        if not isinstance(value, Literal):
            if predicate == is_a:
                typings.append((identifier(subject), identifier(value)))
            else:
                head, relation, tail = identifier(subject), identifier(predicate), identifier(value)
                reading.builder.add_fact(head, relation, tail, 1.0, reading.split)
        elif predicate == is_called and str(value):
            labels.append(
                ((value.language or "en").lower().startswith("en"), identifier(subject), str(value))
            )
        else:
            reading.skipped["statements about literals"] += 1
    reading.labels |= {named: label for _, named, label in sorted(labels, key=lambda each: each[0])}
    # Types have no labels, so a type goes by its last word unless another has the same one.
    short = {each: reading.spare_labels.get(each, each) for _, each in typings}
    sharers = Counter(short.values())
    for entity, each in typings:
        reading.builder.add_type(entity, short[each] if sharers[short[each]] == 1 else each)


def _last_word(iri: str) -> str:
    return unquote(re.split("[/#:]", iri.rstrip("/#:"))[-1]) or str(iri)


def _statements(graph: Graph) -> Iterator[Any]:
    from rdflib import RDF, RDFS, Literal, URIRef

    def iri(identifier: str) -> URIRef:
        is_one = _IRI.fullmatch(identifier) and not identifier.startswith(_BASE)
        return URIRef(identifier if is_one else _BASE + quote(identifier, safe=""))

    entities, relations = list(map(iri, graph.entities)), list(map(iri, graph.relations))
    facts = graph.asserted().facts
    for head, relation, tail in zip(facts.head, facts.relation, facts.tail, strict=True):
        yield entities[head], relations[relation], entities[tail]
    for entity, entity_type in graph.typings:
        yield entities[entity], RDF.type, iri(graph.types.ids[entity_type])
    for names in (graph.entities, graph.relations):
        for named, label in names.labels.items():
            yield iri(named), RDFS.label, Literal(label)
