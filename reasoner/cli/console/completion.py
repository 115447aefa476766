"""Completion of commands, predicates, entities and properties, by binary search in sorted names."""

import json
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import islice, takewhile

from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document

from reasoner.cli.console.commands import COMMANDS
from reasoner.cli.console.shell import SHARED
from reasoner.controls import visible_in_line
from reasoner.grammar import quote
from reasoner.grammar.expression import Function
from reasoner.graph import Graph, UnknownNameError, Vocabulary

_MOST = 30
_STRING = r'"(?:[^"\\\n]|\\.)*'
# The name being typed, perhaps after an opening quote, and all that stands before it.
_TYPING = re.compile(rf'(?P<before>(?:{_STRING}"|[^"])*?)(?P<name>{_STRING}|\??\w*)')
# Inside the brackets of an atom, or after = or !=.
_WANTS_ENTITY = re.compile(
    r"(?:\b(?!(?:and|or|not)\b)\w+\s*(?:[+*]|\{[^{}]*\})?\([^()]*|=\s*)$", re.IGNORECASE
)
_RELATION_ARGUMENT = re.compile(r"^/rules|^/(?:accept|reject)\s+(?:--undo\s+)?[^\s-]\S*\s+$|--relation\s+$")
_ENTITY_ARGUMENT = re.compile(r"^/(?:whynot|find|connect|accept|reject)|--entity\s+$")
_NAME = rf'(?:\w+|{_STRING}")'
# A dot, after a fact, or after a term that is neither a number nor bound by the `exists` before it.
_AFTER_FACT = re.compile(rf'(?P<relation>{_NAME})\s*\((?:{_STRING}"|[^()"])*\)\s*\.$')
_AFTER_TERM = re.compile(r"(?:\?\w+|\b(?![0-9]+\b)\w+)\s*\.$")
_AFTER_EXISTS = re.compile(r"(?:\bexists|∃)[\s?\w,]*\.$", re.IGNORECASE)
# Beside a property, or in the clauses that follow the formula.
_WANTS_VALUE = re.compile(r"\.\w+\s*!?=\s*$|\b(?:having|order\s+by)\s", re.IGNORECASE)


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


class QueryCompleter(Completer):
    def __init__(self, graph: Graph, defined: Sequence[str]):
        self._graph, self._defined = graph, defined
        self._relations, self._types = Names(graph.relations), Names(graph.types)
        # A million names take a few seconds to sort, and the prompt does not wait for them.
        self._entities = ThreadPoolExecutor(1).submit(Names, graph.entities)

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterable[Completion]:
        text = document.text_before_cursor.lstrip()
        if re.fullmatch(r"/\w*", text):
            helps = {name: each.action.__doc__ for name, each in COMMANDS.items()} | SHARED
            return [
                Completion(name, -len(text), display_meta=helps[name])
                for name in helps
                if name.startswith(text)
            ]
        if not (typing := _TYPING.fullmatch(text[-2000:])) or not (
            typing["name"] or text.endswith(".") or complete_event.completion_requested
        ):
            return []
        before, typed = re.sub(f'{_STRING}"', "_", typing["before"]), typing["name"]
        prefix, start = typed.removeprefix('"'), -len(typed)
        if typed.startswith("?"):
            return [
                Completion(name, start)
                for name in dict.fromkeys(re.findall(r"\?\w+", before))
                if name.startswith(typed)
            ]
        if (properties := self._properties(typing["before"], before)) is not None:
            return _offers(Names(Vocabulary("property", properties)).starting(prefix), start, "", "property")
        if not (typed or complete_event.completion_requested):
            return []
        in_formula = ":" in before and not _WANTS_VALUE.search(before)
        if _RELATION_ARGUMENT.search(before):
            return _offers(self._relations.starting(prefix), start, "", "relation")
        if _ENTITY_ARGUMENT.search(before) or (in_formula and _WANTS_ENTITY.search(before)):
            return _offers(self._entities.result().starting(prefix), start, "", "")
        if not in_formula:
            functions = ((each, each) for each in Function if typed and each.startswith(typed.lower()))
            return _offers(functions, start, "(", "aggregate")
        named = ((name, name) for name in self._defined if name.casefold().startswith(prefix.casefold()))
        return [
            *_offers(named, start, "(", "named query"),
            *_offers(self._relations.starting(prefix), start, "(", "relation"),
            *_offers(self._types.starting(prefix), start, "(", "type"),
        ]

    def _properties(self, before: str, unquoted: str) -> Iterable[str] | None:
        """The names that may follow some text, if that ends in the dot of a property."""
        if not before.endswith(".") or before.startswith(("/whynot", "/find", "/draw")):
            return None
        if fact := _AFTER_FACT.search(before):
            with suppress(UnknownNameError, ValueError, KeyError):
                name, relations = fact["relation"], self._graph.relations
                relation = relations.find(json.loads(name) if name.startswith('"') else name)
                return self._graph.edges[relations.ids[relation]].properties
            return ()
        return (
            self._graph.properties
            if _AFTER_TERM.search(unquoted) and not _AFTER_EXISTS.search(unquoted)
            else None
        )


def _offers(matches: Iterable[tuple[str, str]], start: int, suffix: str, kind: str) -> list[Completion]:
    return [
        Completion(quote(name) + suffix, start, display=visible_in_line(shown), display_meta=kind)
        for name, shown in matches
    ]
