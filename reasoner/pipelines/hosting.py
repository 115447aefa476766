"""Moving a workspace's graph to Neo4j, attaching one that is there already, and running scripts on it."""

import logging
import os
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

from reasoner.adapters.neo4j.layout import ENTITY, PREDICTED, View
from reasoner.adapters.neo4j.script import named_files, read_script
from reasoner.adapters.neo4j.shell import run_steps
from reasoner.adapters.neo4j.store import Neo4jStore
from reasoner.adapters.store import Added
from reasoner.errors import InputError, WorkspaceError
from reasoner.workspace.database import Address, local_server, open_store, read_address
from reasoner.workspace.workspace import PATIENCE_SECONDS, Workspace

_log = logging.getLogger(__name__)

_OUR_NODES = View(node_labels=(ENTITY,))


def start(workspace: Workspace, docker: bool) -> str:
    """Start the workspace's own server, keep the graph there from now on, and give its URI."""
    workspace.create()
    with workspace.lock("load", PATIENCE_SECONDS):
        current = read_address(workspace.root)
        if current and current.uri:
            raise _elsewhere(workspace, current)
        server = local_server(workspace.root)
        uri = server.start(docker).uri
        _switch(workspace, current or Address())
    _log.info("The user is neo4j, and the password is in %s", server.password_file)
    return uri


def stop(workspace: Workspace) -> bool:
    """Stop the workspace's own server, and say whether it ran."""
    server = local_server(workspace.root)
    ran = server.login() is not None
    workspace.close()
    server.stop()
    return ran


def attach(workspace: Workspace, uri: str, view: View, database: str | None, password: str | None) -> None:
    """Read the graph from a database as it is. Attaching again replaces the address and the view."""
    if PREDICTED in view.relationships:
        raise InputError(f"{PREDICTED} relationships hold predictions, and are never read as facts")
    current = read_address(workspace.root)
    if current and current.uri is None:
        if not _is_at(workspace, current, uri):
            raise _elsewhere(workspace, current)
        address = Address(view=view, writable=not view.filtered)
    elif not current and workspace.has_store and len(workspace.read_graph().entities):
        raise WorkspaceError(f"{workspace.root} has a graph of its own: attach in another workspace (-w)")
    else:
        address = replace(_remote(uri, database), view=view, writable=False)
    for name in _switch(workspace, address, password).unknown_names():
        _log.warning("The database has no %s", name)


def keep_in(workspace: Workspace, uri: str) -> None:
    """Keep the graph in a user's database from now on. What else is in there is not part of it."""
    current = read_address(workspace.root)
    if current is None:
        _switch(workspace, replace(_remote(uri), view=_OUR_NODES))
    elif not _is_at(workspace, current, uri):
        raise _elsewhere(workspace, current)
    elif not current.writable:
        if current.view.filtered:
            raise WorkspaceError(f"{uri} is attached with filters, which would hide what is loaded")
        _switch(workspace, replace(current, writable=True), _store(workspace).connection.login.password)


def run_script(workspace: Workspace, path: Path, encoding: str) -> Added:
    """Run a cypher-shell script, and say by how much the graph grew."""
    address = read_address(workspace.root)
    if address is None:
        raise InputError(
            "a Cypher script needs Neo4j: run `reasoner neo4j start` first, or give --neo4j URI", path
        )
    steps = read_script(path, encoding)
    if address.view == _OUR_NODES:  # What the script makes is not ours, and is to be seen.
        _switch(workspace, replace(address, view=View()), _store(workspace).connection.login.password)
    store = _store(workspace)
    store.require_writable()
    before = _sizes(workspace)
    with ExitStack() as stack:
        if address.uri is None:
            stack.enter_context(local_server(workspace.root).importing(path.parent, named_files(steps)))
        run_steps(store.connection, steps, path)
    return Added(**{name: max(0, size - before[name]) for name, size in _sizes(workspace).items()})


def _switch(workspace: Workspace, address: Address, password: str | None = None) -> Neo4jStore:
    """Use a database. The address is written last, so a failure leaves the workspace as it was."""
    with ExitStack() as on_failure:
        store = on_failure.enter_context(
            closing(open_store(workspace.root, address, password, workspace.ask_password))
        )
        workspace.create()
        if read_address(workspace.root) is None and len((graph := workspace.read_graph()).entities):
            store.add(graph)
            store.write_predictions(workspace.store.predictions())
            _log.info("Moved %s facts to %s", f"{graph.size:,}", store.connection.login.uri)
        workspace.switch(address, store)
        on_failure.pop_all()
    return store


def _store(workspace: Workspace) -> Neo4jStore:
    assert isinstance(workspace.store, Neo4jStore)
    return workspace.store


def _remote(uri: str, database: str | None = None) -> Address:
    return Address(
        uri, os.environ.get("NEO4J_USERNAME") or "neo4j", database or os.environ.get("NEO4J_DATABASE")
    )


def _is_at(workspace: Workspace, address: Address, uri: str) -> bool:
    if address.uri is None and (own := local_server(workspace.root).login()):
        return uri.replace("//localhost:", "//127.0.0.1:") == own.uri
    return uri == address.uri


def _elsewhere(workspace: Workspace, address: Address) -> WorkspaceError:
    place = address.uri or "its own Neo4j server"
    return WorkspaceError(f"{workspace.root} keeps its graph in {place}: use another workspace (-w)")


def _sizes(workspace: Workspace) -> dict[str, int]:
    graph = workspace.read_graph()
    return {
        "entities": len(graph.entities),
        "relations": len(graph.relations),
        "facts": len(graph.facts),
        "types": len(graph.typings),
    }
