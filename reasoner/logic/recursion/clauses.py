"""A derived relation, read from one end, as Horn clauses. Its truth is the maximum over them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from math import prod
from typing import NamedTuple

from reasoner.errors import QueryError
from reasoner.grammar.expression import Term, Variable
from reasoner.grammar.formula import (
    And,
    Atom,
    Exists,
    Formula,
    HasType,
    Leaf,
    Not,
    Or,
    Program,
    Repeat,
    predicate,
    substituted,
)
from reasoner.grammar.printing import quote

MAX_CLAUSES = 1_000
_SOURCE, _MIDDLE, _TARGET = map(Variable, ("<source>", "<middle>", "<target>"))  # No query can name these.

Literal = Leaf | Not


class Reading(NamedTuple):
    """A relation or its closure, read one way. A type is read as a relation from entity 0 to its members."""

    name: str
    repeat: Repeat | None = None
    backwards: bool = False

    def __str__(self) -> str:
        return f"{quote(self.name)}{self.repeat or ''}"

    @classmethod
    def of(cls, leaf: Atom | HasType, backwards: bool = False) -> "Reading":
        return cls(leaf.relation, leaf.repeat, backwards) if isinstance(leaf, Atom) else cls(leaf.type)

    @property
    def inverse(self) -> "Reading":
        return self._replace(backwards=not self.backwards)

    def atom(self, source: Term, target: Term) -> Atom:
        head, tail = (target, source) if self.backwards else (source, target)
        return Atom(self.name, head, tail, repeat=self.repeat)


@dataclass(frozen=True)
class Clause:
    """It leads from the source to the target where all its literals hold. Other variables are existential."""

    source: Variable | None
    target: Variable
    literals: tuple[Literal, ...]


def clauses_of(reading: Reading, program: Program) -> list[Clause]:
    if reading.repeat:
        return _walks(reading, reading.repeat, program)
    definition = program.definitions[reading.name]
    *given, target = definition.variables[:: -1 if reading.backwards else 1]
    clauses = [Clause(given[0] if given else None, target, each) for each in disjuncts(definition.formula)]
    return _linearised(reading, clauses, program)


def disjuncts(formula: Formula) -> list[tuple[Literal, ...]]:
    """The disjunctive normal form. It keeps truth values, since every t-norm distributes over the maximum."""
    match formula:
        case Exists(_, body):
            return disjuncts(body)
        case Or(operands):
            return [each for operand in operands for each in disjuncts(operand)]
        case And(operands):
            parts = list(map(disjuncts, operands))
            if prod(map(len, parts)) > MAX_CLAUSES:
                raise QueryError(f"a definition has more alternatives than the limit of {MAX_CLAUSES:,}")
            return [sum(choice, ()) for choice in product(*parts)]
        case _:
            return [(formula,)]


def recurses(reading: Reading, literal: Literal, program: Program) -> bool:
    """Whether a literal in the clauses of a reading may depend on that reading in turn."""
    if isinstance(literal, Not):
        return False
    if reading.name in program.components:
        return predicate(literal) in program.components[reading.name]
    return isinstance(literal, Atom) and literal.relation == reading.name and literal.repeat is not None


def _walks(reading: Reading, steps: Repeat, program: Program) -> list[Clause]:
    """A walk ends where it is, or takes one step and goes on with one fewer."""
    ending = [Clause(_SOURCE, _SOURCE, ())] * (steps.least == 0)
    if steps.most == 0:
        return ending
    fewer = Repeat(max(0, steps.least - 1), steps.most and steps.most - 1)
    first = reading._replace(repeat=None).atom(_SOURCE, _MIDDLE)
    step: Formula = first
    if reading.name not in program.components and (body := program.definitions.get(reading.name)):
        step = substituted(body.formula, dict(zip(body.variables, (first.head, first.tail), strict=True)))
    onwards = reading._replace(repeat=fewer).atom(_MIDDLE, _TARGET)
    return ending + [Clause(_SOURCE, _TARGET, (*each, onwards)) for each in disjuncts(step)]


def _linearised(reading: Reading, clauses: Sequence[Clause], program: Program) -> list[Clause]:
    """If the only recursion is `p(a, x) and p(x, b)`, the same relation with one step in place of the first.

    As written, it would need the row of every entity on the way.
    """
    steps = [each for each in clauses if not any(recurses(reading, part, program) for part in each.literals)]
    match [each for each in clauses if each not in steps]:
        case [Clause(Variable() as source, target, (Atom(_, head, tail), Atom()) as literals)]:
            middle = tail if head in (source, target) else head
            is_inner = isinstance(middle, Variable) and middle not in (source, target)
            if is_inner and {*literals} == {reading.atom(source, middle), reading.atom(middle, target)}:
                first = Or(tuple(substituted(And(each.literals), {target: _MIDDLE}) for each in steps))
                longer = disjuncts(And((first, reading.atom(_MIDDLE, target))))
                return [*steps, *(Clause(source, target, each) for each in longer)]
    return list(clauses)
