"""A Neo4j server of a workspace's own: on loopback, with a generated password, and reporting to nobody."""

import filecmp
import json
import os
import re
import secrets
import shutil
import socket
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from reasoner.adapters.neo4j.connection import OLDEST, Connection
from reasoner.adapters.neo4j.failures import LoginError
from reasoner.adapters.neo4j.launchers import CONSOLE, Docker, Java, reason_in
from reasoner.adapters.neo4j.login import Login
from reasoner.errors import StoreError

VERSION = "5.26.30"
_START_SECONDS = 600
_FACTORY_PASSWORD = "neo4j"
_SETTINGS = """\
server.bolt.listen_address={listening}
server.bolt.advertised_address=127.0.0.1:{port}
server.http.enabled=false
server.https.enabled=false
server.directories.import=import
server.memory.pagecache.size=512m
db.tx_log.preallocate=false
db.tx_log.rotation.retention_policy=keep_none
dbms.security.auth_enabled=true
dbms.usage_report.enabled=false
client.allow_telemetry=false
"""
# Other releases than 5.26 lack some of the settings above or below, and an unknown one would stop them.
_OTHER_SETTINGS = """\
server.config.strict_validation.enabled=false
dbms.fleet_manager.enabled=false
server.fleet_discovery.enabled=false
"""


class LocalServer:
    """The server whose data, settings, logs and password are in one folder."""

    def __init__(self, home: Path):
        self.home = home
        self._started = home / "started.json"
        self.password_file = home / "password"
        self._java, self._docker = Java(home), Docker(home)

    def login(self) -> Login | None:
        """How to reach the server, or None if it does not run."""
        last = self._last_start()
        if not last or not self._launcher(last["docker"]).running():
            return None
        return self._login(last["port"])

    def start(self, docker: bool = True) -> Login:
        """Start the server unless it runs, and wait until it answers. `docker` allows an engine's use."""
        login = self.login() or self._launch(docker and Docker.answers())
        deadline = time.monotonic() + _START_SECONDS
        if not self._admits(login, Connection.verify, deadline):
            # Changing the first password this way keeps the new one out of the process list.
            change = "ALTER CURRENT USER SET PASSWORD FROM $old TO $new"
            factory = replace(login, password=_FACTORY_PASSWORD, database="system")
            self._admits(
                factory, lambda it: it.run(change, old=factory.password, new=login.password), deadline
            )
            # A refusal there may only mean that the change was made, and its answer lost.
            if not self._admits(login, Connection.verify, deadline):
                raise StoreError(
                    f"Neo4j at {login.uri} refused the password in {self.password_file}: "
                    "if it was changed, write the new one there"
                )
        return login

    def stop(self) -> None:
        if last := self._last_start():
            self._launcher(last["docker"]).stop()

    @contextmanager
    def importing(self, folder: Path, names: Iterable[str]) -> Iterator[None]:
        """Let `LOAD CSV` read those of the named files that lie within a folder."""
        with ExitStack() as copies:
            for name in names:
                original, copy = folder / name, self.home / "import" / name
                # Unlike `Path.is_file`, this takes any string, however long.
                if ".." in Path(name).parts or not os.path.isfile(original):  # noqa: PTH113
                    continue
                if not copy.exists():
                    copy.parent.mkdir(parents=True, exist_ok=True)
                    copies.callback(copy.unlink, missing_ok=True)
                    shutil.copyfile(original, copy)
                elif not filecmp.cmp(original, copy):
                    raise StoreError(
                        f"LOAD CSV would read {copy} in place of {original}: move that file away"
                    )
            yield

    def _launch(self, docker: bool) -> Login:
        last = self._last_start()
        version = os.environ.get("REASONER_NEO4J_VERSION") or last.get("version", VERSION)
        if not re.fullmatch(r"\d+\.\d+\.\d+", version):
            raise StoreError(f"REASONER_NEO4J_VERSION should be a release such as {VERSION}, not {version!r}")
        if tuple(map(int, version.split("."))) < OLDEST:
            raise StoreError(f"REASONER_NEO4J_VERSION should be {OLDEST[0]}.{OLDEST[1]}.0 or newer")
        self.home.mkdir(mode=0o700, exist_ok=True)
        for folder in ("conf", "data", "import", "logs"):
            (self.home / folder).mkdir(exist_ok=True)
        self.password_file.touch(mode=0o600)
        if not self.password_file.read_text():
            self.password_file.write_text(secrets.token_urlsafe(24))
        launcher, port = self._launcher(docker), _free_port(last.get("port", 0))
        settings = _SETTINGS if version.startswith("5.26.") else _SETTINGS + _OTHER_SETTINGS
        (self.home / "conf" / "neo4j.conf").write_text(
            settings.format(listening=launcher.listening(port), port=port)
        )
        launcher.launch(version, port)
        self._started.write_text(json.dumps({"docker": docker, "port": port, "version": version}))
        return self._login(port)

    def _admits(self, login: Login, request: Callable[[Connection], object], deadline: float) -> bool:
        """Whether a password is taken. Any other failure is waited out, for as long as the server runs."""
        while True:
            try:
                with closing(Connection(login, retrying=False)) as connection:
                    request(connection)
            except LoginError:
                return False
            except StoreError as error:
                if self._has_ended():
                    self.stop()  # This is what saves a container's output.
                    raise StoreError(f"Neo4j stopped as it started{self._last_words()}") from error
                if time.monotonic() > deadline:
                    self.stop()  # It may still have the factory's password.
                    raise StoreError(
                        f"Neo4j was stopped, since it was not ready within {_START_SECONDS} s: {error}; "
                        f"see {self.home / 'logs'}"
                    ) from error
                time.sleep(0.25)
            else:
                return True

    def _has_ended(self) -> bool:
        with suppress(StoreError):  # Docker's engine may be too busy to tell.
            return self.login() is None
        return False

    def _last_words(self) -> str:
        with suppress(OSError):
            if output := (self.home / CONSOLE).read_text(errors="replace").strip():
                return f": {reason_in(output)} (see {self.home / CONSOLE})"
        return f"; see {self.home / 'logs'}"

    def _login(self, port: int) -> Login:
        password = self.password_file.read_text().rstrip("\r\n")
        return Login(f"bolt://127.0.0.1:{port}", password=password, own=True)

    def _launcher(self, docker: bool) -> Docker | Java:
        return self._docker if docker else self._java

    def _last_start(self) -> dict[str, Any]:
        with suppress(FileNotFoundError, ValueError):
            return dict(json.loads(self._started.read_text()))
        return {}


def _free_port(preferred: int) -> int:
    """The port of the last start if it is free, so that the address stays the same."""
    try:
        listener = socket.create_server(("127.0.0.1", preferred))
    except OSError:
        listener = socket.create_server(("127.0.0.1", 0))
    with listener:
        return int(listener.getsockname()[1])
