"""What the names in another miner's file mean in a graph.

Neither miner has types, so there `T(X)` and contexts are `rdf:type(X,T)`.
"""

import logging
import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import suppress

from reasoner.errors import InputError
from reasoner.graph import Graph, Vocabulary
from reasoner.rules.clause import Clause, Literal, Term
from reasoner.rules.notation import unquoted

_log = logging.getLogger(__name__)

SELF_LOOP = "me_myself_i"
"""AnyBURL writes `r(X,X)` as `r(X,me_myself_i)`."""
_TYPE = "rdf:type"
_NEVER_QUOTED = re.compile(rf"(?!{SELF_LOOP}\Z)[\w./:-]{{2,}}")
_SHOWN = 10


class Names:
    """A graph's identifiers. With no graph, every name is unknown."""

    def __init__(self, graph: Graph | None = None):
        self.entities = Vocabulary("entity") if graph is None else graph.entities
        self.relations = Vocabulary("relation") if graph is None else graph.relations
        self.types = Vocabulary("type") if graph is None else graph.types

    def literal(self, relation: str, terms: Iterable[Term]) -> Literal:
        """An atom with identifiers for the names as a file spells them."""
        relation = _meant(relation, self.relations)
        known = self.types if relation == _TYPE and relation not in self.relations else self.entities
        return Literal(relation, tuple(_meant(t, known) if isinstance(t, str) else t for t in terms))

    def knows(self, literal: Literal) -> bool:
        return not any(self._lacking(self._typed(literal)))

    def typed(self, clause: Clause) -> Clause:
        """The clause with type atoms for `rdf:type`, except where the graph keeps that as a relation."""
        return clause._replace(body=tuple(map(self._typed, clause.body)))

    def notice_unknown(self, clauses: Sequence[Clause]) -> None:
        """Name the relations, entities and types that the rules need, and the graph lacks."""
        names: dict[str, dict[str, None]] = defaultdict(dict)
        rules: dict[str, set[int]] = defaultdict(set)
        for place, clause in enumerate(clauses):
            for literal in (clause.head, *clause.atoms):
                for kind, name in self._lacking(literal):
                    names[kind][name] = None
                    rules[kind].add(place)
        for kind, lacking in names.items():
            _log.warning(
                "The graph has no %s named %s, so %s of the %s rules cannot apply.",
                kind,
                listed(list(lacking)),
                f"{len(rules[kind]):,}",
                f"{len(clauses):,}",
            )

    def _typed(self, literal: Literal) -> Literal:
        name = literal.terms[-1]
        if literal.predicate != _TYPE or not isinstance(name, str):
            return literal
        is_fact = _TYPE in self.relations and name not in self.types
        return literal if is_fact else Literal(name, literal.terms[:1])

    def _lacking(self, literal: Literal) -> Iterator[tuple[str, str]]:
        predicates = self.relations if literal.terms[1:] else self.types
        if literal.predicate not in predicates:
            yield predicates.kind, literal.predicate
        for term in literal.terms:
            if isinstance(term, str) and term not in self.entities:
                yield self.entities.kind, term


def untyped(clause: Clause) -> Clause:
    body = (
        Literal(_TYPE, (*terms, name)) if len(terms) == 1 else Literal(name, terms)
        for name, terms in clause.atoms
    )
    return Clause(clause.head, tuple(body))


def listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - _SHOWN:,} more" if len(names) > _SHOWN else ""
    return ", ".join(map(repr, names[:_SHOWN])) + more


def _meant(text: str, known: Container[str]) -> str:
    """Quotes are ours, and spaces a typist's, unless the graph has them. An IRI may be in angle brackets."""
    name = text.strip()
    with suppress(InputError):
        name = unquoted(name)
    spellings = (text, name) if _NEVER_QUOTED.fullmatch(name) or '"' not in text else (name, text)
    iri = (name[1:-1],) if name.startswith("<") and name.endswith(">") else ()
    return next((each for each in (*spellings, *iri) if each in known), name)
