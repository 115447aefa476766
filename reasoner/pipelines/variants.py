"""A model trained again with one thing changed, for error bars and sweeps."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from reasoner.models.trained import Model
from reasoner.pipelines.training import train_like
from reasoner.progress import OnProgress
from reasoner.workspace.artifacts import MODEL
from reasoner.workspace.artifacts.base import Artifact, Stamp
from reasoner.workspace.digests import digest
from reasoner.workspace.snapshot import Snapshot


def variant(
    snapshot: Snapshot, original: Artifact[Model], change: Mapping[str, Any], progress: OnProgress
) -> Artifact[Model]:
    """A model like the original, of the same name and trained for as many steps. It is kept in the cache."""
    model = original.contents
    settings = {"seed": model.run.seed, **model.settings}
    if all(settings.get(name) == value for name, value in change.items()):
        return original
    title = ", ".join(f"{name} {value}" for name, value in change.items())
    folder = snapshot.workspace.cache / "variants" / f"{original.digest}-{digest(snapshot.graph, title)}"
    path = folder / original.path.name
    if not path.exists() or MODEL.read(path).run.done < 1:
        train_like(snapshot, f"{original.name}, {title}", model, change, partial(MODEL.write, path), progress)
    return replace(original, path=path, stamp=Stamp.of(path) or original.stamp)
