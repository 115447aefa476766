"""`doubt` takes minutes, so it runs beside the requests, and its result is kept until the next run."""

import logging
import threading
import traceback
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from reasoner.errors import ReasonerError
from reasoner.progress import Progress
from reasoner.runtime.supervision import StoppedError, supervised
from reasoner.server.served import Served
from reasoner.server.views.cases import Case, doubted

_log = logging.getLogger(__name__)
_KEPT = 50


@dataclass(frozen=True)
class Doubts:
    """The state of the search for stored facts that may be wrong."""

    status: Literal["idle", "running", "done", "failed"] = "idle"
    progress: float = 0.0
    problem: str | None = None
    cases: Sequence[Case] = ()


class Doubting:
    def __init__(self, kg: Served):
        self.state, self._kg = Doubts(), kg
        self._closing = threading.Event()
        self._thread: threading.Thread | None = None

    def start(self, minutes: float) -> None:
        """Unless it is running. This is called from the event loop alone."""
        if self.state.status != "running":
            self.state = Doubts("running")
            self._thread = threading.Thread(target=self._run, args=[minutes], name="doubt")
            self._thread.start()

    def close(self) -> None:
        self._closing.set()
        if self._thread:
            self._thread.join()

    def _run(self, minutes: float) -> None:
        try:
            with supervised(self._check):
                found = self._kg.doubt(top=_KEPT, minutes=minutes, progress=self._report)
                graph = self._kg.snapshot().visible
                self.state = Doubts("done", 1.0, cases=[doubted(each, graph) for each in found])
        except (ReasonerError, StoppedError) as error:
            self.state = Doubts("failed", problem=str(error))
        except Exception:
            _log.error("Doubting failed:\n%s", traceback.format_exc())
            self.state = Doubts("failed", problem="the server has met a fault of its own: see its log")

    def _report(self, progress: Progress) -> None:
        self._check()
        self.state = replace(self.state, progress=progress.fraction)

    def _check(self) -> None:
        if self._closing.is_set():
            raise StoppedError("the server is stopping")
