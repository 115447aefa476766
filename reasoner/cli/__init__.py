"""The `reasoner` command. Nothing outside this package prints.

Modules here import the rest of the product inside their commands, so that `--help` stays quick.
"""

import atexit
import gc
import logging
import os
import sys
from pathlib import Path

import typer

from reasoner.cli.commands import (
    bench,
    bench_rules,
    changing,
    checking,
    data,
    database,
    defining,
    learning,
    mining,
    plot,
    predicting,
    querying,
    rules,
    serving,
)
from reasoner.cli.output import Notices, escape_what_cannot_be_encoded, report_error
from reasoner.distributed import process_group
from reasoner.errors import ReasonerError
from reasoner.runtime.memory import keep_freed_memory

app = typer.Typer(
    help="Answer first-order logic queries over an incomplete knowledge graph, with proofs.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
_GROUPS = data, changing, querying, serving, defining, checking, predicting, learning, mining, rules, database
for _group in _GROUPS:
    app.add_typer(_group.commands)
bench.commands.add_typer(bench_rules.commands)
app.add_typer(bench.commands, name="bench")
app.add_typer(plot.commands, name="plot")


def main() -> None:
    """Run a command. A user's mistake ends in one message and status 2."""
    # Importing torch makes a million objects. Collecting among them would double a short command's time.
    gc.set_threshold(500_000)
    atexit.register(_skip_last_collection)
    keep_freed_memory()
    logger = logging.getLogger("reasoner")
    logger.addHandler(Notices())
    logger.setLevel(logging.INFO)
    if not process_group().is_main:
        logger.setLevel(logging.ERROR)
        sys.stdout = Path(os.devnull).open("w", encoding="utf-8")  # noqa: SIM115
    escape_what_cannot_be_encoded()
    try:
        app(prog_name="reasoner")
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (ReasonerError, OSError) as error:
        report_error(error)
        sys.exit(2)


def _skip_last_collection() -> None:
    if "triton" not in sys.modules:  # Its bindings would report leaks.
        gc.freeze()
