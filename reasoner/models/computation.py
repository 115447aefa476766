"""A formula as the computation graph of a query embedding (Ren and Leskovec 2020), and the walk over it.

The graph names its entities and relations by their places in two lists. So queries that differ only in
those have one graph, and are walked together.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Protocol, TypeVar

from reasoner.errors import ReasonerError
from reasoner.grammar.expression import Constant, Term, Variable
from reasoner.grammar.formula import Atom, Query
from reasoner.grammar.printing import unparse
from reasoner.graph import Graph, directed
from reasoner.logic.planning.plan import All, Either, Eliminate, Negate, Plan, Plans


@dataclass(frozen=True)
class Anchor:
    entity: int


@dataclass(frozen=True)
class Projection:
    source: "Node"
    relation: int


@dataclass(frozen=True)
class Intersection:
    branches: tuple["Node", ...]


@dataclass(frozen=True)
class Complement:
    of: "Node"


Node = Anchor | Projection | Intersection | Complement
ONE_HOP = Projection(Anchor(0), 0)

_Set = TypeVar("_Set")
_Relations = TypeVar("_Relations", contravariant=True)


class Operators(Protocol[_Set, _Relations]):
    """Operations on sets of entities, one for each query of a batch, in whatever form they are held."""

    def project(self, source: _Set, relations: _Relations) -> _Set: ...
    def intersect(self, branches: Sequence[_Set]) -> _Set: ...
    def negate(self, of: _Set) -> _Set: ...


def walk(
    node: Node,
    operators: Operators[_Set, _Relations],
    anchors: Sequence[_Set],
    relations: Sequence[_Relations],
) -> _Set:
    match node:
        case Anchor(entity):
            return anchors[entity]
        case Projection(source, relation):
            return operators.project(walk(source, operators, anchors, relations), relations[relation])
        case Intersection(branches):
            return operators.intersect([walk(each, operators, anchors, relations) for each in branches])
        case Complement(of):
            return operators.negate(walk(of, operators, anchors, relations))


def nodes(node: Node) -> Iterator[Node]:
    """The node and all that lead to it."""
    yield node
    match node:
        case Projection(source) | Complement(source):
            yield from nodes(source)
        case Intersection(branches):
            for each in branches:
                yield from nodes(each)


@dataclass(frozen=True)
class Computation:
    """A query in disjunctive normal form, since no model's regions are closed under union."""

    disjuncts: tuple[Node, ...]
    anchors: tuple[int, ...]
    relations: tuple[int, ...]
    """Directed, each towards the answer."""

    @classmethod
    def of(cls, query: Query, graph: Graph) -> "Computation":
        """Of a resolved query, in the graph's numbering. It must be a tree from constants to one answer."""
        if len(query.variables) != 1:
            raise ReasonerError("a query embedding answers for exactly one variable")
        anchors, relations = list[int](), list[int]()

        def hop(atom: Atom, start: Term, sources: Sequence[Node]) -> list[Node]:
            relations.append(directed(graph.relations.index(atom.relation), backwards=atom.tail == start))
            return [Projection(each, len(relations) - 1) for each in sources]

        def disjuncts(plan: Plan, focus: Variable) -> list[Node]:
            match plan:
                case Atom(_, Constant() as start, end) | Atom(_, end, Constant() as start) if end == focus:
                    anchors.append(graph.entities.index(start.name))
                    return hop(plan, start, [Anchor(len(anchors) - 1)])
                case Eliminate(variable, own) if plan.hop and own.parts:
                    return hop(plan.hop, variable, disjuncts(own, variable))
                case All(parts):
                    return [_all(each) for each in product(*(disjuncts(part, focus) for part in parts))]
                case Either(parts):
                    return [each for part in parts for each in disjuncts(part, focus)]
                case Negate(part):
                    return [_all([Complement(each) for each in disjuncts(part, focus)])]
                case _:
                    raise ReasonerError(
                        f"a query embedding cannot express {unparse(query)}: "
                        "it needs relations that form a tree, with a named entity at each leaf"
                    )

        found = tuple(disjuncts(Plans(query)[0], query.variables[0]))
        return cls(found, tuple(anchors), tuple(relations))


def _all(branches: Sequence[Node]) -> Node:
    return branches[0] if len(branches) == 1 else Intersection(tuple(branches))
