"""Moving a workspace's graph to Neo4j, attaching one that is there already, and running scripts on it."""

import logging
import os
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from pathlib import Path

from reasoner.adapters.neo4j import notices
from reasoner.adapters.neo4j.constraints import informed
from reasoner.adapters.neo4j.layout import ENTITY, PREDICTED, Node, View
from reasoner.adapters.neo4j.script import named_files, read_script
from reasoner.adapters.neo4j.shell import run_steps
from reasoner.adapters.neo4j.store import Neo4jStore
from reasoner.adapters.store import Added
from reasoner.errors import InputError, StoreError, WorkspaceError
from reasoner.workspace.database import Address, local_server, open_store, read_address
from reasoner.workspace.workspace import PATIENCE_SECONDS, Workspace

_log = logging.getLogger(__name__)

_OUR_NODES = (ENTITY,)


def start(workspace: Workspace, docker: bool) -> str:
    """Start the workspace's own server, keep the graph there from now on, and give its URI."""
    workspace.create()
    with workspace.lock("load", PATIENCE_SECONDS):
        current = read_address(workspace.root)
        if current and current.uri:
            raise _elsewhere(workspace, current)
        server = local_server(workspace.root)
        uri = server.start(docker).uri
        _switch(workspace, current or _informed(workspace, Address(), None)[0])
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
    """Read the graph from a database as it is. Attaching again replaces the address and the options."""
    if PREDICTED in view.relationships:
        raise InputError(f"{PREDICTED} relationships hold predictions, and are never read as facts")
    if view.relation_from in ("confidence", "split", "document", "reasoner"):
        raise InputError(f"{view.relation_from!r} has its own meaning on a relationship, and is no relation")
    current = read_address(workspace.root)
    if current and current.uri is None:
        if not _is_at(workspace, current, uri):
            raise _elsewhere(workspace, current)
        address = Address(view=view, writable=not view.filtered)
    elif not current and workspace.has_store and len(workspace.read_graph().entities):
        raise WorkspaceError(f"{workspace.root} has a graph of its own: attach in another workspace (-w)")
    else:
        address = replace(_remote(uri, database), view=view, writable=False)
    address, password = _informed(workspace, address, password)
    if current and _has_identifiers(workspace, current, address):
        address = replace(address, view=_keyed_as(address.view, current.view))
    store = _switch(workspace, address, password)
    notices.report_unknown_names(store.connection, address.view)
    notices.report_nodes(store.directory())
    notices.report_relationships(store.connection, address.view)


def keep_in(workspace: Workspace, uri: str) -> None:
    """Keep the graph in a user's database from now on. What else is in there is not part of it."""
    current = read_address(workspace.root)
    if current is None:
        _switch(workspace, replace(_remote(uri), view=View(node_labels=_OUR_NODES)))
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
    store = _store(workspace)
    store.require_writable()
    seen = [node for node in store.directory().nodes.values() if not node.ours]
    if address.view.node_labels == _OUR_NODES:  # What the script makes is not ours, and is to be seen.
        store = _switch(workspace, address := replace(address, view=View()), store.connection.login.password)
    before = _sizes(workspace)
    with ExitStack() as stack:
        if address.uri is None:
            stack.enter_context(local_server(workspace.root).importing(path.parent, named_files(steps)))
        try:
            run_steps(store.connection, steps, path)
        finally:  # A script that fails may have committed nodes and constraints too.
            with suppress(StoreError):
                _key_new_labels(workspace, address, seen)
    notices.report_nodes(_store(workspace).directory(), known=_labels(seen))
    return Added(**{name: max(0, size - before[name]) for name, size in _sizes(workspace).items()})


def _informed(workspace: Workspace, address: Address, password: str | None) -> tuple[Address, str | None]:
    """The address with what its database's schema says, and the password, so that it is asked for once."""
    with closing(open_store(workspace.root, address, password, workspace.ask_password)) as store:
        view = informed(address.view, store.connection)
    return replace(address, view=view), store.connection.login.password


def _has_identifiers(workspace: Workspace, current: Address, new: Address) -> bool:
    """Whether anything may rely on what a workspace calls other people's nodes."""
    if current.view.node_labels == _OUR_NODES:
        return False
    again = (current.uri, current.database) == (new.uri, new.database) and current != Address()
    return again or not current.view.guess_keys or bool(workspace.manifest().artifacts)


def _keyed_as(view: View, old: View) -> View:
    if not old.guess_keys or {*view.identities} != {*old.identities}:
        _log.info("This workspace keeps its identifiers. A new one (-w) would take its keys from the schema.")
    return replace(view, identities=old.identities, ignored=old.ignored, guess_keys=old.guess_keys)


def _key_new_labels(workspace: Workspace, address: Address, seen: list[Node]) -> None:
    """Take keys from a script's constraints, but none that would rename a node that was `seen` before it."""
    if not address.view.guess_keys:
        return
    store, old = _store(workspace), {node.element_id for node in seen}
    relabelled = (node for node in store.directory().nodes.values() if node.element_id in old)
    settled = _labels([*seen, *relabelled])
    if (view := informed(address.view, store.connection, settled)) != address.view:
        _switch(workspace, replace(address, view=view), store.connection.login.password)


def _labels(nodes: list[Node]) -> set[str]:
    return {label for node in nodes for label in node.labels}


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
    graph, (values, parallel) = workspace.read_graph(), _store(workspace).count_properties()
    return {
        "entities": len(graph.entities),
        "relations": len(graph.relations),
        "facts": len(graph.facts),
        "types": len(graph.typings),
        "properties": values,
        "parallel": parallel,
    }
