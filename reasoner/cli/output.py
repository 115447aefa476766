"""Results go to standard output; progress and notices to standard error. Users' text stays text.

What people read is in the stream's own encoding, with escapes for whatever that lacks or a terminal would
obey. What programs read loses nothing on its way to a pipe or a file.
"""

import codecs
import io
import json
import logging
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import cache
from typing import TYPE_CHECKING, TextIO

from reasoner.controls import visible
from reasoner.distributed import process_group
from reasoner.progress import OnProgress, Progress, silent
from reasoner.runtime import clock

if TYPE_CHECKING:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

_UNWRAPPED = 10_000
_COMPILING, _ONCE = "Compiling", "only the first time, and not counted in the minutes"
# JSON allows these as they are, but a terminal obeys them, a reader ends a line at them, or UTF-8 has none.
_UNSAFE_IN_JSON = re.compile(r"[\x7f-\x9f\u2028\u2029\ud800-\udfff]")


def escape_what_cannot_be_encoded() -> None:
    """Make standard output do as standard error does, in place of raising an error."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


@cache
def terminal(*, stderr: bool = False) -> "Console":
    """A console that reads no markup. Output to a pipe or a file is never wrapped."""
    from rich.console import Console

    console = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = _UNWRAPPED
    return console


def plain(text: object, style: str = "") -> "Text":
    """Text to be shown as it is, whatever it holds."""
    from rich.text import Text

    return Text(visible(str(text)), style)


def say(text: object = "", style: str = "") -> None:
    terminal().print(plain(text, style), soft_wrap=True)


def say_json(value: object) -> None:
    """Print a value as one line of JSON. Where the stream is not UTF-8 it is ASCII, which all can read."""
    text = json.dumps(value, ensure_ascii=_encoding() != "utf-8")
    sys.stdout.write(_UNSAFE_IN_JSON.sub(lambda found: f"\\u{ord(found[0]):04x}", text) + "\n")
    sys.stdout.flush()


def say_lines(lines: Iterable[str]) -> None:
    """Print lines that another program may read, such as those of a rule file."""
    _data_stream().writelines(f"{line}\n" for line in (map(visible, lines) if sys.stdout.isatty() else lines))


def say_csv(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from reasoner.logic.results.tabular import write_csv

    write_csv(_data_stream(), columns, rows, for_terminal=sys.stdout.isatty())


def _data_stream() -> TextIO:
    """Standard output. From now on, a pipe or a file gets UTF-8, and line ends as they are written."""
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape", newline="")
    return sys.stdout


def _encoding() -> str:
    return codecs.lookup(sys.stdout.encoding or "utf-8").name


def note(text: object, style: str = "dim") -> None:
    terminal(stderr=True).print(plain(text, style), soft_wrap=True)


def table(headers: Sequence[str], rows: Iterable[Sequence[object]], numeric: Iterable[int] = ()) -> "Table":
    """A table in the product's one style. The columns numbered in `numeric` are aligned right."""
    from rich import box
    from rich.table import Table
    from rich.text import Text

    right, encoding = set(numeric), _encoding()

    def measurable(cell: object) -> Text:
        """Escapes are wider than what they stand for, so they come before the columns are laid out."""
        text = cell if isinstance(cell, Text) else plain(cell)
        text.plain = text.plain.encode(encoding, "backslashreplace").decode(encoding)
        return text

    result = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for column, header in enumerate(headers):
        result.add_column(measurable(header), justify="right" if column in right else "left", overflow="fold")
    for row in rows:
        result.add_row(*map(measurable, row))
    return result


def report_error(error: Exception) -> None:
    terminal(stderr=True).print(plain("error: ", "bold red") + plain(error), soft_wrap=True)


class Notices(logging.Handler):
    """Shows what the product logs."""

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno >= logging.WARNING:
            note(f"warning: {record.getMessage()}", "yellow")
        else:
            note(record.getMessage())


@contextmanager
def showing_progress() -> Iterator[OnProgress]:
    """A progress callback: a bar on a terminal, and a line for every tenth of a task elsewhere."""
    from rich import progress as bars

    console = terminal(stderr=True)
    columns = (
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(20),
        bars.TimeElapsedColumn(),
        bars.TextColumn("{task.fields[note]}", markup=False),
    )
    display = bars.Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
    bar = display.add_task("", total=1, note="", visible=False)
    aside = display.add_task(_COMPILING, total=None, note=_ONCE, visible=False)
    tenths: dict[str, int] = {}

    def show(progress: Progress) -> None:
        task, note = plain(progress.task).plain, plain(progress.note).plain
        display.update(bar, description=task, completed=progress.fraction, note=note, visible=True)
        tenth = int(10 * progress.fraction)
        if not console.is_terminal and tenth > tenths.get(task, 0):
            tenths[task] = tenth
            console.print(f"{task}: {progress.fraction:.0%} {note}".rstrip(), soft_wrap=True)

    def show_compiling(compiling: bool) -> None:
        display.update(aside, visible=compiling)
        if compiling and not console.is_terminal and not tenths.get(_COMPILING):
            tenths[_COMPILING] = 1
            console.print(f"{_COMPILING}: {_ONCE}.", soft_wrap=True)

    with display, clock.watched_by(show_compiling) if process_group().is_main else nullcontext():
        yield show if process_group().is_main else silent
