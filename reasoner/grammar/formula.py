"""The tree of a formula, and of the query around it."""

from collections.abc import Callable, Container, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, assert_never

from reasoner.grammar.expression import (
    Aggregate,
    Expression,
    FactProperty,
    Term,
    Variable,
    inputs,
    parts,
    substitute,
)


@dataclass(frozen=True)
class Repeat:
    """How many steps a walk may have. It prints as it is written after a relation."""

    least: int
    most: int | None = None

    def __str__(self) -> str:
        if self.most is None:
            return {0: "*", 1: "+"}.get(self.least, f"{{{self.least},}}")
        return f"{{{self.least}}}" if self.least == self.most else f"{{{self.least},{self.most}}}"


@dataclass(frozen=True)
class Atom:
    relation: str
    head: Term
    tail: Term
    offset: int | None = field(default=None, compare=False, repr=False)
    repeat: Repeat | None = None
    """With this it is a closure, which is as true as the best walk along the relation from head to tail."""


@dataclass(frozen=True)
class HasType:
    type: str
    entity: Term
    offset: int | None = field(default=None, compare=False, repr=False)
    defined: bool = field(default=False, compare=False)
    """Whether `resolve` found it among the definitions. Unlike a stored type, it may then be fuzzy."""


@dataclass(frozen=True)
class Equal:
    """`left = right`, or `left != right`. Both are atoms, worth 1 or 0."""

    left: Term
    right: Term
    negated: bool = False


@dataclass(frozen=True)
class Compare:
    """An atom worth 1 or 0. It holds if it does for some element of each side, and so never for no value.

    Values of different families are unequal, and in no other relation.
    """

    operator: str
    """`=`, `!=`, `<`, `<=`, `>`, `>=`, `in`, which means `=`, or one of `TEXT_OPERATORS`."""
    left: Expression
    right: Expression
    offset: int | None = field(default=None, compare=False, repr=False)


TEXT_OPERATORS = ("contains", "starts with", "ends with")
"""They compare text in lower case."""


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


Leaf = Atom | HasType | Equal | Compare
Formula = Leaf | And | Or | Not | Exists


@dataclass(frozen=True)
class Item:
    """A column of the result."""

    expression: Expression
    name: str
    """What follows `as`, or else the expression as it was typed, without its question marks."""


@dataclass(frozen=True)
class SortKey:
    expression: Expression
    descending: bool = False


@dataclass(frozen=True)
class Selection:
    """What a query makes of its answers, if it does more than list them. Names given by `as` are expanded."""

    items: tuple[Item, ...]
    having: Formula | None = None
    """Comparisons, joined by `and`, `or` and `not`."""
    order: tuple[SortKey, ...] = ()

    @property
    def entities(self) -> tuple[Variable, ...]:
        """The items that are plain variables."""
        return tuple(item.expression for item in self.items if isinstance(item.expression, Variable))

    @property
    def values(self) -> tuple[Item, ...]:
        """The other items."""
        return tuple(item for item in self.items if not isinstance(item.expression, Variable))

    @property
    def keys(self) -> tuple[Expression, ...]:
        """The items that hold no aggregate. Answers that agree in these make one row."""
        items = (item.expression for item in self.items)
        return tuple(each for each in items if not any(isinstance(part, Aggregate) for part in parts(each)))

    @property
    def tests(self) -> list[Compare]:
        """The comparisons in `having`."""
        return [leaf for leaf in leaves(self.having) if isinstance(leaf, Compare)] if self.having else []

    @property
    def derived(self) -> tuple[Expression, ...]:
        """What is worked out once for each row: the other items, the sides in `having`, and the sort keys."""
        return (
            *(item.expression for item in self.items if item.expression not in self.keys),
            *(side for test in self.tests for side in (test.left, test.right)),
            *(key.expression for key in self.order),
        )

    @property
    def columns(self) -> tuple[Expression, ...]:
        """What must be known of each row to sort and show it: the items, and then any other sort keys."""
        return tuple(dict.fromkeys(each.expression for part in (self.items, self.order) for each in part))

    @property
    def aggregates(self) -> tuple[Aggregate, ...]:
        return tuple(dict.fromkeys(part for part in parts(*self.derived) if isinstance(part, Aggregate)))

    @property
    def needs_all_answers(self) -> bool:
        """Whether no row is certain until every answer is known, so that the best few will not do."""
        return bool(self.derived)


@dataclass(frozen=True, eq=False)
class Program:
    """The definitions that a resolved query cannot write out, since they recurse or stand in a closure."""

    definitions: Mapping[str, "Query"] = field(default_factory=dict)
    """Each is resolved, and the only definitions that it uses are these."""
    components: Mapping[str, frozenset[str]] = field(default_factory=dict)
    """For each recursive definition, those that it uses and that use it in turn, itself included."""

    def derives(self, leaf: Leaf) -> bool:
        """Whether a leaf is a closure or the use of a definition."""
        return predicate(leaf) in self.definitions or (isinstance(leaf, Atom) and leaf.repeat is not None)

    def derived_in(self, formula: Formula) -> list[Leaf]:
        return list(filter(self.derives, leaves(formula)))


