"""Graphs in files. A format is a module with `recognises` and `read`, and one line of `FORMATS`."""

from collections.abc import Callable, Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Protocol

from reasoner.adapters.formats import dwie, folder, triples
from reasoner.adapters.formats.reading import Reading, ReadOptions
from reasoner.errors import InputError
from reasoner.graph import Graph

__all__ = ["FORMATS", "ReadOptions", "read_graph", "read_sources"]


class Format(Protocol):
    def recognises(self, path: Path) -> bool:
        """Whether a path looks like this format, by its name or by the names in it."""

    def read(self, path: Path, reading: Reading) -> None: ...


FORMATS: Mapping[str, Format] = {
    "dwie": dwie,
    "folder": folder,
    "triples": triples,
}
"""The first that recognises a path reads it."""


def read_graph(*sources: object, options: ReadOptions | None = None) -> Graph:
    """Files, folders and other libraries' graphs as one graph, with no workspace."""
    return read_sources(sources, options or ReadOptions())[0]


def read_sources(
    sources: Iterable[object], options: ReadOptions, stored: Callable[[], Graph] | None = None
) -> tuple[Graph, dict[str, int]]:
    """One graph from several sources, and a count of each kind of thing that was left out.

    A table of labels may also name what the `stored` graph has, which is fetched only if one does.
    """
    reading = Reading(options)
    for source in sources:
        if isinstance(source, str | PathLike):
            path = Path(source).expanduser()
            _format_of(path, options.format).read(path, reading)
    if options.types:
        triples.read_types(options.types, reading)
    if options.labels:
        triples.read_labels(options.labels, reading)
    _place_labels(reading, stored)
    graph = reading.builder.build()
    reading.skipped["repeated facts"] += len(reading.builder) - len(graph.facts)
    return graph, dict(+reading.skipped)


def _format_of(path: Path, name: str | None) -> Format:
    if not path.exists():
        raise InputError("there is no such file or folder", path)
    if name is None:
        return next(each for each in FORMATS.values() if each.recognises(path))
    if name.lower() not in FORMATS:
        raise InputError(f"{name!r} is not a format: use {', '.join(FORMATS)}")
    return FORMATS[name.lower()]


def _place_labels(reading: Reading, stored: Callable[[], Graph] | None) -> None:
    builder = reading.builder
    strays = [
        each for each in reading.labels if each not in builder.entities and each not in builder.relations
    ]
    if strays and stored:
        graph = stored()
        for each in strays:
            if each in graph.entities:
                builder.add_entity(each)
            if each in graph.relations:
                builder.add_relation(each)
    for identifier, label in reading.labels.items():
        if identifier in builder.entities:
            builder.add_entity(identifier, label)
        if identifier in builder.relations:
            builder.add_relation(identifier, label)
        elif identifier not in builder.entities:
            reading.skipped["labels of unknown identifiers"] += 1
