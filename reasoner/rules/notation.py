"""Clauses as text: `[person, place] born_in(X,Y) <= lives_in(X,A), part_of(A,Y)`.

This is AnyBURL's notation, with an optional context in front, one-place atoms for types, and JSON
strings for names that would otherwise be misread.
"""

import json
import re
from itertools import combinations

from reasoner.errors import InputError
from reasoner.grammar.printing import quote
from reasoner.graph import Graph
from reasoner.rules.clause import LETTERS, Clause, Literal, Term, checked

_BARE = r'[^\s(),"\[\]]+'
_NAME = rf'(?:{_BARE}|"(?:[^"\\]|\\.)*")'
_SAFE = re.compile(rf"(?!\?\Z){_BARE}")
_VARIABLE = re.compile("[A-Z]")
_CONTEXT = re.compile(rf"\s*\[\s*({_NAME})\s*,\s*({_NAME})\s*\]")
_ATOM = re.compile(rf"\s*({_NAME})\(\s*({_NAME})\s*(?:,\s*({_NAME})\s*)?\)\s*")
_ARROW = re.compile(r"(?:<=|<-|:-|←)\s*")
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
    context = _CONTEXT.match(text)
    head, position = _atom(text, context.end() if context else 0)
    if not (arrow := _ARROW.match(text, position)):
        raise InputError(f"expected <= at column {position + 1} of the rule")
    body: list[Literal] = []
    position = arrow.end()
    while position < len(text):
        if body and text[position] != ",":
            raise InputError(f"expected a comma at column {position + 1} of the rule")
        literal, position = _atom(text, position + bool(body))
        body.append(literal)
    clause = checked(head, body)
    if not context:
        return clause
    first, second = (None if name == _UNTYPED else unquoted(name) for name in context.groups())
    return clause._replace(context=(first, second))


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
        return str(json.loads(name)) if name.startswith('"') else name
    except ValueError:
        raise InputError(f"{name} is not a JSON string") from None


def _written(name: str) -> str:
    return name if _SAFE.fullmatch(name) else json.dumps(name, ensure_ascii=False)


def _constant(name: str) -> str:
    return json.dumps(name) if _VARIABLE.fullmatch(name) else _written(name)


def _atom(text: str, position: int) -> tuple[Literal, int]:
    if not (atom := _ATOM.match(text, position)):
        raise InputError(f"expected an atom such as relation(X,Y) at column {position + 1} of the rule")
    predicate, *names = filter(None, atom.groups())
    terms = tuple(ord(name) if _VARIABLE.fullmatch(name) else unquoted(name) for name in names)
    return Literal(unquoted(predicate), terms), atom.end()
