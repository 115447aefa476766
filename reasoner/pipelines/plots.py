"""Plots of a workspace's models."""

from collections.abc import Sequence
from pathlib import Path

import torch

from reasoner.errors import ReasonerError
from reasoner.plotting.charts import Panel, line_charts, polar_view
from reasoner.workspace.model_file import read_model
from reasoner.workspace.shelves import MODELS
from reasoner.workspace.workspace import Workspace


def plot_curves(workspace: Workspace, names: Sequence[str], path: Path) -> None:
    files = [MODELS.existing(workspace, name) for name in names or MODELS.names(workspace)]
    files = files or [MODELS.existing(workspace)]  # Says that there is none.
    curves = {file.stem: read_model(file).run.curve for file in files}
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


def plot_polar(workspace: Workspace, use: str | None, names: Sequence[str], path: Path) -> None:
    file = MODELS.existing(workspace, use or ("sphere" if "sphere" in MODELS.names(workspace) else None))
    model, entities = read_model(file), workspace.graph().entities
    if model.kind != "sphere":
        raise ReasonerError(f"only SpherE has polar coordinates, and {file.stem!r} is a {model.kind} model")
    points = []
    for entity in map(entities.find, names):
        if entities.ids[entity] not in model.entities:
            raise ReasonerError(f"{file.stem!r} has not seen {entities.name(entity)!r}: train it again")
        with torch.no_grad():
            modulus, half_phase, _ = model.module.embed(
                torch.tensor(model.entities.index(entities.ids[entity]))
            )
        points.append((entities.name(entity), modulus.numpy(), 2 * half_phase.numpy()))
    polar_view(points, path)
