"""Reading what `load` takes, files and Python objects alike, into one graph."""

from collections.abc import Callable, Iterable
from os import PathLike
from pathlib import Path
from typing import Unpack

from reasoner.adapters.formats import FORMATS, triples
from reasoner.adapters.formats.account import Account
from reasoner.adapters.formats.options import ReadKeywords, ReadOptions
from reasoner.adapters.formats.reading import Reading
from reasoner.adapters.libraries import read_object
from reasoner.errors import InputError
from reasoner.graph import Graph, GraphBuilder


def read_graph(*sources: object, **options: Unpack[ReadKeywords]) -> Graph:
    """Read inputs into one graph in memory, with no workspace.

    Args:
        sources: The inputs: the files, folders and objects that `Reasoner.load` takes, except Cypher scripts.
        options: `split`, `labels`, `types`, `format`, `encoding`, `split_list` and `fine_types`, as in
            `Reasoner.load`.

    Returns:
        A `Graph` with the facts, types and labels of all the inputs.

    Example:
        >>> read_graph([("ada", "knows", "charles"), ("ada", "lives_in", "london", 0.8)])
        <Graph of 3 entities, 2 relations, 2 facts>
    """
    return read_inputs(sources, ReadOptions.of(**options))[0]


def read_inputs(
    inputs: Iterable[object], options: ReadOptions, stored: Callable[[], Graph] | None = None
) -> tuple[Graph, dict[str, int]]:
    """One graph from several inputs, and a count of each kind of thing that was left out.

    Labels may also name what the `stored` graph has, which is fetched only if there are labels.
    """
    reading = Reading(options)
    for given in inputs:
        reading.accounts.append(Account(type(given).__name__, "a Python object"))
        if isinstance(given, str | PathLike):
            _read_path(Path(given).expanduser(), reading)
        else:
            read_object(given, reading)
    if options.types:
        triples.read_types(options.types, reading)
    if options.labels:
        triples.read_labels(options.labels, reading)
    if reading.labels or reading.spare_labels:
        _place_labels(reading, stored() if stored else GraphBuilder().build())
    graph = reading.builder.build()
    reading.skipped["repeated facts"] += len(reading.builder) - len(graph.facts)
    return graph, dict(+reading.skipped)


def _read_path(path: Path, reading: Reading) -> None:
    name, known = reading.options.format, ", ".join(FORMATS)
    if name is not None and name.lower() not in FORMATS:
        raise InputError(f"{name!r} is not a format: use {known}")
    try:
        if not path.exists():
            raise InputError("there is no such file or folder", path)
        name = name or next((each for each in FORMATS if FORMATS[each].recognises(path)), None)
        if name is None:
            raise InputError(
                f"this kind of file cannot be read; save it as CSV, or use --format ({known})", path
            )
        FORMATS[name.lower()].read(path, reading)
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", path) from error


def _place_labels(reading: Reading, stored: Graph) -> None:
    builder, placed = reading.builder, set()
    for new, old, add in (
        (builder.entities, stored.entities, builder.add_entity),
        (builder.relations, stored.relations, builder.add_relation),
    ):
        spare = {each: label for each, label in reading.spare_labels.items() if each not in old.labels}
        for identifier, label in (spare | reading.labels).items():
            if identifier in new or identifier in old:
                add(identifier, label)
                placed.add(identifier)
    reading.skipped["labels of unknown identifiers"] += len(reading.labels.keys() - placed)
