"""Statements from text, through pyoxigraph."""

import io
import re
from collections.abc import Iterator
from contextlib import suppress
from sys import intern
from typing import Any, NamedTuple

import pyoxigraph as ox

from reasoner.adapters.formats.rdf.terms import BASE, RDF, Blank, Literal, Statement

_REIFIES = f"{RDF}reifies"


class Parsed(NamedTuple):
    statements: list[Statement]
    """Those of all graphs, in the parser's order."""
    quoted: int
    """How many others were left out because they quote a statement, or are only quoted."""
    has_named_graphs: bool


def parse(text: str, media_type: str) -> Parsed:
    """Raises `SyntaxError` with a plain reason, and the line if it can be told."""
    syntax = ox.RdfFormat.from_media_type(media_type)
    try:
        return _parsed(_quads(text, syntax), has_formulas=syntax == ox.RdfFormat.N3)
    except SyntaxError as error:
        # JSON-LD is held back until its object ends, so how far the parser got says nothing.
        line = error.lineno or (None if syntax == ox.RdfFormat.JSON_LD else _line_reached(text, syntax))
        reason = re.sub(r"^Parser error [^:]*: ", "", error.msg)
        raise SyntaxError(reason[:200], (None, line, None, None)) from None
    except MemoryError as error:
        if "buffer" not in str(error):
            raise
        raise SyntaxError("a single term is longer than 16 MiB") from None


def _quads(source: str | io.BytesIO, syntax: ox.RdfFormat | None) -> Iterator[ox.Quad]:
    # Real dumps hold IRIs with spaces, bars and bare percent signs, which only a lenient parser takes.
    return ox.parse(source, syntax, base_iri=BASE, lenient=True)


def _parsed(quads: Iterator[ox.Quad], has_formulas: bool) -> Parsed:
    statements: list[Statement] = []
    quoting, total, has_named_graphs = set(), 0, False
    for quad in quads:
        total += 1
        subject, value = _term(quad.subject), _term(quad.object)
        if type(graph := quad.graph_name) is not ox.DefaultGraph:
            if has_formulas:
                quoting.add(_term(graph))
                continue
            has_named_graphs = True
        if value is not None:
            statements.append((subject, _term(quad.predicate), value))
        elif isinstance(subject, Blank) and quad.predicate.value == _REIFIES:
            quoting.add(subject)
    if quoting:  # These blank nodes only stand in for what is quoted.
        statements = [each for each in statements if quoting.isdisjoint(each)]
    return Parsed(statements, total - len(statements), has_named_graphs)


def _term(term: Any) -> Any:
    """A term as a plain value, or None for a triple term."""
    kind = type(term)
    if kind is ox.NamedNode:
        return intern(term.value or BASE)
    if kind is ox.Literal:
        return Literal(term.value, term.language, intern(term.datatype.value))
    return Blank(term.value) if kind is ox.BlankNode else None


class _LineByLine(io.BytesIO):
    def read(self, size: int | None = -1) -> bytes:
        return self.readline(size)


def _line_reached(text: str, syntax: ox.RdfFormat | None) -> int:
    """Where a parser that does not count lines stops, found by giving it one line at a time."""
    source = _LineByLine(text.encode())
    with suppress(SyntaxError):
        for _ in _quads(source, syntax):
            pass
    return 1 + source.getvalue().count(b"\n", 0, source.tell() - 1)
