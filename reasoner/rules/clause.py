"""The logical form of a rule, apart from anything that was measured or fitted.

Variables are numbers and constants are identifiers. Different variables stand for different
entities, and for none that the clause names, so a path never visits an entity twice.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from reasoner.errors import InputError
from reasoner.graph.paths import Body, Context

Term = int | str
X, Y = 0, 1
LETTERS = "XYABCDEFGHIJ"
"""How variables are written."""
LONGEST_BODY = 10


class Literal(NamedTuple):
    """A relation over two terms, or an entity type over one."""

    predicate: str
    terms: tuple[Term, ...]


class Clause(NamedTuple):
    """`head <= body`. The head's variables are X and Y, in that order."""

    head: Literal
    """What the rule concludes: a relation over two terms."""
    body: tuple[Literal, ...]
    """The relations and types that must all hold."""
    context: Context | None = None
    """The context types that the head's terms must have, or None for any."""

    @property
    def atoms(self) -> tuple[Literal, ...]:
        """The body, and the context as type atoms. These also admit an entity of another context type."""
        typed = zip(self.context or (), self.head.terms, strict=False)
        return (*self.body, *(Literal(name, (end,)) for name, end in typed if name is not None))

    @property
    def constants(self) -> list[str]:
        """The identifiers of the entities that the clause names, each once."""
        terms = (term for literal in (self.head, *self.body) for term in literal.terms)
        return list(dict.fromkeys(term for term in terms if isinstance(term, str)))


def chain(relation: str, body: Body) -> Clause:
    """The clause whose body leads from X through A, B, … to Y."""
    stops = (X, *range(2, len(body) + 1), Y)
    return Clause(
        _link(relation, False, X, Y),
        tuple([_link(*link, stops[i], stops[i + 1]) for i, link in enumerate(body)]),
    )


@lru_cache(maxsize=1 << 14)
def _link(relation: str, backwards: bool, start: int, end: int) -> Literal:
    return Literal(relation, (end, start) if backwards else (start, end))


def checked(head: Literal, body: Sequence[Literal]) -> Clause:
    """A clause from outside, with its literals and variables in the order of a mined one."""
    if len(head.terms) != 2:
        raise InputError("the head of a rule is a relation, with two arguments")
    if len(body) > LONGEST_BODY:
        raise InputError(f"a rule has at most {LONGEST_BODY} atoms in its body")
    if head in body:
        raise InputError("the rule is a tautology: its head is in its body")
    if any(len(set(each.terms)) < len(each.terms) or not _variables([each]) for each in (head, *body)):
        raise InputError("each atom of a rule needs a variable, and its two arguments must differ")
    if body and not set(_variables([head])) <= set(_variables(body)):
        raise InputError("each variable of the head must occur in the body")
    if not body and len(_variables([head])) == 2:
        raise InputError("a rule with an empty body needs a constant in its head")

    ordered: list[Literal] = []
    waiting = list(dict.fromkeys(body))
    while waiting:
        reached = {_variables([head])[0], *_variables(ordered)}
        ordered.append(min(waiting, key=lambda each: (len(each.terms) == 1, reached.isdisjoint(each.terms))))
        waiting.remove(ordered[-1])
    inner = [term for term in _variables(ordered) if term not in head.terms]
    if len(inner) + 2 > len(LETTERS):
        raise InputError(f"a rule has at most {len(LETTERS)} variables")
    numbers = {term: number for number, term in enumerate((*head.terms, *inner))}
    head, *ordered = (
        Literal(predicate, tuple(term if isinstance(term, str) else numbers[term] for term in terms))
        for predicate, terms in (head, *ordered)
    )
    return Clause(head, tuple(ordered))


def _variables(literals: Iterable[Literal]) -> list[Term]:
    return list(dict.fromkeys(term for each in literals for term in each.terms if isinstance(term, int)))
