"""GraphML, as NetworkX, Gephi, yEd, igraph, Cytoscape, TinkerPop and Neo4j's APOC write and read it."""

from reasoner.adapters.formats.graphml.reading import read, recognises
from reasoner.adapters.formats.graphml.writing import write

__all__ = ["read", "recognises", "write"]
