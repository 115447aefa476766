"""Which Neo4j database, if any, keeps a workspace's graph. The driver is imported only if one does."""

import json
import os
from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from reasoner.adapters.neo4j.layout import Identity, View
from reasoner.errors import StoreError, WorkspaceError
from reasoner.workspace.files import replacing

if TYPE_CHECKING:
    from reasoner.adapters.neo4j.server import LocalServer
    from reasoner.adapters.neo4j.store import Neo4jStore

ADDRESS_FILE = "neo4j.json"

AskPassword = Callable[[str, str], str | None]
"""From a user and a URI to the password, or to None if nobody can be asked."""


@dataclass(frozen=True)
class Address:
    """What a workspace remembers of its database. That is never a password."""

    uri: str | None = None
    """None for the workspace's own server, whose port may change."""
    user: str = "neo4j"
    database: str | None = None
    writable: bool = True
    view: View = field(default_factory=View)


def read_address(root: Path) -> Address | None:
    path = root / ADDRESS_FILE
    try:
        fields = json.loads(path.read_bytes())
        return Address(**fields | {"view": _view(fields["view"])})
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (ValueError, LookupError, TypeError):
        raise WorkspaceError(f"{path} is damaged: delete it, then attach or start Neo4j again") from None


def _view(fields: dict[str, Any]) -> View:
    """The first release wrote no `guess_keys`, and at most one property in `label_from`."""
    view, shown = View(**fields), fields.get("label_from") or ()
    return replace(
        view,
        label_from=(("", shown),)
        if isinstance(shown, str)
        else tuple((label, name) for label, name in shown),
        node_labels=tuple(view.node_labels),
        relationships=tuple(view.relationships),
        identities=tuple(
            Identity(label, tuple(names), prefixed) for label, names, prefixed in view.identities
        ),
        ignored=tuple(view.ignored),
        guess_keys=fields.get("guess_keys", False),
    )


def write_address(root: Path, address: Address) -> None:
    with replacing(root / ADDRESS_FILE) as scratch:
        scratch.write_text(json.dumps(asdict(address), indent=2) + "\n")


def local_server(root: Path) -> "LocalServer":
    from reasoner.adapters.neo4j.server import LocalServer

    return LocalServer(root / "neo4j")


def open_store(root: Path, address: Address, password: str | None, ask: AskPassword | None) -> "Neo4jStore":
    """Connect. A password that is needed comes from `NEO4J_PASSWORD`, or else from `ask`."""
    from reasoner.adapters.neo4j.failures import LoginError
    from reasoner.adapters.neo4j.login import Login
    from reasoner.adapters.neo4j.store import Neo4jStore

    connect = partial(Neo4jStore, view=address.view, writable=address.writable, cache=root / "cache")
    if address.uri is None:
        if (own := local_server(root).login()) is None:
            raise StoreError("this workspace's Neo4j is not running: run `reasoner neo4j start`")
        return connect(own)
    user = os.environ.get("NEO4J_USERNAME") or address.user
    login = Login(address.uri, user, password or os.environ.get("NEO4J_PASSWORD") or None, address.database)
    try:
        return connect(login)
    except LoginError:
        if login.password or not (typed := ask and ask(user, login.uri)):
            raise
    return connect(replace(login, password=typed))
