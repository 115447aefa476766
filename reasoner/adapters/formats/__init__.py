"""Graphs in files. A format is a module with `recognises` and `read`, and one line of `FORMATS`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Protocol

from reasoner.adapters.formats import graphml, rdf, sif, triples
from reasoner.adapters.formats.folders import betae, dwie, folder
from reasoner.adapters.formats.reading import Reading


class Format(Protocol):
    def recognises(self, path: Path) -> bool:
        """Whether a path looks like this format, by its name or by the names in it."""

    def read(self, path: Path, reading: Reading) -> None: ...


FORMATS: Mapping[str, Format] = {
    "betae": betae,
    "dwie": dwie,
    "folder": folder,
    "ntriples": rdf.NTRIPLES,
    "nquads": rdf.NQUADS,
    "turtle": rdf.TURTLE,
    "trig": rdf.TRIG,
    "n3": rdf.N3,
    "rdfxml": rdf.RDFXML,
    "jsonld": rdf.JSONLD,
    "graphml": graphml,
    "sif": sif,
    "triples": triples,
}
"""The first that recognises a path reads it."""
