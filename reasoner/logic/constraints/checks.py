"""What checking the constraints returns."""

from dataclasses import dataclass
from typing import Any, Literal

from reasoner.logic.results.answers import Answer


@dataclass(frozen=True)
class Outcome:
    """How one constraint fares on the stored facts."""

    name: str
    query: str
    count: int = 0
    """How many violations were found."""
    violations: tuple[Answer, ...] = ()
    """The first few, each with its proof."""
    error: str | None = None
    """Why the check could not be made, or not to its end. There may then be more violations."""

    @property
    def status(self) -> Literal["holds", "violated", "unchecked"]:
        """A constraint holds only if its check came to an end."""
        return "violated" if self.count else "unchecked" if self.error else "holds"

    def to_json(self) -> dict[str, Any]:
        """Return a dictionary of the fields and `status`. Each violation is an answer with its `proof`."""
        violations = [each.to_json(explain=True) for each in self.violations]
        return {**vars(self), "status": self.status, "violations": violations}


@dataclass(frozen=True)
class Checked:
    """The checks of some constraints. It is true if they have `passed`."""

    constraints: tuple[Outcome, ...]

    @property
    def passed(self) -> bool:
        """Whether every one is known to hold."""
        return all(each.status == "holds" for each in self.constraints)

    def __bool__(self) -> bool:
        return self.passed

    def to_json(self) -> dict[str, Any]:
        """Return a dictionary of `passed` and `constraints`, each as `Outcome.to_json` gives it."""
        return {"passed": self.passed, "constraints": [each.to_json() for each in self.constraints]}
