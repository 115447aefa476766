"""The verbs that concern Neo4j."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from reasoner.adapters.neo4j.layout import View
from reasoner.api.base import Opened

if TYPE_CHECKING:
    from reasoner.adapters.neo4j.compiler import Cypher


class Database(Opened):
    def start_neo4j(self, *, docker: bool = True) -> str:
        """Start this workspace's own Neo4j, unless it is running, and keep the graph there from now on.

        The server outlives this process, until `stop_neo4j`.

        Args:
            docker: Run it in Docker if an engine answers. Otherwise it runs on Java.

        Returns:
            The server's Bolt URI.

        Example:
            >>> with Reasoner.open("served") as served:
            ...     uri = served.start_neo4j(docker=False)
            >>> uri.startswith("bolt://127.0.0.1:")
            True
        """
        from reasoner.pipelines import hosting

        return hosting.start(self._workspace, docker)

    def stop_neo4j(self) -> bool:
        """Stop this workspace's own Neo4j. The graph stays in it, for the next `start_neo4j`.

        Returns:
            Whether the server was running.

        Example:
            >>> kg.stop_neo4j()  # This workspace never started one.
            False
        """
        from reasoner.pipelines import hosting

        return hosting.stop(self._workspace)

    def attach(
        self,
        uri: str,
        *,
        database: str | None = None,
        key: str | Sequence[str] = (),
        label_from: str | Sequence[str] | None = None,
        relation_from: str | None = None,
        node_labels: str | Sequence[str] = (),
        relationships: str | Sequence[str] = (),
        password: str | None = None,
    ) -> None:
        """Use a graph that is already in Neo4j, as it is. Attaching writes nothing to it.

        The workspace must have no graph of its own. To change the options, attach again. What is taken as
        the key and the label of each kind of node is logged.

        Args:
            uri: The server's address, such as `bolt://localhost:7687`.
            database: The database to read. By default it is `NEO4J_DATABASE`, or else the server's default.
            key: What identifies a node: one or more of `PROPERTY` and `LABEL=PROPERTY`. By default it is
                a uniqueness constraint's property, or else a likely one such as `id` or `productID`.
            label_from: What is shown as a node's name: one or more of `PROPERTY` and `LABEL=PROPERTY`. By
                default it is a likely property such as `name` or `productName`.
            relation_from: The property that names a relationship's relation, in place of its type.
            node_labels: Read only nodes with one of these labels.
            relationships: Read only relationships of these types.
            password: By default `NEO4J_PASSWORD`. It is not stored.

        Example:
            With the address of a server of films in `uri`:

            >>> with Reasoner.open("films") as films:
            ...     films.attach(uri, key="Film=imdb")
            ...     answer = films.ask('?film : ACTED_IN("Al Pacino", ?film)', known=True)[0]
            >>> answer.ids, answer.names
            (('tt0113277',), ('Heat',))
        """
        from reasoner.pipelines import hosting

        keys = dict(_by_label(key))
        view = View(
            key=keys.pop("", None),
            keys=keys,
            label_from=_by_label(label_from or ()),
            node_labels=_several(node_labels),
            relationships=_several(relationships),
            relation_from=relation_from or None,
        )
        hosting.attach(self._workspace, uri, view, database, password)

    def cypher(self, query: str) -> "Cypher":
        """Compile a query to the Cypher that gives its known answers, or would if the graph were in Neo4j.

        A query that needs a recursive definition, or a closure of a definition, is refused. The statement
        does not see verdicts, and begins with a comment that says so if any is on a relation that it reads.

        Returns:
            A `Cypher` with the statement's `text` and `parameters`. It prints as a cypher-shell script.

        Example:
            >>> cypher = kg.cypher("?x : borders(Portugal, ?x)")
            >>> cypher.text.splitlines()[0]
            'MATCH (c1:ReasonerEntity {id: $c1})'
            >>> cypher.parameters
            {'hidden': ['test'], 'c1': 'country/PT'}
        """
        from reasoner.pipelines.asking import cypher

        return cypher(self._snapshots.take(), query)


def _by_label(options: str | Sequence[str]) -> tuple[tuple[str, str], ...]:
    """The label, or "" if there is none, and the property of each `[LABEL=]PROPERTY`."""
    return tuple((label, name) for label, _, name in (each.rpartition("=") for each in _several(options)))


def _several(names: str | Sequence[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)
