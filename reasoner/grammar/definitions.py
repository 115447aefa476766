"""Named queries, which later queries use as predicates."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from reasoner.errors import QueryError
from reasoner.grammar.expression import Term
from reasoner.grammar.formula import (
    Atom,
    Formula,
    HasType,
    Leaf,
    Query,
    leaves,
    map_children,
    map_leaves,
    map_terms,
    terms,
)
from reasoner.grammar.mistakes import MAX_ATOMS, check_size
from reasoner.grammar.resolution import resolve
from reasoner.graph import Graph


@dataclass(frozen=True, eq=False)
class Definitions:
    """A use stands for the query as it was when it was named, so no definition can be circular."""

    queries: Mapping[str, Query] = field(default_factory=dict)

    def adding(self, name: str, query: Query, graph: Graph) -> "Definitions":
        if name in graph.relations or name in graph.types:
            raise QueryError(f"{name!r} is already a relation or a type: choose another name")
        if query.selection:
            raise QueryError("a named query has only variables in its head, and no 'having' or 'order by'")
        if len(query.variables) not in (1, 2):
            raise QueryError("a named query needs one or two answer variables, as a predicate has")
        return Definitions({**self.queries, name: resolve(self.expand(query), graph)})

    def expand(self, query: Query) -> Query:
        """The query with each use of a name replaced by its definition."""
        used = [
            self.queries[name] for leaf in leaves(query.formula) if (name := _predicate(leaf)) in self.queries
        ]
        if not used:
            return query
        if sum(1 for each in used for _ in leaves(each.formula)) > MAX_ATOMS:
            raise QueryError(f"with its named queries, this has more atoms than the limit of {MAX_ATOMS:,}")
        expanded = self._expand(query.formula, query.text)
        check_size(expanded)
        return replace(query, formula=expanded)

    def _expand(self, formula: Formula, text: str) -> Formula:
        if not isinstance(formula, Atom | HasType) or (name := _predicate(formula)) not in self.queries:
            return map_children(formula, lambda child: self._expand(child, text))
        named, arguments = self.queries[name], terms(formula)
        if len(arguments) != len(named.variables):
            wanted = "one argument" if len(named.variables) == 1 else "two arguments"
            raise QueryError(f"{name} takes {wanted}", text, formula.offset)
        return _substituted(named.formula, dict(zip(named.variables, arguments, strict=True)))


def _predicate(leaf: Leaf) -> str:
    return leaf.relation if isinstance(leaf, Atom) else leaf.type if isinstance(leaf, HasType) else ""


def _substituted(formula: Formula, arguments: Mapping[Term, Term]) -> Formula:
    """No argument is captured: a definition's quantifiers have scopes, which a typed variable lacks."""
    return map_leaves(formula, lambda leaf: map_terms(leaf, lambda term: arguments.get(term, term)))
