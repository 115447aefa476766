"""Clauses as text: `[person, place] born_in(X,Y) <= lives_in(X,A), part_of(A,Y)`.

This is AnyBURL's notation, with an optional context in front, one-place atoms for types, and JSON
strings for names that would otherwise be misread.
"""

import json
import re
from functools import cache
from itertools import combinations
from typing import cast

from lark import Lark, Transformer, UnexpectedInput, UnexpectedToken, v_args

from reasoner.errors import InputError
from reasoner.grammar.printing import quote
from reasoner.graph import Graph
from reasoner.graph.paths import Context
from reasoner.logic.results.wording import Wording, as_verb
from reasoner.rules.clause import LETTERS, Clause, Literal, Term, checked

_SAFE = re.compile(r'(?!\?\Z)[^\s(),"\[\]]+')
_VARIABLE = re.compile("[A-Z]")
_UNTYPED = "?"


def as_text(clause: Clause, graph: Graph | None = None) -> str:
    """With a graph, its labels stand in for identifiers."""
    entities, relations = (graph.entities.labels, graph.relations.labels) if graph else ({}, {})

    def atom(literal: Literal) -> str:
        terms = (_constant(entities.get(t, t)) if isinstance(t, str) else LETTERS[t] for t in literal.terms)
        name = relations.get(literal.predicate, literal.predicate) if literal.terms[1:] else literal.predicate
        return f"{_written(name)}({','.join(terms)})"

    text = f"{atom(clause.head)} <= {', '.join(map(atom, clause.body))}".rstrip()
    if clause.context is None:
        return text
    return f"[{', '.join(_UNTYPED if name is None else _written(name) for name in clause.context)}] {text}"


def in_words(clause: Clause, wording: Wording) -> str:
    """Such as: If X borders A and A is in continent Y, then X is in continent Y."""

    def said(atom: Literal) -> str:
        head, *tail = (
            wording.entity(each) if isinstance(each, str) else LETTERS[each] for each in atom.terms
        )
        return (
            f"{head} {as_verb(wording.relation(atom.predicate))} {tail[0]}"
            if tail
            else f"{head} has the type {atom.predicate}"
        )

    if not clause.atoms:
        return f"Whatever the facts, {said(clause.head)}."
    *first, last = map(said, clause.atoms)
    return f"If {' and '.join(filter(None, [', '.join(first), last]))}, then {said(clause.head)}."


def as_query(clause: Clause) -> str:
    """Terms that no atom joins are said to differ. A context becomes two type atoms."""

    def term(value: Term) -> str:
        return quote(value) if isinstance(value, str) else f"?{LETTERS[value].lower()}"

    atoms = clause.atoms
    terms = dict.fromkeys(each for literal in (clause.head, *atoms) for each in literal.terms)
    parts = [f"{quote(atom.predicate)}({', '.join(map(term, atom.terms))})" for atom in atoms]
    parts += [
        f"{term(one)} != {term(other)}"
        for one, other in combinations(terms, 2)
        if int in (type(one), type(other)) and all({one, other} != set(atom.terms) for atom in atoms)
    ]
    answers = (term(each) for each in clause.head.terms if isinstance(each, int))
    return f"{', '.join(answers)} : {' and '.join(parts)}"


def parse(text: str) -> Clause:
    """Read a clause. Any single capital letter is a variable."""
    try:
        return cast(Clause, _parser().parse(text))
    except UnexpectedInput as error:
        accepted = error.accepts if isinstance(error, UnexpectedToken) else set()
        wanted = "<=" if "_ARROW" in accepted else "an atom such as relation(X,Y)"
        ended = isinstance(error, UnexpectedToken) and error.token.type == "$END"
        place = "the end" if ended else f"column {error.column}"
        raise InputError(
            f"expected {'a comma' if accepted == {'COMMA', '$END'} else wanted} at {place} of the rule"
        ) from None


def resolved(clause: Clause, graph: Graph) -> Clause:
    """The clause with identifiers for the names that a user typed."""

    def literal(atom: Literal) -> Literal:
        names, entities = graph.relations if atom.terms[1:] else graph.types, graph.entities
        terms = (entities.ids[entities.find(t)] if isinstance(t, str) else t for t in atom.terms)
        return Literal(names.ids[names.find(atom.predicate)], tuple(terms))

    found = checked(literal(clause.head), [literal(atom) for atom in clause.body])
    if clause.context is None:
        return found
    first, second = (name and graph.types.ids[graph.types.find(name)] for name in clause.context)
    return found._replace(context=(first, second))


def unquoted(name: str) -> str:
    try:
        return str(json.loads(name) if name.startswith('"') else name)
    except ValueError:
        raise InputError(f"{name} is not a JSON string") from None


def _written(name: str) -> str:
    return name if _SAFE.fullmatch(name) else json.dumps(name, ensure_ascii=False)


def _constant(name: str) -> str:
    return json.dumps(name) if _VARIABLE.fullmatch(name) else _written(name)


@v_args(inline=True)
class _ToClause(Transformer[str, Clause]):
    def rule(self, context: Context | None, head: Literal, *body: Literal) -> Clause:
        return checked(head, body)._replace(context=context)

    def context(self, *names: str) -> tuple[str | None, ...]:
        return tuple(None if name == _UNTYPED else unquoted(name) for name in names)

    def atom(self, predicate: str, *names: str) -> Literal:
        terms = tuple(ord(name) if _VARIABLE.fullmatch(name) else unquoted(name) for name in names)
        return Literal(unquoted(predicate), terms)


@cache
def _parser() -> Lark:
    return Lark.open("notation.lark", rel_to=__file__, start="rule", parser="lalr", transformer=_ToClause())
