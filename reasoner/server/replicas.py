"""A further process with the same workspace open. Most of a query holds Python's lock, and so one core."""

import ctypes
import logging
import multiprocessing
import os
import signal
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import TypeVar, cast

from reasoner.errors import ReasonerError
from reasoner.runtime.memory import keep_freed_memory
from reasoner.runtime.supervision import StoppedError, checkpoint, seconds_left, supervised
from reasoner.server.served import Served

_log = logging.getLogger(__name__)
_GLANCE = 0.05  # Seconds between looks at whether a request is still wanted.
_Result = TypeVar("_Result")


class Replica:
    """It does one piece of work at a time, which must only read, and must be fit to pickle."""

    def __init__(self, workspace: Path, device: str):
        context = multiprocessing.get_context("spawn")
        (self._pipe, theirs), self._stop = context.Pipe(), context.RawValue(ctypes.c_bool)
        self._process = context.Process(
            target=_answer, args=(theirs, self._stop, workspace, device), daemon=True
        )
        self._process.start()
        self.is_alive = True
        theirs.close()

    def wait_until_ready(self) -> None:
        try:
            self._pipe.recv()
        except (EOFError, OSError):
            self._give_up()

    def run(self, work: Callable[[Served], _Result], kg: Served) -> _Result:
        """If the process has died, the work is done here, on `kg`."""
        try:
            self._stop.value = False
            self._pipe.send((work, seconds_left()))
            while not self._pipe.poll(_GLANCE):
                try:
                    checkpoint()
                except StoppedError:
                    self._stop.value = True
            result = self._pipe.recv()
        except (EOFError, OSError):
            checkpoint()
            self._give_up()
            return work(kg)
        if isinstance(result, Exception):
            raise result
        return cast(_Result, result)

    def close(self) -> None:
        self._process.kill()
        self._process.join()

    def _give_up(self) -> None:
        self.is_alive = False
        _log.warning("A further process has ended or could not open the workspace: going on without it.")


def _answer(pipe: Connection, stop: ctypes.c_bool, workspace: Path, device: str) -> None:
    """Until the server's end of the pipe closes, however the server ends."""

    def check() -> None:
        if stop.value:
            raise StoppedError

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.environ["OMP_NUM_THREADS"] = "1"  # It works only while the server keeps other cores busy.
    logging.disable(logging.WARNING)  # The server has said the same.
    keep_freed_memory()
    with suppress(EOFError, OSError, ReasonerError), Served.open(workspace, device=device) as kg:
        kg.prepare()
        pipe.send(None)
        while True:
            work, seconds = pipe.recv()
            try:
                with supervised(check, time.monotonic() + seconds):
                    result = kg.perform(work)
            except (ReasonerError, StoppedError) as error:
                result = error
            except Exception:
                result = RuntimeError(traceback.format_exc())
            pipe.send(result)
