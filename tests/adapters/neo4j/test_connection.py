"""Each way of failing to connect gives one message, which never holds the password."""

import signal
import socket
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pexpect
import pytest

from reasoner.adapters.neo4j.connection import Connection
from reasoner.adapters.neo4j.launchers import waited
from reasoner.api import Reasoner
from tests.command import run, spawn

SECRET = "not-the-password"


def refusal(uri, tmp_path, *options):
    out, err = (process := spawn("attach", uri, *options, "-w", tmp_path / "w")).communicate()
    assert (process.returncode, out, err.count("\n")) == (2, "", 1), err
    assert SECRET not in err
    assert not (tmp_path / "w").exists()
    return err


@pytest.fixture
def port(monkeypatch):
    """A port of our own, where nothing listens yet."""
    monkeypatch.setenv("NEO4J_PASSWORD", SECRET)
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held


@pytest.mark.parametrize("scheme", ["bolt", "neo4j"])
def test_a_server_that_is_down(port, scheme, tmp_path):
    assert "cannot reach" in refusal(f"{scheme}://127.0.0.1:{port.getsockname()[1]}", tmp_path)


def test_a_server_that_accepts_and_never_answers(port, tmp_path):
    port.listen()
    assert "cannot reach" in refusal(f"bolt://127.0.0.1:{port.getsockname()[1]}", tmp_path)


def test_a_uri_that_is_malformed_or_holds_a_password(port, tmp_path):
    place = f"127.0.0.1:{port.getsockname()[1]}"
    assert "NEO4J_PASSWORD" in refusal(f"bolt://neo4j:{SECRET}@{place}", tmp_path)
    assert "looks like bolt://" in refusal(f"http://{place}", tmp_path)


def test_a_wrong_or_missing_password(neo4j, tmp_path, monkeypatch):
    monkeypatch.setenv("NEO4J_PASSWORD", SECRET)
    assert "refused the password" in refusal(neo4j.uri, tmp_path)
    monkeypatch.delenv("NEO4J_PASSWORD")
    assert "asks for a password" in run("attach", neo4j.uri, "-w", tmp_path).stderr


def test_an_unknown_database(neo4j, tmp_path):
    assert "no database named 'absent'" in refusal(neo4j.uri, tmp_path, "--database", "absent")


def test_a_password_is_asked_for_on_a_terminal_and_neither_shown_nor_stored(neo4j, tmp_path, monkeypatch):
    monkeypatch.delenv("NEO4J_PASSWORD")
    terminal = pexpect.spawn(
        sys.executable, ["-m", "reasoner", "attach", neo4j.uri, "-w", str(tmp_path)], timeout=120
    )
    terminal.expect("Password of neo4j")
    terminal.sendline(neo4j.password)
    shown = terminal.read()
    assert b"Attached" in shown
    written = [path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()]
    assert not any(neo4j.password.encode() in each for each in [shown, *written])


def test_a_python_program_on_a_terminal_gets_an_error_and_no_prompt(neo4j, tmp_path, monkeypatch):
    monkeypatch.delenv("NEO4J_PASSWORD")
    script = "import sys, reasoner; reasoner.Reasoner.open(sys.argv[2]).attach(sys.argv[1])"
    shown = pexpect.spawn(sys.executable, ["-c", script, neo4j.uri, str(tmp_path)], timeout=120).read()
    assert b"asks for a password: set NEO4J_PASSWORD" in shown


def test_a_password_given_in_python_serves_until_closing(neo4j, tmp_path, monkeypatch):
    monkeypatch.delenv("NEO4J_PASSWORD")
    neo4j.run("CREATE ({id: 'a'})")
    with Reasoner.open(tmp_path) as kg:
        kg.attach(neo4j.uri, password=neo4j.password)
        assert kg.graph.entities.ids == ("a",)


def test_ctrl_c_stops_the_statement_and_keeps_the_connection(neo4j):
    endless = "UNWIND range(1, 1000000) AS a UNWIND range(1, 1000000) AS b RETURN count(*)"

    def running():
        return neo4j.run("SHOW TRANSACTIONS YIELD currentQuery WHERE currentQuery = $text", text=endless)

    with closing(Connection(neo4j.login)) as connection, ThreadPoolExecutor() as pool:
        pool.submit(
            lambda: waited(running, 60) and signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        )
        with pytest.raises(KeyboardInterrupt):
            connection.run(endless)
        assert connection.run("RETURN 1") == [[1]]
    assert waited(lambda: not running(), 60)
