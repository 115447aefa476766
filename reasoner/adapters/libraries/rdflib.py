"""An rdflib `Graph`, `Dataset` or `ConjunctiveGraph`, read as the same statements are from a file."""

from itertools import pairwise
from typing import Any

import rdflib
from rdflib.graph import DATASET_DEFAULT_GRAPH_ID, QuotedGraph
from rdflib.query import Result

from reasoner.adapters.formats.rdf.digest import outline_of
from reasoner.adapters.formats.rdf.meaning import state
from reasoner.adapters.formats.rdf.terms import QUOTED, Blank, Literal
from reasoner.adapters.formats.reading import Reading
from reasoner.adapters.libraries import python


def read(given: object, reading: Reading) -> None:
    graph = given.graph if isinstance(given, Result) else given
    if not isinstance(graph, rdflib.Graph):  # The rows of a SELECT are tuples like any others.
        return python.read(given, reading)
    parts = list(graph.store.contexts()) if isinstance(graph, rdflib.ConjunctiveGraph) else [graph]
    triples = {triple for part in parts if not isinstance(part, QuotedGraph) for triple in part}
    statements: list[Any] = [tuple(map(_term, each)) for each in triples if _is_plain(*each)]
    # rdflib keeps no order, and blank nodes are named by their place.
    outlined = sorted(
        ((outline_of(each), repr(each), each) for each in statements), key=lambda each: each[:2]
    )
    # Where only rdflib's own names for blank nodes settle the order, ours must depend on those.
    salt = "".join(a[1] + b[1] for a, b in pairwise(outlined) if a[0] == b[0] and Blank in map(type, a[2]))
    reading.account.format = f"an rdflib {type(graph).__name__}"
    if len(parts) > 1 and any(part.identifier != DATASET_DEFAULT_GRAPH_ID for part in parts):
        reading.account.left_out.append("the names of graphs")
    reading.skipped[QUOTED] += len(triples) - len(statements)
    return state([each for _, _, each in outlined], reading, salt)


def _is_plain(subject: object, predicate: object, value: object) -> bool:
    """Whether a triple is RDF's own, with none of N3's formulas or variables."""
    nodes = rdflib.URIRef, rdflib.BNode
    is_value = isinstance(value, (*nodes, rdflib.Literal))
    return isinstance(subject, nodes) and isinstance(predicate, rdflib.URIRef) and is_value


def _term(term: rdflib.term.Node) -> str | Blank | Literal:
    if isinstance(term, rdflib.Literal):
        return Literal(str(term), term.language, str(term.datatype or ""))
    return Blank(str(term)) if isinstance(term, rdflib.BNode) else str(term)
