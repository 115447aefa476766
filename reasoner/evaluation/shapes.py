"""The benchmark's query shapes, in BetaE's notation, and their meaning as formulas.

A chain is `(source, (step, …))`, whose source is an entity or a further structure, and whose steps
are directed relations or `NEGATION`. Any other tuple is the intersection of its members, or their
union if it ends in `(UNION,)`.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from typing import Any

from reasoner.grammar.expression import Constant, Term, Variable
from reasoner.grammar.formula import And, Atom, Exists, Formula, Not, Or, Query
from reasoner.graph import Graph

Structure = tuple[Any, ...]

NEGATION = -2
UNION = -1

_1P, _2P, _1N = ("e", ("r",)), ("e", ("r", "r")), ("e", ("r", "n"))
SHAPES: dict[str, Structure] = {
    "1p": _1P,
    "2p": _2P,
    "3p": ("e", ("r", "r", "r")),
    "2i": (_1P, _1P),
    "3i": (_1P, _1P, _1P),
    "ip": ((_1P, _1P), ("r",)),
    "pi": (_2P, _1P),
    "2u": (_1P, _1P, ("u",)),
    "up": ((_1P, _1P, ("u",)), ("r",)),
    "2in": (_1P, _1N),
    "3in": (_1P, _1P, _1N),
    "inp": ((_1P, _1N), ("r",)),
    "pin": (_2P, _1N),
    "pni": (("e", ("r", "r", "n")), _1P),
}


@dataclass(frozen=True)
class Case:
    """One benchmark query, in the numbering of a graph."""

    shape: str
    structure: Structure
    easy: frozenset[int] | None = None
    """The answers on the earlier splits, or None if they are yet to be derived."""
    hard: frozenset[int] | None = None
    """The further answers that the query's own split brings."""


def is_chain(structure: Structure) -> bool:
    """Whether a structure, or a shape, ends in steps rather than joins branches."""
    return all(not isinstance(step, tuple) and step not in (UNION, "u") for step in structure[-1])


def to_query(structure: Structure, graph: Graph, *, negate_atoms: bool = False) -> Query:
    """The resolved query that a structure means.

    A negated chain means "no path leads here". With `negate_atoms` it negates the chain's last
    atom instead, as the SpherE paper's Eq. 14 does; the two differ only in `pni`.
    """
    scopes: Iterator[int] = count(1)

    def leading_to(part: Structure, target: Variable) -> Formula:
        if not is_chain(part):
            branches = tuple(leading_to(each, target) for each in part if each != (UNION,))
            return Or(branches) if part[-1] == (UNION,) else And(branches)
        source, steps = part
        negated = steps[-1] == NEGATION
        *before, last = steps[:-1] if negated else steps
        if not before and not isinstance(source, tuple):
            atom = directed_atom(graph, last, Constant(graph.entities.ids[source]), target)
            return Not(atom) if negated else atom
        scope = next(scopes)
        middle = Variable(f"v{scope}", scope)
        earlier = leading_to((source, tuple(before)) if before else source, middle)
        hop = directed_atom(graph, last, middle, target)
        if negated and negate_atoms:
            return Exists(middle, And((earlier, Not(hop))))
        path = Exists(middle, And((earlier, hop)))
        return Not(path) if negated else path

    answer = Variable("x")
    return Query((answer,), leading_to(structure, answer))


def example_of(shape: str, graph: Graph) -> Query:
    """A query of one of `SHAPES`, over the graph's first entity and relation."""

    def filled(part: Any) -> Any:
        return (
            tuple(map(filled, part)) if isinstance(part, tuple) else {"n": NEGATION, "u": UNION}.get(part, 0)
        )

    return to_query(filled(SHAPES[shape]), graph)


def directed_atom(graph: Graph, relation: int, source: Term, target: Term) -> Atom:
    """The atom that a directed relation states between two terms."""
    name = graph.relations.ids[relation // 2]
    return Atom(name, target, source) if relation % 2 else Atom(name, source, target)
