"""RDF in its several syntaxes, through pyoxigraph, which is imported only when a file needs it."""

from reasoner.adapters.formats.rdf.syntaxes import JSONLD, N3, NQUADS, NTRIPLES, RDFXML, TRIG, TURTLE

__all__ = ["JSONLD", "N3", "NQUADS", "NTRIPLES", "RDFXML", "TRIG", "TURTLE"]
