"""Results go to standard output; progress and notices to standard error. Users' text stays text."""

import csv
import json
import logging
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

from reasoner.distributed import process_group
from reasoner.progress import OnProgress, Progress, silent

if TYPE_CHECKING:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

# A terminal would obey these, so they are shown as their escapes.
_CONTROLS = {code: f"\\x{code:02x}" for code in (*range(32), *range(127, 160)) if code not in (9, 10)}
_UNWRAPPED = 10_000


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

    return Text(str(text).translate(_CONTROLS), style)


def say(text: object = "", style: str = "") -> None:
    terminal().print(plain(text, style), soft_wrap=True)


def say_json(value: object) -> None:
    """Print a value as one line of JSON."""
    stream = terminal().file
    stream.write(json.dumps(value, ensure_ascii=False) + "\n")
    stream.flush()


def say_csv(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A cell that a spreadsheet would run as a formula gets the apostrophe that marks it as text."""
    writer = csv.writer(sys.stdout)
    writer.writerow(columns)
    for row in rows:
        writer.writerow(
            re.sub(r"^(?=\s*[=+\-@]|[\t\r])", "'", cell) if isinstance(cell, str) else cell for cell in row
        )


def note(text: object, style: str = "dim") -> None:
    terminal(stderr=True).print(plain(text, style), soft_wrap=True)


def table(headers: Sequence[str], rows: Iterable[Sequence[object]], numeric: Iterable[int] = ()) -> "Table":
    """A table in the product's one style. The columns numbered in `numeric` are aligned right."""
    from rich import box
    from rich.table import Table
    from rich.text import Text

    right = set(numeric)
    result = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for column, header in enumerate(headers):
        result.add_column(plain(header), justify="right" if column in right else "left", overflow="fold")
    for row in rows:
        result.add_row(*(cell if isinstance(cell, Text) else plain(cell) for cell in row))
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
    tenths: dict[str, int] = {}

    def show(progress: Progress) -> None:
        task, note = plain(progress.task).plain, plain(progress.note).plain
        display.update(bar, description=task, completed=progress.fraction, note=note, visible=True)
        tenth = int(10 * progress.fraction)
        if not console.is_terminal and tenth > tenths.get(task, 0):
            tenths[task] = tenth
            console.print(f"{task}: {progress.fraction:.0%} {note}".rstrip(), soft_wrap=True)

    with display:
        yield show if process_group().is_main else silent
