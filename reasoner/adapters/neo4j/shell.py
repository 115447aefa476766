"""Running the steps of a script on a server, as cypher-shell would."""

from pathlib import Path
from typing import Any

from neo4j import Transaction

from reasoner.adapters.neo4j.connection import Connection
from reasoner.adapters.neo4j.script import Step, called_plugins
from reasoner.errors import InputError, StoreError

_PLUGINS = {"apoc": "APOC", "gds": "Graph Data Science", "n10s": "neosemantics"}


def run_steps(connection: Connection, steps: list[Step], path: Path) -> None:
    """Stop at the first failure, and say where it was and what had been committed by then."""
    _check_database(connection, steps, path)
    _check_plugins(connection, steps, path)
    parameters: dict[str, Any] = {}
    transaction: Transaction | None = None
    committed: list[int] = []
    pending: list[int] = []
    with connection.session() as session:
        for step in steps:
            try:
                with connection.explaining():
                    match step.command:
                        case "cypher":
                            (transaction or session).run(step.text, parameters).consume()
                            (pending if transaction else committed).append(step.line)
                        case "param":
                            parameters |= (
                                (transaction or session).run(f"RETURN {step.text}", parameters).value()[0]
                            )
                        case "begin":
                            transaction, pending = session.begin_transaction(), []
                        case "commit" if transaction:
                            transaction.commit()
                            transaction = None
                            committed += pending
                        case "rollback" if transaction:
                            transaction.rollback()
                            transaction = None
            except StoreError as error:
                raise InputError(f"{error}\n{_account(committed, step)}", path, step.line) from error


def _check_database(connection: Connection, steps: list[Step], path: Path) -> None:
    if uses := [step for step in steps if step.command == "use"]:
        name = connection.run("CALL db.info() YIELD name")[0][0]
        for step in uses:
            if step.text.lower() not in (name, ""):
                problem = f"this workspace's graph is in the database {name!r}, so :use cannot name another"
                raise InputError(problem, path, step.line)


def _check_plugins(connection: Connection, steps: list[Step], path: Path) -> None:
    for prefix, line in called_plugins(steps).items():
        listing = "SHOW PROCEDURES YIELD name WHERE name STARTS WITH $prefix RETURN name LIMIT 1"
        if not connection.run(listing, prefix=f"{prefix}."):
            lacking = (
                "the workspace's own Neo4j comes without plugins. Write it in plain Cypher, or load it in "
                "another workspace, with --neo4j and the URI of a server that has the plugin"
                if connection.login.own
                else f"Neo4j at {connection.login.uri} lacks it. Install it there, or use plain Cypher"
            )
            problem = f"this statement calls the {_PLUGINS[prefix]} plugin, and {lacking}. Nothing was run."
            raise InputError(problem, path, line)


def _account(committed: list[int], failed: Step) -> str:
    words = failed.text.upper().split()
    batched = "IN" in words and "TRANSACTIONS" in words
    batches = " This statement commits in batches, and some of them may stand." if batched else ""
    if not committed:
        return f"No statement before it was committed.{batches}"
    statements = "1 statement" if len(committed) == 1 else f"{len(committed)} statements, the last"
    return f"Already committed: {statements} on line {committed[-1]}.{batches}"
