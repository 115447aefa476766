"""How the server is run."""

import re
from dataclasses import dataclass, field

from reasoner.errors import InputError


@dataclass(frozen=True)
class ServeOptions:
    host: str = "127.0.0.1"
    port: int = 8000
    allow_writes: bool = False
    other_hosts: tuple[str, ...] = ()
    """Names for this server, besides its own and those of loopback."""
    seconds: float = 30.0
    """The time limit of a request."""
    processes: int | None = None
    """How many answer queries. By default the graph's size decides."""
    token: str | None = field(default=None, repr=False)
    """What every request under /api/ must bear."""

    def __post_init__(self) -> None:
        if self.token is not None and not re.fullmatch(r"[!-~]+", self.token):
            raise InputError("REASONER_TOKEN may hold only ASCII letters, digits and punctuation")
        if not self.seconds > 0:
            raise InputError(f"the timeout must be above 0, not {self.seconds}")
