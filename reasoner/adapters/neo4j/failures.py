"""What to tell a user when the driver fails: its own reason, and what may mend that."""

import re
import socket
import ssl
from collections.abc import Iterator

from neo4j import exceptions as driver

from reasoner.adapters.neo4j.login import Login
from reasoner.errors import StoreError

_NO_MEMORY = ("MemoryPoolOutOfMemoryError", "OutOfMemoryError", "TransactionMemoryLimit")
_OTHER_PORT = "check the port, which for Bolt is usually 7687"


class LoginError(StoreError):
    """A user name or password that the server refuses."""


class OutOfMemoryError(StoreError):
    """A transaction that does not fit in the server's heap."""


def is_out_of_memory(error: Exception) -> bool:
    return isinstance(error, driver.Neo4jError) and _title(error) in _NO_MEMORY


def explained(error: Exception, login: Login) -> StoreError:
    server = f"Neo4j at {login.uri}"
    if isinstance(error, driver.Neo4jError):
        return _refusal(error, login, server)
    if isinstance(error, driver.IncompleteCommit):
        return StoreError(f"{server} went away during a commit: it holds all of that change or none of it")
    causes = list(_causes(error))
    if isinstance(causes[-1], driver.Neo4jError):  # Routing wraps what the server said.
        return _refusal(causes[-1], login, server)
    reason = " ".join(str(next(each for each in reversed(causes) if str(each) or each is error)).split())
    return StoreError(f"cannot reach {server}: {_advice(causes, login)} (the driver says: {reason})")


def _advice(causes: list[BaseException], login: Login) -> str:
    scheme = login.uri.partition(":")[0]
    plain, said = scheme.partition("+")[0], " ".join(map(str, causes))

    def met(*kinds: type[BaseException]) -> bool:
        return any(isinstance(each, kinds) for each in causes)

    if met(ssl.SSLCertVerificationError):
        return (
            "its TLS certificate is not trusted. Name the authority's certificate in SSL_CERT_FILE and use "
            f"the host name that it signed, or use {plain}+ssc:// to skip the check"
        )
    if met(socket.gaierror):
        return "its host name is unknown, so check the spelling and the network"
    if met(ConnectionRefusedError):
        if login.own:
            return "it is starting or stopping, and `reasoner neo4j start` waits for it"
        return "it is down or restarting, or the address is wrong"
    if met(TimeoutError, driver.ConnectionAcquisitionTimeoutError):
        return "it did not answer in time, so it is too busy, or a firewall or a wrong address is in the way"
    if "looks like HTTP" in said:
        return f"that port speaks HTTP, as Neo4j Browser's does, so {_OTHER_PORT}"
    if "encrypted connection" in said:
        return f"TLS could not be set up. If the server has none, use {plain}://, and otherwise {_OTHER_PORT}"
    if met(driver.UnsupportedServerProduct) or re.search("handshake|protocol", said, re.IGNORECASE):
        secure = f"If the server needs TLS, use {plain}+s://, and otherwise" if scheme == plain else "Please"
        return f"it did not answer as Neo4j 5 or newer would. {secure} {_OTHER_PORT}"
    if met(driver.RoutingServiceUnavailable, driver.WriteServiceUnavailable, driver.ReadServiceUnavailable):
        return f"it names no server to use. To use this one alone, write {scheme.replace('neo4j', 'bolt')}://"
    return "the connection was lost, so it may be down or restarting"


def _refusal(error: driver.Neo4jError, login: Login, server: str) -> StoreError:
    match _title(error):
        case "Unauthorized" if login.password is None:
            return LoginError(f"{server} asks for a password: set NEO4J_PASSWORD")
        case "Unauthorized" if login.own:
            return LoginError(f"{server} refused the workspace's password: run `reasoner neo4j start`")
        case "Unauthorized":
            return LoginError(f"{server} refused the password of user {login.user!r}: check NEO4J_PASSWORD")
        case "CredentialsExpired":
            return LoginError(f"{server} wants the password of user {login.user!r} changed first")
        case "DatabaseNotFound":
            return StoreError(f"{server} has no database named {login.database or 'neo4j'!r}")
        case "DatabaseUnavailable":
            return StoreError(f"{server} is starting or stopping: try again in a moment ({error.message})")
        case "TransactionTimedOut" | "TransactionTimedOutClientConfiguration":
            return StoreError(f"{server} stopped at the timeout, before it had all the answers")
        case title if title in _NO_MEMORY:
            heap = (
                "stop it, and start it with JDK_JAVA_OPTIONS=-Xmx12g, say"
                if login.own
                else "raise its setting server.memory.heap.max_size"
            )
            return OutOfMemoryError(
                f"{server} ran out of memory: ask for less at once, or give it a larger heap ({heap}). "
                f"It says: {error.message}"
            )
        case _:
            return StoreError(f"{server} says: {error.message}")


def _title(error: driver.Neo4jError) -> str:
    return (error.code or "").rpartition(".")[2]


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    """An error and what lay behind it, the deepest last. Routing has an error for each server tried."""
    while error is not None:
        yield error
        error = error.exceptions[0] if isinstance(error, BaseExceptionGroup) else error.__cause__
