"""What a workspace has learned. A new kind of artifact is a file here and a line in `KINDS`.

The manifest records the order of saving, on which the default predictor depends, since a copy of a folder
does not keep its files' times. An entry holds its file's origin, and a file that has no entry counts as
newer than all that do. So a kill between saving a file and recording it does no harm.
"""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from reasoner.errors import OutdatedError, ReasonerError, WorkspaceError
from reasoner.workspace.artifacts.base import Artifact, Contents, Kind, Stamp
from reasoner.workspace.artifacts.catalog import NO_PREDICTOR, Catalog
from reasoner.workspace.artifacts.fusion import FUSION
from reasoner.workspace.artifacts.model import MODEL
from reasoner.workspace.artifacts.rule_set import RULE_SET
from reasoner.workspace.digests import digest
from reasoner.workspace.workspace import Workspace

__all__ = ["FUSION", "KINDS", "MODEL", "RULE_SET", "drop", "listed", "replace_file", "reserved", "save"]

KINDS: tuple[Kind[Any], ...] = (RULE_SET, MODEL, FUSION)
"""Where no order is recorded, the later kind counts as the newer."""


def listed(workspace: Workspace, earlier: Catalog | None = None) -> Catalog:
    """What is there now. Artifacts of an earlier catalog that are unchanged keep what they have read."""
    manifest = workspace.manifest()
    places = {entry: place for place, entry in enumerate(manifest.artifacts.items())}
    known, found = {each: each for each in earlier or ()}, []
    for kind in KINDS:
        paths = sorted((workspace.root / kind.folder).glob(f"[!.]*{kind.suffix}"))
        own = [Artifact(kind, path, stamp) for path in paths if (stamp := Stamp.of(path))]
        found += [known.get(each, each) for each in sorted(own, key=lambda each: each.stamp.changed)]
    found.sort(key=lambda each: places.get(_entry(each), len(places)))
    return Catalog(tuple(found), earlier.plugged if earlier else {}, tuple(manifest.ranking))


@contextmanager
def reserved(workspace: Workspace, kind: Kind[Any], name: str, patience: float = 0) -> Iterator[None]:
    """Keep other jobs from a name while one works on it."""
    if not re.fullmatch(r"\w[\w.-]{0,99}", name) or name == NO_PREDICTOR:
        raise ReasonerError(
            f"{name!r} cannot name a {kind.noun}: use letters, digits, '.', '-' and '_', and not 'facts'"
        )
    with workspace.lock(f"artifact-{name}", patience):
        if (other := listed(workspace).get(name)) and other.kind is not kind:
            raise ReasonerError(f"a {other.kind.noun} is named {name!r}: choose another name")
        yield


def save(workspace: Workspace, kind: Kind[Contents], name: str, contents: Contents) -> None:
    """Keep something under a name that is reserved, in place of what had that name."""
    replace_file(workspace, kind, workspace.root / kind.folder / f"{name}{kind.suffix}", contents)
    _record(workspace, last=name)


def replace_file(workspace: Workspace, kind: Kind[Contents], path: Path, contents: Contents) -> None:
    """The tables of the file that it replaces are deleted. They are as large as a model."""
    old = set[str]()
    with suppress(OSError):
        old.add(digest(path))
    kind.write(path, contents)
    _clear_caches(workspace, "tables", old)


def drop(workspace: Workspace, artifact: Artifact[Any]) -> None:
    """Delete an artifact, and the caches that are named after its digest."""
    with workspace.lock(f"artifact-{artifact.name}"):
        digests = {_entry(artifact)[1]}
        with suppress(OSError, OutdatedError):
            digests.add(artifact.digest)
        try:
            artifact.path.unlink(missing_ok=True)
        except OSError as error:
            raise WorkspaceError(f"cannot delete {artifact.path}: {error.strerror}") from error
        _record(workspace)
    _clear_caches(workspace, "*", digests)


def _clear_caches(workspace: Workspace, kinds: str, digests: set[str]) -> None:
    for folder in [each for own in digests for each in workspace.cache.glob(f"{kinds}/{own}-*")]:
        shutil.rmtree(folder, ignore_errors=True)


def _record(workspace: Workspace, last: str | None = None) -> None:
    with workspace.amending() as manifest:
        manifest.artifacts = dict(map(_entry, sorted(listed(workspace), key=lambda each: each.name == last)))


def _entry(artifact: Artifact[Any]) -> tuple[str, str]:
    with suppress(OSError, OutdatedError):  # Only a request that needs this file should fail on it.
        return artifact.name, artifact.origin
    return artifact.name, ""
