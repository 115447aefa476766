"""`accept` and `reject`, and undoing them."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from reasoner.adapters.formats.options import ReadOptions
from reasoner.errors import InputError
from reasoner.graph import Graph
from reasoner.graph.verdicts import Ruling, Triple, Verdict, as_fields, triples_of
from reasoner.pipelines.changing.naming import identified, read_facts
from reasoner.runtime.supervision import checkpoint
from reasoner.workspace.snapshot import Snapshots
from reasoner.workspace.verdicts import Recorded
from reasoner.workspace.workspace import PATIENCE_SECONDS


@dataclass(frozen=True)
class Reviewed:
    """What `accept` or `reject` did."""

    verdicts: Sequence[Verdict]
    """Those that were given, or with `undo` those that were withdrawn."""
    unchanged: int
    """Facts that had that verdict already, or with `undo` did not have it."""
    overruled: int
    """Opposite verdicts that gave way, or with `undo` earlier verdicts that stand again."""


def fields_of(reviewed: Reviewed, undo: bool) -> dict[str, Any]:
    """Its JSON."""
    return vars(reviewed) | {"verdicts": list(map(as_fields, reviewed.verdicts)), "undo": undo}


def review(
    snapshots: Snapshots, ruling: Ruling, given: Sequence[object], options: ReadOptions, undo: bool
) -> Reviewed:
    """The same verdict again changes nothing, and so keeps its first time."""
    workspace, named = snapshots.workspace, _named(given, options, snapshots.take().revision.stored)
    with workspace.lock("load", PATIENCE_SECONDS):
        revision = snapshots.take().revision
        old, stored = revision.verdicts, revision.stored
        # A verdict can be undone even if its names have gone from an attached database.
        judged = [each for each in named if undo and each in old.standing]
        others = [each for each in named if not (undo and each in old.standing)]
        triples = dict.fromkeys([*judged, *identified(others, stored)])
        having = old.accepted if ruling == "accepted" else old.rejected
        if undo:
            changed = [old.standing[each] for each in triples if each in having]
            new = old.undone({each[:3] for each in changed})
        else:
            now = datetime.now(UTC)
            changed = [Verdict(*each, ruling, now) for each in triples if each not in having]
            new = old.followed_by(changed)
        if changed:
            checkpoint()  # A request that has been told of its failure must write nothing.
            workspace.create()
            workspace.verdicts.write(Recorded(new))
    overruled = sum(each[:3] in (new if undo else old).standing for each in changed)
    return Reviewed(changed, len(triples) - len(changed), overruled)


def _named(given: Sequence[object], options: ReadOptions, stored: Graph) -> list[Triple]:
    match given:
        case []:
            raise InputError(
                "name a fact by its head, relation and tail, or give a file of facts with --file"
            )
        case [str(head), str(relation), str(tail)] | [(str(head), str(relation), str(tail))]:
            if options != ReadOptions():
                raise InputError("the options for reading apply to a file, and none is named")
            return [(head, relation, tail)]
    read = read_facts(given, options, stored)
    columns = (name for each in read.accounts for name in (*each.fact_properties, *each.left_out))
    if read.verdicts:
        raise InputError("this has verdicts of its own, which `reasoner load` takes in")
    if any(name.casefold() == "verdict" for name in columns):
        raise InputError("every row would get the same verdict: make a file for each, with no verdict column")
    return triples_of(read.builder.build())