@dataclass(frozen=True)
class Query:
    variables: tuple[Variable, ...]
    """The answer variables: the head's plain ones, then any others of the selection. None asks yes or no."""
    formula: Formula
    text: str = field(default="", compare=False, repr=False)
    """What was parsed, for messages."""
    selection: Selection | None = None
    program: Program = field(default_factory=Program, compare=False, repr=False)


def children(formula: Formula) -> tuple[Formula, ...]:
    match formula:
        case And(operands) | Or(operands):
            return operands
        case Not(child) | Exists(_, child):
            return (child,)
        case Atom() | HasType() | Equal() | Compare():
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
        case Atom() | HasType() | Equal() | Compare():
            return formula
        case _:
            assert_never(formula)


def leaves(formula: Formula) -> Iterator[Leaf]:
    """The atoms of a formula, from left to right."""
    if isinstance(formula, Leaf):
        yield formula
    for child in children(formula):
        yield from leaves(child)


def map_leaves(formula: Formula, change: Callable[[Leaf], Formula]) -> Formula:
    if isinstance(formula, Leaf):
        return change(formula)
    return map_children(formula, lambda child: map_leaves(child, change))


def predicate(leaf: Leaf) -> str | None:
    """The relation or the type that a leaf names."""
    return leaf.relation if isinstance(leaf, Atom) else leaf.type if isinstance(leaf, HasType) else None


def terms(leaf: Leaf) -> tuple[Term, ...]:
    match leaf:
        case Atom(_, first, second) | Equal(first, second):
            return first, second
        case HasType(_, entity):
            return (entity,)
        case Compare(_, left, right):
            return tuple(part for part in parts(left, right) if isinstance(part, Term))
        case _:
            assert_never(leaf)


def facts_read(*expressions: Expression) -> list[Atom]:
    """The facts whose properties some expressions read. They have no value unless all of these are stored."""
    facts = (part.fact for part in inputs(*expressions) if isinstance(part, FactProperty))
    return [Atom(*fact) for fact in dict.fromkeys(facts)]


def implied_facts(formula: Formula) -> list[Atom]:
    """If it is a comparison, the facts without which it is false."""
    return facts_read(formula.left, formula.right) if isinstance(formula, Compare) else []


def map_terms(leaf: Leaf, change: Callable[[Term], Term]) -> Leaf:
    """The atom with `change` applied to each of its arguments."""
    match leaf:
        case Atom(_, head, tail):
            return replace(leaf, head=change(head), tail=change(tail))
        case HasType(_, entity):
            return replace(leaf, entity=change(entity))
        case Equal(left, right):
            return replace(leaf, left=change(left), right=change(right))
        case Compare(_, left, right):
            return replace(leaf, left=substitute(left, change), right=substitute(right, change))
        case _:
            assert_never(leaf)


def substituted(formula: Formula, arguments: Mapping[Any, Term]) -> Formula:
    """With other terms in place of some free ones. No quantifier in it may bind the new ones."""
    return map_leaves(formula, lambda leaf: map_terms(leaf, lambda term: arguments.get(term, term)))


def free_variables(formula: Formula) -> tuple[Variable, ...]:
    """The variables that no `exists` binds, in the order that they first occur."""
    if isinstance(formula, Leaf):
        found = [term for term in terms(formula) if isinstance(term, Variable)]
    else:
        bound = formula.variable if isinstance(formula, Exists) else None
        found = [each for child in children(formula) for each in free_variables(child) if each != bound]
    return tuple(dict.fromkeys(found))


def unbound(formula: Formula, bound: Container[object]) -> list[Variable]:
    return [variable for variable in free_variables(formula) if variable not in bound]


def conjuncts(formula: Formula, bound: Container[object]) -> Iterator[Formula]:
    """The parts of a resolved formula that must all hold, classically.

    No two quantifiers bind the same variable, so one is dropped unless all its free variables are `bound`.
    """
    match formula:
        case And(operands):
            for operand in operands:
                yield from conjuncts(operand, bound)
        case Not(Not(operand)):
            yield from conjuncts(operand, bound)
        case Exists(_, body) if unbound(formula, bound):
            yield from conjuncts(body, bound)
        case _:
            yield formula


def projected(query: Query, variables: tuple[Variable, ...]) -> Query:
    """The plain query for some of a query's answer variables. The others become existential."""
    formula = query.formula
    for variable in reversed(free_variables(formula)):
        formula = formula if variable in variables else Exists(variable, formula)
    return replace(query, variables=variables, formula=formula, selection=None)


def unfiltered(formula: Formula) -> Formula:
    """Without the comparisons among its conjuncts, but with the facts whose properties those read.

    A conjunct that holds a quantifier stays, since its witness must suit the other variables.
    """
    if isinstance(formula, And | Exists):
        return map_children(formula, unfiltered)
    if not _only_compares(formula):
        return formula
    named = [Equal(term, term) for leaf in leaves(formula) for term in terms(leaf)]
    return And((*implied_facts(formula), *named))


def _only_compares(formula: Formula) -> bool:
    is_connective = isinstance(formula, And | Or | Not)
    return all(map(_only_compares, children(formula))) if is_connective else isinstance(formula, Compare)
