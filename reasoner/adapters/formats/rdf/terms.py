"""RDF statements as plain values, whichever library they came from. An IRI is a `str`."""

from typing import NamedTuple

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
XSD = "http://www.w3.org/2001/XMLSchema#"
TYPE = f"{RDF}type"
LABEL = "http://www.w3.org/2000/01/rdf-schema#label"
BASE = "http://reasoner.invalid/"
"""Makes an IRI of an identifier that is not one, and is taken off again in reading."""
QUOTED = "statements that quote other statements"
"""What RDF-star's triple terms and N3's formulas are counted as."""


class Blank(NamedTuple):
    """A blank node, by the name that its parser gave it."""

    name: str


class Literal(NamedTuple):
    text: str
    language: str | None
    datatype: str


Node = str | Blank
Statement = tuple[Node, str, Node | Literal]
