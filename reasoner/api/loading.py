"""Getting a graph in and out."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from reasoner.adapters.downloads import fetch, fetch_weights
from reasoner.adapters.formats.export import export
from reasoner.adapters.formats.options import NodeTable, ReadOptions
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
        properties: NodeTable | Sequence[NodeTable] = (),
        format: str | None = None,
        columns: str | Mapping[str, str | int] | None = None,
        relation: str | None = None,
        head_type: str | None = None,
        tail_type: str | None = None,
        node_type: str | Sequence[str] | None = None,
        separator: str | None = None,
        header: bool | None = None,
        sheet: str | None = None,
        match_labels: bool = False,
        dry_run: bool = False,
        encoding: str = "utf-8",
        split_list: _Path | None = None,
        fine_types: bool = False,
        neo4j: str | None = None,
    ) -> Loaded:
        """Add inputs to the graph.

        Apart from Cypher scripts, a load is all or nothing, and loading twice adds nothing.

        Args:
            sources: The inputs: paths of tables, data set folders, RDF, GraphML or Cypher scripts; lists
                and arrays of triples; pandas frames; NetworkX, rdflib, PyG, OGB and py2neo graphs.
            split: train, valid or test, for facts that name no split of their own.
            labels: A table of identifiers and their labels.
            types: A table of entities and their types.
            properties: Tables or pandas frames with a row for each entity and a column for each property.
            format: Such as triples, turtle, graphml or cypher, where names do not tell.
            columns: Which column is the head, relation, tail, confidence, split or document, by its header
                or its position from 1: `"head=from,tail=to"` or `{"head": 1, "tail": 2}`.
            relation: The relation of every row, as in an edge list or a table with a foreign key.
            head_type: The type whose keys the head column holds. The key 7 is then the entity `Type:7`.
            tail_type: The same for the tail column.
            node_type: The same for the tables of `properties`, `labels` and `types`; or one type for
                each of `properties`.
            separator: One character, "tab" or "space". By default it is found out.
            header: Whether tables have a header row. By default it is found out.
            sheet: The one sheet of an Excel workbook to read.
            match_labels: Take a name that is no identifier, but is one entity's label, for that entity.
            dry_run: Read the inputs, and store nothing.
            encoding: The encoding of tables.
            split_list: For DWIE, a table of documents and their splits.
            fine_types: For DWIE, give entities their `type::` tags as types too.
            neo4j: The address of a Neo4j database, which keeps the workspace's graph from now on.

        Returns:
            A `Loaded`, which counts what was `added` and what was `skipped`, and tells how each input was
            `read`. It also counts an export's new `verdicts`, and the given facts that stay `rejected`.

        Example:
            >>> loaded = kg.load([("Atlantis", "borders", "Lemuria"), ("Lemuria", "borders", "Mu", 0.8)])
            >>> loaded.added.entities, loaded.added.facts
            (3, 2)
            >>> kg.load([("Atlantis", "borders", "Lemuria")]).skipped
            {'facts that were already stored': 1}
            >>> kg.load([("Mu", "Atlantis")], relation="borders", dry_run=True).read[0].first_fact
            ('Mu', 'borders', 'Atlantis')
        """
        options = ReadOptions.of(
            split=split,
            labels=labels,
            types=types,
            format=format,
            properties=properties,
            columns=columns,
            relation=relation,
            head_type=head_type,
            tail_type=tail_type,
            node_type=node_type,
            separator=separator,
            header=header,
            sheet=sheet,
            match_labels=match_labels,
            encoding=encoding,
            split_list=split_list,
            fine_types=fine_types,
        )
        return load(self._snapshots, sources, options, neo4j, dry_run)

    @restartable
    def info(self) -> Info:
        """Count what the workspace holds.

        Returns:
            An `Info` with the sizes of the graph, and the names of the artifacts and the default predictor.

        Example:
            >>> info = kg.info()
            >>> info.relations, info.models, info.default
            (7, ['sphere', 'complex'], 'fusion')
        """
        return describe(self._snapshots.take())

    @restartable
    def export(self, path: _Path, *, format: str | None = None) -> None:
        """Write the graph, with every split and its verdicts but no artifacts, to a file or a folder.

        Args:
            path: Where to write. A file is replaced, but never a folder that holds anything.
            format: folder or graphml, which keep everything, or triples, betae, ntriples or turtle. By
                default the suffix of `path` decides, and a path with none is a folder.

        Example:
            >>> kg.export("backup")
            >>> read_graph("backup").size == kg.graph.size
            True
        """
        revision = self._snapshots.take().revision
        export(Path(path).expanduser(), revision.stored, format, revision.verdicts)

    @restartable
    def to_networkx(self) -> "networkx.MultiDiGraph":
        """Copy the graph, with every split, to NetworkX.

        Returns:
            A `MultiDiGraph` whose nodes are identifiers. A node has `types`, and perhaps `label` and `home`.
            An edge has `relation`, `confidence` and `split`, and perhaps `document`. Properties are further
            attributes, with `reasoner_` before a name like those. Each parallel edge is an edge of its own.

        Example:
            >>> node = kg.to_networkx().nodes["country/PT"]
            >>> node["types"], node["label"], node["area"]
            (['Country'], 'Portugal', 92391)
        """
        from reasoner.adapters.libraries.networkx import to_networkx

        return to_networkx(self._snapshots.take().upheld)

    @restartable
    def to_pandas(self, *, entities: bool = False) -> "pandas.DataFrame":
        """Copy the facts of every split to pandas, or else the entities.

        Args:
            entities: Give a row for each entity, which `load` takes back as `properties`.

        Returns:
            A frame of identifiers, followed by a column for each property. The facts have a row for each
            split and document that states a triple, and for each parallel edge.

        Example:
            >>> list(kg.to_pandas().columns[:6])
            ['head', 'relation', 'tail', 'confidence', 'split', 'document']
            >>> len(kg.to_pandas(entities=True)) == len(kg.graph.entities)
            True
        """
        from reasoner.adapters.libraries.pandas import entity_frame, to_pandas

        return entity_frame(self.graph) if entities else to_pandas(self._snapshots.take().upheld)

    def to_pyg(self, *, hetero: bool = False) -> "Data | HeteroData":
        """Copy the facts, their confidences and their splits to PyTorch Geometric.

        Args:
            hetero: Group the entities by type, each under the commonest of its types.

        Returns:
            A `Data` with `edge_index`, `edge_type`, `edge_confidence`, a mask for each split, and the
            identifiers in `entity_ids` and `relation_ids`. With `hetero`, it is a `HeteroData`.

        Example:
            >>> data = kg.to_pyg()
            >>> data.num_edges == len(kg.graph.facts)
            True
            >>> ("City", "capital_of", "Country") in kg.to_pyg(hetero=True).edge_types
            True
        """
        from reasoner.adapters.libraries.torch_geometric import to_data, to_hetero_data

        return (to_hetero_data if hetero else to_data)(self._snapshots.take().upheld)

    @staticmethod
    def fetch(name: str, to: _Path = "data") -> Path:
        """Download a standard data set or the pretrained network, unless it is there already.

        Args:
            name: betae, dwie, codex-s, umls, kinship or nations. Or ultra, for the network's weights.
            to: The folder in which the data set gets a folder of its name. Weights go to the user's cache
                folder instead, where `train` looks for them.

        Returns:
            The data set's folder. For betae, it holds a folder for each of three graphs.

        Example:
            >>> folder = Reasoner.fetch("umls", to="data")  # doctest: +SKIP
        """
        return fetch_weights() if name.lower() == "ultra" else fetch(name, Path(to).expanduser())
