"""Completion of a query's predicates, entities and properties, by binary search in sorted names."""

import json
import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, takewhile
from threading import Condition
from typing import Literal

from cachetools import LRUCache, cached

from reasoner.grammar.expression import Function
from reasoner.grammar.printing import quote
from reasoner.graph import Graph, UnknownNameError, Vocabulary

Argument = Literal["entity", "relation"]
OfferKind = Literal[Argument, "type", "property", "named query", "aggregate", "variable"]

_MOST = 30
_STRING = r'"(?:[^"\\\n]|\\.)*'
# The name being typed, perhaps after an opening quote, and all that stands before it.
_TYPING = re.compile(rf'(?P<before>(?:{_STRING}"|[^"])*?)(?P<name>{_STRING}|\??\w*)')
# Inside the brackets of an atom, or after = or !=.
_WANTS_ENTITY = re.compile(
    r"(?:\b(?!(?:and|or|not)\b)\w+\s*(?:[+*]|\{[^{}]*\})?\([^()]*|=\s*)$", re.IGNORECASE
)
_NAME = rf'(?:\w+|{_STRING}")'
# A dot, after a fact, or after a term that is neither a number nor bound by the `exists` before it.
_AFTER_FACT = re.compile(rf'(?P<relation>{_NAME})\s*\((?:{_STRING}"|[^()"])*\)\s*\.$')
_AFTER_TERM = re.compile(r"(?:\?\w+|\b(?![0-9]+\b)\w+)\s*\.$")
_AFTER_EXISTS = re.compile(r"(?:\bexists|∃)[\s?\w,]*\.$", re.IGNORECASE)
# Beside a property, or in the clauses that follow the formula.
_WANTS_VALUE = re.compile(r"\.\w+\s*!?=\s*$|\b(?:having|order\s+by)\s", re.IGNORECASE)


@dataclass(frozen=True)
class Offer:
    """One way to go on."""

    text: str
    """What to put in place of `typed`."""
    typed: str
    """The end of the text, which this completes."""
    shown: str
    kind: OfferKind


class Names:
    """The labels and identifiers of a vocabulary, in an order in which a prefix is quick to find."""

    def __init__(self, vocabulary: Vocabulary):
        self._vocabulary = vocabulary
        labelled = [place for place, each in enumerate(vocabulary.ids) if each in vocabulary.labels]
        self._places = [*labelled, *range(len(vocabulary))]
        self._names = [*map(vocabulary.name, labelled), *vocabulary.ids]
        self._folded = [name.casefold() for name in self._names]
        self._order = sorted(range(len(self._names)), key=self._folded.__getitem__)

    def starting(self, prefix: str) -> Iterator[tuple[str, str]]:
        """Each match as a query can name it, and as it is shown. A shared label becomes an identifier."""
        prefix, folded = prefix.casefold(), self._folded.__getitem__
        start = bisect_left(self._order, prefix, key=folded)
        window = self._order[start : start + _MOST + 1]
        rows = list(takewhile(lambda row: folded(row).startswith(prefix), window))
        names = [self._names[row] for row in rows]
        for row, name in islice(zip(rows, names, strict=True), _MOST):
            identifier = self._vocabulary.ids[self._places[row]]
            yield (name, name) if names.count(name) == 1 else (identifier, f"{name} ({identifier})")


@cached(LRUCache(1), key=lambda graph: graph.entities, condition=Condition())
def entity_names(graph: Graph) -> Names:
    """A million take a few seconds to sort, so the last graph's are kept."""
    return Names(graph.entities)


def complete(
    text: str,
    graph: Graph,
    defined: Sequence[str] = (),
    *,
    requested: bool = False,
    argument_after: Callable[[str], Argument | None] = lambda _: None,
) -> list[Offer]:
    """What may follow the beginning of a query. Unless it is `requested`, some of a name must be typed.

    Where the text is a command, `argument_after` tells from what is before the name what that must be.
    """
    typing = _TYPING.fullmatch(text[-2000:])
    if not typing or not (typing["name"] or text.endswith(".") or requested):
        return []
    before, typed = re.sub(f'{_STRING}"', "_", typing["before"]), typing["name"]
    prefix, argument = typed.removeprefix('"'), argument_after(before)

    def offers(matches: Iterable[tuple[str, str]], kind: OfferKind, suffix: str = "") -> list[Offer]:
        return [Offer(quote(name) + suffix, typed, shown, kind) for name, shown in matches]

    if typed.startswith("?"):
        variables = dict.fromkeys(re.findall(r"\?\w+", before))
        return [Offer(name, typed, name, "variable") for name in variables if name.startswith(typed)]
    if not argument and (properties := _properties(typing["before"], before, graph)) is not None:
        return offers(Names(Vocabulary("property", properties)).starting(prefix), "property")
    if not (typed or requested):
        return []
    in_formula = ":" in before and not _WANTS_VALUE.search(before)
    if argument == "relation":
        return offers(Names(graph.relations).starting(prefix), "relation")
    if argument == "entity" or (in_formula and _WANTS_ENTITY.search(before)):
        return offers(entity_names(graph).starting(prefix), "entity")
    if not in_formula:
        functions = ((each, each) for each in map(str, Function) if typed and each.startswith(typed.lower()))
        return offers(functions, "aggregate", "(")
    named = ((name, name) for name in defined if name.casefold().startswith(prefix.casefold()))
    return [
        *offers(named, "named query", "("),
        *offers(Names(graph.relations).starting(prefix), "relation", "("),
        *offers(Names(graph.types).starting(prefix), "type", "("),
    ]


def _properties(before: str, unquoted: str, graph: Graph) -> Iterable[str] | None:
    """The names that may follow some text, if that ends in the dot of a property."""
    if not before.endswith("."):
        return None
    if fact := _AFTER_FACT.search(before):
        with suppress(UnknownNameError, ValueError, KeyError):
            name, relations = fact["relation"], graph.relations
            relation = relations.find(json.loads(name) if name.startswith('"') else name)
            return graph.edges[relations.ids[relation]].properties
        return ()
    return graph.properties if _AFTER_TERM.search(unquoted) and not _AFTER_EXISTS.search(unquoted) else None
