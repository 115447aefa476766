"""Mined rule sets."""

from pathlib import Path
from typing import TYPE_CHECKING

from reasoner.errors import InputError, WorkspaceError
from reasoner.rules.io import storage
from reasoner.rules.io.storage import Saved
from reasoner.workspace.artifacts.base import Artifact, Kind
from reasoner.workspace.files import replacing
from reasoner.workspace.predictors import Predictor, Setting

if TYPE_CHECKING:
    from reasoner.fusion.members.base import FusionMember
    from reasoner.rules.atoms import RuleAtoms


class _RuleSets(Kind[Saved]):
    noun, folder, suffix, command = "rule set", "rules", ".rules", "mine"
    last_resort = True

    def write(self, path: Path, rules: Saved) -> None:
        with replacing(path) as scratch:
            scratch.write_bytes(storage.packed(rules))

    def read(self, path: Path) -> Saved:
        """Its rules are not parsed until they are needed."""
        try:
            return storage.read(path)
        except InputError as error:
            raise WorkspaceError(str(error)) from None

    def origin(self, path: Path) -> str | None:
        return storage.origin_of(path)

    def predictor(self, artifact: Artifact[Saved], setting: Setting, _: object) -> Predictor:
        seen = "the facts that it was mined on"
        return Predictor(artifact.name, _atoms(artifact, setting), seen, setting.key(artifact.digest))

    def member(self, artifact: Artifact[Saved], setting: Setting) -> "FusionMember":
        from reasoner.fusion.members.rules import RuleMember

        return RuleMember(artifact.name, _atoms(artifact, setting))


def _atoms(artifact: Artifact[Saved], setting: Setting) -> "RuleAtoms":
    from reasoner.rules.atoms import RuleAtoms

    return RuleAtoms(artifact.contents.rules, artifact.contents.model, setting.graph, artifact.name)


RULE_SET = _RuleSets()
