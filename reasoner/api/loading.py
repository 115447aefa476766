"""Getting a graph in and out."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from reasoner.adapters.downloads import fetch
from reasoner.adapters.formats.export import export
from reasoner.adapters.formats.reading import ReadOptions
from reasoner.api.base import Opened, restartable
from reasoner.graph import Split
from reasoner.pipelines.info import Info, describe
from reasoner.pipelines.loading import Loaded, load

if TYPE_CHECKING:
    import networkx
    import pandas
    from torch_geometric.data import Data, HeteroData

_Path = str | PathLike[str]


class Loading(Opened):
    def load(
        self,
        *sources: object,
        split: str | Split | None = None,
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
        options = ReadOptions.of(
            split,
            labels=labels,
            types=types,
            format=format,
            encoding=encoding,
            split_list=split_list,
            fine_types=fine_types,
        )
        return load(self._snapshots, sources, options, neo4j)

    @restartable
    def info(self) -> Info:
        """Count what the workspace holds."""
        return describe(self._snapshots.take())

    def export(self, path: _Path, *, format: str | None = None) -> None:
        """Write the graph as a folder, which keeps everything, or as triples, betae, ntriples or turtle.

        Without `format`, the suffix of `path` decides, and a path with none is a folder.
        """
        export(Path(path).expanduser(), self.graph, format)

    def to_networkx(self) -> "networkx.MultiDiGraph":
        """The graph with everything in it as attributes of its nodes and edges."""
        from reasoner.adapters.libraries.networkx import to_networkx

        return to_networkx(self.graph)

    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each fact: head, relation, tail, confidence, split and document."""
        from reasoner.adapters.libraries.pandas import to_pandas

        return to_pandas(self.graph)

    def to_pyg(self, *, hetero: bool = False) -> "Data | HeteroData":
        """The facts, their confidences and their splits as a PyG `Data`, or as a `HeteroData`."""
        from reasoner.adapters.libraries.torch_geometric import to_data, to_hetero_data

        return to_hetero_data(self.graph) if hetero else to_data(self.graph)

    @staticmethod
    def fetch(name: str, to: _Path = "data") -> Path:
        """Download a standard data set into a folder of its name under `to`, and give that folder."""
        return fetch(name, Path(to).expanduser())
