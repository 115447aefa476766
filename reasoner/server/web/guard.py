"""What is checked before any route: who is addressed, from which page, with what token and how much data."""

import hmac
import socket
from contextlib import suppress
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from reasoner.server.web.errors import failure
from reasoner.server.web.options import ServeOptions

LARGEST_BODY = 2**20
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}


class Guard:
    """A page of another site can make a browser call us, and can point its own name at our address."""

    def __init__(self, app: ASGIApp, options: ServeOptions):
        self._app, self._token = app, options.token
        others = (_host_and_port(each if "//" in each else f"//{each}")[0] for each in options.other_hosts)
        own = ("localhost", "127.0.0.1", "::1", options.host.lower(), socket.gethostname().lower())
        self._hosts = {*own, *others, *options.other_hosts} - {None, ""}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        is_data = scope["path"].startswith("/api/")

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(
                    {**_HEADERS, "Cache-Control": "no-store" if is_data else "no-cache"}
                )
            await send(message)

        return await (self._refusal(scope, is_data) or self._app)(scope, receive, with_headers)

    def _refusal(self, scope: Scope, is_data: bool) -> Response | None:
        headers, hosts = Headers(scope=scope), {*self._hosts, scope["server"][0]}
        host, port = _host_and_port(f"//{headers.get('host', '')}")
        if host not in hosts:
            return failure(403, "this server is not known by that name: start it with --allow-host NAME")
        if "origin" in headers and _host_and_port(headers["origin"]) not in {(each, port) for each in hosts}:
            return failure(403, "requests from the pages of other sites are refused")
        if is_data and not self._is_admitted(headers.get("authorization", "")):
            problem = "send the server's REASONER_TOKEN in the header Authorization: Bearer TOKEN"
            return failure(401, problem, {"WWW-Authenticate": "Bearer"})
        if int(headers.get("content-length", 0)) > LARGEST_BODY:
            return failure(413, f"the body is larger than the limit of {LARGEST_BODY:,} bytes")
        return None

    def _is_admitted(self, authorization: str) -> bool:
        scheme, _, given = authorization.partition(" ")
        return self._token is None or (
            scheme.lower() == "bearer" and hmac.compare_digest(given.strip().encode(), self._token.encode())
        )


def _host_and_port(url: str) -> tuple[str | None, int | None]:
    with suppress(ValueError):
        if "@" not in (parts := urlsplit(url)).netloc:
            return parts.hostname, parts.port
    return None, None
