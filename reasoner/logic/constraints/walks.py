"""Recursive definitions that are walks, said with closures.

Recursion is evaluated from an end that is known, but the delta of a closure starts from the new fact in the
middle. So `?x : ancestor(?x, ?x)` need not try every entity for each fact.
"""

from collections.abc import Sequence
from dataclasses import replace

from reasoner.grammar.expression import Variable
from reasoner.grammar.formula import (
    And,
    Atom,
    Equal,
    Formula,
    Not,
    Or,
    Program,
    Query,
    Repeat,
    free_variables,
    predicate,
    projected,
    substituted,
)
from reasoner.logic.recursion.clauses import disjuncts

_START, _END = _ENDS = Variable("<start>"), Variable("<end>")


def with_closures(program: Program) -> Program:
    """`p = base | before p | p after` becomes `before* base after*`, and `base | p p` is `base base*`."""
    definitions, components = dict(program.definitions), dict(program.components)
    for name, component in program.components.items():
        if len(component) == 1 and (parts := _parts(name, definitions[name])):
            (head, tail), (before, bases, after) = definitions[name].variables, parts
            legs = _closure(before, head, _START, definitions), _closure(after, _END, tail, definitions)
            definitions[name] = projected(Query((), And((_union(bases).formula, *legs))), (head, tail))
            del components[name]
    return Program(definitions, components)


def _parts(name: str, definition: Query) -> tuple[list[Formula], list[Formula], list[Formula]] | None:
    """The steps before, the bases and the steps after, each from `_START` to `_END`, if it is a walk."""
    if len(definition.variables) != 2:
        return None
    head, tail = definition.variables
    before, bases, after, is_transitive = list[Formula](), list[Formula](), list[Formula](), False
    for clause in disjuncts(definition.formula):
        uses = [each for each in clause if not isinstance(each, Not) and predicate(each) == name]
        others = [each for each in clause if each not in uses]
        rest = others[0] if len(others) == 1 else And(tuple(others))
        inner = [each for each in free_variables(And(tuple(uses))) if each not in (head, tail)]
        if not uses:
            bases.append(substituted(rest, {head: _START, tail: _END}))
            continue
        if len(inner) != 1:
            return None
        left, right = Atom(name, head, inner[0]), Atom(name, inner[0], tail)
        if uses == [left] and others and head not in free_variables(rest):
            after.append(substituted(rest, {inner[0]: _START, tail: _END}))
        elif uses == [right] and others and tail not in free_variables(rest):
            before.append(substituted(rest, {head: _START, inner[0]: _END}))
        elif {*clause} == {left, right}:
            is_transitive = True
        else:
            return None
    if not bases or (is_transitive and (before or after)):
        return None
    return before, bases, bases if is_transitive else after


def _closure(
    steps: Sequence[Formula], start: Variable, end: Variable, definitions: dict[str, Query]
) -> Formula:
    """Any number of the steps. Unless they are just one relation, their union is added to the definitions."""
    match steps:
        case []:
            return Equal(start, end)
        case [Atom(repeat=None) as step] if {step.head, step.tail} == {*_ENDS}:
            return substituted(replace(step, repeat=Repeat(0)), {_START: start, _END: end})
    definitions[name := f"\0step {len(definitions)}"] = _union(steps)
    return Atom(name, start, end, repeat=Repeat(0))


def _union(formulas: Sequence[Formula]) -> Query:
    closed = tuple(projected(Query((), each), _ENDS).formula for each in formulas)
    return Query(_ENDS, closed[0] if len(closed) == 1 else Or(closed))
