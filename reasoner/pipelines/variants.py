"""A model trained again with one thing changed, for error bars and sweeps."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from reasoner.gpu.devices import pick_device
from reasoner.pipelines.training import train
from reasoner.progress import OnProgress
from reasoner.workspace.digests import digest
from reasoner.workspace.model_file import read_model
from reasoner.workspace.options import TrainOptions
from reasoner.workspace.workspace import Workspace


def variant(
    workspace: Workspace, path: Path, change: Mapping[str, Any], device: str, progress: OnProgress
) -> Path:
    """The file of a model like the one at `path`, trained for as many steps. It is kept in the cache."""
    model, graph = read_model(path), workspace.graph()
    settings = {"seed": model.run.seed, **vars(model.module.recipe)}
    if all(settings[name] == value for name, value in change.items()):
        return path
    title = ", ".join(f"{name} {value}" for name, value in change.items())
    other = workspace.root / "cache" / "variants" / digest(path, graph) / f"{path.stem}, {title}.safetensors"
    if not other.exists() or read_model(other).run.done < 1:
        options = TrainOptions(
            model.kind, steps=model.run.curve[-1].step, **{"seed": model.run.seed, **change}
        )
        if not train(graph, other, options, pick_device(device), progress, model.module.recipe).finished:
            raise KeyboardInterrupt
    return other
