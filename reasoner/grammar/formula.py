"""The tree of a formula."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import assert_never


@dataclass(frozen=True)
class Variable:
    name: str
    scope: int = 0
    """Tells apart variables of one name, once `resolve` has given each quantifier its own."""


@dataclass(frozen=True)
class Constant:
    name: str
    offset: int | None = field(default=None, compare=False, repr=False)
    """Where the name stands in the query's text, for messages."""


Term = Variable | Constant


@dataclass(frozen=True)
class Atom:
    relation: str
    head: Term
    tail: Term
    offset: int | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True)
class HasType:
    type: str
    entity: Term
    offset: int | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True)
class Equal:
    """`left = right`, or `left != right`. Both are atoms, worth 1 or 0."""

    left: Term
    right: Term
    negated: bool = False


@dataclass(frozen=True)
class And:
    operands: tuple["Formula", ...]


@dataclass(frozen=True)
class Or:
    operands: tuple["Formula", ...]


@dataclass(frozen=True)
class Not:
    operand: "Formula"


@dataclass(frozen=True)
class Exists:
    variable: Variable
    body: "Formula"


Leaf = Atom | HasType | Equal
Formula = Leaf | And | Or | Not | Exists


@dataclass(frozen=True)
class Query:
    variables: tuple[Variable, ...]
    """The answer variables. A query with none asks yes or no."""
    formula: Formula
    text: str = field(default="", compare=False, repr=False)
    """What was parsed, for messages."""


def children(formula: Formula) -> tuple[Formula, ...]:
    match formula:
        case And(operands) | Or(operands):
            return operands
        case Not(child) | Exists(_, child):
            return (child,)
        case Atom() | HasType() | Equal():
            return ()
        case _:
            assert_never(formula)


def map_children(formula: Formula, change: Callable[[Formula], Formula]) -> Formula:
    """The formula with `change` applied to each of its direct parts."""
    match formula:
        case And(operands) | Or(operands):
            return replace(formula, operands=tuple(map(change, operands)))
        case Not(operand):
            return Not(change(operand))
        case Exists(variable, body):
            return Exists(variable, change(body))
        case Atom() | HasType() | Equal():
            return formula
        case _:
            assert_never(formula)


def leaves(formula: Formula) -> Iterator[Leaf]:
    """The atoms of a formula, from left to right."""
    if isinstance(formula, Leaf):
        yield formula
    for child in children(formula):
        yield from leaves(child)


def terms(leaf: Leaf) -> tuple[Term, ...]:
    match leaf:
        case Atom(_, first, second) | Equal(first, second):
            return first, second
        case HasType(_, entity):
            return (entity,)
        case _:
            assert_never(leaf)


def map_terms(leaf: Leaf, change: Callable[[Term], Term]) -> Leaf:
    """The atom with `change` applied to each of its arguments."""
    match leaf:
        case Atom(_, head, tail):
            return replace(leaf, head=change(head), tail=change(tail))
        case HasType(_, entity):
            return replace(leaf, entity=change(entity))
        case Equal(left, right):
            return replace(leaf, left=change(left), right=change(right))
        case _:
            assert_never(leaf)


def free_variables(formula: Formula) -> tuple[Variable, ...]:
    """The variables that no `exists` binds, in the order that they first occur."""
    if isinstance(formula, Leaf):
        found = [term for term in terms(formula) if isinstance(term, Variable)]
    else:
        bound = formula.variable if isinstance(formula, Exists) else None
        found = [each for child in children(formula) for each in free_variables(child) if each != bound]
    return tuple(dict.fromkeys(found))
