"""The `Store` on Neo4j, where the database answers formulas and counts paths."""

import functools
import hashlib
import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from reasoner.adapters.neo4j.changes.turns import Turns
from reasoner.adapters.neo4j.compiler import Cypher, compile_query, obstacle
from reasoner.adapters.neo4j.compiler.selections import columns_of
from reasoner.adapters.neo4j.connection import Connection, Transaction
from reasoner.adapters.neo4j.layout import ENTITY, View
from reasoner.adapters.neo4j.login import Login
from reasoner.adapters.neo4j.nodes import Directory
from reasoner.adapters.neo4j.notices import report_mistyped_facts
from reasoner.adapters.neo4j.paths import count_paths
from reasoner.adapters.neo4j.predictions import read_predictions, remove_predictions, write_predictions
from reasoner.adapters.neo4j.properties.listing import Listing, list_properties, remembered
from reasoner.adapters.neo4j.properties.reading import PropertyReader, count_parallel
from reasoner.adapters.neo4j.properties.values import as_cell
from reasoner.adapters.neo4j.reading import read_graph, read_nodes
from reasoner.adapters.neo4j.removing import REJECT_INSTEAD, plan_removal
from reasoner.adapters.neo4j.writing import plan_addition, prepare
from reasoner.adapters.store import Added, Removal, Written
from reasoner.errors import OutdatedError, StoreError
from reasoner.grammar.expression import Variable
from reasoner.grammar.formula import Query
from reasoner.grammar.type_checker import TypeChecker
from reasoner.graph import Graph, Split
from reasoner.graph.paths import PathRequest, PathScope, PathStatistics

_Result = TypeVar("_Result")


