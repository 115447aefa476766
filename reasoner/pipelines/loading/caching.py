"""Keeping the graph cache in step with a load, so that the next command need not read the store."""

from reasoner.adapters.sqlite import SqliteStore
from reasoner.adapters.sqlite.additions import Addition
from reasoner.adapters.store import Added, Store
from reasoner.graph import Graph
from reasoner.workspace.graph_cache import GRAPH_CACHE, read_graph_cache, write_graph_cache
from reasoner.workspace.snapshot import Snapshots

_LARGE = 1_000_000
"""New facts from which a load fills the graph cache where there was none to add to."""


def add(store: Store, graph: Graph) -> tuple[Added, Addition | None]:
    """Only the embedded store tells what it wrote."""
    return store.add_and_tell(graph) if isinstance(store, SqliteStore) else (store.add(graph), None)


def update_cache(snapshots: Snapshots, added: Added, addition: Addition | None) -> None:
    """Add to the cache of the revision before the load. Failing that, a large load reads the store."""
    path, is_large = snapshots.workspace.cache / GRAPH_CACHE, added.facts >= _LARGE
    if addition and addition.before != addition.after:
        cached = read_graph_cache(path, addition.before) if addition.before else None
        # The counts differ only if the store is damaged, which reading it may show.
        fits = cached is not None and len(cached.entities) + added.entities == len(addition.rows.entities)
        if fits or (is_large and addition.before is None):
            write_graph_cache(path, addition.after, addition.onto(cached))
            return
    if is_large:
        snapshots.take()
