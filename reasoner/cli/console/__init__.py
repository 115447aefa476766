"""`reasoner console`: the loop that reads entries, from a person or from a pipe."""

import sys
from collections.abc import Iterator

from typer.core import TyperGroup

from reasoner.api import Reasoner
from reasoner.cli.console.commands import Session, is_unfinished
from reasoner.cli.output import report_error
from reasoner.errors import ReasonerError


def run_console(kg: Reasoner, use: str | None, shell: TyperGroup) -> bool:
    """Run entries to the end of the input. False if piped input had a mistake in it."""
    session, interactive, sound = Session(kg, use, shell), sys.stdin.isatty(), True
    if interactive:
        from reasoner.cli.console.prompt import typed_entries

        session.greet()
    for entry in typed_entries(kg, session) if interactive else _piped_entries():
        try:
            session.run(entry)
        except (ReasonerError, OSError) as error:
            report_error(error)
            sound = False
        except KeyboardInterrupt:
            if not interactive:
                raise
            session.cancelled()
        if session.ended:
            break
    return sound or interactive


def _piped_entries() -> Iterator[str]:
    entry = ""
    for line in _piped_lines():
        entry += "" if line.lstrip().startswith("#") else line
        if not line.strip() or not is_unfinished(entry):
            yield entry
            entry = ""
    yield entry


def _piped_lines() -> Iterator[str]:
    try:
        yield from (line.removeprefix("\ufeff") for line in sys.stdin)
    except UnicodeError:
        problem = f"the input is not {sys.stdin.encoding} text: name its encoding in PYTHONIOENCODING"
        raise ReasonerError(problem) from None
