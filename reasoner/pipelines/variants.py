"""A model trained again with one thing changed, for error bars and sweeps."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from reasoner.models.trained import SavedModel
from reasoner.pipelines.options import TrainOptions
from reasoner.pipelines.training import fit_model
from reasoner.progress import OnProgress
from reasoner.workspace.artifacts import MODEL
from reasoner.workspace.artifacts.base import Artifact, Stamp
from reasoner.workspace.digests import digest
from reasoner.workspace.snapshot import Snapshot


def variant(
    snapshot: Snapshot, original: Artifact[SavedModel], change: Mapping[str, Any], progress: OnProgress
) -> Artifact[SavedModel]:
    """A model like the original, of the same name and trained for as many steps. It is kept in the cache."""
    model = original.contents
    settings = {"seed": model.run.seed, **vars(model.embeddings.recipe)}
    if all(settings[name] == value for name, value in change.items()):
        return original
    title = ", ".join(f"{name} {value}" for name, value in change.items())
    folder = snapshot.workspace.cache / "variants" / f"{original.digest}-{digest(snapshot.graph, title)}"
    path = folder / original.path.name
    if not path.exists() or MODEL.read(path).run.done < 1:
        options = TrainOptions(
            model.kind, steps=model.run.curve[-1].step, **{"seed": model.run.seed, **change}
        )
        name, keep = f"{original.name}, {title}", partial(MODEL.write, path)
        if not fit_model(snapshot, name, options, keep, progress, model.embeddings.recipe).finished:
            raise KeyboardInterrupt
    return replace(original, path=path, stamp=Stamp.of(path) or original.stamp)
