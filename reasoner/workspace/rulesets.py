"""The rule sets of a workspace: one file each, in `rules/`."""

import re
from pathlib import Path

from reasoner.errors import InputError, ReasonerError, WorkspaceError
from reasoner.graph import Graph
from reasoner.logic.atoms import Atoms
from reasoner.rules import RuleSet
from reasoner.workspace.files import replacing
from reasoner.workspace.models import NO_MODEL, model_names
from reasoner.workspace.workspace import Workspace

_SUFFIX = ".rules"


def rule_set_names(workspace: Workspace) -> list[str]:
    """From the oldest to the newest."""
    paths = (workspace.root / "rules").glob(f"[!.]*{_SUFFIX}")
    return [path.stem for path in sorted(paths, key=lambda path: (path.stat().st_mtime_ns, path.name))]


def rule_set_path(workspace: Workspace, name: str) -> Path:
    if not re.fullmatch(r"\w[\w.-]{0,99}", name) or name == NO_MODEL:
        raise ReasonerError(
            f"{name!r} cannot name a rule set: use letters, digits, '.', '-' and '_', and not 'facts'"
        )
    if name in model_names(workspace):
        raise ReasonerError(f"a model is named {name!r}: choose another name for the rules")
    return workspace.root / "rules" / f"{name}{_SUFFIX}"


def save_rule_set(workspace: Workspace, name: str, rules: RuleSet) -> None:
    with replacing(rule_set_path(workspace, name)) as scratch:
        rules.save(scratch)


def load_rule_set(workspace: Workspace, name: str | None, graph: Graph | None = None) -> RuleSet:
    """A rule set or, with no name, the newest. Its `unseen` tells which facts it never saw."""
    names = rule_set_names(workspace)
    if not names:
        raise WorkspaceError("there are no rules yet: run `reasoner mine`")
    if name is not None and name not in names:
        raise WorkspaceError(f"there is no rule set named {name!r}; there are: {', '.join(sorted(names))}")
    try:
        return RuleSet.load(workspace.root / "rules" / f"{name or names[-1]}{_SUFFIX}", graph)
    except InputError as error:
        raise WorkspaceError(str(error)) from None


def load_rule_atoms(workspace: Workspace, name: str, graph: Graph) -> Atoms:
    """A rule set at work on all the facts of `graph`, whether or not it was mined on them."""
    return load_rule_set(workspace, name).atoms(graph, name)
