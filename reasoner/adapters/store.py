"""What the embedded store and Neo4j have in common."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from reasoner.grammar.formula import Query
from reasoner.graph import Graph, Split
from reasoner.graph.paths import PathRequest, PathScope, PathStatistics


@dataclass(frozen=True)
class Added:
    """What was new to a store."""

    entities: int = 0
    relations: int = 0
    facts: int = 0
    """New rows: a triple counts once for each split and document that states it."""
    raised: int = 0
    """Rows that were there already, and now have a higher confidence."""
    types: int = 0
    """New pairs of an entity and a type."""
    labels: int = 0
    """New or changed labels, of entities and of relations."""
    properties: int = 0
    """New or changed values of properties, of entities and of edges. A list counts once."""
    parallel: int = 0
    """New edges with properties whose fact has another such edge before them, stored or given."""


@dataclass(frozen=True)
class Removal:
    """What is to go from a store, by identifiers. Whatever is not there is passed over."""

    facts: Collection[tuple[str, str, str]] = ()
    """Each goes from every document, with its edges' properties. Its entities and its relation stay."""
    entities: Collection[str] = ()
    """Each goes with its facts, types, label and properties, and with the predictions about it."""
    split: Split | None = None
    """The only split that `facts` go from, if there is one."""


class Written(NamedTuple):
    """A prediction that a store keeps beside its facts, by identifiers."""

    head: str
    relation: str
    tail: str
    score: float
    model: str
    """The name of the predictor."""


class Store(Protocol):
    """Where a workspace keeps its graph."""

    def add(self, graph: Graph) -> Added:
        """Merge a graph in by identifier, all or nothing. Adding it again adds nothing."""

    def remove(self, removal: Removal, dry_run: bool = False) -> None:
        """Take facts and entities out, all or nothing. A type or a document goes with its last use.

        What another program wrote is refused. A dry run only raises what the removal would refuse.
        """

    def read(self, since: Split = Split.TRAIN) -> Graph:
        """All names and types, and the facts from one split on. The same contents give the same numbering.

        A property is read when it is first needed. It then has the values of the graph's own revision,
        or raises `OutdatedError`.
        """

    def with_properties(self, graph: Graph, revision: str) -> Graph:
        """Give its properties back to a graph that was read at a revision, or raise `OutdatedError`."""

    def revision(self) -> str:
        """A token that changes whenever `read` would."""

    def answers(self, query: Query, up_to: Split) -> set[tuple[str, ...]]:
        """The identifiers for which a resolved query holds classically on the splits up to one."""

    def path_statistics(self, request: PathRequest, scope: PathScope) -> PathStatistics:
        """The bodies that connect a relation's pairs in each context, as `graph.paths` defines them."""

    def write_predictions(self, rows: Sequence[Written]) -> None:
        """Keep these, all or nothing, in place of any of the same triples. No other method reads them."""

    def predictions(self) -> list[Written]: ...

    def remove_predictions(self) -> int:
        """How many there were."""

    def close(self) -> None: ...
