"""Bringing inputs into a workspace's store."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass
from functools import cache, partial
from os import PathLike
from pathlib import Path

from reasoner.adapters.formats.account import Account
from reasoner.adapters.formats.options import ReadOptions
from reasoner.adapters.inputs import nothing_stored, read_inputs
from reasoner.adapters.store import Added
from reasoner.errors import InputError, StoreError
from reasoner.graph import Graph, Split
from reasoner.graph.verdicts import Verdict, stated
from reasoner.pipelines.loading import caching
from reasoner.pipelines.loading.mixtures import may_mix, warn_of_mixtures
from reasoner.pipelines.loading.verdicts import merging_verdicts, warn_of_rejected
from reasoner.workspace.snapshot import Snapshots
from reasoner.workspace.workspace import PATIENCE_SECONDS, Workspace

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Loaded:
    """What a load did."""

    added: Added
    skipped: Mapping[str, int]
    """How many of each kind of thing were left out, by a plural such as "repeated facts"."""
    read: Sequence[Account] = ()
    """How each input was read."""
    verdicts: int = 0
    """How many verdicts of an export were new to the workspace."""
    rejected: int = 0
    """How many of the given facts have been rejected here, and stay so."""


def load(
    snapshots: Snapshots, inputs: Sequence[object], options: ReadOptions, neo4j: str | None, dry_run: bool
) -> Loaded:
    """Read all but the Cypher scripts, store that all or nothing, and then run the scripts."""
    if not (inputs or options.labels or options.types or options.properties):
        raise InputError("there is nothing to load: name a file or a folder")
    scripts = [script for given in inputs if (script := as_script(given, options))]
    others = [given for given in inputs if not as_script(given, options)]
    before = cache(partial(_stored, snapshots.workspace, neo4j is not None))
    verdicts: list[Verdict] = []
    read = read_inputs(others, options, before, verdicts.extend)
    graph, skipped, workspace = read.graph, read.skipped, snapshots.workspace
    accounts = [*read.accounts, *(Account(str(script), "a Cypher script") for script in scripts)]
    if dry_run:
        return Loaded(Added(), skipped, accounts)

    suspects = may_mix(graph, before(Split.VALID)) if read.accounts else []
    before.cache_clear()
    workspace.create()
    with workspace.lock("load", PATIENCE_SECONDS):
        if neo4j is not None or scripts:
            from reasoner.pipelines.hosting import keep_in, run_script  # Slow: it imports the driver.
        if neo4j is not None:
            keep_in(workspace, neo4j)
        with merging_verdicts(workspace, graph, verdicts) as (old, new):
            stored, addition = caching.add(workspace.store, graph) if read.accounts else (Added(), None)
        rejected = stated(graph, old.rejected & new.rejected)
        if known := len(graph.facts) - stored.facts - stored.raised:
            skipped["facts that were already stored"] = known
        steps = [stored]
        if scripts:
            absent = new.rejected and new.rejected - stated(workspace.read_graph(), new.rejected)
            steps += [run_script(workspace, script, options.encoding) for script in scripts]
            rejected |= absent and stated(workspace.read_graph(), absent)
    added = Added(*map(sum, zip(*map(astuple, steps), strict=True)))
    caching.update_cache(snapshots, added, addition)
    for account in accounts:
        _log.info("%s", account)
    if suspects and added.properties:
        warn_of_mixtures(suspects, workspace.read_graph(Split.TEST))
    warn_of_rejected(rejected)
    return Loaded(added, skipped, accounts, len(new.history) - len(old.history), len(rejected))


def _stored(workspace: Workspace, is_moving: bool, since: Split) -> Graph:
    """The graph so far. A workspace that is given a new database need not be able to reach its old one."""
    try:
        return workspace.read_graph(since) if workspace.has_store else nothing_stored(since)
    except StoreError:
        if is_moving:
            return nothing_stored(since)
        raise


def as_script(given: object, options: ReadOptions) -> Path | None:
    if not isinstance(given, str | PathLike):
        return None
    path = Path(given).expanduser()
    is_script = (options.format or path.suffix[1:]).lower() in ("cypher", "cql", "cyp")
    if is_script and not path.is_file():
        raise InputError("there is no such file", path)
    return path if is_script else None
