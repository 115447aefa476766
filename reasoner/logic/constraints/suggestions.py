"""Constraints that the stored facts nearly obey, ready to be adopted."""

import re
import shlex
from collections import Counter
from collections.abc import Container, Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import count, permutations
from typing import TYPE_CHECKING, Any

from reasoner.grammar import parse, quote
from reasoner.grammar.expression import Variable
from reasoner.grammar.formula import And, Exists, Query, children, conjuncts, free_variables, substituted
from reasoner.graph import Graph

if TYPE_CHECKING:
    from reasoner.logic.constraints.regularities import Kind, Regularity

_FORMS = {
    "functional": ("?x : {0}(?x, ?a) and {0}(?x, ?b) and ?a != ?b", "{0} has one tail for each head"),
    "inverse functional": ("?x : {0}(?a, ?x) and {0}(?b, ?x) and ?a != ?b", "{0} has one head for each tail"),
    "irreflexive": ("?x : {0}(?x, ?x)", "{0} joins nothing to itself"),
    "acyclic": ("?x : {0}+(?x, ?x)", "{0} has no cycle"),
    "disjoint": ("?x : {0}(?x) and {1}(?x)", "nothing is both {0} and {1}"),
}
"""For each kind, the query that finds its exceptions, and what it says."""
_VARIABLES = tuple(map(Variable, "xab"))


@dataclass(frozen=True)
class Suggestion:
    """A constraint that the stored facts obey, or nearly. `define(name, query, forbid=True)` adopts it."""

    name: str
    """A name that no definition or constraint has."""
    query: str
    """The query, whose answers are the exceptions."""
    kind: "Kind"
    """functional, inverse functional, irreflexive, acyclic or disjoint."""
    claim: str
    """What it says, in words."""
    support: int
    """How many entities it speaks of: the relation's heads, or its tails, or the smaller type's members."""
    exceptions: tuple[str, ...] = field(repr=False)
    """The identifiers of those that break it."""

    @property
    def command(self) -> str:
        """The line that adopts it, quoted for a POSIX shell."""
        return shlex.join(["reasoner", "define", "--forbid", self.name, self.query])

    def to_json(self) -> dict[str, Any]:
        """Return a dictionary of the fields and `command`."""
        return {**vars(self), "exceptions": list(self.exceptions), "command": self.command}


def suggestions(
    graph: Graph, saved: Iterable[Query], taken: Container[str], hidden: Container[str]
) -> Iterator[Suggestion]:
    """The likeliest first, but the kinds take turns, so that none crowds out the others.

    Args:
        graph: The facts and types.
        saved: The resolved constraints that need not be suggested.
        taken: Names that are not free.
        hidden: The relations and types that no query can name, since a definition has their name.
    """
    from reasoner.logic.constraints.regularities import regularities

    adopted, named = set(map(_shape, saved)) - {None}, set[str]()
    for found in _in_turns(regularities(graph)):
        kinds = [found.kind, *["acyclic"] * (found.kind == "irreflexive")]  # With those that imply it.
        queries = [_FORMS[kind][0].format(*map(quote, found.about)) for kind in kinds]
        if any(each in hidden for each in found.about) or any(
            _shape(parse(each)) in adopted for each in queries
        ):
            continue
        labels = (graph.types if found.kind == "disjoint" else graph.relations).labels
        words = [labels.get(each, each) for each in found.about]
        named.add(
            name := next(
                each for each in _names(words, found.kind) if each not in taken and each not in named
            )
        )
        exceptions = tuple(graph.entities.ids[each] for each in found.exceptions.tolist())
        claim = _FORMS[found.kind][1].format(*map(quote, words))
        yield Suggestion(name, queries[0], found.kind, claim, found.support, exceptions)


def _in_turns(ranked: Iterable["Regularity"]) -> list["Regularity"]:
    seen = Counter[str]()

    def turn(found: "Regularity") -> int:
        seen[kind := found.kind.removeprefix("inverse ")] += 1
        return seen[kind]

    return sorted(ranked, key=turn)


def _names(words: Iterable[str], kind: str) -> Iterator[str]:
    """Of a path or an IRI, only the last part is taken."""
    lasts = (re.split("[/#]", word.rstrip("/#"))[-1] for word in words)
    yield (stem := "_".join(re.findall(r"[^\W_]+", " ".join([*lasts, kind]))))
    yield from (f"{stem}_{number}" for number in count(2))


def _shape(query: Query) -> Hashable | None:
    """What small conjunctions share if they differ only in their heads, their order and their variables."""
    formula = query.formula
    while isinstance(formula, Exists):
        formula = formula.body
    parts = tuple(conjuncts(formula, ()))
    variables = free_variables(And(parts))
    if any(map(children, parts)) or len(variables) > len(_VARIABLES):
        return None
    if query.selection and query.selection.having:
        return None
    return frozenset(
        frozenset(substituted(part, dict(zip(variables, names, strict=True))) for part in parts)
        for names in permutations(_VARIABLES, len(variables))
    )
