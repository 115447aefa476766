"""From a formula to parameterised Cypher with the same classical answers.

A part of the formula whose terms are all bound is a *condition*, and becomes a boolean expression.
Otherwise one conjunct at a time *binds* terms, the most selective first, and each condition is
tested as soon as it can be. Negation never binds: a variable that nothing else binds ranges over
all entities. Every atom has a `MATCH` of its own, since one `MATCH` never uses a relationship twice.
"""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from textwrap import indent
from typing import Any, assert_never

from reasoner.adapters.neo4j.layout import View, escape, holds, splits_after
from reasoner.adapters.neo4j.nodes import Directory
from reasoner.grammar.expression import Constant, Term, Variable
from reasoner.grammar.formula import (
    And,
    Atom,
    Equal,
    Exists,
    Formula,
    HasType,
    Not,
    Or,
    Query,
    free_variables,
    leaves,
    terms,
)
from reasoner.graph import Split


@dataclass(frozen=True)
class Cypher:
    """A statement and its parameters. As a string, it is a script for cypher-shell."""

    text: str
    """The statement, which names each parameter as `$name`."""
    parameters: dict[str, Any]
    """The key of each entity that the query names, and in `hidden` the splits to leave out.

    Where a property names the relations, each atom's relation is here too.
    """

    def __str__(self) -> str:
        values = (
            f"{name}: {json.dumps(value, ensure_ascii=False)}" for name, value in self.parameters.items()
        )
        return f":param {{{', '.join(values)}}}\n{self.text};"


def compile_query(query: Query, up_to: Split, view: View, directory: Directory) -> Cypher:
    """The statement that answers a resolved query, with a column for each answer variable.

    It returns identifiers where the directory is empty, as all nodes are ours, and otherwise nodes.
    For a yes/no query it returns one boolean.
    """
    compiler = _Compiler(view, query.variables)
    parameters: dict[str, Any] = {"hidden": splits_after(up_to)}
    clauses, constants = [], _constants(query.formula)
    for constant in constants:
        name = compiler.name(constant)
        if key := directory.key(constant.name):
            clauses.append(f"MATCH ({name}:{escape(key.label)} {{{escape(key.property)}: ${name}}})")
            parameters[name] = key.value
        else:
            clauses.append(f"MATCH ({name}) WHERE elementId({name}) = ${name}")
            parameters[name] = directory.nodes[constant.name].element_id
    if query.variables:
        clauses += compiler.search(query.formula, constants, query.variables)
        names = map(compiler.name, query.variables)
        columns = names if directory.nodes else (f"{name}.id AS {name}" for name in names)
        clauses.append(f"RETURN DISTINCT {', '.join(columns)}")
    else:
        clauses.append(f"RETURN {compiler.condition(query.formula)} AS holds")
    return Cypher("\n".join(clauses), parameters | compiler.relations)


