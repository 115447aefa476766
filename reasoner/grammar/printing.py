"""From a tree back to text that parses to the same tree."""

import json
import re
from typing import assert_never

from reasoner.grammar.expression import (
    Aggregate,
    Arithmetic,
    Constant,
    EntityProperty,
    Expression,
    FactProperty,
    Literal,
    Term,
    Variable,
    substitute,
)
from reasoner.grammar.formula import (
    And,
    Atom,
    Compare,
    Equal,
    Exists,
    Formula,
    HasType,
    Item,
    Not,
    Or,
    Query,
    Selection,
    SortKey,
)
from reasoner.graph.properties import Value, as_json

_LEVELS = {"+": 1, "-": 1, "*": 2, "/": 2}
_BARE = re.compile(r"(?!(and|or|not|exists)\Z)\w+", re.IGNORECASE)
_CONTROL = re.compile(r"[\x7f-\x9f]")  # Those that JSON leaves as they are.


def quote(name: str) -> str:
    """A name as it is written in a query: bare where it can be."""
    return name if _BARE.fullmatch(name) else literal(name)


def unparse(node: Query | Formula | Expression | SortKey) -> str:
    """Write a query, or a part of one."""
    match node:
        case Query(variables, formula, _, selection):
            head = map(_item, selection.items) if selection else map(unparse, variables)
            return f"{', '.join(head)} : {unparse(formula)}{_clauses(selection)}".lstrip()
        case SortKey(expression, descending):
            return unparse(expression) + " desc" * descending
        case Variable(name):
            return f"?{name}"
        case Constant(name):
            return quote(name)
        case Atom(relation, head, tail, repeat=repeat):
            return f"{quote(relation)}{repeat or ''}({unparse(head)}, {unparse(tail)})"
        case HasType(entity_type, entity):
            return f"{quote(entity_type)}({unparse(entity)})"
        case Equal(left, right, negated):
            return f"{unparse(left)} {'!=' if negated else '='} {unparse(right)}"
        case Compare(operator, left, right):
            return f"{unparse(left)} {operator} {unparse(right)}"
        case And(operands):
            return " and ".join(_operand(each, And, Or, Exists) for each in operands)
        case Or(operands):
            return " or ".join(_operand(each, Or, Exists) for each in operands)
        case Not(operand):
            return f"not {_operand(operand, Equal, Compare, And, Or, Exists)}"
        case Exists(variable, body):
            return f"exists {unparse(variable)} . {unparse(body)}"
        case Literal(value):
            return literal(list(value) if isinstance(value, tuple) else value)
        case EntityProperty(entity, name):
            return f"{unparse(entity)}{' ' * _runs_on(entity, name)}.{quote(name)}"
        case FactProperty(relation, head, tail, name):
            return f"{unparse(Atom(relation, head, tail))}.{quote(name)}"
        case Arithmetic("*", left, EntityProperty() | FactProperty() | Aggregate() as right) if (
            left == Literal(-1)
        ):
            return f"-{unparse(right)}"
        case Arithmetic(operator, left, right):
            level = _LEVELS[operator]
            return f"{_factor(left, level)} {operator} {_factor(right, level + 1)}"
        case Aggregate(function, argument):
            return f"{function}({unparse(argument)})"
        case _:
            assert_never(node)


def literal(value: Value) -> str:
    """A value as it is written in a query."""
    return _CONTROL.sub(
        lambda found: f"\\u{ord(found[0]):04x}", json.dumps(as_json(value), ensure_ascii=False)
    )


def heading(expression: Expression) -> str:
    """An expression without its question marks, which names it where `as` does not."""
    return unparse(substitute(expression, lambda term: Constant(term.name)))


def _item(item: Item) -> str:
    alias = "" if item.name == heading(item.expression) else f" as {quote(item.name)}"
    return unparse(item.expression) + alias


def _clauses(selection: Selection | None) -> str:
    if selection is None:
        return ""
    having = f" having {unparse(selection.having)}" if selection.having else ""
    keys = ", ".join(map(unparse, selection.order))
    return having + (f" order by {keys}" if keys else "")


def _operand(formula: Formula, *looser: type) -> str:
    return f"({unparse(formula)})" if isinstance(formula, looser) else unparse(formula)


def _factor(expression: Expression, level: int) -> str:
    is_looser = isinstance(expression, Arithmetic) and _LEVELS[expression.operator] < level
    return f"({unparse(expression)})" if is_looser else unparse(expression)


def _runs_on(entity: Term, name: str) -> bool:
    """Whether the two would read as one decimal number."""
    return isinstance(entity, Constant) and entity.name.isdigit() and name[:1].isdigit()
