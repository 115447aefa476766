"""Reading what `load` takes, files and Python objects alike, into one graph."""

import logging
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache
from os import PathLike
from pathlib import Path
from typing import NamedTuple, Unpack

import numpy as np

from reasoner.adapters.formats import FORMATS
from reasoner.adapters.formats.account import Account
from reasoner.adapters.formats.folders import folder
from reasoner.adapters.formats.options import ReadKeywords, ReadOptions
from reasoner.adapters.formats.reading import Reading
from reasoner.adapters.formats.tables import entities
from reasoner.adapters.joining import identities, labels, overlaps
from reasoner.adapters.libraries import read_object
from reasoner.errors import InputError
from reasoner.graph import Graph, GraphBuilder, Split
from reasoner.graph.arrays import order_by, run_starts
from reasoner.graph.verdicts import Verdict, Verdicts

_log = logging.getLogger(__name__)

_ABOUT_COLUMNS = (
    "columns",
    "relation",
    "head_type",
    "tail_type",
    "node_type",
    "separator",
    "header",
    "sheet",
)


class Read(NamedTuple):
    graph: Graph
    skipped: dict[str, int]
    """How many of each kind of thing were left out."""
    accounts: list[Account]


def read_graph(*sources: object, **options: Unpack[ReadKeywords]) -> Graph:
    """Read inputs into one graph in memory, with no workspace.

    Args:
        sources: The inputs: the files, folders and objects that `Reasoner.load` takes, except Cypher scripts.
        options: Those of `Reasoner.load`, such as `split`, `labels` and `columns`, but for `neo4j` and
            `dry_run`.

    Returns:
        A `Graph` with the facts, types, labels and properties of all the inputs. The verdicts of an export
        are laid over it, as in a workspace: a rejected fact has confidence 0.

    Example:
        >>> read_graph([("ada", "knows", "charles"), ("ada", "lives_in", "london", 0.8)])
        <Graph of 3 entities, 2 relations, 2 facts>
    """
    verdicts: list[Verdict] = []
    read = read_inputs(sources, ReadOptions.of(**options), on_verdicts=verdicts.extend)
    for account in read.accounts:
        _log.info("%s", account)
    return Verdicts().merged(verdicts).over(read.graph)


def read_inference_graph(path: Path) -> Graph:
    """The second graph of an inductive data set's folder, with its stored facts as the train split."""
    if not path.is_dir():
        raise InputError("there is no such folder", path)
    with (reading := Reading(ReadOptions())).accounting(str(path), "folder"):
        folder.read_inference(path, reading)
    return reading.builder.build()


def nothing_stored(since: Split) -> Graph:
    return GraphBuilder().build()


def read_inputs(
    inputs: Iterable[object],
    options: ReadOptions,
    stored: Callable[[Split], Graph] = nothing_stored,
    on_verdicts: Callable[[list[Verdict]], object] = lambda _: None,
) -> Read:
    """One graph from several inputs, whose names are fitted to those of the graph that is stored.

    `stored` gives that graph with at least the facts from a split on. Its training facts are seldom needed.
    `on_verdicts` is given those of an export, which are no part of its graph.
    """
    reading = _read_each(inputs, Reading(options))
    unspent = options.for_other_tables(reading.heeded)
    for table, node_type in options.properties:
        _read_properties(table, replace(reading, options=replace(unspent, node_type=node_type)))
    if options.types:
        entities.read_types(options.types, reading, unspent)
    if options.labels:
        entities.read_labels(options.labels, reading, unspent)
    _refuse_unheeded(reading)

    before = (stored if reading.accounts else nothing_stored)(Split.VALID)
    identities.warn_of_rivals(reading, before)
    labels.place(reading, before)
    identities.reconcile(reading, before)
    graph = reading.builder.build()
    overlaps.report(graph, before, cache(lambda: stored(Split.TRAIN).only(Split.TRAIN)))
    reading.skipped["repeated facts"] += len(reading.builder) - len(graph.facts) - _parallel(graph)
    on_verdicts(reading.verdicts)
    return Read(graph, dict(+reading.skipped), reading.accounts)


def read_named_facts(inputs: Iterable[object], options: ReadOptions, stored: Graph) -> Reading:
    """Read inputs that are not to be stored, and only name some facts of a graph."""
    for name in ("labels", "types", "properties", "node_type"):
        if getattr(options, name):
            raise InputError(f"{name} is an option of load alone, since only the facts are read here")
    reading = _read_each(inputs, Reading(options, is_loading=False))
    _refuse_unheeded(reading)
    if options.match_labels:
        identities.reconcile(reading, stored)
    for account in reading.accounts:
        _log.info("%s", replace(account, properties={}, fact_properties={}))
    return reading


def _read_each(inputs: Iterable[object], reading: Reading) -> Reading:
    for given in inputs:
        if isinstance(given, str | PathLike):
            _read_path(Path(given).expanduser(), reading)
        else:
            with reading.accounting(f"the {type(given).__name__}", "a Python object"):
                read_object(given, reading)
    return reading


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
                f"this kind of file cannot be read; save it as CSV or .xlsx, or use --format ({known})", path
            )
        with reading.accounting(str(path), name.lower()):
            FORMATS[name.lower()].read(path, reading)
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", path) from error


def _read_properties(table: object, reading: Reading) -> None:
    if isinstance(table, Path):
        return entities.read_properties(table, reading)
    from reasoner.adapters.libraries.pandas import read_nodes

    with reading.accounting(f"the {type(table).__name__}", "a Python object"):
        return read_nodes(table, reading)


def _parallel(graph: Graph) -> int:
    """How many edges state a fact that an earlier one does. They are kept, and so are no repeats."""
    rows = (edges.rows for edges in graph.edges.values())
    return sum(int(np.sum(~run_starts(*each[order_by(*each.T)].T))) for each in rows)


def _refuse_unheeded(reading: Reading) -> None:
    for name in _ABOUT_COLUMNS:
        if getattr(reading.options, name) not in (None, {}) and name not in reading.heeded:
            raise InputError(f"--{name.replace('_', '-')} applies to none of these inputs")
