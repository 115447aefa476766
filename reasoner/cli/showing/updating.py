"""What `update` did, for people."""

from typing import TYPE_CHECKING

from reasoner.cli.output import say

if TYPE_CHECKING:
    from reasoner.pipelines.upkeep.updating import ArtifactUpdate, Updated


def show_updated(updated: "Updated") -> None:
    if not updated.artifacts:
        say("There is nothing to update: `reasoner train` and `reasoner mine` make predictors.")
        return
    for each in updated.artifacts:
        say(f"The {each.kind} {each.name!r} {_outcome(each)}.")
    done = f"Updated in {updated.seconds:.0f} s." if updated.changed else "Nothing has changed."
    say(done if updated.default == "facts" else f"{done} Queries use {updated.default!r}.")


def _outcome(artifact: "ArtifactUpdate") -> str:
    if artifact.status == "out of use":
        return "is out of use, since a member was replaced or dropped: `reasoner fuse` fits it again"
    if artifact.status == "unchanged":
        return "is up to date"
    counts = ", ".join(
        _counted(count, name.replace("_", " ")) for name, count in artifact.counts.items() if count
    )
    return f"{'stays in use' if artifact.kind == 'fusion' else 'was updated'}: {counts}".removesuffix(": ")


def _counted(count: int, plural: str) -> str:
    return f"{count:,} {plural.replace('entities', 'entity').removesuffix('s') if count == 1 else plural}"
