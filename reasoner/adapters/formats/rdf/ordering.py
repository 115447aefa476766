"""The order of Turtle's statements, which the grammar leaves open and blank nodes are numbered by.

What is inside `[...]` or `(...)` comes before the whole list that the brackets stand in. Workspaces
store the names of blank nodes, so this order must never change.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import pairwise

from reasoner.adapters.formats.rdf.terms import BASE, RDF, Blank, Statement
from reasoner.adapters.formats.rdf.turtle import TOKEN

_FIRST, _REST = f"{RDF}first", f"{RDF}rest"
_COMMA = f"{BASE}#,"
_GENERATED = "[0-9a-f]{24,32}"
"""The name that pyoxigraph makes up for a `[...]` or for a cell of a `(...)`."""


def innermost_first(
    statements: list[Statement], text: str, parse: Callable[[str], list[Statement]]
) -> list[Statement]:
    """The `statements` that `parse` gives for a text, put in order."""
    written = set(re.findall(f"_:({_GENERATED})", text))

    def is_bracket(term: object) -> bool:
        return type(term) is Blank and term.name not in written and bool(re.fullmatch(_GENERATED, term.name))

    if not any(is_bracket(value) for _, _, value in statements):
        return statements
    # A parser gives the same for `:p :a, :b` as for `:p :a ; :p :b`, unless the comma is made an object.
    marked = parse(TOKEN.sub(lambda token: f", <{_COMMA}> ," if token["comma"] else token[0], text))
    nested = {value for _, _, value in marked if is_bracket(value)}
    inside: dict[object, list[Statement]] = defaultdict(list)
    for statement in marked:
        inside[statement[0] if statement[0] in nested else None].append(statement)

    def ordered(block: list[Statement]) -> Iterator[Statement]:
        for listed in _lists(block):
            while is_bracket(listed[0][0]) and listed[-1][1] == _REST and listed[-1][2] in inside:
                listed += sorted(inside.pop(listed[-1][2]), key=_is_rest)
            for _, _, value in listed:
                if value in inside:
                    yield from ordered(inside.pop(value))
            yield from (each for each in listed if each[2] != _COMMA)

    return list(ordered(inside.pop(None, [])))


def _lists(block: list[Statement]) -> Iterator[list[Statement]]:
    """Each run of objects with commas between them, and each first cell of a collection."""
    lists = [[each] for each in block[:1]]
    for before, statement in pairwise(block):
        is_cell = isinstance(before[0], Blank) and before[0] == statement[0]
        if _COMMA in (before[2], statement[2]) or (is_cell and {before[1], statement[1]} == {_FIRST, _REST}):
            lists[-1].append(statement)
        else:
            lists.append([statement])
    return (sorted(each, key=_is_rest) for each in lists)


def _is_rest(statement: Statement) -> bool:
    return statement[1] == _REST
