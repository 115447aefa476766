"""Bringing sources into a workspace's store."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass
from os import PathLike
from pathlib import Path

from reasoner.adapters.formats import ReadOptions, read_sources
from reasoner.adapters.store import Added
from reasoner.errors import InputError
from reasoner.workspace.workspace import Workspace

_SCRIPT_SUFFIXES = (".cypher", ".cql", ".cyp")
_PATIENCE_SECONDS = 60


@dataclass(frozen=True)
class Loaded:
    """What a load did."""

    added: Added
    skipped: Mapping[str, int]
    """How many of each kind of thing were left out, by a plural such as "repeated facts"."""


def load(workspace: Workspace, sources: Sequence[object], options: ReadOptions, neo4j: str | None) -> Loaded:
    """Read all but the Cypher scripts, store that in one transaction, and then run the scripts."""
    if not (sources or options.labels or options.types):
        raise InputError("there is nothing to load: name a file or a folder")
    scripts = [script for source in sources if (script := _script(source, options))]
    others = [source for source in sources if not _script(source, options)]
    graph, skipped = read_sources(others, options, workspace.graph if workspace.exists else None)

    workspace.create()
    with workspace.lock("load", _PATIENCE_SECONDS):
        if neo4j is not None:
            from reasoner.workspace.hosting import keep_in

            keep_in(workspace, neo4j)
        steps = [workspace.store.add(graph)] if others or options.labels or options.types else []
        if steps and (known := len(graph.facts) - steps[0].facts - steps[0].raised):
            skipped["facts that were already stored"] = known
        for script in scripts:
            from reasoner.workspace.hosting import run_script

            steps.append(run_script(workspace, script))
    return Loaded(Added(*map(sum, zip(*map(astuple, steps), strict=True))), skipped)


def _script(source: object, options: ReadOptions) -> Path | None:
    if not isinstance(source, str | PathLike):
        return None
    path = Path(source).expanduser()
    is_script = (
        options.format.lower() == "cypher" if options.format else path.suffix.lower() in _SCRIPT_SUFFIXES
    )
    if is_script and not path.is_file():
        raise InputError("there is no such file", path)
    return path if is_script else None
