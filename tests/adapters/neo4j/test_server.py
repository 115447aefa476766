"""Starting a workspace's own server when that is slow, or fails."""

import json
import sys
import time
from contextlib import closing

import pytest

from reasoner.adapters.neo4j.connection import Connection
from reasoner.adapters.neo4j.login import Login
from reasoner.adapters.neo4j.server import LocalServer
from reasoner.errors import StoreError
from tests.adapters.neo4j.sockets import Cuts, relaying
from tests.command import run

CLIENT = """\
import json, pathlib, sys
here, command = pathlib.Path(sys.argv[0]).parent, sys.argv[1]
print(json.dumps(sys.argv[1:]), file=(here / "calls").open("a"))
container = here / "container"
if command == "run" and "--rm" not in sys.argv:
    container.touch(exist_ok=False)
elif command == "logs":
    container.stat()
    print("Starting...\\nError: the heap does not fit\\nDone", file=sys.stderr)
elif command == "rm":
    container.unlink()
"""


@pytest.fixture
def docker(tmp_path, monkeypatch):
    """No engine takes part: a stand-in client records its arguments, and its container ends at once."""
    (client := tmp_path / "docker").write_text(f"#!{sys.executable} -IS\n{CLIENT}")
    client.chmod(0o700)
    monkeypatch.setenv("PATH", str(tmp_path))
    return tmp_path / "calls"


def test_docker_is_asked_for_a_server_on_loopback_with_the_heap_and_no_password(
    docker, tmp_path, monkeypatch
):
    monkeypatch.setenv("JDK_JAVA_OPTIONS", "-Xmx1g -Dsecret=-Xms1 -Xmx12g")
    run("neo4j", "start", "-w", tmp_path / "w")
    (command,) = [call for call in map(json.loads, docker.read_text().splitlines()) if call[0] == "run"]
    assert [each.split(":")[0] for each in command if "--publish" in each] == ["--publish=127.0.0.1"]
    assert [each for each in command if "--env" in each] == ["--env=NEO4J_server_memory_heap_max__size=12g"]
    assert f"--volume={tmp_path / 'w' / 'neo4j' / 'data'}:/data" in command
    assert (tmp_path / "w" / "neo4j" / "password").read_text() not in docker.read_text()


def test_a_container_that_ends_early_leaves_its_reason_and_nothing_in_the_way(docker, tmp_path):
    (tmp_path / "container").touch()
    told = run("neo4j", "start", "-w", tmp_path / "w").stderr
    assert "stopped as it started: Error: the heap does not fit" in told
    assert "Starting..." in (tmp_path / "w" / "neo4j" / "logs" / "console.log").read_text()
    assert not (tmp_path / "container").exists()


def test_a_java_that_ends_early_gives_its_reason(neo4j_server, tmp_path, monkeypatch):
    monkeypatch.setenv("JDK_JAVA_OPTIONS", "-XX:+ExitOnOutOfMemoryError")
    monkeypatch.setattr("reasoner.adapters.neo4j.launchers._main_class", lambda *_: "Absent")
    told = run("neo4j", "start", "--no-docker", "-w", tmp_path).stderr
    assert "stopped as it started: Error: Could not find or load main class Absent" in told


def test_a_release_that_is_too_old_is_not_started(tmp_path, monkeypatch):
    monkeypatch.setenv("REASONER_NEO4J_VERSION", "4.4.44")
    assert "should be 5.5.0 or newer" in run("neo4j", "start", "--no-docker", "-w", tmp_path).stderr


def behind(port, neo4j, password, monkeypatch):
    """The running server, as one that is reached through a relay and should have a password."""
    server = LocalServer(neo4j.workspace / "neo4j")
    monkeypatch.setattr(
        server, "login", lambda: Login(f"bolt://127.0.0.1:{port}", password=password, own=True)
    )
    return server


def test_a_first_start_outlasts_lost_requests(neo4j, monkeypatch):
    change = "ALTER CURRENT USER SET PASSWORD FROM $old TO $new"
    password, cuts = neo4j.password, Cuts(b"ALTER", b"ALTER", b"RETURN 1")
    monkeypatch.setattr("reasoner.adapters.neo4j.server._FACTORY_PASSWORD", "from-the-factory")
    with closing(Connection(Login(neo4j.uri, password=password, database="system"))) as system:
        system.run(change, old=password, new="from-the-factory")
    with relaying(neo4j.uri, cuts) as port:
        behind(port, neo4j, password, monkeypatch).start()
    assert not cuts.left
    assert neo4j.run("RETURN 1") == [[1]]


def test_a_wrong_password_file_is_reported_and_not_waited_out(neo4j, monkeypatch):
    def stranger(data):  # Three refusals lock a user out for a while, so they go to another.
        return data.replace(b"principal\x85neo4j", b"principal\x85other")

    with (
        relaying(neo4j.uri, stranger) as port,
        pytest.raises(StoreError, match=r"refused the password in .*password"),
    ):
        behind(port, neo4j, "mislaid-password", monkeypatch).start()


def test_a_workspaces_own_server_is_waited_for_longer_than_others(neo4j, monkeypatch):
    monkeypatch.setattr("reasoner.adapters.neo4j.connection._PATIENCE_SECONDS", 0.1)
    assert neo4j.login.own
    with relaying(neo4j.uri, lambda data: time.sleep(0.2 * data.startswith(b"``")) or data) as port:
        with pytest.raises(StoreError, match="did not answer in time"):
            Connection(Login(f"bolt://127.0.0.1:{port}", password=neo4j.password)).verify()
        behind(port, neo4j, neo4j.password, monkeypatch).start()
