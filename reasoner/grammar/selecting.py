"""Joining a query's head, `having` and `order by` to its formula, if each row would have one meaning."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

from reasoner.grammar.expression import (
    Aggregate,
    Constant,
    Expression,
    Function,
    Literal,
    Variable,
    map_operands,
    operands,
    parts,
    variables_in,
)
from reasoner.grammar.formula import (
    Compare,
    Formula,
    Item,
    Leaf,
    Query,
    Selection,
    SortKey,
    free_variables,
    map_leaves,
)
from reasoner.grammar.mistakes import HOW_TO_START, MAX_NESTING, MistakeError, bounded
from reasoner.grammar.printing import quote, unparse

_Part = TypeVar("_Part")


@dataclass(frozen=True)
class Placed(Generic[_Part]):
    part: _Part
    offset: int | None


def select(
    head: Sequence[Placed[Item]], formula: Formula, having: Formula | None, order: Sequence[Placed[SortKey]]
) -> Query:
    """The query. It has a selection only if it does more than list its answer variables."""
    if (having or order) and not head:
        raise MistakeError(
            "a yes/no query has no rows to filter or sort: put what to list before the colon", 0
        )
    if len(head) + len(order) > 2 * MAX_NESTING:
        raise MistakeError(
            f"the query has more items and sort keys than the limit of {2 * MAX_NESTING}", None
        )
    names = _names(head)

    def expanded(leaf: Leaf) -> Leaf:
        assert isinstance(leaf, Compare)
        return replace(leaf, left=_expanded(leaf.left, names), right=_expanded(leaf.right, names))

    keys = [replace(key.part, expression=_expanded(key.part.expression, names)) for key in order]
    selection = Selection(
        tuple(item.part for item in head), having and map_leaves(having, expanded), (*keys,)
    )
    columns = [
        *(Placed(item.part.expression, item.offset) for item in head),
        *(Placed(key.expression, typed.offset) for key, typed in zip(keys, order, strict=True)),
    ]
    for place, column in enumerate(columns):
        if isinstance(column.part, Constant | Literal):
            hint = HOW_TO_START if place < len(head) else "sort by an item of the head"
            raise MistakeError(
                f"{unparse(column.part)} is no variable, property or name given by 'as'; {hint}",
                column.offset,
            )
    columns += [Placed(side, test.offset) for test in selection.tests for side in (test.left, test.right)]
    _check(columns, selection, formula)
    variables = variables_in(*selection.entities, *selection.keys, *selection.derived)
    is_plain = not (selection.values or selection.derived)
    return Query(variables, formula, selection=None if is_plain else selection)


def _names(head: Sequence[Placed[Item]]) -> dict[str, Expression]:
    """What each value in the head is called."""
    named: dict[object, Expression] = {}
    for item in head:
        expression = item.part.expression
        is_variable = isinstance(expression, Variable)
        if (key := expression if is_variable else item.part.name) in named:
            what = f"the answer variable {unparse(expression)}" if is_variable else quote(item.part.name)
            raise MistakeError(f"{what} is listed twice", item.offset)
        named[key] = expression
    return {name: expression for name, expression in named.items() if isinstance(name, str)}


def _expanded(expression: Expression, names: Mapping[str, Expression]) -> Expression:
    """With what the names stand for. Quoted text is a name only if that name cannot be written bare."""
    match expression:
        case Constant(name) if name in names:
            return names[name]
        case Literal(str() as name) if name in names and quote(name) != name:
            return names[name]
        case _:
            return bounded(map_operands(expression, lambda operand: _expanded(operand, names)))


def _check(columns: Iterable[Placed[Expression]], selection: Selection, formula: Formula) -> None:
    free, keys = free_variables(formula), selection.keys
    for column in columns:
        if stray := [each for each in variables_in(column.part) if each not in free]:
            problem = f"the answer variable {unparse(stray[0])} does not occur free in the formula"
            raise MistakeError(problem, column.offset)
        if not _is_settled(column.part, keys):
            hint = "put it in the head as an item of its own, or inside an aggregate"
            raise MistakeError(f"{unparse(column.part)} may differ within one row: {hint}", column.offset)
    for aggregate in selection.aggregates:
        if any(isinstance(part, Aggregate) for part in parts(aggregate.argument)):
            raise MistakeError("an aggregate cannot hold another", aggregate.offset)
        if aggregate.function is Function.EXPECTED:
            if not isinstance(aggregate.argument, Variable):
                raise MistakeError("expected takes one variable, as in expected(?x)", aggregate.offset)
            if loose := [each for each in variables_in(*keys) if each not in (*keys, aggregate.argument)]:
                problem = f"{unparse(aggregate)} cannot be grouped by a property of {unparse(loose[0])} alone"
                raise MistakeError(f"{problem}: add {unparse(loose[0])} to the head", aggregate.offset)


def _is_settled(expression: Expression, keys: Sequence[Expression]) -> bool:
    """Whether the answers that agree in the keys agree in the expression."""
    if expression in keys or isinstance(expression, Aggregate):
        return True
    return not isinstance(expression, Variable) and all(
        _is_settled(each, keys) for each in operands(expression)
    )
