"""From a tree back to text that parses to the same tree."""

import json
import re
from typing import assert_never

from reasoner.grammar.formula import (
    And,
    Atom,
    Constant,
    Equal,
    Exists,
    Formula,
    HasType,
    Not,
    Or,
    Query,
    Term,
    Variable,
)

_BARE = re.compile(r"(?!(and|or|not|exists)\Z)\w+", re.IGNORECASE)
_CONTROL = re.compile(r"[\x7f-\x9f]")  # Those that JSON leaves as they are.


def quote(name: str) -> str:
    """A name as it is written in a query: bare where it can be."""
    if _BARE.fullmatch(name):
        return name
    return _CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(name, ensure_ascii=False))


def unparse(node: Query | Formula | Term) -> str:
    """Write a query, or a part of one."""
    match node:
        case Query(variables, formula):
            return f"{', '.join(map(unparse, variables))} : {unparse(formula)}".lstrip()
        case Variable(name):
            return f"?{name}"
        case Constant(name):
            return quote(name)
        case Atom(relation, head, tail):
            return f"{quote(relation)}({unparse(head)}, {unparse(tail)})"
        case HasType(entity_type, entity):
            return f"{quote(entity_type)}({unparse(entity)})"
        case Equal(left, right, negated):
            return f"{unparse(left)} {'!=' if negated else '='} {unparse(right)}"
        case And(operands):
            return " and ".join(_operand(each, Atom, HasType, Equal, Not) for each in operands)
        case Or(operands):
            return " or ".join(_operand(each, Atom, HasType, Equal, Not, And) for each in operands)
        case Not(operand):
            return f"not {_operand(operand, Atom, HasType, Not)}"
        case Exists(variable, body):
            return f"exists {unparse(variable)} . {unparse(body)}"
        case _:
            assert_never(node)


def _operand(formula: Formula, *tighter: type) -> str:
    return unparse(formula) if isinstance(formula, tighter) else f"({unparse(formula)})"
