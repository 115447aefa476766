"""One real Neo4j server for the whole test run. REASONER_NEO4J_VERSION picks its release."""

import os
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import pytest

from reasoner.adapters.neo4j.layout import escape
from reasoner.api import Reasoner
from reasoner.workspace.database import Address, local_server, write_address

# The graphs are tiny, so a quick start matters more than compiled code.
_LIGHT_JVM = (
    "-Xms1g -Xmx1g -XX:+UseSerialGC -XX:TieredStopAtLevel=1 "
    "-XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote"
)


@dataclass(frozen=True)
class Server:
    workspace: Path
    """The workspace whose own server this is."""

    @property
    def login(self):
        return local_server(self.workspace).login()

    @property
    def uri(self):
        return self.login.uri

    @property
    def password(self):
        return self.login.password

    def start(self):
        with Reasoner.open(self.workspace) as kg:
            kg.start_neo4j(docker=False)

    def run(self, cypher, **parameters):
        from reasoner.adapters.neo4j.connection import Connection

        with closing(Connection(self.login)) as connection:
            return connection.run(cypher, **parameters)

    def reset(self):
        """Have it running and empty, whatever an earlier test did."""
        if self.login is None:
            self.start()
        self.clear()
        write_address(self.workspace, Address())

    def clear(self):
        """Remove all data, and the schema that is not ours."""
        self.run("MATCH (n) DETACH DELETE n")
        theirs = "NOT name STARTS WITH 'reasoner_'"
        for (name,) in self.run(f"SHOW CONSTRAINTS YIELD name WHERE {theirs}"):
            self.run(f"DROP CONSTRAINT {escape(name)}")
        for name, _ in self.run(f"SHOW INDEXES YIELD name, type WHERE {theirs} AND type <> 'LOOKUP'"):
            self.run(f"DROP INDEX {escape(name)}")


@pytest.fixture(scope="session")
def neo4j_server(tmp_path_factory):
    from reasoner.adapters.neo4j.launchers import MissingToolError

    server = Server(tmp_path_factory.mktemp("server"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("JDK_JAVA_OPTIONS", _LIGHT_JVM)
        try:
            server.start()
            yield server
        except MissingToolError as missing:
            if os.environ.get("CI"):
                raise
            pytest.skip(f"{missing}; these tests use Java and Maven")
        finally:
            local_server(server.workspace).stop()


@pytest.fixture
def neo4j(neo4j_server, monkeypatch):
    """The server, running and empty, with its password in the environment."""
    neo4j_server.reset()
    for name in ("NEO4J_URI", "NEO4J_USERNAME", "NEO4J_DATABASE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("NEO4J_PASSWORD", neo4j_server.password)
    return neo4j_server
