"""The tree of an expression, which stands for an entity or for a value."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from enum import StrEnum

from reasoner.graph.properties import Scalar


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
class Literal:
    value: Scalar | tuple[Scalar, ...]
    """A tuple is the list after `in`."""
    offset: int | None = field(default=None, compare=False, repr=False)
    _spelling: str = field(init=False, repr=False)
    """Keeps apart 1, 1.0 and true, which Python holds equal."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "_spelling", repr(self.value))

    @property
    def scalars(self) -> tuple[Scalar, ...]:
        return self.value if isinstance(self.value, tuple) else (self.value,)


@dataclass(frozen=True)
class EntityProperty:
    entity: Term
    name: str
    offset: int | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True)
class FactProperty:
    """Within one comparison or head item, the properties of one fact are those of the same parallel edge."""

    relation: str
    head: Term
    tail: Term
    name: str
    offset: int | None = field(default=None, compare=False, repr=False)

    @property
    def fact(self) -> tuple[str, Term, Term]:
        return self.relation, self.head, self.tail


@dataclass(frozen=True)
class Arithmetic:
    operator: str
    """`+`, `-`, `*` or `/`. A quotient is a float, and is missing where the divisor is 0."""
    left: "Expression"
    right: "Expression"
    offset: int | None = field(default=None, compare=False, repr=False)


class Function(StrEnum):
    COUNT = "count"
    SUM = "sum"
    AVG = "avg"
    MIN = "min"
    MAX = "max"
    EXPECTED = "expected"


@dataclass(frozen=True)
class Aggregate:
    function: Function
    argument: "Expression"
    offset: int | None = field(default=None, compare=False, repr=False)


Expression = Term | Literal | EntityProperty | FactProperty | Arithmetic | Aggregate
"""Once resolved, a term stands alone only as a head item, a sort key, or what is counted or expected."""


def operands(expression: Expression) -> tuple[Expression, ...]:
    match expression:
        case EntityProperty(only) | Aggregate(_, only):
            return (only,)
        case FactProperty(_, first, second) | Arithmetic(_, first, second):
            return first, second
        case _:
            return ()


def parts(*expressions: Expression) -> Iterator[Expression]:
    """Some expressions and all that is within them, from left to right."""
    for expression in expressions:
        yield expression
        yield from parts(*operands(expression))


def inputs(*expressions: Expression) -> Iterator[EntityProperty | FactProperty | Aggregate]:
    """The properties and aggregates that some expressions are worked out from, but not those within these."""
    for expression in expressions:
        if isinstance(expression, EntityProperty | FactProperty | Aggregate):
            yield expression
        else:
            yield from inputs(*operands(expression))


def variables_in(*expressions: Expression) -> tuple[Variable, ...]:
    return tuple(dict.fromkeys(part for part in parts(*expressions) if isinstance(part, Variable)))


def constants_in(*expressions: Expression) -> tuple[Constant, ...]:
    return tuple(dict.fromkeys(part for part in parts(*expressions) if isinstance(part, Constant)))


def map_operands(expression: Expression, change: Callable[[Expression], Expression]) -> Expression:
    """With `change` applied to each operand of arithmetic or of an aggregate. The rest stays as it is."""
    match expression:
        case Arithmetic(_, left, right):
            return replace(expression, left=change(left), right=change(right))
        case Aggregate(_, argument):
            return replace(expression, argument=change(argument))
        case _:
            return expression


def substitute(expression: Expression, change: Callable[[Term], Term]) -> Expression:
    """With `change` applied to each term in it."""
    match expression:
        case Variable() | Constant():
            return change(expression)
        case EntityProperty(entity):
            return replace(expression, entity=change(entity))
        case FactProperty(_, head, tail):
            return replace(expression, head=change(head), tail=change(tail))
        case _:
            return map_operands(expression, lambda operand: substitute(operand, change))
