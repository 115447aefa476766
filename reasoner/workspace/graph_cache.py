"""A store's graph as arrays on disk, which open far quicker than the store can be read.

Properties are left out: the store gives each when it is needed.
"""

import json
import logging
from dataclasses import fields
from pathlib import Path

import numpy as np

from reasoner.errors import WorkspaceError
from reasoner.graph import Facts, Graph, Vocabulary
from reasoner.workspace.files import replacing

_log = logging.getLogger(__name__)

GRAPH_CACHE = "graph.npz"
_COLUMNS = [column.name for column in fields(Facts)]


def read_graph_cache(path: Path, revision: str) -> Graph | None:
    """The graph at this revision, or None if the file is missing, stale or damaged."""
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
            if arrays["revision"] != revision:
                return None
            entities, relations, types, documents = (
                Vocabulary(*each) for each in json.loads(arrays["names"].tobytes())
            )
            facts = Facts(*(arrays[column] for column in _COLUMNS))
            return Graph(entities, relations, types, documents, facts, arrays["typings"], arrays["homes"])
    except Exception as error:  # Every array has a checksum, but a damaged header can raise anything.
        _log.debug("Not using %s: %r", path, error)
        return None


def write_graph_cache(path: Path, revision: str, graph: Graph) -> None:
    """Keep a graph for next time. A full or read-only disk only makes next time slower."""
    vocabularies = graph.entities, graph.relations, graph.types, graph.documents
    names = json.dumps([(each.kind, each.ids, dict(each.labels)) for each in vocabularies])
    try:
        with replacing(path) as scratch, scratch.open("wb") as file:
            np.savez(
                file,
                revision=revision,
                names=np.frombuffer(names.encode(), np.uint8),
                typings=graph.typings,
                homes=graph.homes,
                **{column: getattr(graph.facts, column) for column in _COLUMNS},
            )
    except WorkspaceError as error:
        _log.debug("Not keeping %s: %s", path, error)
