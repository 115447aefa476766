"""The examples and the routes of docs/serving.md."""

import json
import re
import subprocess
from pathlib import Path

from tests.serving.openapi import schema

PAGE = (Path(__file__).parents[2] / "docs" / "serving.md").read_text()


def test_each_request_gets_the_reply_that_is_shown(server):
    examples = re.findall(r"```shell\n(.*?)```\n\n```json\n(.*?)```", PAGE, re.DOTALL)
    assert len(examples) == PAGE.count("curl")
    for command, shown in examples:
        own = command.replace("http://127.0.0.1:8000", f"--noproxy '*' {server.url}")
        assert json.loads(subprocess.check_output(own, shell=True)) == json.loads(shown)


def test_every_route_is_listed():
    routes = {f"{method.upper()} {path}" for path, own in schema()["paths"].items() for method in own}
    assert set(re.findall(r"`((?:GET|POST) /\S+)`", PAGE)) == routes
