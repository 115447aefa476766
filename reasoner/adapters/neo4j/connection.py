"""Talking to a server, in transactions that the driver tries again if they fail for a passing reason."""

import logging
import math
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import islice
from typing import Any, TypeAlias, TypeVar

import neo4j
from neo4j import (
    Driver,
    GraphDatabase,
    ManagedTransaction,
    NotificationMinimumSeverity,
    ServerInfo,
    Session,
    unit_of_work,
)
from neo4j.exceptions import ConfigurationError, DriverError, Neo4jError, SessionExpired, TransientError

from reasoner.adapters.neo4j.failures import explained, is_out_of_memory
from reasoner.adapters.neo4j.login import Login
from reasoner.errors import InputError, StoreError

OLDEST = (5, 5)
_PATIENCE_SECONDS = 4
_OWN_PATIENCE_SECONDS = 60
"""A server that is known to run is only busy, and is worth the wait."""
_RETRY_SECONDS = 5
"""The driver pauses for about 1, 2 and 4 s, and gives up at the first failure that comes later than this."""
_FOREVER_SECONDS = 1e9
_QUIET_BOLT = (5, 2)
"""The first version of the protocol in which notifications can be turned off."""

# Without a handler, the driver's own account of a failure would be printed beside ours.
logging.getLogger("neo4j").addHandler(logging.NullHandler())

Transaction: TypeAlias = ManagedTransaction | neo4j.Transaction
_Result = TypeVar("_Result")


class _RollbackError(Exception):
    """Carries a result out of a managed transaction, which only an exception rolls back."""


class Connection:
    def __init__(self, login: Login, retrying: bool = True):
        self.login = login
        self.release: tuple[int, ...] = ()
        """The server's, such as (5, 26, 30), once it is verified and if it tells."""
        self._retry_seconds = _RETRY_SECONDS if retrying else 0
        self._notifications: NotificationMinimumSeverity | None = None
        self._driver, self._closed = _driver(login), False

    def verify(self) -> None:
        """Make sure that the database answers, and is recent enough. If not, the connection is closed."""
        try:
            with self.session() as session:
                try:  # A first try of its own lets an address where nobody answers be reported at once.
                    server = _ping(session)
                except (TransientError, SessionExpired):
                    server = session.execute_write(_ping)
            if numbers := re.match(r"Neo4j/(\d+(?:\.\d+)+)", server.agent):
                self.release = tuple(map(int, numbers[1].split(".")))
                if self.release < OLDEST:
                    needed = f"{OLDEST[0]}.{OLDEST[1]} or newer is needed"
                    raise StoreError(f"{self.login.uri} runs {server.agent}, and {needed}")
            if server.protocol_version >= _QUIET_BOLT:
                self._notifications = NotificationMinimumSeverity.OFF
        except StoreError:
            self.close()
            raise

    def run(self, text: str, /, **parameters: Any) -> list[list[Any]]:
        """The rows of one statement, which commits by itself."""
        return self.write(lambda transaction: transaction.run(text, parameters).values())

    def read(self, work: Callable[[Transaction], _Result], seconds: float = math.inf) -> _Result:
        """What `work` gives in a transaction that is rolled back. It may be called more than once."""
        return self.write(work, commit_if=lambda _: False, seconds=seconds)

    def write(
        self,
        work: Callable[[Transaction], _Result],
        commit_if: Callable[[_Result], bool] = lambda _: True,
        seconds: float = math.inf,
    ) -> _Result:
        """What `work` gives in a transaction that is committed. It may be called more than once.

        The server ends the transaction after `seconds`, or a little later.
        """

        @unit_of_work(timeout=seconds if seconds < _FOREVER_SECONDS else None)
        def attempt(transaction: ManagedTransaction) -> _Result:
            try:
                result = work(transaction)
            except Neo4jError as error:
                if is_out_of_memory(error):  # Neo4j calls this transient, but the same load would not fit.
                    raise explained(error, self.login) from error
                raise
            if not commit_if(result):
                raise _RollbackError(result)
            return result

        with self.session() as session:
            try:
                return session.execute_write(attempt)
            except _RollbackError as rollback:
                kept: _Result = rollback.args[0]
                return kept

    def last_transaction(self, check: Callable[[Transaction], object]) -> str:
        """A token of the database and its latest commit, whoever made that, after a `check`."""
        with self.session() as session:
            session.execute_write(check)
            return " ".join(sorted(session.last_bookmarks().raw_values))

    @contextmanager
    def session(self) -> Iterator[Session]:
        with self.explaining(), ExitStack() as stack:
            # A graph may outlive its store, and still have properties to read.
            driver = stack.enter_context(_driver(self.login)) if self._closed else self._driver
            session = driver.session(
                database=self.login.database,
                fetch_size=-1,
                max_transaction_retry_time=self._retry_seconds,
                notifications_min_severity=self._notifications,
            )
            try:
                yield stack.enter_context(session)
            except KeyboardInterrupt:
                # Closing the session would wait for the statement's end. Hanging up stops the statement.
                stack.pop_all()
                driver.close()
                if driver is self._driver and not self._closed:  # A session within this one came first.
                    self._driver = _driver(self.login)
                raise

    @contextmanager
    def explaining(self) -> Iterator[None]:
        """Turn the driver's errors into ours."""
        try:
            yield
        except UnicodeEncodeError as error:
            text = "the password" if error.object == self.login.password else repr(error.object)
            raise InputError(f"{text} is not valid Unicode text") from None
        except (Neo4jError, DriverError) as error:
            raise explained(error, self.login) from error

    def close(self) -> None:
        self._closed = True
        self._driver.close()


def for_each(
    transaction: Transaction, rows: Iterable[Iterable[Any]], statement: str, size: int = 10_000, **shared: Any
) -> list[list[Any]]:
    """Run a statement for each `row`, a batch at a time, and give what it returns."""
    returned, remaining = [], map(tuple, rows)  # The driver takes no named tuples.
    while batch := list(islice(remaining, size)):
        returned += transaction.run(f"UNWIND $rows AS row {statement}", shared, rows=batch).values()
    return returned


def _ping(runner: Session | Transaction) -> ServerInfo:
    return runner.run("RETURN 1").consume().server


def _driver(login: Login) -> Driver:
    if "@" in login.uri:
        raise StoreError("leave the user and password out of the URI: set NEO4J_USERNAME and NEO4J_PASSWORD")
    patience = _OWN_PATIENCE_SECONDS if login.own else _PATIENCE_SECONDS
    if login.uri.startswith(("bolt", "neo4j")):
        with suppress(ConfigurationError, ValueError):
            return GraphDatabase.driver(
                login.uri,
                auth=None if login.password is None else (login.user, login.password),
                connection_timeout=patience,
                connection_acquisition_timeout=patience * 1.25,
                liveness_check_timeout=0,  # A restart leaves dead connections in the pool.
                telemetry_disabled=True,
            )
    raise StoreError("a Neo4j URI looks like bolt://localhost:7687 or neo4j+s://HOST")
