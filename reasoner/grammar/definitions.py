"""Named queries, which later queries use as predicates, and the constraints that are kept with them."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

from reasoner.errors import QueryError
from reasoner.grammar.expression import Variable
from reasoner.grammar.formula import Atom, Equal, HasType, Leaf, Query, leaves, map_leaves, predicate, terms
from reasoner.grammar.linking import definitions_used, link
from reasoner.grammar.parser import parse
from reasoner.grammar.printing import quote
from reasoner.grammar.resolution import resolve
from reasoner.graph import Graph, UnknownNameError

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Definition:
    """A definition or a constraint that is saved in a workspace."""

    name: str
    query: str
    """The text, as it was given."""
    forbidden: bool = False
    """Whether it is a constraint, which should have no answers."""


@dataclass(frozen=True, eq=False)
class Definitions:
    saved: Mapping[str, Definition] = field(default_factory=dict)
    """They may use each other and themselves, and their names are looked up when they are used."""
    unsaved: Mapping[str, Query] = field(default_factory=dict)
    """Each uses the others as they were when it was named, so these form no cycle."""

    @property
    def constraints(self) -> list[Definition]:
        return [each for each in self.saved.values() if each.forbidden]

    @cached_property
    def _predicates(self) -> dict[str, Query]:
        saved = {name: parse(each.query) for name, each in self.saved.items() if not each.forbidden}
        return {**saved, **self.unsaved}

    def resolve(self, query: Query, graph: Graph) -> Query:
        """`resolve` and `link` a query that may use these."""
        return link(self._looked_up(query, graph), partial(self._body, graph))

    def adding(self, name: str, query: Query, graph: Graph) -> "Definitions":
        """With an unsaved one. In its query, its own name means the earlier definition."""
        if name in self.saved:
            raise QueryError(f"{name!r} is saved in the workspace: save the new query too, or drop the old")
        _check_predicate(name, query, graph)
        self.resolve(query, graph)
        return self._retiring(name, self._looked_up(query, graph))

    def saving(self, new: Definition, graph: Graph) -> "Definitions":
        """With a saved one, unless that would break it or another."""
        name, query, old = new.name, parse(new.query), self.saved.get(new.name)
        if not name.strip():
            raise QueryError("a definition needs a name")
        if old and old.forbidden != new.forbidden:
            raise QueryError(
                f"{name!r} is a {'constraint' if old.forbidden else 'definition'}: drop it first"
            )
        if not new.forbidden:
            _check_predicate(name, query, graph)
            if name in graph.relations.labels.values():
                raise QueryError(f"{name!r} is the label of a relation: choose another name")
        after = Definitions({**self.saved, name: new})
        if borrowed := [each for each in _names(query) if each in self.unsaved and each not in after.saved]:
            raise QueryError(f"{borrowed[0]!r} is not saved, so nothing that is saved can use it")
        awaited = {} if new.forbidden else dict(after._awaited(graph))
        trial = replace(after, unsaved=awaited)
        trial.resolve(query, graph)
        for user in after._users(name):
            try:
                trial.resolve(parse(after.saved[user].query), graph)
            except QueryError as error:
                raise QueryError(f"this would break {user!r}: {error.problem}") from None
        for each in awaited.keys() & _names(query):
            _log.warning("%r is not defined yet, and %r cannot be used until it is.", each, name)
        return replace(self._retiring(name), saved=after.saved)

    def dropping(self, name: str) -> "Definitions":
        """Without one, unless another needs it. Those that it needs in turn are left waiting for it."""
        if name in self.unsaved:
            return self._retiring(name)
        if name not in self.saved:
            there = f"; there are: {', '.join(sorted(self.saved))}" * bool(self.saved)
            raise QueryError(f"there is no definition or constraint named {name!r}{there}")
        users, used = self._users(name), self._used(self.saved[name])
        if needy := [each for each in users if each not in used]:
            raise QueryError(f"{name!r} is used by {', '.join(map(repr, needy))}: drop or change that first")
        for each in users:
            _log.warning("%r cannot be used until %r is defined again.", each, name)
        return replace(self, saved={each: kept for each, kept in self.saved.items() if each != name})

    def _looked_up(self, query: Query, graph: Graph) -> Query:
        return resolve(query, graph, {name: len(each.variables) for name, each in self._predicates.items()})

    def _body(self, graph: Graph, name: str) -> Query | None:
        if name not in self._predicates:
            return None
        if name in self.saved and (name in graph.relations or name in graph.types):
            _log.warning("The definition %r hides the stored facts or types of that name.", name)
        try:
            return self._looked_up(self._predicates[name], graph)
        except QueryError as error:
            raise QueryError(f"in the definition of {quote(name)}: {error.problem}") from None

    def _used(self, definition: Definition) -> dict[str, Query]:
        return definitions_used(parse(definition.query), self._predicates.get)

    def _users(self, name: str) -> list[str]:
        return [user for user, each in self.saved.items() if user != name and name in self._used(each)]

    def _awaited(self, graph: Graph) -> Iterator[tuple[str, Query]]:
        """An empty stand-in for each name that is yet to be defined, so that two can use each other.

        A name like a stored one is taken for a slip. A definition that uses nothing known can wait its turn.
        """
        for query in self._predicates.values():
            uses = {name: leaf for leaf in leaves(query.formula) if (name := predicate(leaf))}
            unknown = [name for name in uses if name not in self._predicates and not _is_stored(name, graph)]
            for name in unknown if len(unknown) < len(uses) else ():
                if not (graph.relations.nearest(name) or graph.types.nearest(name)):
                    ends = (Variable("a"), Variable("b"))[: len(terms(uses[name]))]
                    yield name, Query(ends, Equal(ends[0], ends[-1], negated=True))

    def _retiring(self, name: str, successor: Query | None = None) -> "Definitions":
        """Free an unsaved name. Those that use it keep the old definition, which gets a prime."""
        retired = name
        while retired in self.unsaved:
            retired += "′"

        def renamed(leaf: Leaf) -> Leaf:
            if predicate(leaf) != name:
                return leaf
            assert isinstance(leaf, Atom | HasType)
            return replace(leaf, relation=retired) if isinstance(leaf, Atom) else replace(leaf, type=retired)

        queries = {retired if each == name else each: query for each, query in self.unsaved.items()}
        queries |= {name: successor} if successor else {}
        unsaved = {each: replace(it, formula=map_leaves(it.formula, renamed)) for each, it in queries.items()}
        return replace(self, unsaved=unsaved)


def _check_predicate(name: str, query: Query, graph: Graph) -> None:
    if name in graph.relations or name in graph.types:
        raise QueryError(f"{name!r} is already a relation or a type: choose another name")
    if query.selection:
        raise QueryError("a named query has only variables in its head, and no 'having' or 'order by'")
    if len(query.variables) not in (1, 2):
        raise QueryError("a named query needs one or two answer variables, as a predicate has")


def _names(query: Query) -> list[str]:
    return list(filter(None, map(predicate, leaves(query.formula))))


def _is_stored(name: str, graph: Graph) -> bool:
    for names in graph.relations, graph.types:
        with suppress(UnknownNameError):
            return names.find(name) >= 0
    return False
