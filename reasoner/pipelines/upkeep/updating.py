"""Bringing every artifact up to date with the facts, without training again.

Each changes by one rename and keeps its origin. So wherever a kill falls, fusions stay in use, the default
stays what it was, and the next run does what is left.
"""

import logging
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import TYPE_CHECKING, Any

from reasoner.progress import OnProgress
from reasoner.rules.io.storage import Saved
from reasoner.rules.recounting import recounted
from reasoner.rules.ruleset import RuleSet, from_saved
from reasoner.workspace.artifacts import FUSION, MODEL, RULE_SET, replace_file, reserved
from reasoner.workspace.artifacts.base import Artifact
from reasoner.workspace.artifacts.catalog import Catalog
from reasoner.workspace.artifacts.model import resumable
from reasoner.workspace.snapshot import Snapshot

if TYPE_CHECKING:
    from reasoner.models.trained import Model, SavedModel

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ArtifactUpdate:
    """What `update` did for one model, rule set or fusion."""

    name: str
    kind: str
    """"model", "rule set", "fusion" or "plugged-in model"."""
    status: str
    """"updated" or "unchanged". A fusion whose member was trained again or dropped is "out of use"."""
    counts: Mapping[str, int] = field(default_factory=dict)
    """What was taken in and what was done, such as `new_entities` or `recounted_rules`."""


@dataclass(frozen=True)
class Updated:
    """What a run of `update` came to."""

    changed: bool
    """False if everything was up to date, and so nothing was written."""
    artifacts: tuple[ArtifactUpdate, ...]
    default: str
    """The predictor that is used where none is named, or "facts"."""
    seconds: float


def current_rules(snapshot: Snapshot, name: str | None) -> RuleSet:
    """A saved set with the counts of the present facts, whether or not `update` has saved those."""
    artifact = snapshot.artifacts.find(RULE_SET, name)
    notice = "The facts have changed, so %r is counted again. `reasoner update` saves the counts."
    tell = cache(partial(_log.info, notice, artifact.name))
    return from_saved(recounted(artifact.read(), snapshot.visible, "", lambda _: tell())[0], snapshot.graph)


def update(snapshot: Snapshot, progress: OnProgress) -> Updated:
    started, done = time.monotonic(), dict[str, ArtifactUpdate]()
    for listed in snapshot.artifacts:
        if updater := _UPDATERS.get(listed.kind):
            done[listed.name] = _update_one(snapshot, listed, updater, progress)
    artifacts = snapshot.with_new_artifacts().artifacts
    changed = {name for name, each in done.items() if each.counts}
    reports = (
        *done.values(),
        *(_fusion_report(each, artifacts, changed) for each in artifacts.of(FUSION).values()),
        *(ArtifactUpdate(name, "plugged-in model", "unchanged") for name in artifacts.plugged),
    )
    return Updated(bool(changed), reports, artifacts.default(), time.monotonic() - started)


_Updater = Callable[[Snapshot, Artifact[Any], OnProgress], tuple[Any, Mapping[str, int]] | None]
"""Gives new contents and what was done, or None if the artifact is up to date."""


def _update_one(
    snapshot: Snapshot, listed: Artifact[Any], updater: _Updater, progress: OnProgress
) -> ArtifactUpdate:
    name, kind = listed.name, listed.kind
    with reserved(snapshot.workspace, kind, name):
        artifact = snapshot.with_new_artifacts().artifacts.find(kind, name)
        if (result := updater(snapshot, artifact, progress)) is None:
            return ArtifactUpdate(name, kind.noun, "unchanged")
        snapshot.workspace.create()  # An earlier release would misread what follows.
        replace_file(snapshot.workspace, kind, artifact.path, result[0])
    return ArtifactUpdate(name, kind.noun, "updated", result[1])


def _model(
    snapshot: Snapshot, artifact: Artifact["Model"], progress: OnProgress
) -> tuple["SavedModel", Mapping[str, int]] | None:
    from reasoner.gpu.devices import pick_device
    from reasoner.models.updating.updater import updated

    if artifact.contents.kind == "ultra":  # It reads the facts as they are when it is asked.
        return None
    device, task = pick_device(snapshot.device), f"Updating {artifact.name}"
    if (folded := updated(resumable(artifact), snapshot.visible, device, task, progress)) is None:
        return None
    counts = {
        "new_entities": int(folded.new.entities.sum()),
        "new_relations": int(folded.new.relations.sum()),
        "added_facts": len(folded.changes.added),
        "removed_facts": len(folded.changes.removed),
        "rejected_facts": len(folded.changes.rejected),
        "refitted_entities": int(folded.refitted.entities.sum()),
        "refitted_relations": int(folded.refitted.relations.sum()),
    }
    return replace(folded.model, origin=artifact.origin), counts


def _rule_set(
    snapshot: Snapshot, artifact: Artifact[Saved], progress: OnProgress
) -> tuple[Saved, Mapping[str, int]] | None:
    rules, count = recounted(artifact.read(), snapshot.visible, f"Counting {artifact.name}", progress)
    return (rules._replace(origin=artifact.origin), {"recounted_rules": count}) if count else None


def _fusion_report(fusion: Artifact[Any], artifacts: Catalog, changed: set[str]) -> ArtifactUpdate:
    """Its file needs no change: it reads its members, and the graph's structure, as they are when asked."""
    if not artifacts.is_valid(fusion):
        return ArtifactUpdate(fusion.name, FUSION.noun, "out of use")
    if members := changed & fusion.needs.keys():
        return ArtifactUpdate(fusion.name, FUSION.noun, "updated", {"updated_members": len(members)})
    return ArtifactUpdate(fusion.name, FUSION.noun, "unchanged")


_UPDATERS: Mapping[object, _Updater] = {MODEL: _model, RULE_SET: _rule_set}
