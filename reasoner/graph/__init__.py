"""A knowledge graph in memory: immutable arrays, and the names behind their indices."""

from reasoner.graph.adjacency import Adjacency, directed, inverse
from reasoner.graph.arrays import Floats, Ints, Mask
from reasoner.graph.builder import GraphBuilder
from reasoner.graph.graph import NO_DOCUMENT, Facts, Graph
from reasoner.graph.splits import VISIBLE, Split
from reasoner.graph.vocabulary import UnknownNameError, Vocabulary

__all__ = [
    "NO_DOCUMENT",
    "VISIBLE",
    "Adjacency",
    "Facts",
    "Floats",
    "Graph",
    "GraphBuilder",
    "Ints",
    "Mask",
    "Split",
    "UnknownNameError",
    "Vocabulary",
    "directed",
    "inverse",
]
