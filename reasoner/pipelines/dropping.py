"""Deleting an artifact, and telling what that changes."""

from contextlib import suppress
from dataclasses import dataclass

from reasoner.errors import WorkspaceError
from reasoner.workspace import artifacts
from reasoner.workspace.snapshot import Snapshots


@dataclass(frozen=True)
class Dropped:
    """What `drop` did."""

    name: str
    kind: str
    """Such as "model", "rule set" or "fusion"."""
    outdated: tuple[str, ...]
    """The fusions that joined it, and so are out of use until they are fitted again."""
    default: str | None
    """The predictor that is now used where none is named, or None if a damaged file hides that."""


def drop(snapshots: Snapshots, name: str) -> Dropped:
    """It needs no store, and no artifact to be readable."""
    before, outdated, default = snapshots.artifacts(), [], None
    if name in before.plugged:
        snapshots.plug(name, None)
        kind = "plugged-in model"
    elif artifact := before.get(name):
        for other in before:
            with suppress(WorkspaceError):
                if name in other.needs and before.is_valid(other):
                    outdated.append(other.name)
        artifacts.drop(snapshots.workspace, artifact)
        kind = artifact.kind.noun
    else:
        there = ", ".join(before.names) or "none"
        raise WorkspaceError(f"nothing in {snapshots.workspace.root} is named {name!r}; there are: {there}")
    with suppress(WorkspaceError):
        default = snapshots.artifacts().default()
    return Dropped(name, kind, tuple(outdated), default)
