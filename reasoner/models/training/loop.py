"""The training loop: a schedule in steps or in time, validation, and the best weights so far."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from itertools import count
from threading import Lock
from typing import Generic, TypeVar

from torch import Tensor

from reasoner.distributed import process_group
from reasoner.errors import ReasonerError
from reasoner.models.training.learner import taking_steps
from reasoner.models.training.run import Check, Run
from reasoner.progress import OnProgress, Progress
from reasoner.runtime import clock, cores

_VALIDATION_SHARE = 0.03  # Of a time limit. Checks beyond it are skipped, but for the first and the last.
_MOST_THREADS = 4  # Threads share Python, so more only wait.

_Model = TypeVar("_Model")


class TrainingLoop(ABC, Generic[_Model]):
    def __init__(self, run: Run, first: _Model, steps: int, checks: int):
        self.run, self.steps, self._checks = run, steps, checks
        self.best = first
        """On the host: the model as it validated best."""
        self._loss: float | Tensor = 0.0
        self._summed = 0
        """The steps since the last check, whose losses that adds up."""
        self._began, self._checking = clock.now(), list[float]()
        """When the run would have begun without its pauses, and how long each check has taken."""
        self._counting, self._numbers = Lock(), count(steps)

    @abstractmethod
    def _learn(self, step: int) -> Tensor:
        """Take a step at the rate for `run.done`, and give its loss. Threads may do so side by side."""

    @abstractmethod
    def _validated(self) -> tuple[_Model, float]:
        """A copy of the model as it stands, and its MRR."""

    @property
    @abstractmethod
    def _shares_steps(self) -> bool:
        """Whether a step is long enough for threads to gain by taking steps side by side."""

    @property
    def _uses_torchs_threads(self) -> bool:
        return False

    def train(self, task: str, progress: OnProgress) -> None:
        """Spend the run's remaining steps or seconds, whichever end first. Ctrl-C leaves some unspent."""
        run = self.run
        self._began, self._checking = clock.now() - (run.curve[-1].seconds if run.curve else 0), []

        def report(share: float) -> None:
            progress(Progress(task, share, f"validation MRR {run.best.mrr:.3f}" if run.checked else ""))

        try:
            with taking_steps(on_one_thread=not self._uses_torchs_threads):
                self._spend(report)
                self.check()
                report(1)
        except KeyboardInterrupt:
            if self._summed or not run.checked:
                self.check()

    def check(self) -> None:
        started = clock.now()
        with self._counting:
            loss, self._loss, self._summed = float(self._loss) / max(1, self._summed), 0.0, 0
        if not math.isfinite(loss):
            raise ReasonerError("training diverged: try a lower --rate")
        steps, (model, mrr) = self.steps, self._validated()
        if not self.run.checked or mrr >= self.run.best.mrr:
            self.best = model
        self.run.curve.append(Check(steps, started - self._began, loss, mrr))
        self._checking.append(clock.now() - started)

    def _spend(self, report: Callable[[float], None]) -> None:
        """Take steps, with checks between them, and leave the time for a last check."""
        run, agreed, checking = self.run, process_group().broadcast, self._checking
        done, steps, seconds, started, share = run.done, run.steps_left, run.seconds_left, clock.now(), 0.0
        # Further threads leave the order of steps to chance, as a time limit does.
        is_helped = self._shares_steps and process_group().size == 1 and seconds < math.inf
        with cores.helped(self._step, (_MOST_THREADS - 1) * is_helped):
            while True:
                self._step()
                run.seconds_left = seconds - (clock.now() - started)
                spent = (clock.now() - started + sum(checking[-1:])) / seconds
                before, share = share, max(share, 1 - run.steps_left / steps, agreed(spent))
                run.done = 1 if share >= 1 else done + (1 - done) * share
                if share >= 1:
                    return
                is_due = int(share * self._checks) > int(before * self._checks)
                if is_due and agreed(sum(checking) <= _VALIDATION_SHARE * share * seconds):
                    self.check()
                report(share)

    def _step(self) -> bool:
        """False if none is left to take."""
        with self._counting:
            if not self.run.steps_left:
                return False
            self.run.steps_left -= 1
            number = next(self._numbers)
        loss = self._learn(number)
        with self._counting:
            self._loss, self._summed, self.steps = self._loss + loss, self._summed + 1, self.steps + 1
        return True
