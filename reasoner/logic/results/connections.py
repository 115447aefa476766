"""How two entities are connected."""

from dataclasses import asdict, dataclass
from typing import Any

from reasoner.logic.atoms import Step
from reasoner.logic.results.predictions import Predictions


@dataclass(frozen=True)
class StoredPath:
    """A way from one entity to another along stored facts, which may point in either direction."""

    ids: tuple[str, ...]
    """The entities on it, with both ends."""
    names: tuple[str, ...]
    """The label of each of those, or its identifier if it has none."""
    steps: tuple[tuple[Step, ...], ...]
    """For each entity and the next, all the facts between them, as they are stored."""

    def to_json(self) -> dict[str, Any]:
        """Return a dictionary of the fields. A fact has `head`, `relation`, `tail` and `truth`."""
        steps = [list(map(asdict, facts)) for facts in self.steps]
        return {"ids": list(self.ids), "names": list(self.names), "steps": steps}


@dataclass(frozen=True)
class Connection:
    """The shortest stored paths between two entities, and the missing facts that might join them."""

    ids: tuple[str, ...]
    """The two entities."""
    names: tuple[str, ...]
    """Their labels, or else their identifiers."""
    length: int | None
    """The steps of a shortest path, or None if there is no path."""
    count: int
    """How many shortest paths there are. Counting stops at 10¹⁵."""
    paths: tuple[StoredPath, ...]
    """The first few. Those through entities with fewer neighbours come first."""
    predictions: Predictions | None
    """The likeliest facts between the two, either way round, that are not stored. None with no predictor."""

    def to_json(self) -> dict[str, Any]:
        """Return a dictionary of the fields, and `model`, which is the predictor's name or None."""
        predicted = {} if self.predictions is None else self.predictions.to_json()
        return {
            "ids": list(self.ids),
            "names": list(self.names),
            "length": self.length,
            "count": self.count,
            "paths": [each.to_json() for each in self.paths],
            "model": predicted.get("model"),
            "predictions": predicted.get("predictions", []),
        }
