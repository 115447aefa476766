"""Running `reasoner` as a user would."""

import io
import logging
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from subprocess import CompletedProcess
from unittest.mock import patch

from reasoner.cli import main


def run(*arguments, stdin=""):
    """Run the command in this process, which spares each test the import of torch."""
    argv, out, err = ["reasoner", *map(str, arguments)], io.StringIO(), io.StringIO()
    logger, status = logging.getLogger("reasoner"), 0
    with (
        patch.object(sys, "argv", argv),
        patch.object(sys, "stdin", io.StringIO(stdin)),
        patch.object(logger, "handlers", []),
        redirect_stdout(out),
        redirect_stderr(err),
    ):
        try:
            main()
        except SystemExit as stop:
            status = stop.code or 0
    return CompletedProcess(argv, status, out.getvalue(), err.getvalue())


def spawn(*arguments, **options):
    """Start the command as a process of its own, for tests of signals."""
    command = [sys.executable, "-m", "reasoner", *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options)
