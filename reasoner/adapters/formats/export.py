"""Writing a graph in one of the formats, and saying what that format cannot hold."""

import gzip
import logging
from collections.abc import Callable
from pathlib import Path

import numpy as np

from reasoner.adapters.formats import graphml, rdf, triples
from reasoner.adapters.formats.folders import betae, folder
from reasoner.adapters.formats.writing import new_path
from reasoner.errors import InputError
from reasoner.graph import NO_DOCUMENT, Graph
from reasoner.graph.verdicts import NO_VERDICTS, Verdicts
from reasoner.streams import suffix_of

_log = logging.getLogger(__name__)

_TABLE_LOSES = "labels, types, homes, isolated entities, properties of entities"
_BETAE_LOSES = "confidences, documents, labels, types, homes, properties of entities, properties of facts"
_RDF_LOSES = "splits, confidences, documents, homes, isolated entities"
# Each format's writer, the suffixes that choose it, and what it loses.
_WRITERS: dict[str, tuple[Callable[[Path, Graph, Verdicts], None], tuple[str, ...], str]] = {
    "folder": (folder.write, ("",), ""),
    "triples": (triples.write, (".tsv", ".csv", ".txt"), _TABLE_LOSES),
    "betae": (betae.write, (), _BETAE_LOSES),
    "ntriples": (rdf.NTRIPLES.write, rdf.NTRIPLES.suffixes, _RDF_LOSES),
    "turtle": (rdf.TURTLE.write, rdf.TURTLE.suffixes, _RDF_LOSES),
    "graphml": (graphml.write, (".graphml",), ""),
}


def export(path: Path, graph: Graph, name: str | None = None, verdicts: Verdicts = NO_VERDICTS) -> None:
    """Write a stored graph and its verdicts in the named format, or else that of the path's suffix."""
    by_suffix = {suffix: each for each, (_, suffixes, _) in _WRITERS.items() for suffix in suffixes}
    chosen = name.lower() if name else by_suffix.get(suffix_of(path))
    if chosen not in _WRITERS:
        problem = f"{name!r} cannot be written" if name else f"the name {path.name!r} does not tell a format"
        raise InputError(f"{problem}: use --format with {', '.join(_WRITERS)}")
    write, _, loses = _WRITERS[chosen]
    with new_path(path) as scratch:
        write(scratch, graph, verdicts)
        if path.suffix.lower() == ".gz" and scratch.is_file():
            scratch.write_bytes(gzip.compress(scratch.read_bytes(), compresslevel=6))
    if lost := [feature for feature in _features(verdicts.upheld(graph)) if feature in loses]:
        _log.warning("This format leaves out the graph's %s. A folder keeps everything.", ", ".join(lost))


def _features(graph: Graph) -> list[str]:
    """What a graph has besides bare triples."""
    facts = graph.facts
    has = {
        "splits": facts.split.any(),
        "confidences": (facts.confidence != 1).any(),
        "documents": (facts.document != NO_DOCUMENT).any(),
        "labels": graph.entities.labels or graph.relations.labels,
        "types": len(graph.typings),
        "homes": (graph.homes != NO_DOCUMENT).any(),
        "isolated entities": len(np.union1d(facts.head, facts.tail)) < len(graph.entities),
        "properties of entities": graph.properties,
        "properties of facts": graph.edges,
    }
    return [feature for feature, present in has.items() if present]
