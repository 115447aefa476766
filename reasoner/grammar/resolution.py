"""From a query as typed to a query about one graph."""

import logging
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import count

from reasoner.errors import QueryError
from reasoner.grammar.formula import (
    Atom,
    Constant,
    Exists,
    Formula,
    HasType,
    Leaf,
    Not,
    Query,
    Term,
    Variable,
    children,
    free_variables,
    map_children,
    map_terms,
    terms,
)
from reasoner.graph import Graph, UnknownNameError, Vocabulary
from reasoner.graph.vocabulary import find_as_typed

_log = logging.getLogger(__name__)


def resolve(query: Query, graph: Graph) -> Query:
    """Look names up, and make the quantifiers explicit.

    In the result every name is an identifier of `graph`, only the answer variables are free, and
    no two quantifiers bind equal variables. Executors and compilers take such queries.
    """
    formula = query.formula
    implicit = [each for each in free_variables(formula) if each not in query.variables]
    affirmed = set(_affirmed(formula))
    for variable in implicit:
        if variable not in affirmed:
            _log.warning(
                "?%s occurs only under 'not', so one entity that fails the test is enough. "
                "To say that no entity passes it, write 'not exists ?%s . …'.",
                variable.name,
                variable.name,
            )
    for variable in reversed(implicit):
        formula = Exists(variable, formula)
    return replace(query, formula=_Resolver(graph, query.text).formula(formula, {}))


def _affirmed(formula: Formula) -> Iterator[Term]:
    """The free terms that stand somewhere outside every negation."""
    if isinstance(formula, Leaf):
        yield from terms(formula)
    elif not isinstance(formula, Not):
        bound = formula.variable if isinstance(formula, Exists) else None
        yield from (term for child in children(formula) for term in _affirmed(child) if term != bound)


class _Resolver:
    def __init__(self, graph: Graph, text: str):
        self._graph, self._text = graph, text
        self._scopes = count(1)

    def formula(self, formula: Formula, bound: Mapping[Variable, Variable]) -> Formula:
        if isinstance(formula, Exists):
            fresh = Variable(formula.variable.name, next(self._scopes))
            return Exists(fresh, self.formula(formula.body, {**bound, formula.variable: fresh}))
        if isinstance(formula, Leaf):
            return map_terms(self._predicate(formula), lambda term: self._term(term, bound))
        return map_children(formula, lambda child: self.formula(child, bound))

    def _predicate(self, leaf: Leaf) -> Leaf:
        relations, types = self._graph.relations, self._graph.types
        match leaf:
            case Atom(name) if name in types and name not in relations:
                raise QueryError(f"{name} is a type, and takes one argument", self._text, leaf.offset)
            case HasType(name) if name in relations and name not in types:
                raise QueryError(f"{name} is a relation, and takes two arguments", self._text, leaf.offset)
            case Atom(name):
                return replace(leaf, relation=self._identifier(relations, name, leaf.offset))
            case HasType(name):
                return replace(leaf, type=self._identifier(types, name, leaf.offset))
            case _:
                return leaf

    def _term(self, term: Term, bound: Mapping[Variable, Variable]) -> Term:
        if isinstance(term, Variable):
            return bound.get(term, term)
        return Constant(self._identifier(self._graph.entities, term.name, term.offset))

    def _identifier(self, vocabulary: Vocabulary, name: str, offset: int | None) -> str:
        try:
            return vocabulary.ids[find_as_typed(vocabulary, name)]
        except UnknownNameError as error:
            raise QueryError(str(error), self._text, offset) from None
