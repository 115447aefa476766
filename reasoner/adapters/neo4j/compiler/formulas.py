"""From a formula to the clauses whose rows are its classical answers.

A part of the formula whose terms are all bound is a *condition*, and becomes a boolean expression.
Otherwise one conjunct at a time *binds* terms, the most selective first, and each condition is
tested as soon as it can be. Negation never binds: a variable that nothing else binds ranges over
all entities. Every atom has a `MATCH` of its own, since one `MATCH` never uses a relationship twice.
"""

from collections.abc import Iterable, Sequence
from typing import assert_never

from reasoner.adapters.neo4j.compiler.expressions import Expressions
from reasoner.adapters.neo4j.compiler.scope import Scope, block
from reasoner.adapters.neo4j.compiler.walks import Reach, anchored, anchored_in
from reasoner.adapters.neo4j.layout import escape
from reasoner.grammar.expression import Constant, Term, Variable
from reasoner.grammar.formula import (
    And,
    Atom,
    Compare,
    Equal,
    Exists,
    Formula,
    HasType,
    Not,
    Or,
    Repeat,
    children,
    conjuncts,
    free_variables,
    implied_facts,
    leaves,
    terms,
    unbound,
)

Carried = Term | Reach
"""What a row holds: the node of a term, or the list of the nodes that a closure reaches from a constant."""


class Formulas:
    def __init__(self, scope: Scope, expressions: Expressions | None = None):
        self._scope, self._expressions = scope, expressions or Expressions(scope)

    def preamble(self, formula: Formula) -> tuple[list[str], list[Carried]]:
        """The clauses that bind what depends on no variable, and what that is."""
        scope, constants, reaches = self._scope, constants_of(formula), anchored_in(formula)
        clauses = list(map(scope.locate, constants))
        for reach in reaches:
            end = scope.fresh("n")
            clauses.append(self._walk(reach, end, f"collect({end}) AS {scope.name(reach)}"))
        return clauses, [*constants, *reaches]

    def truth(self, formula: Formula) -> str:
        """A condition that is never null."""
        condition = self.condition(formula)
        return f"coalesce({condition}, false)" if _may_be_null(formula) else condition

    def condition(self, formula: Formula) -> str:
        """A boolean expression for a formula whose free terms are bound. Null stands for false."""
        match formula:
            case HasType(label, entity):
                return f"{self._scope.name(entity)}:{escape(label)}"
            case Equal(left, right, negated):
                return f"{self._scope.name(left)} {'<>' if negated else '='} {self._scope.name(right)}"
            case And(operands):
                return f"({' AND '.join(map(self.condition, operands))})"
            case Or(operands):
                return f"({' OR '.join(map(self.condition, operands))})"
            case Not(operand):
                return f"NOT ({self.truth(operand)})"
            case Atom() if reach := anchored(formula):
                return f"{self._scope.name(reach.target)} IN {self._scope.name(reach)}"
            case Atom(repeat=Repeat()):
                end, tail = self._scope.fresh("n"), self._scope.name(formula.tail)
                clauses = Reach(formula, backwards=False).search(self._scope, end)
                return f"EXISTS {block([*clauses, f'WHERE {end} = {tail}', 'RETURN true'])}"
            case Atom():
                return f"EXISTS {{ {self._scope.match(formula)[1]} }}"
            case Compare():
                test = self._expressions.comparison(formula)
                return f"EXISTS {block([test, 'RETURN true'])}" if implied_facts(formula) else test
            case Exists():
                clauses = self.search(formula, _free(formula), (), opened=True)
                return f"EXISTS {block([*clauses, 'RETURN true'])}"
            case _:
                assert_never(formula)

    def search(
        self, formula: Formula, given: Sequence[Carried], wanted: Sequence[Term], opened: bool = False
    ) -> list[str]:
        """Clauses whose rows are the values of `wanted` for which the formula holds, given some terms.

        With `opened`, a leading quantifier is searched here and not in a subquery.
        """
        while opened and isinstance(formula, Exists):
            formula = formula.body
        clauses: list[str] = []
        bound, pending = list(given), [formula]
        while True:
            pending = [part for each in pending for part in conjuncts(each, bound)]
            implied = {fact for each in pending for fact in implied_facts(each)}
            pending = [each for each in pending if each not in implied]
            ready = [each for each in pending if not unbound(each, bound)]
            pending = [each for each in pending if unbound(each, bound)]
            if ready:
                tests = "\n  AND ".join(map(self.condition, ready))
                clauses.append(f"WITH {self._scope.listed(bound)} WHERE {tests}")
            if not pending:
                break
            # Forgetting what is no longer needed keeps a chain's rows at one for each entity, not each path.
            needed = {*wanted, *(term for each in pending for term in _free(each))}
            if any(isinstance(term, Variable) for term in {*bound} - needed - {*given}):
                bound = [term for term in bound if term in needed]
                clauses = self._distinct(clauses, given, bound)
            clauses.append(self._bind(pending, bound, wanted))
        return clauses + [self._scope.scan(term) for term in wanted if term not in bound]

    def _distinct(self, clauses: list[str], given: Sequence[Carried], kept: Sequence[Carried]) -> list[str]:
        """The clauses, with one row for each binding of what is kept."""
        listed = self._scope.listed
        if not any(isinstance(each, Reach) for each in kept):
            return [*clauses, f"WITH DISTINCT {listed(kept)}"]
        # The server would count a list's memory again for each distinct row, so lists stay outside.
        found = listed(each for each in kept if each not in given)
        return [f"CALL {block([f'WITH {listed(given)}', *clauses, f'RETURN DISTINCT {found}'])}"]

    def _bind(self, pending: list[Formula], bound: list[Carried], wanted: Sequence[Term]) -> str:
        """A clause that binds more terms. They join `bound`, and what it settles leaves `pending`."""
        binders = (binder for each in pending for binder in _binders(each, bound))
        best = min(binders, key=lambda each: _cost(each, bound))
        new: list[Term] = [*unbound(best, bound)]
        match best:
            case Atom() if reach := anchored(best):
                clause = f"UNWIND {self._scope.name(reach)} AS {self._scope.name(reach.target)}"
            case Atom(_, head, tail, repeat=Repeat()) if head in bound or tail in bound:
                end = self._scope.name(new[0])
                clause = self._walk(Reach(best, backwards=tail in bound), end, end)
            case Atom(repeat=None):
                _, clause = self._scope.match(best, new)
            case Compare() if _binds(best, bound):
                clause = self._expressions.comparison(best, new)
            case HasType(label, entity):
                among = f"&({self._scope.view.nodes})" if self._scope.view.node_labels else ""
                clause = f"MATCH ({self._scope.name(entity)}:{escape(label)}{among})"
            case Equal(left, right, negated=False) if left in bound or right in bound:
                known, other = map(self._scope.name, (left if left in bound else right, new[0]))
                clause = f"WITH {self._scope.listed(bound)}, {known} AS {other}"
            case Or(branches):
                later = {*wanted, *(term for each in pending if each is not best for term in _free(each))}
                new = [term for term in new if term in later]
                clause = self._union(branches, [term for term in _free(best) if term in bound], new)
            case _:
                bound.append(new[0])
                return self._scope.scan(new[0])
        if best in pending:
            pending.remove(best)
        bound += new
        return clause

    def _walk(self, reach: Reach, end: str, returned: str) -> str:
        clauses = reach.search(self._scope, end)
        return f"CALL {block([f'WITH {self._scope.name(reach.source)}', *clauses, f'RETURN {returned}'])}"

    def _union(self, branches: Iterable[Formula], given: Sequence[Carried], wanted: Sequence[Term]) -> str:
        clauses: list[str] = []
        returned = f"RETURN {self._scope.listed(wanted)}"
        # `CALL (x) {` would need Neo4j 5.23.
        imported = [f"WITH {self._scope.listed(given)}"] if given else []
        for branch in branches:
            clauses += ["UNION", *imported, *self.search(branch, given, wanted), returned]
        return f"CALL {block(clauses[1:])}"


