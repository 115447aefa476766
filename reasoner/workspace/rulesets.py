"""Saving and loading the rule sets of a workspace."""

from reasoner.errors import InputError, WorkspaceError
from reasoner.graph import Graph
from reasoner.rules import RuleSet
from reasoner.workspace.files import replacing
from reasoner.workspace.shelves import RULE_SETS
from reasoner.workspace.workspace import Workspace


def save_rule_set(workspace: Workspace, name: str, rules: RuleSet) -> None:
    with replacing(RULE_SETS.place(workspace, name)) as scratch:
        rules.save(scratch)


def load_rule_set(workspace: Workspace, name: str | None, graph: Graph | None = None) -> RuleSet:
    """A rule set or, with no name, the newest."""
    try:
        return RuleSet.load(RULE_SETS.existing(workspace, name), graph)
    except InputError as error:
        raise WorkspaceError(str(error)) from None
