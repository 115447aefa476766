"""The trained models of a workspace: one file each, in `models/`. Listing them needs no torch."""

import re
from pathlib import Path

from reasoner.errors import ReasonerError, WorkspaceError
from reasoner.graph import Graph
from reasoner.workspace.workspace import Workspace

NO_MODEL = "facts"
"""What `--use` takes to predict nothing."""
_SUFFIX = ".safetensors"


def model_names(workspace: Workspace) -> list[str]:
    """From the oldest to the newest."""
    paths = (workspace.root / "models").glob(f"[!.]*{_SUFFIX}")
    return [path.stem for path in sorted(paths, key=lambda path: (path.stat().st_mtime_ns, path.name))]


def model_path(workspace: Workspace, name: str) -> Path:
    if not re.fullmatch(r"\w[\w.-]{0,99}", name) or name == NO_MODEL:
        raise ReasonerError(
            f"{name!r} cannot name a model: use letters, digits, '.', '-' and '_', and not 'facts'"
        )
    return workspace.root / "models" / f"{name}{_SUFFIX}"


def existing_model(workspace: Workspace, name: str | None) -> Path:
    """The file of a model or, with no name, of the newest."""
    names = model_names(workspace)
    if not names:
        raise WorkspaceError("there is no model yet: run `reasoner train`")
    if name is not None and name not in names:
        raise WorkspaceError(f"there is no model named {name!r}; there are: {', '.join(sorted(names))}")
    return model_path(workspace, name or names[-1])


def held_out(workspace: Workspace, name: str, graph: Graph) -> Graph:
    """The facts of `graph` that a model was not trained on."""
    from reasoner.workspace.model_file import read_model

    return read_model(existing_model(workspace, name)).unseen_facts(graph)
