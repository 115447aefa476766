"""The direction in which each atom of a query is read.

A model's estimate of r(h, t) depends on the end that it starts from, so the direction is part of a
query's meaning, and the formula alone fixes it. An atom with a constant is read from the constant.
An atom between two variables is read towards the one nearer to the first answer variable; if they
are equally near, away from the one nearer to a constant, and then from the one that occurs first.
Comparisons have no say in this, so one changes no score but to 0.
"""

import math
from collections.abc import Iterable, Mapping
from typing import TypeVar

from reasoner.grammar.expression import Constant, Term, Variable
from reasoner.grammar.formula import Atom, Compare, Query, leaves, terms
from reasoner.graph import Graph, directed

_Node = TypeVar("_Node")


class Orientation:
    def __init__(self, query: Query):
        links: dict[Variable, set[Variable]] = {}
        anchors = []
        for leaf in sorted(leaves(query.formula), key=lambda each: isinstance(each, Compare)):
            variables = [term for term in terms(leaf) if isinstance(term, Variable)]
            for each in variables:
                links.setdefault(each, set()).update(() if isinstance(leaf, Compare) else variables)
            if isinstance(leaf, Atom) and len(variables) == 1:
                anchors.append(variables[0])
        steps = distances(links, anchors)
        self.from_constants: dict[Variable, float] = {each: steps.get(each, math.inf) for each in links}
        """The atoms between each variable and the nearest one that is joined to a constant."""
        # A part of the query with no answer variable is read towards the far end from its constants.
        depths: dict[Variable, int] = {}
        for root in (*query.variables, *sorted(links, key=lambda each: -self.from_constants[each])):
            if root not in depths:
                depths |= distances(links, [root])
        order = sorted(links, key=lambda each: (-depths[each], self.from_constants[each]))
        self.rank = {variable: place for place, variable in enumerate(order)}
        """Atoms are read from lower ranks to higher ones."""

    def ends(self, atom: Atom) -> tuple[bool, Term, Term]:
        """Whether an atom is read backwards, its source and its target."""
        head, tail = (-1 if isinstance(term, Constant) else self.rank[term] for term in terms(atom))
        return (True, atom.tail, atom.head) if tail < head else (False, atom.head, atom.tail)

    def edge(self, atom: Atom, graph: Graph) -> tuple[int, Term, Term]:
        """The directed relation, the source and the target of an atom of a stored relation."""
        backwards, source, target = self.ends(atom)
        return directed(graph.relations.index(atom.relation), backwards), source, target


def distances(links: Mapping[_Node, Iterable[_Node]], starts: Iterable[_Node]) -> dict[_Node, int]:
    """By breadth-first search. NetworkX would take a query a tenth of a second to import."""
    found = dict.fromkeys(starts, 0)
    waiting = list(found)
    for node in waiting:
        new = [each for each in links[node] if each not in found]
        found |= dict.fromkeys(new, found[node] + 1)
        waiting += new
    return found
