"""`head <= atom, atom` without quoting, where a name may hold brackets, commas and spaces.

Every atom has a variable at one end, which nearly always shows where its names stop. Where it does not, the
graph's names decide.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import product
from math import prod

from reasoner.errors import InputError
from reasoner.rules.clause import Clause, Literal, Term, checked
from reasoner.rules.io.names import Names

Readings = Sequence[Literal]
"""What one atom's text may mean."""

_JOINT = re.compile(r"(?<=\))(\s+<=(?:\s+|$)|,\s+|,(?=[^\s(),]+\([A-Z],))")
_JOINTS_IN_A_NAME = 3
_MOST_READINGS = 256


def atoms(text: str, variable: re.Pattern[str], names: Names) -> list[Readings]:
    """The head and then the body. The list is empty if the text is no rule."""
    parts = _JOINT.split(text)  # Atoms, with the joints between them.
    found: list[Readings] = []
    start = 0
    while start < len(parts) and parts[start]:
        readings, end = _atom_at(parts, start, variable, names)
        is_head = end < len(parts) and "<=" in parts[end]
        if not readings or is_head == bool(found):
            return []
        found.append(readings)
        start = end + 1
    return found


def clause_of(found: Sequence[Readings]) -> Clause:
    """The only choice of readings that makes a rule."""
    if not found:
        raise InputError("expected a rule such as head(X,Y) <= first(X,A), second(A,Y)")
    clauses, mistakes = set(), []
    for head, *body in product(*found) if prod(map(len, found)) <= _MOST_READINGS else ():
        try:
            clauses.add(checked(head, body))
        except InputError as error:
            mistakes.append(error)
    if len(clauses) == 1:
        return clauses.pop()
    if mistakes and not clauses:
        raise mistakes[0]
    raise InputError(
        "the rule is ambiguous, because its names hold commas or brackets: "
        "load it with a graph that has the names of only one reading, or put the names in double quotes"
    )


def _atom_at(
    parts: Sequence[str], start: int, variable: re.Pattern[str], names: Names
) -> tuple[Readings, int]:
    """An atom and the joint that ends it. Only a name that the graph has may reach over a joint."""
    ends = range(start + 1, len(parts) + 1, 2)[: 1 + _JOINTS_IN_A_NAME]
    for end in ends if names.relations else ():
        if known := list(filter(names.knows, _readings("".join(parts[start:end]), variable, names))):
            return known, end
    return list(_readings(parts[start], variable, names)), start + 1


def _readings(atom: str, variable: re.Pattern[str], names: Names) -> Iterator[Literal]:
    def term(text: str) -> Term:
        return int.from_bytes(text.strip().encode()) if variable.fullmatch(text.strip()) else text

    for count, bracket in enumerate(re.finditer(r"\(", atom) if atom.endswith(")") else ()):
        relation, inside = atom[: bracket.start()], atom[bracket.end() : -1]
        # Otherwise `r(Heat_(film),Y)` would also be an atom of the relation `r(Heat_`.
        if count and relation.count(")") != count and relation not in names.relations:
            continue
        for left, _, right in dict.fromkeys((inside.partition(","), inside.rpartition(","))):
            terms = term(left), term(right)
            if relation and left and right and int in map(type, terms):
                yield names.literal(relation, terms)
