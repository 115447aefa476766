"""Running `reasoner` as a user would."""

import io
import logging
import os
import subprocess
import sys
import tty
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, redirect_stderr, redirect_stdout, suppress
from subprocess import CompletedProcess
from unittest.mock import patch

from reasoner.cli import main
from reasoner.cli.output import terminal

DEMO = ["demo", "--minutes", "0.25", "-w", "geo"]
"""The docs and the tests share one run of this."""


def run(*arguments, stdin=""):
    """Run the command in this process, which spares each test the import of torch."""
    out, err = io.StringIO(), io.StringIO()
    status = _run_on(arguments, io.StringIO(stdin), out, err)
    return CompletedProcess(["reasoner", *map(str, arguments)], status, out.getvalue(), err.getvalue())


def run_redirected(*arguments, encoding, stdin=b""):
    """Run it with the streams that Windows gives a redirected command. The output is bytes."""
    out, err = (
        io.TextIOWrapper(io.BytesIO(), encoding, errors, newline="\r\n", write_through=True)
        for errors in ("strict", "backslashreplace")
    )
    status = _run_on(arguments, io.TextIOWrapper(io.BytesIO(stdin), encoding), out, err)
    return CompletedProcess(arguments, status, out.buffer.getvalue(), err.buffer.getvalue())


def run_in_terminal(*arguments, stdin=""):
    """All that the command sends to a terminal. It is one without colours, so any escape is a name's."""
    reader, writer = os.openpty()
    tty.setraw(writer)

    def read():
        received = b""
        with os.fdopen(reader, "rb", buffering=0) as screen, suppress(OSError):  # Linux ends with EIO.
            while part := screen.read(4096):
                received += part
        return received.decode()

    with ThreadPoolExecutor(1) as pool, patch.dict(os.environ, TERM="dumb"):
        shown = pool.submit(read)
        with os.fdopen(writer, "w", encoding="utf-8") as stream:
            terminal.cache_clear()
            _run_on(arguments, io.StringIO(stdin), stream, stream)
            terminal.cache_clear()
        return shown.result()


def _run_on(arguments, stdin, out, err):
    with (
        patch.object(sys, "argv", ["reasoner", *map(str, arguments)]),
        patch.object(sys, "stdin", stdin),
        patch.object(logging.getLogger("reasoner"), "handlers", []),
        ExitStack() as undoing,
        redirect_stdout(out),
        redirect_stderr(err),
    ):
        undoing.callback(logging.getLogger("reasoner").setLevel, logging.getLogger("reasoner").level)
        try:
            main()
        except SystemExit as stop:
            return stop.code or 0
    return 0


def spawn(*arguments, **options):
    """Start the command as a process of its own, for tests of signals."""
    command = [sys.executable, "-m", "reasoner", *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, text=True, **pipes | options)
