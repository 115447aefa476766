"""Two ways to run a server on a folder. Neo4j is GPL-3.0: it is never bundled, and is a process apart."""

import hashlib
import logging
import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

import psutil
from filelock import FileLock
from platformdirs import user_cache_path

from reasoner.errors import StoreError

_log = logging.getLogger(__name__)

CONSOLE = Path("logs", "console.log")
"""Where the output of a server's last run is, within its folder."""

_STOP_SECONDS = 120
_ENGINE_SECONDS = 30
_JAVA_VARIABLES = ("JDK_JAVA_OPTIONS", "JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS")
_HEAP_VARIABLES = {"x": "NEO4J_server_memory_heap_max__size", "s": "NEO4J_server_memory_heap_initial__size"}
_POM = """<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>reasoner</groupId><artifactId>server</artifactId><version>1</version><packaging>pom</packaging>
  <dependencies>
    <dependency><groupId>org.neo4j</groupId><artifactId>neo4j</artifactId><version>{version}</version></dependency>
  </dependencies>
</project>
"""


class MissingToolError(StoreError):
    """Something that a local server needs is not installed."""


class Java:
    """Neo4j's Maven artifacts on the user's own Java."""

    def __init__(self, home: Path):
        self._home = home
        self._pid = home / "pid"
        self._child: psutil.Popen | None = None

    def listening(self, port: int) -> str:
        return f"127.0.0.1:{port}"

    def launch(self, version: str, port: int) -> None:
        java = _java(17 if version.startswith("5.") else 21)
        opens = [
            f"--add-opens=java.base/{package}=ALL-UNNAMED"
            for package in ("java.nio", "java.io", "sun.nio.ch")
        ]
        jars = _jars(version)
        command = [
            java,
            *opens,
            *_tuning(),
            "-cp",
            str(jars / "*"),
            _main_class(jars, version),
            "--console-mode",
        ]
        with (self._home / CONSOLE).open("wb") as log:
            self._child = psutil.Popen(
                [*command, f"--home-dir={self._home}", f"--config-dir={self._home / 'conf'}"],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                cwd=self._home,
                start_new_session=True,
            )
        self._pid.write_text(str(self._child.pid))

    def process(self) -> psutil.Process | None:
        """The server, if it runs. Its number may have been reused, or have come with a copied folder."""
        if self._child and self._child.poll() is None:  # Its command line is empty for its first moments.
            return self._child
        with suppress(OSError, ValueError, psutil.Error):
            process = psutil.Process(int(self._pid.read_text()))
            if "--console-mode" in process.cmdline() and self._home.samefile(process.cwd()):
                return process
        return None

    def running(self) -> bool:
        return self.process() is not None

    def stop(self) -> None:
        if process := self.process():
            with suppress(psutil.NoSuchProcess):
                process.terminate()
            if not waited(lambda: not self.running(), _STOP_SECONDS):
                raise StoreError(
                    f"Neo4j (process {process.pid}) is still stopping; see {self._home / 'logs'}"
                )


class Docker:
    """The official image, with the same folder mounted."""

    def __init__(self, home: Path):
        self._home = home
        self._container = f"reasoner-{hashlib.sha256(bytes(home)).hexdigest()[:12]}"

    @staticmethod
    def answers() -> bool:
        """Whether there is an engine, and not only a client."""
        with suppress(StoreError):
            return _docker("version") is not None
        return False

    def listening(self, port: int) -> str:
        return "0.0.0.0:7687"  # Inside the container, whose port is published on loopback alone.

    def launch(self, version: str, port: int) -> None:
        mounts = [
            f"--volume={self._home / folder}:/{folder}" for folder in ("conf", "data", "import", "logs")
        ]
        user = [f"--user={os.getuid()}:{os.getgid()}"] if hasattr(os, "getuid") else []
        # The image's own tools run on Java too, with a small heap, so the variable itself is not passed on.
        sizes = dict(re.findall(r"(?<!\S)-Xm([xs])(\S+)", os.environ.get("JDK_JAVA_OPTIONS", "")))
        heap = [f"--env={_HEAP_VARIABLES[bound]}={size}" for bound, size in sizes.items()]
        options = ["--detach", f"--name={self._container}", f"--publish=127.0.0.1:{port}:7687"]
        self._remove()  # One that ended by itself still holds the name.
        _output("docker", "run", *options, *user, *heap, *mounts, f"neo4j:{version}")

    def running(self) -> bool:
        listed = _docker("ps", "--quiet", f"--filter=name={self._container}")
        return bool(listed and listed.stdout.strip())

    def stop(self) -> None:
        if self.running():
            _output("docker", "stop", "-t", str(_STOP_SECONDS), self._container)
        self._remove()

    def _remove(self) -> None:
        """Remove a container that has ended. Its output is kept, as nothing else tells of an early end."""
        if logs := _docker("logs", self._container):
            (self._home / CONSOLE).write_bytes(logs.stdout + logs.stderr)
            _docker("rm", "--volumes", self._container)