def constants_of(formula: Formula) -> list[Constant]:
    found = (term for leaf in leaves(formula) for term in terms(leaf) if isinstance(term, Constant))
    return list(dict.fromkeys(found))


def _binds(test: Compare, bound: Sequence[Carried]) -> bool:
    """Whether a comparison reads one fact, whose `MATCH` binds all that is still unbound."""
    facts = implied_facts(test)
    return len(facts) == 1 and {*unbound(test, bound)} <= {*terms(facts[0])}


def _binders(formula: Formula, bound: Sequence[Carried]) -> list[Formula]:
    """A conjunct, and the facts that can bind in its place."""
    return [formula, *(fact for fact in implied_facts(formula) if unbound(fact, bound))]


def _cost(formula: Formula, bound: Sequence[Carried]) -> int:
    """A rank of how many rows a conjunct may give if it is the next to bind its terms."""
    known = [term for term in _free(formula) if term in bound]
    joined = any(isinstance(term, Variable) for term in known)
    match formula:
        case Equal(negated=False) if known:
            return 0
        case Compare() if _binds(formula, bound):
            return _cost(implied_facts(formula)[0], bound)
        case Atom(repeat=None) if known:
            return 1 if joined else 3
        case Atom() if known:
            return 2 if joined else 4
        case Or() if known and all(_grounds(formula, term) for term in unbound(formula, bound)):
            return 2 if joined else 4
        case HasType():
            return 5
        case Atom(repeat=None):
            return 6
        case Atom() | Or():
            return 7
        case _:
            return 8


def _grounds(formula: Formula, term: Term) -> bool:
    """Whether a formula holds only for values of a term that some stored fact or type names."""
    match formula:
        case Atom() | HasType():
            return term in terms(formula)
        case Compare():
            return any(term in terms(fact) for fact in implied_facts(formula))
        case And(operands):
            return any(_grounds(operand, term) for operand in operands)
        case Or(operands):
            return all(_grounds(operand, term) for operand in operands)
        case Exists(_, body):
            return _grounds(body, term)
        case _:
            return False


def _may_be_null(formula: Formula) -> bool:
    if isinstance(formula, And | Or):
        return any(map(_may_be_null, children(formula)))
    return isinstance(formula, Compare) and not implied_facts(formula)


def _free(formula: Formula) -> list[Carried]:
    return [*constants_of(formula), *anchored_in(formula), *free_variables(formula)]
