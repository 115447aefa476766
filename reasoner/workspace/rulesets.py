"""The rule sets of a workspace: one file each, in `rules/`."""

from reasoner.workspace.workspace import Workspace

_SUFFIX = ".rules"


def rule_set_names(workspace: Workspace) -> list[str]:
    return sorted(path.stem for path in (workspace.root / "rules").glob(f"*{_SUFFIX}"))
