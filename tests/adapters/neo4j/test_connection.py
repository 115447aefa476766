"""Each way of failing to connect gives one message, which never holds the password."""

import re
import shutil
import signal
import socket
import ssl
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pexpect
import pytest

from reasoner.adapters.neo4j.connection import Connection
from reasoner.adapters.neo4j.launchers import waited
from reasoner.api import Reasoner
from reasoner.errors import StoreError
from tests.adapters.neo4j.sockets import Cuts, relaying, serving
from tests.command import run, spawn
from tests.stores import contents, furnished

SECRET = "not-the-password"


def refusal(uri, tmp_path, *options):
    err = (done := run("attach", uri, *options, "-w", tmp_path / "w")).stderr
    assert (done.returncode, done.stdout, err.count("\n")) == (2, "", 1), err
    assert SECRET not in err
    assert not (tmp_path / "w").exists()
    return err


@pytest.fixture(autouse=True)
def secret(monkeypatch):
    monkeypatch.setenv("NEO4J_PASSWORD", SECRET)


@pytest.fixture
def port():
    """A port of our own, where nothing listens yet."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held


@pytest.mark.parametrize("scheme", ["bolt", "neo4j"])
def test_a_server_that_is_down_is_not_tried_again(port, scheme, tmp_path, caplog):
    told = refusal(f"{scheme}://127.0.0.1:{port.getsockname()[1]}", tmp_path)
    assert re.search("down or restarting.*refused", told)
    assert "will be retried" not in caplog.text


def test_the_drivers_own_log_is_not_printed(port, tmp_path):
    _, err = spawn("attach", f"neo4j://127.0.0.1:{port.getsockname()[1]}", "-w", tmp_path).communicate()
    assert err.count("\n") == 1


def test_a_server_that_accepts_and_never_answers(port, tmp_path, monkeypatch):
    monkeypatch.setattr("reasoner.adapters.neo4j.connection._PATIENCE_SECONDS", 0.1)
    port.listen()
    assert "did not answer in time" in refusal(f"bolt://127.0.0.1:{port.getsockname()[1]}", tmp_path)


@pytest.mark.parametrize("scheme", ["bolt", "neo4j"])
@pytest.mark.parametrize(
    ("tls", "reply", "message"),
    [
        ("", b"HTTP/1.1 400 Bad Request\r\n\r\n", "speaks HTTP.*7687.*looks like HTTP"),
        ("+s", b"HTTP/1.1 400 Bad Request\r\n\r\n", "If the server has none, use {}://.*SSL"),
        ("", b"SSH-2.0-OpenSSH\r\n", "check the port.*does not support communication"),
        ("", b"", r"needs TLS, use {}\+s://.*incomplete handshake"),
    ],
)
def test_a_port_that_speaks_something_else(scheme, tls, reply, message, tmp_path):
    with serving(lambda client: client.recv(4096) and client.sendall(reply)) as port:
        assert re.search(message.format(scheme), refusal(f"{scheme}{tls}://127.0.0.1:{port}", tmp_path))


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl makes the certificate")
def test_a_certificate_that_is_not_trusted(tmp_path):
    making = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=me -keyout key -out crt"
    subprocess.run(["openssl", *making.split()], cwd=tmp_path, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "crt", tmp_path / "key")
    with serving(lambda client: context.wrap_socket(client, server_side=True).close()) as port:
        for scheme in ("bolt", "neo4j"):
            told = refusal(f"{scheme}+s://127.0.0.1:{port}", tmp_path)
            assert re.search(rf"not trusted.*{scheme}\+ssc://.*self.signed certificate", told)


def test_a_server_that_is_too_old(neo4j, tmp_path):
    """The relay has the server speak the protocol of 4.4, and give that release's name."""

    def old_offer(data):
        return data[:4] + b"\0\0\4\4".ljust(16, b"\0") if data.startswith(b"``") else data

    def old_name(data):
        return re.sub(rb"Neo4j/[\d.]+", lambda name: b"Neo4j/4.4.".ljust(len(name[0]), b"1"), data)

    with relaying(neo4j.uri, old_offer, old_name) as port:
        assert re.search(r"runs Neo4j/4\.4.*5\.5 or newer", refusal(f"bolt://127.0.0.1:{port}", tmp_path))


def test_a_load_and_a_read_that_lose_their_connection_are_tried_again(neo4j, tmp_path, caplog):
    cuts = Cuts(b"CREATE (h)", b"UNWIND $heads")
    with relaying(neo4j.uri, cuts) as port, Reasoner.open(tmp_path) as kg:
        added = kg.load(furnished(), neo4j=f"bolt://127.0.0.1:{port}").added
        assert (added.entities, added.facts) == (3, 4)
        assert contents(kg.graph) == contents(furnished())
    assert not cuts.left
    assert "will be retried" in caplog.text
    assert neo4j.run("MATCH ()-[r]->() RETURN count(r)") == [[4]]


def test_what_does_not_fit_in_memory_is_not_tried_again(neo4j, caplog):
    with pytest.raises(StoreError, match=r"out of memory.*JDK_JAVA_OPTIONS"):
        neo4j.run("UNWIND range(1, 100000) AS n RETURN size(collect([$text, n]))", text="x" * 1_000_000)
    assert "will be retried" not in caplog.text


def test_a_password_that_is_not_text_is_not_shown(neo4j, tmp_path, monkeypatch):
    monkeypatch.setenv("NEO4J_PASSWORD", f"{SECRET}\udcff")
    assert "the password is not valid Unicode" in refusal(neo4j.uri, tmp_path)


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
        connection.verify()
        if connection.release < (5, 26):
            pytest.skip("Neo4j 5.5 runs on with this statement when its client has gone")
        pool.submit(
            lambda: waited(running, 60) and signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        )
        with pytest.raises(KeyboardInterrupt):
            connection.run(endless)
        assert connection.run("RETURN 1") == [[1]]
    assert waited(lambda: not running(), 60)
