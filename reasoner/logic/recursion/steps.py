"""From a clause to the steps that evaluate it, starting from what is given: sideways information passing."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from reasoner.grammar.expression import Constant, Term, Variable
from reasoner.grammar.formula import (
    Atom,
    Compare,
    Equal,
    HasType,
    Not,
    Program,
    free_variables,
    implied_facts,
    terms,
    unbound,
)
from reasoner.logic.recursion.clauses import Clause, Literal, Reading, clauses_of, disjuncts, recurses


@dataclass(frozen=True, eq=False)
class Test:
    literal: HasType | Equal | Compare


@dataclass(frozen=True, eq=False)
class Refute:
    literal: Not
    procedure: "Procedure"
    """Evaluates what is negated."""


@dataclass(frozen=True, eq=False)
class Hop:
    literal: Atom | HasType
    reading: Reading
    source: Term | None
    target: Term
    binds: bool
    """Whether it finds the target. Otherwise it checks one that is bound."""


class Follow(Hop):
    """Along a stored relation, which may be predicted too."""


class Consult(Hop):
    """Along a derived relation that can be finished first."""


class Call(Hop):
    """Along a relation of the same recursion. The rule goes on with each answer as it is found."""


@dataclass(frozen=True, eq=False)
class Bind:
    """Give a variable the values that could meet a literal, which a later step tests, or else all values."""

    variable: Variable
    within: HasType | Hop | Term | None = None


@dataclass(frozen=True, eq=False)
class Forget:
    kept: tuple[Variable, ...]


@dataclass(frozen=True, eq=False)
class Jump:
    """A tail call, whose answers are the caller's own. So a walk keeps no row for the entities on its way."""

    reading: Reading
    source: Term | None


@dataclass(frozen=True, eq=False)
class Return:
    target: Variable | None


Step = Test | Refute | Follow | Consult | Call | Bind | Forget | Jump | Return
Rule = tuple[Step, ...]


@dataclass(frozen=True, eq=False)
class Procedure:
    given: tuple[Variable, ...]
    rules: tuple[Rule, ...]
    loop: Rule | None = None
    """Its only recursive rule, if that is one stored hop and a jump back."""


def compile_reading(reading: Reading, program: Program) -> Procedure:
    clauses = clauses_of(reading, program)
    given = tuple({each.source for each in clauses if each.source})
    compiler = _Compiler(program, lambda literal: recurses(reading, literal, program))
    rules = tuple(map(compiler.rule, clauses))
    match [rule for rule in rules if any(isinstance(step, Call | Jump) for step in rule)]:
        case [(Follow(source=Variable(), binds=True) as hop, Jump() as jump) as loop]:
            if (jump.reading, jump.source) == (reading, hop.target):
                return Procedure(given, rules, loop)
    return Procedure(given, rules)


class _Compiler(NamedTuple):
    program: Program
    recurses: Callable[[Literal], bool]

    def rule(self, clause: Clause) -> Rule:
        source, target, literals = clause.source, clause.target, clause.literals
        given = [source] if source else []
        if clause.then:
            return (*self._steps(literals, given, [target]), Jump(clause.then, target))
        uses = [each for each in literals if target in free_variables(each)]
        match uses:
            case [Atom() | HasType() as last] if self.recurses(last) and terms(last).count(target) == 1:
                start = next((each for each in terms(last) if each != target), None)
                rest, wanted = [each for each in literals if each is not last], unbound(last, [target])
                backwards = isinstance(last, Atom) and last.head == target
                return (*self._steps(rest, given, wanted), Jump(Reading.of(last, backwards), start))
        return (*self._steps(literals, given, [target]), Return(target))

    def _steps(
        self, literals: Sequence[Literal], given: Sequence[Variable], wanted: Sequence[Variable]
    ) -> Iterator[Step]:
        """Those that prove the literals, and leave the wanted variables bound."""
        pending, bound = list(literals), list(given)
        while pending:
            needed = {*wanted, *(variable for each in pending for variable in free_variables(each))}
            if not needed.issuperset(bound):
                bound = [each for each in bound if each in needed]
                yield Forget(tuple(bound))
            literal = min(pending, key=lambda each: self._urgency(each, bound))
            yield (step := self._step(literal, bound))
            if isinstance(step, Bind):
                bound.append(step.variable)
            else:
                bound += unbound(literal, bound)
                pending.remove(literal)
        yield from (Bind(variable) for variable in wanted if variable not in bound)

    def _urgency(self, literal: Literal, bound: Sequence[Variable]) -> tuple[int, bool]:
        """Tests come first, then hops from a variable, then hops from a constant, and last a scan."""
        is_costly = isinstance(literal, Not) or self.program.derives(literal)
        if not unbound(literal, bound):
            return 0, is_costly
        step = self._step(literal, bound)
        way = step.within if isinstance(step, Bind) else step
        if isinstance(way, Hop):
            return 2 + (not isinstance(way.source, Variable)), is_costly
        return 1 if isinstance(way, Term) else 4 + (way is None), is_costly

    def _step(self, literal: Literal, bound: Sequence[Variable]) -> Step:
        """The step that proves a literal, or else one that binds a variable that it needs."""
        new = unbound(literal, bound)
        match literal:
            case Atom() | HasType(defined=True) if hop := self._hop(literal, bound):
                return hop
            case Not(operand) if not new:
                given = free_variables(operand)
                rules = ((*self._steps(each, given, ()), Return(None)) for each in disjuncts(operand))
                return Refute(literal, Procedure(given, tuple(rules)))
            case HasType() | Equal() | Compare() if not new:
                return Test(literal)
            case HasType():
                return Bind(new[0], literal)
            case Equal(left, right, negated=False) if left != right and len(new) == 1:
                return Bind(new[0], right if left in new else left)
            case Compare():
                for hop in filter(None, (self._hop(fact, bound) for fact in implied_facts(literal))):
                    if hop.target in new:
                        return Bind(new[new.index(hop.target)], hop)
        return Bind(new[0])

    def _hop(self, literal: Atom | HasType, bound: Sequence[Variable]) -> Follow | Consult | Call | None:
        """It starts from a constant, or else from the end that was bound first."""
        ends = terms(literal)
        known = [
            each for each in (*(end for end in ends if isinstance(end, Constant)), *bound) if each in ends
        ]
        if isinstance(literal, Atom) and not known:
            return None
        source = known[0] if isinstance(literal, Atom) else None
        backwards = source is not None and source != ends[0]
        target = ends[0 if backwards else -1]
        kind = Call if self.recurses(literal) else Consult if self.program.derives(literal) else Follow
        return kind(literal, Reading.of(literal, backwards), source, target, target not in known)