class Neo4jStore:
    """Unless it is `writable`, no fact is written to the database, and it is locked only to await a load."""

    def __init__(self, login: Login, view: View, writable: bool, cache: Path | None = None):
        """`cache` is a folder in which to keep the names of the properties from one command to the next."""
        self.connection = Connection(login)
        self.connection.verify()
        self.turns = Turns(self.connection, writable)
        self._view, self._writable, self._cache = view, writable, cache
        self._last_directory: tuple[str, Directory] | None = None

    def add(self, graph: Graph) -> Added:
        self.require_writable()
        prepare(self.connection, graph)
        return self.turns.change(lambda each: plan_addition(each, self._view, graph))

    def remove(self, removal: Removal, dry_run: bool = False) -> None:
        if not self._writable:
            problem = f"{self.connection.login.uri} is attached read-only, so nothing is removed from it"
            raise StoreError(f"{problem}: {REJECT_INSTEAD}")
        if dry_run:
            self.turns.read(lambda each: plan_removal(each, self._view, removal), lock=True)
        else:
            self.turns.change(lambda each: (None, plan_removal(each, self._view, removal)))

    def read(self, since: Split = Split.TRAIN) -> Graph:
        revision = self.revision()
        # Only the relationships tell all the relations, so every split is read.
        graph, nodes, listing = self.turns.read(
            lambda each: read_graph(self.connection, each, self._view), lock=self._writable
        )
        self._last_directory = revision, Directory() if nodes.all_ours else nodes
        report_mistyped_facts(self.connection)
        # A database that is being written to still gives its facts. Only a value that is read is refused.
        remembered(self._cache, revision, lambda: listing)
        return self._furnished(
            graph.select(graph.facts.split >= since) if since else graph, revision, listing
        )

    def with_properties(self, graph: Graph, revision: str) -> Graph:
        listing = remembered(self._cache, revision, lambda: self._read_at(revision, self._list_properties))
        return self._furnished(graph, revision, listing)

    def count_properties(self) -> tuple[int, int]:
        """How many values there are, and how many edges whose fact has another before them."""
        return self.turns.read(
            lambda each: (self._list_properties(each).values, count_parallel(each, self._view))
        )

    def revision(self) -> str:
        return hashlib.sha256(f"{self.turns.last_transaction()} {self._view}".encode()).hexdigest()

    def can_answer(self, query: Query) -> bool:
        return obstacle(query, self.connection.release) is None

    def answers(
        self, query: Query, up_to: Split, graph: Graph | None = None, seconds: float = math.inf
    ) -> set[tuple[str, ...]]:
        """`graph` is the one that the query was resolved on. It tells the types, and saves reading them."""
        rows = self._run(replace(query, selection=None), up_to, graph, range(len(query.variables)), seconds)
        return set(map(tuple, rows)) if query.variables else {() for (holds,) in rows if holds}

    def rows(self, query: Query, up_to: Split, graph: Graph, seconds: float = math.inf) -> list[list[Any]]:
        """A selection's rows. For each of `Selection.columns`, they have an identifier, a value or None."""
        selection = query.selection
        assert selection
        columns = [item.expression for item in columns_of(selection)]
        entities = [place for place, each in enumerate(columns) if isinstance(each, Variable)]
        places = list(map(columns.index, selection.columns))
        return [
            [as_cell(row[place]) for place in places]
            for row in self._run(query, up_to, graph, entities, seconds)
        ]

    def path_statistics(self, request: PathRequest, scope: PathScope) -> PathStatistics:
        directory = self.directory()
        return self.turns.read(lambda each: count_paths(each, self._view, directory, request, scope))

    def write_predictions(self, rows: Sequence[Written]) -> None:
        self.turns.write(lambda each: write_predictions(each, self._view, rows))

    def predictions(self) -> list[Written]:
        return self.turns.read(lambda each: read_predictions(each, self._view))

    def remove_predictions(self) -> int:
        return self.turns.write(remove_predictions, commit_if=bool)

    def cypher(self, query: Query, up_to: Split, graph: Graph | None = None) -> Cypher:
        """The statement that `answers` or `rows` runs."""
        return self._compile(query, up_to, graph, self.directory())

    def directory(self) -> Directory:
        """The nodes by identifier, or none if they are all ours, which their `id` is enough to find."""
        revision = self.revision()
        if self._last_directory is None or self._last_directory[0] != revision:
            self._last_directory = revision, self.turns.read(self._read_directory)
        return self._last_directory[1]

    def require_writable(self) -> None:
        if not self._writable:
            uri = self.connection.login.uri
            raise StoreError(
                f"{uri} is attached read-only: to write to it, use `reasoner load --neo4j {uri}`"
            )

    def close(self) -> None:
        self.connection.close()

    def _compile(self, query: Query, up_to: Split, graph: Graph | None, directory: Directory) -> Cypher:
        checker = functools.cache(lambda: TypeChecker(self.read() if graph is None else graph))
        return compile_query(
            query,
            up_to,
            self._view,
            directory,
            lambda read: checker().summaries(read),
            self.connection.release,
        )

    def _run(
        self, query: Query, up_to: Split, graph: Graph | None, entities: Sequence[int], seconds: float
    ) -> list[list[Any]]:
        """The rows of a query's statement, with identifiers in the columns of entities."""
        directory = self.directory()
        cypher = self._compile(query, up_to, graph, directory)
        rows = self.turns.read(lambda each: each.run(cypher.text, cypher.parameters).values(), seconds)
        for place in entities if directory.nodes else ():
            # A node that was made while the query ran has no identifier yet.
            rows = [row for row in rows if row[place].element_id in directory.identifiers]
            for row in rows:
                row[place] = directory.identifiers[row[place].element_id]
        return rows

    def _list_properties(self, transaction: Transaction) -> Listing:
        return list_properties(transaction, self._view)

    def _furnished(self, graph: Graph, revision: str, listing: Listing) -> Graph:
        def run(statement: str, **parameters: Any) -> list[list[Any]]:
            return self._read_at(revision, lambda each: each.run(statement, parameters).values())

        return PropertyReader(graph, self._view, listing, run, self.directory).furnished()

    def _read_at(self, revision: str, work: Callable[[Transaction], _Result]) -> _Result:
        result = self.connection.read(work)  # A change at any stage moves the revision.
        if self.revision() != revision:
            raise OutdatedError(
                f"{self.connection.login.uri} has changed since its graph was read: try again"
            )
        return result

    def _read_directory(self, transaction: Transaction) -> Directory:
        others = f"MATCH (n:{self._view.nodes}) WHERE NOT n:{ENTITY} RETURN 1 LIMIT 1"
        return read_nodes(transaction, self._view) if transaction.run(others).values() else Directory()
