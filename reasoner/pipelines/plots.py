"""Plots of a workspace's models."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from reasoner.errors import ReasonerError
from reasoner.models.trained import SavedModel
from reasoner.plotting.charts import Panel, line_charts, polar_view
from reasoner.workspace.artifacts import MODEL
from reasoner.workspace.artifacts.catalog import Catalog
from reasoner.workspace.snapshot import Snapshot


def plot_curves(artifacts: Catalog, names: Sequence[str], path: Path) -> None:
    models = [artifacts.find(MODEL, name) for name in names or artifacts.of(MODEL)]
    models = models or [artifacts.find(MODEL)]  # Says that there is none.
    curves = {each.name: each.read().run.curve for each in models}
    panels = [
        Panel(
            "seconds",
            label,
            {
                name: ([each.seconds for each in curve], [getattr(each, field) for each in curve])
                for name, curve in curves.items()
            },
        )
        for field, label in (("mrr", "validation MRR"), ("loss", "loss"))
    ]
    line_charts(panels, "Training", path)


def plot_polar(snapshot: Snapshot, use: str | None, names: Sequence[str], path: Path) -> None:
    artifacts = snapshot.artifacts
    artifact = artifacts.find(MODEL, use or ("sphere" if "sphere" in artifacts.of(MODEL) else None))
    model, entities = artifact.read(), snapshot.graph.entities
    if not isinstance(model, SavedModel) or model.kind != "sphere":
        raise ReasonerError(
            f"only SpherE has polar coordinates, and {artifact.name!r} is a {model.kind} model"
        )
    points = []
    for entity in map(entities.find, names):
        if entities.ids[entity] not in model.entities:
            raise ReasonerError(f"{artifact.name!r} has not seen {entities.name(entity)!r}: train it again")
        modulus, half_phase, _ = model.embeddings.embed(np.array(model.entities.index(entities.ids[entity])))
        points.append((entities.name(entity), modulus, 2 * half_phase))
    polar_view(points, path)
