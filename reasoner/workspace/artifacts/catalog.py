"""The artifacts that a workspace had at one moment."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from reasoner.errors import WorkspaceError
from reasoner.workspace.artifacts.base import Artifact, Contents, Kind

if TYPE_CHECKING:
    from reasoner.models.scoring import Scorer

NO_PREDICTOR = "facts"
"""What `use` takes to predict nothing."""


@dataclass(frozen=True)
class Catalog:
    artifacts: tuple[Artifact[Any], ...] = ()
    """From the first saved to the last."""
    plugged: Mapping[str, "Scorer"] = field(default_factory=dict)
    """Other libraries' models. They are not saved, and come before any artifact of their name."""
    ranking: tuple[str, ...] = ()
    """The origins of the artifacts that were compared on held-out facts, best first."""

    @property
    def names(self) -> list[str]:
        return sorted({*self.plugged, *(each.name for each in self)})

    def __iter__(self) -> Iterator[Artifact[Any]]:
        return iter(self.artifacts)

    def get(self, name: str) -> Artifact[Any] | None:
        return next((each for each in self if each.name == name), None)

    def of(self, kind: Kind[Contents]) -> dict[str, Artifact[Contents]]:
        return {each.name: each for each in self if each.kind is kind}

    def find(self, kind: Kind[Contents], name: str | None = None) -> Artifact[Contents]:
        """The one of that name or, with no name, the last saved."""
        if not (found := self.of(kind)):
            raise WorkspaceError(f"there is no {kind.noun} yet: run `reasoner {kind.command}`")
        if name is not None and name not in found:
            there = ", ".join(sorted(found))
            raise WorkspaceError(f"there is no {kind.noun} named {name!r}; there are: {there}")
        return found[name or list(found)[-1]]

    def is_valid(self, artifact: Artifact[Any]) -> bool:
        """Whether all that it was made from is still as it was, or has only been updated."""
        return all((each := self.get(name)) and each.origin == was for name, was in artifact.needs.items())

    def default(self, *, but: Kind[Any] | None = None) -> str:
        """The last model that was plugged in, or else the last saved artifact that is valid.

        If that was compared with others, it is the best of them.
        """
        if self.plugged:
            return [*self.plugged][-1]
        by_preference = sorted(self, key=lambda each: not each.kind.last_resort)[::-1]
        usable = (each for each in by_preference if each.kind is not but and self.is_valid(each))
        if (last := next(usable, None)) is None:
            return NO_PREDICTOR
        if last.origin not in self.ranking:
            return last.name
        rivals = [each for each in (last, *usable) if but is None or not each.kind.last_resort]
        return min(rivals, key=self._place, default=last).name

    def _place(self, artifact: Artifact[Any]) -> int:
        """A fusion of a model that was compared comes first, and what was not compared last."""
        members = filter(None, map(self.get, artifact.needs))
        if any(each.origin in self.ranking and not each.kind.last_resort for each in members):
            return -1
        return (*self.ranking, artifact.origin).index(artifact.origin)