class _Compiler:
    def __init__(self, view: View, answers: Iterable[Variable]):
        self.relations: dict[str, str] = {}
        """The parameters that hold relations."""
        self._view = view
        self._names: dict[Term, str] = {}
        self._taken: set[str] = set()
        for variable in answers:
            self.name(variable)

    def name(self, term: Term) -> str:
        if term not in self._names:
            self._names[term] = self._fresh(term.name) if isinstance(term, Variable) else self._fresh("c", 1)
        return self._names[term]

    def condition(self, formula: Formula) -> str:
        """A boolean expression for a formula whose free terms are bound."""
        match formula:
            case HasType(label, entity):
                return f"{self.name(entity)}:{escape(label)}"
            case Equal(left, right, negated):
                return f"{self.name(left)} {'<>' if negated else '='} {self.name(right)}"
            case And(operands):
                return f"({' AND '.join(map(self.condition, operands))})"
            case Or(operands):
                return f"({' OR '.join(map(self.condition, operands))})"
            case Not(operand):
                return f"NOT ({self.condition(operand)})"
            case Atom():
                return f"EXISTS {{ {self._match(formula, _free(formula))} }}"
            case Exists():
                clauses = self.search(formula, _free(formula), (), opened=True)
                return f"EXISTS {_block([*clauses, 'RETURN true'])}"
            case _:
                assert_never(formula)

    def search(
        self, formula: Formula, given: Sequence[Term], wanted: Sequence[Term], opened: bool = False
    ) -> list[str]:
        """Clauses whose rows are the values of `wanted` for which the formula holds, given some terms.

        With `opened`, a leading quantifier is searched here and not in a subquery.
        """
        while opened and isinstance(formula, Exists):
            formula = formula.body
        clauses: list[str] = []
        bound, pending = list(given), [formula]
        while True:
            pending = [part for each in pending for part in _conjuncts(each, bound)]
            ready = [each for each in pending if not _unbound(each, bound)]
            pending = [each for each in pending if _unbound(each, bound)]
            if ready:
                tests = "\n  AND ".join(map(self.condition, ready))
                clauses.append(f"WITH {self._listed(bound)} WHERE {tests}")
            if not pending:
                break
            # Forgetting what is no longer needed keeps a chain's rows at one for each entity, not each path.
            needed = {*wanted, *(term for each in pending for term in _free(each))}
            if any(isinstance(term, Variable) for term in {*bound} - needed - {*given}):
                bound = [term for term in bound if term in needed]
                clauses.append(f"WITH DISTINCT {self._listed(bound)}")
            clauses.append(self._bind(pending, bound, wanted))
        return clauses + [self._scan(term) for term in wanted if term not in bound]

    def _bind(self, pending: list[Formula], bound: list[Term], wanted: Sequence[Term]) -> str:
        """A clause that binds more terms. They join `bound`, and what it settles leaves `pending`."""
        best = min(pending, key=lambda each: _cost(each, bound))
        new = _unbound(best, bound)
        match best:
            case Atom():
                clause = self._match(best, bound)
            case HasType(label, entity):
                among = f"&({self._view.nodes})" if self._view.node_labels else ""
                clause = f"MATCH ({self.name(entity)}:{escape(label)}{among})"
            case Equal(left, right, negated=False) if left in bound or right in bound:
                known = left if left in bound else right
                clause = f"WITH {self._listed(bound)}, {self.name(known)} AS {self.name(new[0])}"
            case Or(branches):
                later = {*wanted, *(term for each in pending if each is not best for term in _free(each))}
                new = [term for term in new if term in later]
                clause = self._union(branches, [term for term in _free(best) if term in bound], new)
            case _:
                bound.append(new[0])
                return self._scan(new[0])
        pending.remove(best)
        bound += new
        return clause

    def _union(self, branches: Iterable[Formula], given: Sequence[Term], wanted: Sequence[Term]) -> str:
        clauses: list[str] = []
        returned = f"RETURN {self._listed(wanted)}"
        imported = [f"WITH {self._listed(given)}"] if given else []  # `CALL (x) {` would need Neo4j 5.23.
        for branch in branches:
            clauses += ["UNION", *imported, *self.search(branch, given, wanted), returned]
        return f"CALL {_block(clauses[1:])}"

    def _match(self, atom: Atom, bound: Sequence[Term]) -> str:
        among = f":{self._view.nodes}" if self._view.node_labels else ""
        head, tail = (self.name(term) + ("" if term in bound else among) for term in terms(atom))
        edge = self._fresh("r", 1)
        test = holds(edge)
        if self._view.relation_from is not None:
            self.relations[edge] = atom.relation
            test = f"{self._view.relation(edge)} = ${edge} AND {test}"
        return f"MATCH ({head})-[{edge}:{self._view.types_of(atom.relation)}]->({tail}) WHERE {test}"

    def _scan(self, term: Term) -> str:
        return f"MATCH ({self.name(term)}:{self._view.nodes})"

    def _listed(self, carried: Iterable[Term]) -> str:
        """Terms to carry on. Cypher cannot carry nothing, so a placeholder stands in for none."""
        return ", ".join(map(self.name, carried)) or f"true AS {self._fresh('t', 1)}"

    def _fresh(self, stem: str, first: int = 0) -> str:
        name = next(name for n in count(first) if (name := f"{stem}{n or ''}") not in self._taken)
        self._taken.add(name)
        # A longer word might be a keyword, such as `null`.
        return name if re.fullmatch(r"[A-Za-z][0-9]*", name) else f"`{escape(name).strip('`')}`"


def _conjuncts(formula: Formula, bound: Sequence[Term]) -> Iterator[Formula]:
    """The parts that must all hold. No two quantifiers bind the same variable, so they can be dropped."""
    match formula:
        case And(operands):
            for operand in operands:
                yield from _conjuncts(operand, bound)
        case Not(Not(operand)):
            yield from _conjuncts(operand, bound)
        case Exists(_, body) if _unbound(formula, bound):
            yield from _conjuncts(body, bound)
        case _:
            yield formula


def _cost(formula: Formula, bound: Sequence[Term]) -> int:
    """A rank of how many rows a conjunct may give if it is the next to bind its terms."""
    known = [term for term in _free(formula) if term in bound]
    joined = any(isinstance(term, Variable) for term in known)
    match formula:
        case Equal(negated=False) if known:
            return 0
        case Atom() if known:
            return 1 if joined else 3
        case Or() if known and all(_grounds(formula, term) for term in _unbound(formula, bound)):
            return 2 if joined else 4
        case HasType():
            return 5
        case Atom():
            return 6
        case Or():
            return 7
        case _:
            return 8


def _grounds(formula: Formula, term: Term) -> bool:
    """Whether a formula holds only for values of a term that some stored fact or type names."""
    match formula:
        case Atom() | HasType():
            return term in terms(formula)
        case And(operands):
            return any(_grounds(operand, term) for operand in operands)
        case Or(operands):
            return all(_grounds(operand, term) for operand in operands)
        case Exists(_, body):
            return _grounds(body, term)
        case _:
            return False


def _constants(formula: Formula) -> list[Constant]:
    found = (term for leaf in leaves(formula) for term in terms(leaf) if isinstance(term, Constant))
    return list(dict.fromkeys(found))


def _free(formula: Formula) -> list[Term]:
    return [*_constants(formula), *free_variables(formula)]


def _unbound(formula: Formula, bound: Sequence[Term]) -> list[Term]:
    return [variable for variable in free_variables(formula) if variable not in bound]


def _block(clauses: Iterable[str]) -> str:
    body = "\n".join(clauses)
    return f"{{\n{indent(body, '  ')}\n}}"
