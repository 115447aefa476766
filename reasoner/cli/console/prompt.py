"""The interactive prompt: history, highlighting, completion and entries of several lines."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache

from prompt_toolkit import PromptSession
from prompt_toolkit.auto_suggest import AutoSuggestFromHistory
from prompt_toolkit.document import Document
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.history import FileHistory, InMemoryHistory
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.lexers import Lexer

from reasoner.api import Reasoner
from reasoner.cli.console.commands import Session, is_unfinished
from reasoner.cli.console.completion import QueryCompleter
from reasoner.errors import ReasonerError

_KEYWORD = "ansimagenta bold"
_STYLES = {
    r"^\s*/\w*": "bold",
    r"\?\w+": "ansicyan",
    r"(?i:\b(?:and|or|not|exists|order by|starts with|ends with)\b)|[∃∧∨¬&|!=≠<>≤≥]": _KEYWORD,
    r"(?i:(?<=\s)(?:having|contains|in|as|asc|desc)\b)(?!\s*[(),])": _KEYWORD,
    r'(?:\w+|"(?:[^"\\]|\\.)*")(?:[+*]|\{[0-9, ]*\})?(?=\s*\()': "ansiblue",
    r'\w+|"(?:[^"\\]|\\.)*"?': "ansigreen",
    r".": "",
}
_TOKEN = re.compile("|".join(f"({pattern})" for pattern in _STYLES))


class Highlighter(Lexer):
    def lex_document(self, document: Document) -> Callable[[int], StyleAndTextTuples]:
        styles = ["", *_STYLES.values()]
        return lambda line: [
            (styles[token.lastindex or 0], token[0]) for token in _TOKEN.finditer(document.lines[line])
        ]


def typed_entries(kg: Reasoner, session: Session) -> Iterator[str]:
    keys = KeyBindings()

    @keys.add("enter")
    def _(event: KeyPressEvent) -> None:
        """Take a chosen completion, or go on with an unfinished query, or run the entry."""
        buffer = event.current_buffer
        if buffer.complete_state and buffer.complete_state.current_completion:
            buffer.complete_state = None
        elif is_unfinished(buffer.text) and buffer.document.lines[-1].strip():
            buffer.insert_text("\n")
        else:
            buffer.validate_and_handle()

    @keys.add("escape", "enter")
    def _(event: KeyPressEvent) -> None:
        event.current_buffer.insert_text("\n")

    prompt: PromptSession[str] = PromptSession(
        "› ",
        multiline=True,
        prompt_continuation="… ",
        key_bindings=keys,
        lexer=Highlighter(),
        complete_in_thread=True,
        auto_suggest=AutoSuggestFromHistory(),
        history=FileHistory(kg.path / "history") if os.access(kg.path, os.W_OK) else InMemoryHistory(),
    )
    completer = lru_cache(1)(QueryCompleter)  # Made again once the graph or the definitions have changed.
    while True:
        with suppress(ReasonerError):  # The next entry will report it.
            prompt.completer = completer(kg.graph, tuple(session.defined))
        try:
            yield prompt.prompt()
        except KeyboardInterrupt:
            continue
        except EOFError:
            return