def waited(condition: Callable[[], bool], seconds: float) -> bool:
    """Whether a condition came true in time."""
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.25)
    return True


def reason_in(output: str) -> str:
    """The line of a failed program's output that most likely says why. Java's echo of its options is none."""
    lines = [line for line in output.strip().splitlines() if "Picked up " not in line] or ["no output"]
    return next((line for line in lines if "error" in line.lower()), lines[-1]).strip()


def _docker(*arguments: str) -> subprocess.CompletedProcess[bytes] | None:
    """What a quick command gives, or None if it fails. An engine that is only slow is not taken for none."""
    try:
        done = subprocess.run(["docker", *arguments], capture_output=True, timeout=_ENGINE_SECONDS)
    except OSError:
        return None
    except subprocess.TimeoutExpired:
        raise StoreError(f"Docker did not answer within {_ENGINE_SECONDS} s: try again") from None
    return None if done.returncode else done


def _java(oldest: int) -> str:
    java = shutil.which("java", path=Path(home, "bin") if (home := os.environ.get("JAVA_HOME")) else None)
    found = java and re.search(
        rb'version "(\d+)', subprocess.run([java, "-version"], capture_output=True).stderr
    )
    if not java or not found or int(found[1]) < oldest:
        raise MissingToolError(
            f"a local Neo4j needs Docker, or Java {oldest} or newer (on PATH or in JAVA_HOME)"
        )
    return java


def _tuning() -> list[str]:
    """Options that make a large load quicker. They would override the user's, so any of that kind win."""
    if "-XX:" in " ".join(os.environ.get(name, "") for name in _JAVA_VARIABLES):
        return []
    huge_pages = ["-XX:+UseTransparentHugePages"] if sys.platform == "linux" else []
    return [
        "-XX:+UseParallelGC",
        "-XX:+UnlockExperimentalVMOptions",
        "-XX:+TrustFinalNonStaticFields",
        *huge_pages,
    ]


def _main_class(jars: Path, version: str) -> str:
    with ZipFile(jars / f"neo4j-{version}.jar") as jar:
        return jar.read("META-INF/services/org.neo4j.server.startup.EntryPoint").decode().strip()


def _jars(version: str) -> Path:
    """The folder of a release's jars in the user's cache. It appears whole, or not at all."""
    jars = user_cache_path("reasoner") / "neo4j" / version
    with FileLock(jars.parent / "download.lock"):
        if not jars.is_dir():
            if not (maven := shutil.which("mvn")):
                raise MissingToolError("a local Neo4j needs Docker, or Maven (`mvn`) to download it once")
            _log.info("Downloading Neo4j %s (GPL-3.0) into %s", version, jars)
            with TemporaryDirectory(dir=jars.parent) as scratch:
                pom = Path(scratch, "pom.xml")
                pom.write_text(_POM.format(version=version))
                goal = ["dependency:copy-dependencies", "-DincludeScope=runtime", "-DoutputDirectory=jars"]
                _output(maven, "--batch-mode", "--quiet", "--file", str(pom), *goal)
                Path(scratch, "jars").rename(jars)
    return jars


def _output(*command: str) -> str:
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise StoreError(f"{Path(command[0]).name} failed: {reason_in(done.stdout + done.stderr)}")
    return done.stdout.strip()
