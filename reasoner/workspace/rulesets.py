"""Saving and loading the rule sets of a workspace."""

from typing import TYPE_CHECKING

from reasoner.errors import InputError, WorkspaceError
from reasoner.graph import Graph
from reasoner.rules import RuleSet
from reasoner.rules.io import storage
from reasoner.rules.ruleset import from_saved
from reasoner.workspace.files import replacing
from reasoner.workspace.shelves import RULE_SETS
from reasoner.workspace.workspace import Workspace

if TYPE_CHECKING:
    from reasoner.rules.atoms import RuleAtoms


def save_rule_set(workspace: Workspace, name: str, rules: RuleSet) -> None:
    with replacing(RULE_SETS.place(workspace, name)) as scratch:
        rules.save(scratch)


def load_rule_set(workspace: Workspace, name: str | None, graph: Graph | None = None) -> RuleSet:
    """A rule set or, with no name, the newest."""
    return from_saved(read_rule_set(workspace, name), graph)


def read_rule_set(workspace: Workspace, name: str | None) -> storage.Saved:
    """Its rules are not parsed until they are needed."""
    try:
        return storage.read(RULE_SETS.existing(workspace, name))
    except InputError as error:
        raise WorkspaceError(str(error)) from None


def rule_atoms(name: str, saved: storage.Saved, graph: Graph) -> "RuleAtoms":
    from reasoner.rules.atoms import RuleAtoms

    return RuleAtoms(saved.rules, saved.model, graph, name)
