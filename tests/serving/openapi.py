"""The server's OpenAPI schema, without a server. As a program, it prints that."""

import json

from reasoner.server.web.app import make_app
from reasoner.server.web.options import ServeOptions


def schema():
    return make_app(ServeOptions()).openapi()


if __name__ == "__main__":
    print(json.dumps(schema()))  # noqa: T201
