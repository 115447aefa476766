"""A derived relation, read from one end, as Horn clauses. Its truth is the maximum over them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from math import prod
from typing import NamedTuple

from reasoner.errors import QueryError
from reasoner.grammar.expression import Constant, Term, Variable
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
    free_variables,
    predicate,
    substituted,
    terms,
)
from reasoner.grammar.printing import quote

MAX_CLAUSES = 1_000
_HERE, _THERE = Variable("<here>"), Variable("<there>")  # No query can name these.

Literal = Leaf | Not


class Reading(NamedTuple):
    """A relation or its closure, read one way. A type is read as a relation from entity 0 to its members."""

    name: str
    repeat: Repeat | None = None
    backwards: bool = False
    loops: bool = False
    """For a left-linear definition: just the steps that it may repeat after its first."""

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
    then: Reading | None = None
    """What it goes on with from the target, in place of ending there."""


def clauses_of(reading: Reading, program: Program) -> list[Clause]:
    if reading.repeat:
        return _walks(reading, reading.repeat, program)
    definition = program.definitions[reading.name]
    *given, target = definition.variables[:: -1 if reading.backwards else 1]
    clauses = [Clause(given[0] if given else None, target, each) for each in disjuncts(definition.formula)]
    return _without_left_recursion(reading, clauses, program)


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
    return not isinstance(literal, Not) and predicate(literal) in program.components.get(reading.name, ())


def _walks(reading: Reading, steps: Repeat, program: Program) -> list[Clause]:
    """A walk ends where it is, or takes one step and goes on with one fewer."""
    ending, once = [Clause(_HERE, _HERE, ())] * (steps.least == 0), reading._replace(repeat=None)
    if steps.most == 0:
        return ending
    step: Formula = (atom := once.atom(_HERE, _THERE))
    if reading.name not in program.components and (body := program.definitions.get(reading.name)):
        step = substituted(body.formula, dict(zip(body.variables, terms(atom), strict=True)))
    fewer = reading._replace(repeat=Repeat(max(0, steps.least - 1), steps.most and steps.most - 1))
    return ending + [Clause(_HERE, _THERE, each, fewer) for each in disjuncts(step)]


def _without_left_recursion(reading: Reading, clauses: Sequence[Clause], program: Program) -> list[Clause]:
    """Make `p = first | p step` into `first step*`, which needs no calls, if that is all its recursion."""

    def is_flat(literals: Sequence[Literal]) -> bool:
        return not any(recurses(reading, each, program) for each in literals)

    firsts, steps = [each for each in clauses if is_flat(each.literals)], list[Clause]()
    for clause in (each for each in clauses if each not in firsts):
        if (step := _after_itself(reading, clause)) is None:
            return list(clauses)
        if is_flat(step.literals):
            steps.append(step)
        elif step.source and step.literals == (reading.atom(step.source, step.target),):
            steps += firsts  # `p p` adds no more than `p first` does, and would need every row on the way.
        else:
            return list(clauses)
    loops = reading._replace(loops=True)
    ending = [Clause(each.source, each.source, ()) for each in steps[:1] if each.source and reading.loops]
    return ending + [
        replace(each, then=loops if steps else None) for each in (steps if reading.loops else firsts)
    ]


def _after_itself(reading: Reading, clause: Clause) -> Clause | None:
    """The rest of a clause that begins `p(source, middle)` and has no more use for its source."""
    source = clause.source
    uses = [each for each in clause.literals if source in free_variables(each)]
    if source is None or len(uses) != 1 or not isinstance(first := uses[0], Atom):
        return None
    middle = first.head if reading.backwards else first.tail
    if (
        first != reading.atom(source, middle)
        or isinstance(middle, Constant)
        or middle in (source, clause.target)
    ):
        return None
    (rest,) = disjuncts(
        substituted(And(tuple(each for each in clause.literals if each is not first)), {middle: source})
    )
    return replace(clause, literals=rest)
