"""The tools, served on standard input and output."""

from contextlib import closing, suppress

from reasoner.server.assistant.tools import make_server
from reasoner.server.served import Served
from reasoner.server.workers import Workers
from reasoner.workspace.workspace import Workspace


def serve(workspace: Workspace, device: str, seconds: float) -> None:
    """Until the input ends."""
    with (
        suppress(KeyboardInterrupt),
        Served(workspace, device) as kg,
        closing(Workers(kg, seconds)) as workers,
    ):
        make_server(workers).run("stdio")
