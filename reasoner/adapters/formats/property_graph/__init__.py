"""Nodes and edges with attributes of any name, as GraphML and NetworkX hold them."""

from reasoner.adapters.formats.property_graph.describing import describe
from reasoner.adapters.formats.property_graph.elements import KEY, UNNAMED_RELATION, Edge, PropertyGraph
from reasoner.adapters.formats.property_graph.stating import state

__all__ = ["KEY", "UNNAMED_RELATION", "Edge", "PropertyGraph", "describe", "state"]
