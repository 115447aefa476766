"""`remove`: out of the store, and out of the verdicts, in one step."""

import logging
from collections.abc import Collection, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import chain

import numpy as np

from reasoner.adapters.formats.options import ReadOptions
from reasoner.adapters.store import Removal
from reasoner.errors import InputError
from reasoner.graph import Graph, Split
from reasoner.graph.verdicts import Triple, Verdicts, stated, triples_of
from reasoner.graph.vocabulary import find_as_typed, quoted
from reasoner.pipelines.changing.naming import read_facts
from reasoner.workspace.snapshot import Revision, Snapshots
from reasoner.workspace.verdicts import Witness
from reasoner.workspace.workspace import PATIENCE_SECONDS, Workspace

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Removed:
    """What a removal took out, or would in a dry run."""

    facts: int
    """Distinct triples, stored or accepted, with those of the entities."""
    entities: int
    verdicts: int
    """The acceptances of those facts, and all the verdicts about those entities."""
    absent: int
    """Distinct triples that were named, and were not there."""


def remove(
    snapshots: Snapshots,
    inputs: Sequence[object],
    entities: Sequence[str],
    options: ReadOptions,
    dry_run: bool,
) -> Removed:
    if not inputs and not entities:
        raise InputError("there is nothing to remove: name a file of facts, or an entity with --entity")
    if not inputs and options != ReadOptions():
        raise InputError("the options for reading, and --split, apply to a file, and none is named")
    workspace, read = snapshots.workspace, read_facts(inputs, options, snapshots.take().revision.stored)
    named = {
        *triples_of(read.builder.build()),
        *(each[:3] for each in read.verdicts if each.verdict == "accepted"),
    }
    if not named and read.builder.entities:
        raise InputError("this names entities and no facts; to remove an entity, use --entity")
    with nullcontext() if dry_run else workspace.lock("load", PATIENCE_SECONDS):
        revision = snapshots.take().revision
        stored, verdicts = revision.stored, revision.verdicts
        going = {stored.entities.ids[find_as_typed(stored.entities, each)] for each in entities}
        within = stored if options.split is None else stored.only(options.split)
        removal = Removal(sorted(stated(within, named)), sorted(going), options.split)
        withdrawn = {each for each in verdicts.standing if each[0] in going or each[2] in going}
        if options.split in (None, Split.TRAIN):  # Where accepted facts are.
            withdrawn |= named & verdicts.accepted
        if (removal.facts or going) and (dry_run or withdrawn):
            workspace.store.remove(removal, dry_run=True)  # A refusal must come before anything is written.
        if not dry_run:
            _commit(workspace, revision, removal, verdicts.without(withdrawn))
    gone = {*removal.facts, *_facts_about(going, stored), *(withdrawn & verdicts.accepted)}
    _explain_absence(named - gone, stored)
    return Removed(len(gone), len(going), len(withdrawn), len(named - gone))


def _commit(workspace: Workspace, revision: Revision, removal: Removal, verdicts: Verdicts) -> None:
    first = next(chain(zip(removal.entities), removal.facts), None)
    witness = Witness.of(first, revision.stored) if first else None
    with workspace.verdicts.changing(revision.verdicts, verdicts, witness):
        if first:
            workspace.store.remove(removal)
            workspace.forget_graph()


def _facts_about(entities: Collection[str], graph: Graph) -> list[Triple]:
    numbers, facts = graph.entities.indices(entities), graph.facts
    return triples_of(graph.select(np.isin(facts.head, numbers) | np.isin(facts.tail, numbers)))


def _explain_absence(triples: Collection[Triple], graph: Graph) -> None:
    """A name that the graph lacks may be a slip, or a label."""
    unknown = [
        (names, name)
        for triple in sorted(triples)
        for names, name in zip((graph.entities, graph.relations, graph.entities), triple, strict=True)
        if name not in names
    ]
    if unknown:
        names, name = unknown[0]
        advice = "If it is a label, use --match-labels" if names.labels else "Its facts are not there."
        _log.warning("No %s has the identifier %s. %s", names.kind, quoted(name), advice)
