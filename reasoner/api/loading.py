"""Getting a graph in and out."""

from os import PathLike
from pathlib import Path

from reasoner.adapters.formats import ReadOptions
from reasoner.api.base import Opened
from reasoner.graph import Split
from reasoner.workspace.info import Info, describe
from reasoner.workspace.loading import Loaded, load

_Path = str | PathLike[str]


class Loading(Opened):
    def load(
        self,
        *sources: object,
        split: str | None = None,
        labels: _Path | None = None,
        types: _Path | None = None,
        format: str | None = None,
        encoding: str = "utf-8",
        split_list: _Path | None = None,
        fine_types: bool = False,
        neo4j: str | None = None,
    ) -> Loaded:
        """Add sources to the graph. Cypher scripts apart, it is all or nothing, and twice adds nothing.

        Args:
            sources: Paths of triple files, data set folders, BetaE folders, DWIE, RDF or Cypher
                scripts; lists of triples; pandas frames; NetworkX, PyG and py2neo graphs.
            split: train, valid or test, for facts that name no split of their own.
            labels: A table of identifiers and their labels.
            types: A table of entities and their types.
            format: triples, folder, betae, dwie, ntriples, turtle or cypher, where names do not tell.
            encoding: The encoding of tables.
            split_list: For DWIE, a table of documents and their splits.
            fine_types: For DWIE, give entities their `type::` tags as types too.
            neo4j: The address of a Neo4j database, which keeps the workspace's graph from now on.
        """
        options = ReadOptions(
            format=format,
            split=None if split is None else Split.parse(str(split)),
            labels=_path(labels),
            types=_path(types),
            encoding=encoding,
            split_list=_path(split_list),
            fine_types=fine_types,
        )
        return load(self._workspace, sources, options, neo4j)

    def info(self) -> Info:
        """Count what the workspace holds."""
        return describe(self._workspace)


def _path(path: _Path | None) -> Path | None:
    return None if path is None else Path(path).expanduser()
