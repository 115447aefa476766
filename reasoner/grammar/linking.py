"""Joining a query to the definitions that it uses."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from itertools import count

from reasoner.errors import QueryError
from reasoner.grammar.expression import Term, Variable
from reasoner.grammar.formula import (
    Atom,
    Exists,
    Formula,
    HasType,
    Leaf,
    Not,
    Program,
    Query,
    children,
    leaves,
    map_children,
    map_leaves,
    predicate,
    substituted,
    terms,
)
from reasoner.grammar.mistakes import MAX_ATOMS, MAX_NESTING, check_size
from reasoner.grammar.printing import quote

Lookup = Callable[[str], Query | None]
"""Gives the definition of a name, if it has one."""


def link(query: Query, lookup: Lookup) -> Query:
    """Write out each definition in a resolved query, but for those that recurse or stand in a closure.

    Those go into the query's `program`.
    """
    if not (used := definitions_used(query, lookup)):
        return query
    reached = {name: definitions_used(body, used.get).keys() for name, body in used.items()}
    components = {
        name: frozenset(other for other in reached[name] if name in reached[other])
        for name in used
        if name in reached[name]
    }
    for name, component in components.items():
        if negated := next((each for each in _negated(used[name].formula) if each in component), None):
            raise QueryError(_negative_cycle(name, negated, component))
    inliner, bodies = _Inliner(), dict[str, Query]()
    for name in sorted(used, key=lambda each: len(reached[each] - {each})):  # Each after those that it uses.
        bodies[name] = inliner.expanded(used[name])
        if name not in components:
            inliner.bodies[name] = bodies[name]
    query = inliner.expanded(query)
    if len(kept := definitions_used(query, bodies.get)) > MAX_NESTING:
        raise QueryError(f"the query rests on more recursive definitions than the limit of {MAX_NESTING}")
    return replace(query, program=Program(kept, components))


def definitions_used(query: Query, lookup: Lookup) -> dict[str, Query]:
    """Those that a query uses, directly or through others."""
    used: dict[str, Query] = {}
    pending = [query]
    while pending:
        for name in filter(None, map(predicate, leaves(pending.pop().formula))):
            if name not in used and (body := lookup(name)):
                used[name] = body
                pending.append(body)
    return used


def _negated(formula: Formula) -> Iterator[str | None]:
    if isinstance(formula, Not):
        yield from map(predicate, leaves(formula))
    else:
        for child in children(formula):
            yield from _negated(child)


def _negative_cycle(name: str, negated: str, component: frozenset[str]) -> str:
    way = ", ".join(map(quote, sorted(component - {name, negated})))
    back = f", which depends on {quote(name)}" * (negated != name) + f" (as does {way})" * bool(way)
    cycle = f"{quote(name)} negates {quote(negated)}{back}"
    return f"a definition cannot depend on itself through 'not', but {cycle}"


class _Inliner:
    def __init__(self) -> None:
        self.bodies: dict[str, Query] = {}
        """The definitions to write out, which need no more of that themselves."""
        self._scopes = count(-1, -1)  # `resolve` counts upwards.

    def expanded(self, query: Query) -> Query:
        bodies = filter(None, map(self._body, leaves(query.formula)))
        if sum(1 for body in bodies for _ in leaves(body.formula)) > MAX_ATOMS:
            raise QueryError(f"with its named queries, this has more atoms than the limit of {MAX_ATOMS:,}")
        check_size(formula := map_leaves(query.formula, self._written_out))
        return replace(query, formula=formula)

    def _body(self, leaf: Leaf) -> Query | None:
        is_plain_use = isinstance(leaf, HasType) or (isinstance(leaf, Atom) and not leaf.repeat)
        return self.bodies.get(predicate(leaf) or "") if is_plain_use else None

    def _written_out(self, leaf: Leaf) -> Formula:
        if (body := self._body(leaf)) is None:
            return leaf
        return self._substituted(body.formula, dict(zip(body.variables, terms(leaf), strict=True)))

    def _substituted(self, formula: Formula, arguments: Mapping[Term, Term]) -> Formula:
        """Each quantifier gets a new scope, so that it captures no argument."""
        if isinstance(formula, Exists):
            fresh = Variable(formula.variable.name, next(self._scopes))
            return Exists(fresh, self._substituted(formula.body, {**arguments, formula.variable: fresh}))
        if isinstance(formula, Leaf):
            return substituted(formula, arguments)
        return map_children(formula, lambda child: self._substituted(child, arguments))
