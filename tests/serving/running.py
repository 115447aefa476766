"""A real `reasoner serve`, and a client of it."""

import os
import time
from contextlib import contextmanager
from tempfile import TemporaryFile

import httpx
import psutil

from tests.command import spawn

# Four variables that nothing narrows down: no machine lists its answers within a test.
SLOW = {
    "query": "?a, ?b, ?c, ?d : not borders(?a, ?b) and not speaks(?b, ?c) and not pays_in(?c, ?d) "
    "and not in_country(?d, ?a)",
    "top": 0,
    "explain": True,
}


class Server(httpx.Client):
    def __init__(self, process, log):
        self.process, self._log, self.url = process, log, process.stdout.readline().strip()
        assert self.url.startswith("http://"), self.log
        super().__init__(
            base_url=self.url, timeout=120, trust_env=False, limits=httpx.Limits(max_connections=300)
        )

    @property
    def log(self):
        return os.pread(self._log.fileno(), 2**20, 0).decode()

    @property
    def processes(self):
        own = psutil.Process(self.process.pid)
        return [own, *own.children()]

    def got(self, path, **parameters):
        reply = self.get(f"/api/{path}", params=parameters)
        assert reply.status_code == 200, reply.text
        return reply.json()

    def posted(self, path, **body):
        reply = self.post(f"/api/{path}", json=body)
        assert reply.is_success, reply.text
        return reply.json()

    def names(self, query, **options):
        return [each["names"][0] for each in self.posted("ask", query=query, **options)["answers"]]


@contextmanager
def serving(workspace, *flags, cwd=None, **environment):
    """It must end cleanly on SIGTERM, and must have met no fault of its own."""
    inherited = {name: value for name, value in os.environ.items() if name != "REASONER_TOKEN"}
    with TemporaryFile() as log:
        options = {"stderr": log, "cwd": cwd, "env": inherited | environment}
        with spawn("serve", "--port", 0, "-w", workspace, *flags, **options) as process:
            try:
                with Server(process, log) as server:
                    yield server
            finally:
                is_running = process.poll() is None
                process.terminate()
        assert not is_running or process.returncode == 0, server.log
        assert "Traceback" not in server.log, server.log


def wait_until(condition):
    """The test's own timeout is the only limit."""
    while not condition():
        time.sleep(0.05)
