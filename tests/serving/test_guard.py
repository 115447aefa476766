"""Who may reach the server, and with what."""

import socket

import pytest

from tests.command import run
from tests.serving.openapi import schema
from tests.serving.running import serving

TOKEN = "s3cret-for-this-test"


@pytest.fixture(scope="module")
def guarded(geography):
    with serving(geography, "--allow-host", "graph.example", REASONER_TOKEN=TOKEN) as server:
        yield server
        assert TOKEN not in server.log


def test_every_route_under_api_wants_the_token(guarded):
    routes = [
        (method, path) for path, own in schema()["paths"].items() for method in own if path != "/health"
    ]
    for method, path in [*routes, ("get", "/api/nothing"), ("get", "/%61pi/info")]:
        for headers in ({}, {"Authorization": f"Bearer {TOKEN}x"}, {"Authorization": f"Basic {TOKEN}"}):
            assert guarded.request(method, path, headers=headers).status_code == 401, path
    assert guarded.get("/api/info", headers={"Authorization": b"Bearer \xe9"}).status_code == 401
    assert guarded.get("/api/info", headers={"Authorization": f"bearer {TOKEN}"}).status_code == 200
    assert {guarded.get(path).status_code for path in ("/", "/health", "/openapi.json")} == {200}
    assert "HTTPBearer" in guarded.get("/openapi.json").json()["components"]["securitySchemes"]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:PORT", "Origin": "http://localhost:PORT"}, 200),
        ({"Host": "[::1]:9"}, 200),
        ({"Host": "Graph.Example", "Origin": "https://graph.example"}, 200),
        ({"Host": "other.example:PORT"}, 403),
        ({"Host": "localhost.other.example"}, 403),
        ({"Host": "other.example@localhost"}, 403),
        ({"Host": ""}, 403),
        ({"Origin": "http://other.example:PORT"}, 403),
        ({"Origin": "http://127.0.0.1:9"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_a_foreign_host_or_origin_is_refused(guarded, headers, status):
    sent = {name: value.replace("PORT", str(guarded.base_url.port)) for name, value in headers.items()}
    sent["Authorization"] = f"Bearer {TOKEN}"
    assert {guarded.get(path, headers=sent).status_code for path in ("/", "/health", "/api/info")} == {status}


def test_without_the_flag_nothing_is_written(guarded, geography):
    body = {"head": "Portugal", "relation": "borders", "tail": "Chad", "verdict": "accepted"}
    reply = guarded.post("/api/verdicts", json=body, headers={"Authorization": f"Bearer {TOKEN}"})
    assert (reply.status_code, "--allow-writes" in reply.json()["error"]["message"]) == (403, True)
    assert not (geography / "verdicts.json").exists()


@pytest.mark.parametrize("chunked", [False, True])
def test_an_oversized_body_is_refused(server, chunked):
    parts = [b'{"query": "', *[b"x" * 2**16] * 20, b'"}']
    content = iter(parts) if chunked else b"".join(parts)
    reply = server.post("/api/ask", content=content, headers={"Content-Type": "application/json"})
    assert (reply.status_code, list(reply.json())) == (413, ["error"])


def test_only_the_pages_own_files_are_served_and_under_a_strict_policy(server):
    policy = server.get("/").headers["Content-Security-Policy"]
    assert policy.startswith("default-src 'none'; script-src 'self';")
    assert "unsafe" not in policy
    assert server.get("/page/scripts/main.js").headers["Content-Type"].startswith("text/javascript")
    assert {server.get(path).status_code for path in ("/page/%2e%2e/served.py", "/docs")} == {404}


def test_it_does_not_start_where_it_should_not(geography, monkeypatch):
    monkeypatch.setenv("REASONER_TOKEN", " ")
    result = run("serve", "--host", "0.0.0.0", "--port", 0, "-w", geography)
    assert (result.returncode, result.stdout, "set REASONER_TOKEN" in result.stderr) == (2, "", True)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert (
            "Try another --host or --port"
            in run("serve", "--port", taken.getsockname()[1], "-w", geography).stderr
        )
    monkeypatch.setenv("REASONER_TOKEN", "pass wörd")
    result = run("serve", "--port", 0, "-w", geography)
    assert (result.returncode, "ASCII" in result.stderr, "wörd" in result.stderr) == (2, True, False)
