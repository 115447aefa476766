"""Completion of the console's commands, their arguments and queries."""

import re
from collections.abc import Iterable, Sequence
from threading import Thread

from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document

from reasoner.cli.console.commands import COMMANDS
from reasoner.cli.console.shell import SHARED
from reasoner.controls import visible_in_line
from reasoner.grammar.completion import Argument, complete, entity_names
from reasoner.graph import Graph

_ARGUMENTS: dict[Argument, re.Pattern[str]] = {
    "relation": re.compile(r"^/rules|^/(?:accept|reject)\s+(?:--undo\s+)?[^\s-]\S*\s+$|--relation\s+$"),
    "entity": re.compile(r"^/(?:whynot|find|connect|accept|reject)|--entity\s+$"),
}


class QueryCompleter(Completer):
    def __init__(self, graph: Graph, defined: Sequence[str]):
        self._graph, self._defined = graph, defined
        Thread(target=entity_names, args=[graph], daemon=True).start()  # The prompt does not wait for them.

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterable[Completion]:
        text, requested = document.text_before_cursor.lstrip(), complete_event.completion_requested
        if re.fullmatch(r"/\w*", text):
            helps = {name: each.action.__doc__ for name, each in COMMANDS.items()} | SHARED
            return [
                Completion(name, -len(text), display_meta=helps[name])
                for name in helps
                if name.startswith(text)
            ]
        if text.startswith("/draw"):
            return []
        offers = complete(text, self._graph, self._defined, requested=requested, argument_after=_argument)
        return [
            Completion(each.text, -len(each.typed), visible_in_line(each.shown), each.kind) for each in offers
        ]


def _argument(before: str) -> Argument | None:
    return next((kind for kind, pattern in _ARGUMENTS.items() if pattern.search(before)), None)
