"""The server's life: listening, warming up, answering, and ending on a signal."""

import asyncio
import ipaddress
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress

import uvicorn

from reasoner.errors import InputError, WorkspaceError
from reasoner.runtime import cores
from reasoner.server.doubts import Doubting
from reasoner.server.lanes import Lanes
from reasoner.server.replicas import Replica
from reasoner.server.served import Served
from reasoner.server.web.app import make_app
from reasoner.server.web.guard import Guard
from reasoner.server.web.options import ServeOptions
from reasoner.server.workers import Workers
from reasoner.workspace.workspace import Workspace

_GRACE = 2  # Seconds.
_SWITCH = 0.0005  # A quick query takes Python's lock back many times, and by default waits 5 ms for it.
_WORTH_A_REPLICA = range(50_000, 1_000_001)  # Facts.
_MOST_CONNECTIONS = 1000


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, workers: Workers, ready: Callable[[], None]):
        super().__init__(config)
        self._workers, self._ready = workers, ready

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        self._ready()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Requests that are under way get a moment to end, and then a refusal."""
        asyncio.get_running_loop().call_later(_GRACE, self._workers.stop)
        await super().shutdown(sockets)


def serve(workspace: Workspace, device: str, options: ServeOptions, announce: Callable[[str], None]) -> None:
    """Until SIGTERM or Ctrl-C. `announce` is given the URL once the server answers."""
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        listener = stack.enter_context(_listening(options))
        stack.callback(
            signal.signal, signal.SIGTERM, signal.signal(signal.SIGTERM, signal.default_int_handler)
        )
        kg, app = stack.enter_context(Served(workspace, device)), make_app(options)
        count = (options.processes or _usual_processes(kg)) - 1
        replicas = [stack.enter_context(closing(Replica(kg.path, device))) for _ in range(count)]
        app.state.workers = workers = stack.enter_context(closing(Workers(kg, options.seconds)))
        app.state.lanes = Lanes(workers, replicas)
        app.state.doubting = stack.enter_context(closing(Doubting(kg)))
        kg.prepare()
        for replica in replicas:
            replica.wait_until_ready()
        sys.setswitchinterval(_SWITCH)
        config = uvicorn.Config(
            Guard(app, options),
            lifespan="off",
            ws="none",
            log_level="error",
            access_log=False,
            proxy_headers=False,
            server_header=False,
            limit_concurrency=_MOST_CONNECTIONS,
            timeout_graceful_shutdown=2 * _GRACE,
        )
        _Server(config, workers, lambda: announce(_url(listener))).run([listener])


def _listening(options: ServeOptions) -> socket.socket:
    try:
        found = socket.getaddrinfo(options.host, options.port, type=socket.SOCK_STREAM)
        family, *_, address = min(found, key=lambda each: each[0] != socket.AF_INET)
        if options.token is None and not ipaddress.ip_address(address[0]).is_loopback:
            raise InputError(f"other machines can reach {options.host}: first set REASONER_TOKEN to a secret")
        listener = socket.create_server(address, family=family)
    except (OSError, UnicodeError) as error:
        problem = f"cannot listen on {options.host}, port {options.port}"
        raise InputError(
            f"{problem}: {getattr(error, 'strerror', error)}. Try another --host or --port"
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Else each reply would wait 40 ms.
    return listener


def _url(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://{f'[{host}]' if ':' in host else host}:{port}"


def _usual_processes(kg: Served) -> int:
    """A small graph has no need of a second, and for a large one that takes too much memory."""
    with suppress(WorkspaceError):
        if len(kg.graph.facts) in _WORTH_A_REPLICA:
            return min(2, cores.count())
    return 1
