"""Joining models and rules into one source of probabilities."""

import logging
import math
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from reasoner.api.base import Opened
from reasoner.errors import ReasonerError
from reasoner.progress import OnProgress, silent
from reasoner.team import team

if TYPE_CHECKING:
    from reasoner.workspace.fusing import Fitted

_log = logging.getLogger(__name__)
_SHARE, _LONGEST = 0.2, 180


class Fusing(Opened):
    def fuse(
        self,
        use: Sequence[str] = (),
        *,
        name: str = "fusion",
        minutes: float = 5,
        progress: OnProgress = silent,
    ) -> "Fitted":
        """Fit one probability to models, rules and the graph's structure, on held-out facts.

        Args:
            use: Models, and at most one rule set. By default the newest rule set, and up to two models
                that are chosen on validation facts.
            name: What to save it as.
            minutes: The most time to take.
        """
        if not minutes > 0:
            raise ReasonerError(f"minutes must be a number above 0, not {minutes}")

        from reasoner.gpu.devices import pick_device
        from reasoner.workspace.fusing import fuse

        names, device = [use] if isinstance(use, str) else use, pick_device(self._sources.device)
        with self._workspace.lock("fuse", patience=min(60 * minutes, _LONGEST)):
            return fuse(self._workspace, name, names, 60 * minutes, device, progress)

    def _fuse_afterwards(self, deadline: float, progress: OnProgress) -> tuple[str, ...]:
        """The members, or none if no fusion came of it. What was learned before is saved either way."""
        members: tuple[str, ...] = ()
        with suppress(KeyboardInterrupt):
            try:
                if team().leads:
                    members = self.fuse(
                        minutes=max(1, deadline - time.monotonic()) / 60, progress=progress
                    ).members
            except ReasonerError as error:
                _log.info("Not fusing: %s.", error)
            team().wait()
        return members


def own_minutes(seconds: float) -> float | None:
    """What is left of a time limit for the job that a fusion follows."""
    return None if math.isinf(seconds) else (seconds - min(_SHARE * seconds, _LONGEST)) / 60
