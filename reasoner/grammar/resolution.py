"""From a query as typed to a query about one graph."""

import logging
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import count

from reasoner.errors import QueryError
from reasoner.grammar.expression import (
    Constant,
    EntityProperty,
    Expression,
    FactProperty,
    Term,
    Variable,
    map_operands,
    substitute,
)
from reasoner.grammar.formula import (
    Atom,
    Compare,
    Exists,
    Formula,
    HasType,
    Leaf,
    Not,
    Query,
    Selection,
    children,
    free_variables,
    map_children,
    map_terms,
    terms,
)
from reasoner.grammar.mistakes import MistakeError
from reasoner.grammar.printing import quote
from reasoner.grammar.type_checker import TypeChecker
from reasoner.graph import Graph, UnknownNameError, Vocabulary
from reasoner.graph.vocabulary import find_as_typed, quoted

_log = logging.getLogger(__name__)

_SHOWN = 12


def resolve(query: Query, graph: Graph, defined: Mapping[str, int] | None = None) -> Query:
    """Look names up, and make the quantifiers explicit.

    In the result every name is an identifier of `graph`, only the answer variables are free, and
    no two quantifiers bind equal variables. Every expression is well typed, and text beside a date has
    become a date. Executors and compilers take such queries. The `defined` names, each with its number
    of arguments, are left for `link`.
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
    resolver = _Resolver(graph, defined or {})
    try:
        formula = resolver.formula(formula, {})
        return replace(
            query, formula=formula, selection=query.selection and resolver.selection(query.selection)
        )
    except MistakeError as error:
        raise QueryError(error.problem, query.text, error.offset) from None


def _affirmed(formula: Formula) -> Iterator[Term]:
    """The free terms that stand somewhere outside every negation."""
    if isinstance(formula, Leaf):
        yield from terms(formula)
    elif not isinstance(formula, Not):
        bound = formula.variable if isinstance(formula, Exists) else None
        yield from (term for child in children(formula) for term in _affirmed(child) if term != bound)


class _Resolver:
    def __init__(self, graph: Graph, defined: Mapping[str, int]):
        self._graph, self._defined, self._checker = graph, defined, TypeChecker(graph)
        self._scopes = count(1)

    def formula(self, formula: Formula, bound: Mapping[Variable, Variable]) -> Formula:
        if isinstance(formula, Exists):
            fresh = Variable(formula.variable.name, next(self._scopes))
            return Exists(fresh, self.formula(formula.body, {**bound, formula.variable: fresh}))
        if isinstance(formula, Leaf):
            return map_terms(self._predicate(formula), lambda term: self._term(term, bound))
        return map_children(formula, lambda child: self.formula(child, bound))

    def selection(self, selection: Selection) -> Selection:
        return Selection(
            tuple(replace(item, expression=self._column(item.expression)) for item in selection.items),
            selection.having and self.formula(selection.having, {}),
            tuple(replace(key, expression=self._column(key.expression)) for key in selection.order),
        )

    def _column(self, expression: Expression) -> Expression:
        if isinstance(expression, Variable):
            return expression
        expression = self._properties(expression)
        self._checker.families(expression)
        return substitute(expression, lambda term: self._term(term, {}))

    def _predicate(self, leaf: Leaf) -> Leaf:
        relations, types = self._graph.relations, self._graph.types
        match leaf:
            case Atom(name) | HasType(name) if name in self._defined:
                if len(terms(leaf)) != self._defined[name]:
                    wanted = "one argument" if self._defined[name] == 1 else "two arguments"
                    raise MistakeError(f"{name} takes {wanted}", leaf.offset)
                return replace(leaf, defined=True) if isinstance(leaf, HasType) else leaf
            case Atom(name) if name in types and name not in relations:
                raise MistakeError(f"{name} is a type, and takes one argument", leaf.offset)
            case HasType(name) if name in relations and name not in types:
                raise MistakeError(f"{name} is a relation, and takes two arguments", leaf.offset)
            case Atom(name):
                return replace(leaf, relation=self._stored(relations, name, leaf.offset))
            case HasType(name):
                return replace(leaf, type=self._stored(types, name, leaf.offset))
            case Compare(_, left, right):
                found = replace(leaf, left=self._properties(left), right=self._properties(right))
                return self._checker.comparison(found)
            case _:
                return leaf

    def _stored(self, names: Vocabulary, name: str, offset: int | None) -> str:
        """The identifier of a relation or a type. If there is none, a definition may have been meant."""
        try:
            return _identifier(names, name, offset)
        except MistakeError:
            if names.nearest(name) or not (near := Vocabulary("definition", self._defined).nearest(name)):
                raise
        raise MistakeError(
            f"no {names.kind} is named {quoted(name)}; did you mean {quoted(near[0])}?", offset
        )

    def _properties(self, expression: Expression) -> Expression:
        match expression:
            case EntityProperty(_, name, offset):
                return replace(expression, name=self._property(None, name, offset))
            case FactProperty(relation, offset=offset) if relation in self._defined:
                raise MistakeError(
                    f"{relation} is a definition, and only stored facts have properties", offset
                )
            case FactProperty(relation, _, _, name, offset):
                relation = _identifier(self._graph.relations, relation, offset)
                return replace(expression, relation=relation, name=self._property(relation, name, offset))
            case _:
                return map_operands(expression, self._properties)

    def _property(self, relation: str | None, name: str, offset: int | None) -> str:
        """The name of a property of a relation's facts, or with None of the entities."""
        graph = self._graph
        held = {each: edges.properties for each, edges in graph.edges.items()}
        names = Vocabulary("property", graph.properties if relation is None else held.get(relation, ()))
        owners = "the entities" if relation is None else f"the facts of {quote(relation)}"
        try:
            return _identifier(names, name, offset)
        except MistakeError:
            if name in graph.properties:
                hint = f"entities have one, as in ?x.{quote(name)}"
            elif other := next((each for each in held if name in held[each]), None):
                hint = f"facts have one, as in {quote(other)}(?x, ?y).{quote(name)}"
            elif names.nearest(name):
                raise
            else:
                listed = ", ".join(map(quote, names.ids[:_SHOWN])) + ", …" * (len(names) > _SHOWN)
                hint = f"they have {listed or 'no properties'}"
        raise MistakeError(f"no property of {owners} is named {quoted(name)}; {hint}", offset)

    def _term(self, term: Term, bound: Mapping[Variable, Variable]) -> Term:
        if isinstance(term, Variable):
            return bound.get(term, term)
        return Constant(_identifier(self._graph.entities, term.name, term.offset))


def _identifier(vocabulary: Vocabulary, name: str, offset: int | None) -> str:
    try:
        return vocabulary.ids[find_as_typed(vocabulary, name)]
    except UnknownNameError as error:
        raise MistakeError(str(error), offset) from None
