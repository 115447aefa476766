"""The verbs that concern Neo4j."""

from collections.abc import Sequence

from reasoner.adapters.neo4j.compiler import Cypher, compile_query
from reasoner.adapters.neo4j.layout import View
from reasoner.adapters.neo4j.nodes import Directory
from reasoner.api.base import Opened
from reasoner.graph import VISIBLE


class Database(Opened):
    def start_neo4j(self, *, docker: bool = True) -> str:
        """Start this workspace's own Neo4j, move the graph there, and give the server's URI.

        It runs in Docker where an engine answers and `docker` allows it, and otherwise on Java. It
        outlives this process, until `stop_neo4j`.
        """
        from reasoner.pipelines import hosting

        return hosting.start(self._workspace, docker)

    def stop_neo4j(self) -> bool:
        """Stop this workspace's own Neo4j, and say whether it ran. The graph stays in it."""
        from reasoner.pipelines import hosting

        return hosting.stop(self._workspace)

    def attach(
        self,
        uri: str,
        *,
        database: str | None = None,
        key: str | Sequence[str] = (),
        label_from: str | None = None,
        node_labels: str | Sequence[str] = (),
        relationships: str | Sequence[str] = (),
        password: str | None = None,
    ) -> None:
        """Use a graph that is already in Neo4j, as it is. Nothing is written to it.

        Each `key` is `PROPERTY` or `LABEL=PROPERTY`, and says what identifies a node; `label_from` is the
        property shown to people. `node_labels` and `relationships` keep only those labels and types.
        The password, which is not stored, defaults to `NEO4J_PASSWORD`.
        """
        from reasoner.pipelines import hosting

        keys = {label: name for label, _, name in (each.rpartition("=") for each in _several(key))}
        view = View(keys.pop("", None), keys, label_from, _several(node_labels), _several(relationships))
        hosting.attach(self._workspace, uri, view, database, password)

    def cypher(self, query: str) -> Cypher:
        """The Cypher that gives a query's known answers, or would if the graph were in Neo4j."""
        from reasoner.adapters.neo4j.store import Neo4jStore

        resolved, store = self._snapshots.take().resolved(query), self._workspace.store
        if isinstance(store, Neo4jStore):
            return store.cypher(resolved, VISIBLE)
        return compile_query(resolved, VISIBLE, View(), Directory())


def _several(names: str | Sequence[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)
