"""The ways of writing RDF: how each is recognised, and made safe for the parser."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from reasoner.adapters.formats import markup
from reasoner.adapters.formats.rdf import turtle
from reasoner.adapters.formats.rdf.meaning import state
from reasoner.adapters.formats.rdf.ordering import innermost_first
from reasoner.adapters.formats.rdf.terms import QUOTED, RDF
from reasoner.adapters.formats.reading import Reading
from reasoner.errors import InputError
from reasoner.graph import Graph
from reasoner.graph.verdicts import NO_VERDICTS, Verdicts
from reasoner.streams import read_bytes, suffix_of

if TYPE_CHECKING:
    from reasoner.adapters.formats.rdf.parsing import Parsed

NESTING_LIMIT = 500
"""Levels of JSON or of triple terms. Far deeper ones would overflow the parser's stack."""
_JSON_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+"?|(?P<open>[\[{])|(?P<close>[\]}])')
_REMOTE_CONTEXT = re.compile(r'"@(?:context|import)"\s*:\s*(?:\[\s*(?:\{[^{}]*\}\s*,\s*)*)?"([^"]*)"')
_OWL_XML = "http://www.w3.org/2002/07/owl#Ontology"


@dataclass(frozen=True)
class Syntax:
    """One way of writing RDF."""

    name: str
    """Its name for `--format`."""
    title: str
    media_type: str
    suffixes: tuple[str, ...]
    """The suffixes that mean this syntax."""
    shared_suffixes: tuple[str, ...] = ()
    """The suffixes that mean it if the content `looks_right`."""
    looks_right: Callable[[bytes], object] = bool

    def recognises(self, path: Path) -> bool:
        suffix = suffix_of(path)
        is_shared = suffix in self.shared_suffixes and path.is_file()
        return bool(self.looks_right(read_bytes(path))) if is_shared else suffix in self.suffixes

    def read(self, path: Path, reading: Reading) -> None:
        try:
            statements, quoted, has_named_graphs = self._parse(path)
        except SyntaxError as error:
            raise InputError(f"this is not valid {self.name}: {error.msg}", path, error.lineno) from None
        reading.account.format = self.title
        reading.account.left_out += ["the names of graphs"] * has_named_graphs
        reading.skipped[QUOTED] += quoted
        state(statements, reading)

    def write(self, path: Path, graph: Graph, verdicts: Verdicts = NO_VERDICTS) -> None:
        from reasoner.adapters.formats.rdf.serialising import serialise

        serialise(graph, verdicts, path, self.media_type)

    def _parse(self, path: Path) -> "Parsed":
        raise NotImplementedError

    def _parse_text(self, text: str) -> "Parsed":
        from reasoner.adapters.formats.rdf.parsing import parse

        return parse(text, self.media_type)


class _Turtle(Syntax):
    """Turtle, and the syntaxes that are a part of it or add to it."""

    def _parse(self, path: Path) -> "Parsed":
        text = _text_of(path)
        if text.count("<<") > NESTING_LIMIT:
            _check_nesting(turtle.TOKEN.finditer(text), path)
        if unclosed := turtle.unclosed_iri(text):
            raise SyntaxError("an IRI lacks its closing >", (None, _line_of(unclosed), None, None))
        try:
            parsed = self._parse_text(text)
        except SyntaxError:
            parsed = self._parse_text(text := turtle.mended(text))
        try:
            ordered = innermost_first(parsed.statements, text, lambda each: self._parse_text(each).statements)
        except RecursionError:
            raise InputError("this has brackets nested too deeply", path) from None
        return parsed._replace(statements=ordered)


class _Xml(Syntax):
    def _parse(self, path: Path) -> "Parsed":
        content = read_bytes(path)
        if markup.root_of(content) == _OWL_XML and not re.search(rb"rdf:(about|ID)\b", content):
            raise InputError(
                "this is OWL/XML, which is not RDF; save the ontology as RDF/XML or Turtle", path
            )
        return self._parse_text(markup.plain(content, path))


class _Json(Syntax):
    def _parse(self, path: Path) -> "Parsed":
        text = _text_of(path)
        _check_nesting(_JSON_TOKEN.finditer(text), path)
        try:
            return self._parse_text(text)
        except SyntaxError as error:
            if "remote context" not in error.msg:  # pyoxigraph has no means to fetch one.
                raise
        found = _REMOTE_CONTEXT.search(text)
        context = f"the context {found[1]!r}" if found else "a context"
        advice = 'put its content in place of its address, or a vocabulary such as {"@vocab": "https://schema.org/"}'
        problem = f"{context} is remote, and a load never uses the network; {advice}"
        raise InputError(problem, path, _line_of(found) if found else None)


def _text_of(path: Path) -> str:
    try:
        return read_bytes(path).decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError as error:
        line = 1 + error.object.count(b"\n", 0, error.start)
        raise InputError("RDF must be UTF-8 text", path, line) from None


def _check_nesting(tokens: Iterable[re.Match[str]], path: Path) -> None:
    depth = 0
    for token in tokens:
        depth += (token.lastgroup == "open") - (token.lastgroup == "close")
        if depth > NESTING_LIMIT:
            raise InputError(f"this is nested more than {NESTING_LIMIT} levels deep", path, _line_of(token))


def _line_of(found: re.Match[str]) -> int:
    return 1 + found.string.count("\n", 0, found.start())


NTRIPLES = _Turtle("ntriples", "N-Triples", "application/n-triples", (".nt",))
NQUADS = _Turtle("nquads", "N-Quads", "application/n-quads", (".nq", ".nquads"))
TRIG = _Turtle("trig", "TriG", "application/trig", (".trig",))
N3 = _Turtle("n3", "N3", "text/n3", (".n3",))
TURTLE = _Turtle(
    "turtle",
    "Turtle",
    "text/turtle",
    (".ttl",),
    (".owl", ".rdf"),
    re.compile(rb"(?i)(\xef\xbb\xbf)?\s*(#|@?prefix\s|@?base\s|_:|<\w+://)").match,
)
RDFXML = _Xml(
    "rdfxml",
    "RDF/XML",
    "application/rdf+xml",
    (".rdf", ".rdfs", ".owl"),
    (".xml",),
    lambda content: markup.root_of(content) == f"{RDF}RDF",
)
JSONLD = _Json(
    "jsonld",
    "JSON-LD",
    "application/ld+json",
    (".jsonld", ".json-ld"),
    (".json",),
    re.compile(rb'"@(context|graph|id)"\s*:').search,
)
