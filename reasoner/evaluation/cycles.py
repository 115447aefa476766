"""Cyclic query shapes, which BetaE's notation cannot state.

A shape lists directed edges between `e`, the constant, and variables, of which `x` is the answer.
Its structure is `(entity, (relation of each edge, …))`.
"""

from functools import reduce

from reasoner.evaluation.shapes import Structure, directed_atom
from reasoner.grammar.expression import Constant, Term, Variable
from reasoner.grammar.formula import And, Exists, Formula, Query
from reasoner.graph import Graph

# In the order that a sampler walks them: back from the answer, and then across.
CYCLES = {
    "2c": ("yx", "yx", "ey"),  # Two relations on one pair.
    "3c": ("zx", "yz", "yx", "ey"),  # A triangle.
    "4c": ("zx", "yz", "wx", "yw", "ey"),  # A square.
}


def cycle_query(shape: str, structure: Structure, graph: Graph) -> Query:
    """The resolved query that a cyclic structure means."""
    entity, relations = structure
    hidden = {name: Variable(name, 1) for name in "yzw" if name in "".join(CYCLES[shape])}
    terms: dict[str, Term] = {"e": Constant(graph.entities.ids[entity]), "x": Variable("x"), **hidden}
    edges = zip(relations, CYCLES[shape], strict=True)
    body: Formula = And(
        tuple(directed_atom(graph, each, terms[edge[0]], terms[edge[1]]) for each, edge in edges)
    )
    return Query((Variable("x"),), reduce(lambda inner, name: Exists(name, inner), hidden.values(), body))
