"""The classical reading: what holds on the stored facts, taking any confidence above 0 as true."""

import sys

from reasoner.grammar.formula import Query
from reasoner.graph import Graph
from reasoner.logic.execution.search import Search
from reasoner.logic.facts import FactAtoms


def known_answers(query: Query, graph: Graph) -> set[tuple[int, ...]]:
    """Every assignment of a resolved query's answer variables under which it holds."""
    if not len(graph.entities):
        return set()
    found, _ = Search(query, FactAtoms(graph, classical=True)).best(sys.maxsize)
    return set(found.tuples(query.variables))
