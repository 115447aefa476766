"""Servers on loopback: one that behaves as told, and an unreliable network in front of a real Neo4j."""

import select
import socket
from contextlib import contextmanager, suppress
from socketserver import ThreadingTCPServer
from threading import Thread


@contextmanager
def serving(handle):
    """The port of a server that calls `handle` with each client's socket."""

    def handler(client, *_):
        with suppress(OSError):
            handle(client)

    with ThreadingTCPServer(("127.0.0.1", 0), handler) as server:
        server.daemon_threads = True
        Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()


def relaying(uri, sent=bytes, received=bytes):
    """The port of a relay to a server. The two functions may change what passes, or give None to hang up."""

    def relay(client):
        with socket.create_connection(("127.0.0.1", int(uri.rpartition(":")[2]))) as server:
            for end in (client, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while True:
                source = select.select([client, server], [], [])[0][0]
                change, target = (sent, server) if source is client else (received, client)
                if not (data := source.recv(1 << 16)) or (data := change(data)) is None:
                    return
                target.sendall(data)

    return serving(relay)


class Cuts:
    """Hangs up at each of some words in turn, once."""

    def __init__(self, *words):
        self.left = list(words)

    def __call__(self, data):
        if self.left and self.left[0] in data:
            del self.left[0]
            return None
        return data
