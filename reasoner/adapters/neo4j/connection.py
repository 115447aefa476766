"""Talking to a server, with one clear message for each way in which that fails."""

import logging
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

from neo4j import Driver, GraphDatabase, NotificationMinimumSeverity, Session, Transaction
from neo4j import exceptions as failures

from reasoner.errors import InputError, StoreError

_OLDEST = (5, 26)
"""The first release with dynamic labels and types."""
_PATIENCE_SECONDS = 4

# Without a handler, the driver's own account of a failure would be printed beside ours.
logging.getLogger("neo4j").addHandler(logging.NullHandler())


class LoginError(StoreError):
    """A user name or password that the server refuses."""


@dataclass(frozen=True)
class Login:
    uri: str
    user: str = "neo4j"
    password: str | None = field(default=None, repr=False)
    """None for a server that has authentication off."""
    database: str | None = None
    """None for the user's home database."""


class Connection:
    """Nothing is retried, so a failure is reported within seconds."""

    def __init__(self, login: Login):
        self.login = login
        self._driver = _driver(login)

    def verify(self) -> None:
        """Make sure that the database answers, and is recent enough. If not, the connection is closed."""
        try:
            with self.session() as session:
                agent = session.run("RETURN 1").consume().server.agent
            release = re.match(r"Neo4j/(\d+)\.(\d+)", agent)
            if release and (int(release[1]), int(release[2])) < _OLDEST:
                raise StoreError(
                    f"{self.login.uri} runs {agent}, and {_OLDEST[0]}.{_OLDEST[1]} or newer is needed"
                )
        except StoreError:
            self.close()
            raise

    def run(self, text: str, /, **parameters: Any) -> list[list[Any]]:
        """The rows of one statement, which commits by itself."""
        with self.session() as session:
            return session.run(text, parameters).values()

    def last_transaction(self) -> str:
        """A token of the database and its latest commit, whoever made that."""
        with self.session() as session:
            session.run("RETURN 1").consume()
            return " ".join(sorted(session.last_bookmarks().raw_values))

    @contextmanager
    def session(self) -> Iterator[Session]:
        with self.explaining(), ExitStack() as stack:
            try:
                yield stack.enter_context(self._driver.session(database=self.login.database, fetch_size=-1))
            except KeyboardInterrupt:
                # Closing the session would wait for the statement's end. Hanging up stops the statement.
                stack.pop_all()
                self._driver.close()
                self._driver = _driver(self.login)
                raise

    @contextmanager
    def transaction(self) -> Iterator[Transaction]:
        """A transaction that is rolled back unless the block commits it."""
        with self.session() as session:
            yield session.begin_transaction()

    @contextmanager
    def explaining(self) -> Iterator[None]:
        """Turn the driver's errors into ours."""
        try:
            yield
        except UnicodeEncodeError as error:
            raise InputError(f"{error.object!r} is not valid Unicode text") from None
        except (failures.Neo4jError, failures.DriverError) as error:
            raise self._explained(error) from error

    def close(self) -> None:
        self._driver.close()

    def _explained(self, error: failures.Neo4jError | failures.DriverError) -> StoreError:
        login, server = self.login, f"Neo4j at {self.login.uri}"
        if isinstance(error, failures.IncompleteCommit):
            return StoreError(
                f"{server} went away during a commit: it holds all of that change or none of it"
            )
        if isinstance(error, failures.DriverError):
            return StoreError(f"cannot reach {server}: it is down or restarting, or the address is wrong")
        match (error.code or "").rpartition(".")[2]:
            case "Unauthorized" if login.password is None:
                return LoginError(f"{server} asks for a password: set NEO4J_PASSWORD")
            case "Unauthorized":
                return LoginError(
                    f"{server} refused the password of user {login.user!r}: check NEO4J_PASSWORD"
                )
            case "CredentialsExpired":
                return LoginError(f"{server} wants the password of user {login.user!r} changed first")
            case "DatabaseNotFound":
                return StoreError(f"{server} has no database named {login.database or 'neo4j'!r}")
            case "DatabaseUnavailable":
                return StoreError(f"{server} is starting or stopping: try again in a moment")
            case "MemoryPoolOutOfMemoryError" | "OutOfMemoryError" | "TransactionMemoryLimit":
                heap = "for a workspace's own server, start it with JDK_JAVA_OPTIONS=-Xmx12g, say"
                return StoreError(
                    f"{server} ran out of memory: ask for less at once, or give it a larger heap ({heap})"
                )
            case _:
                return StoreError(f"{server} says: {error.message}")


def _driver(login: Login) -> Driver:
    if "@" in login.uri:
        raise StoreError("leave the user and password out of the URI: set NEO4J_USERNAME and NEO4J_PASSWORD")
    if login.uri.startswith(("bolt", "neo4j")):
        with suppress(failures.ConfigurationError, ValueError):
            return GraphDatabase.driver(
                login.uri,
                auth=None if login.password is None else (login.user, login.password),
                connection_timeout=_PATIENCE_SECONDS,
                connection_acquisition_timeout=_PATIENCE_SECONDS + 1,
                liveness_check_timeout=0,  # A restart leaves dead connections in the pool.
                notifications_min_severity=NotificationMinimumSeverity.OFF,
                telemetry_disabled=True,
            )
    raise StoreError("a Neo4j URI looks like bolt://localhost:7687 or neo4j+s://HOST")
