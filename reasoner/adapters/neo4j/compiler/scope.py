"""The variables and parameters of one statement, and the patterns that bind its terms."""

import re
from collections.abc import Callable, Container, Hashable, Iterable
from itertools import count
from textwrap import indent
from typing import Any

from reasoner.adapters.neo4j.layout import View, escape, holds, splits_after
from reasoner.adapters.neo4j.nodes import Directory
from reasoner.grammar.expression import Constant, EntityProperty, FactProperty, Term, Variable
from reasoner.grammar.formula import Atom, terms
from reasoner.graph import Split
from reasoner.graph.properties import Summary

Summaries = Callable[[EntityProperty | FactProperty], tuple[Summary, ...]]
"""Tells the types of a property."""


class Scope:
    def __init__(
        self,
        view: View,
        directory: Directory,
        summaries: Summaries,
        up_to: Split,
        answers: Iterable[Variable],
    ):
        self.view, self.directory, self.summaries = view, directory, summaries
        self.parameters: dict[str, Any] = {"hidden": splits_after(up_to)}
        self._names: dict[Hashable, str] = {}
        self._taken: set[str] = set()
        for variable in answers:
            self.name(variable)

    def name(self, term: Hashable) -> str:
        """The variable that holds a term, or anything else that a statement carries along."""
        if term not in self._names:
            stem = "c" if isinstance(term, Constant) else "w"
            self._names[term] = self.fresh(term.name, 0) if isinstance(term, Variable) else self.fresh(stem)
        return self._names[term]

    def fresh(self, stem: str, first: int = 1) -> str:
        name = next(name for n in count(first) if (name := f"{stem}{n or ''}") not in self._taken)
        self._taken.add(name)
        return identifier(name)

    def listed(self, carried: Iterable[Hashable]) -> str:
        """Terms to carry on. Cypher cannot carry nothing, so a placeholder stands in for none."""
        return ", ".join(map(self.name, carried)) or f"true AS {self.fresh('t')}"

    def parameter(self, value: object) -> str:
        self.parameters[name := self.fresh("v")] = value
        return f"${name}"

    def let(self, body: Callable[..., str], *values: str) -> str:
        """The expression that `body` makes of some others. It may repeat them, and the text does not."""
        names = [each if re.fullmatch(r"[\w$.`]+", each) else self.fresh("e") for each in values]
        text = body(*names)
        for name, value in zip(names, values, strict=True):
            text = text if name == value else f"[{name} IN [{value}] | {text}][0]"
        return text

    def locate(self, constant: Constant) -> str:
        """The clause that binds an entity that the query names."""
        name = self.name(constant)
        if key := self.directory.key(constant.name):
            self.parameters[name] = key.value
            return f"MATCH ({name}:{escape(key.label)} {{{escape(key.property)}: ${name}}})"
        self.parameters[name] = self.directory.nodes[constant.name].element_id
        return f"MATCH ({name}) WHERE elementId({name}) = ${name}"

    def match(self, atom: Atom, unbound: Container[Term] = ()) -> tuple[str, str]:
        """A variable for the relationships that state a fact, and its `MATCH`, which ends in a `WHERE`."""
        view = self.view
        among = f":{view.nodes}" if view.node_labels else ""
        head, tail = (self.name(term) + (among if term in unbound else "") for term in terms(atom))
        test = self.states(edge := self.fresh("r"), atom.relation)
        return edge, f"MATCH ({head})-[{edge}:{view.types_of(atom.relation)}]->({tail}) WHERE {test}"

    def states(self, edge: str, relation: str) -> str:
        """The condition that a relationship, whose type is one that may, states a true fact of a relation."""
        if self.view.relation_from is None:
            return holds(edge)
        self.parameters[edge] = relation
        return f"{self.view.relation(edge)} = ${edge} AND {holds(edge)}"

    def scan(self, term: Term) -> str:
        return f"MATCH ({self.name(term)}:{self.view.nodes})"


def identifier(name: str) -> str:
    """The name of a variable or a column. A word of several letters might be a keyword, such as `null`."""
    escaped = escape(name)
    return escaped if re.fullmatch(r"[A-Za-z][0-9]*", name) or escaped != name else f"`{name}`"


def block(clauses: Iterable[str]) -> str:
    body = "\n".join(clauses)
    return f"{{\n{indent(body, '  ')}\n}}"
