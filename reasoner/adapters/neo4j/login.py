"""Where a database is, and who asks."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Login:
    uri: str
    user: str = "neo4j"
    password: str | None = field(default=None, repr=False)
    """None for a server that has authentication off."""
    database: str | None = None
    """None for the user's home database."""
    own: bool = False
    """Whether the server is a workspace's own, whose process has just been seen to run."""
