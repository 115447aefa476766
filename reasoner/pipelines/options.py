"""What a user can choose about training, fusing and doubting. Importing this needs no torch."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from reasoner.errors import ReasonerError
from reasoner.graph import Graph
from reasoner.pipelines.time_limit import DOUBTING, TimeLimit

if TYPE_CHECKING:
    from reasoner.models.sentences import TextSource

_USUAL_MINUTES, _UNTRAINED_MINUTES = 5, 0.5
NO_WEIGHTS = "none"


@dataclass(frozen=True)
class TrainOptions:
    """None leaves a setting to the recipe."""

    model: str = "sphere"
    recipe: str = "fast"
    minutes: float | None = None
    """The most time to take. Without it and `steps`, the fast recipe takes at most five minutes."""
    steps: int | None = None
    seed: int = 0
    resume: bool = False
    """Go on from the saved model; `minutes` and `steps` are then further ones."""
    dim: int | None = None
    margin: float | None = None
    rate: float | None = None
    radius_scale: float | None = None
    queries: str | None = None
    """one-hop, which a new model takes by default, or multi-hop."""
    weights: str | None = None
    """ULTRA's pretrained ones: 50g, which None means too, 3g, a file, or `NO_WEIGHTS`."""
    most_dim: float = math.inf
    """The fast recipe's dimension is halved until it is no more."""

    def __post_init__(self) -> None:
        if self.queries not in (None, "one-hop", "multi-hop"):
            raise ReasonerError(f"{self.queries!r} is not a kind of training query: use one-hop or multi-hop")
        may_be_untrained = self.is_network and self.steps == 0
        _require_above_zero(self, "minutes", *["steps"] * (not may_be_untrained), "dim", "rate", below=1e12)
        _require_from_zero(self, "margin", "radius_scale", "seed")
        if self.weights is not None and self.model.lower() not in ("ultra", "all"):
            raise ReasonerError("only ULTRA has pretrained weights: use --model ultra")
        if self.is_network and (self.multi_hop or self.recipe != "fast" or {*self.changes} - {"dim", "rate"}):
            raise ReasonerError("ULTRA has no margin, radius scale, paper recipe or multi-hop training")

    @property
    def is_network(self) -> bool:
        return self.model.lower() == "ultra"

    @property
    def multi_hop(self) -> bool:
        return self.queries == "multi-hop"

    @property
    def seconds(self) -> float:
        usual = _UNTRAINED_MINUTES if self.steps == 0 else _USUAL_MINUTES
        return 60 * (self.minutes or (usual if self.recipe == "fast" and not self.steps else math.inf))

    @property
    def changes(self) -> dict[str, Any]:
        """The recipe's fields that were given."""
        given = {name: getattr(self, name) for name in ("dim", "margin", "rate", "radius_scale")}
        return {name: value for name, value in given.items() if value is not None}


@dataclass(frozen=True)
class FuseOptions:
    minutes: float
    use: Sequence[str] = ()
    """The members. With none, they are chosen."""
    without: Sequence[str] = ()
    """The features to leave out."""
    keep: Sequence[str] = ()
    """Where members are chosen, those to take first."""
    checked: bool = True
    """Whether `without` may name only features that the members give, and every member's gain is measured."""
    text: "TextSource | None" = None

    def __post_init__(self) -> None:
        _require_above_zero(self, "minutes")


@dataclass(frozen=True)
class DoubtOptions:
    minutes: float = 5.0
    seed: int = 0

    def __post_init__(self) -> None:
        _require_above_zero(self, "minutes")
        _require_from_zero(self, "seed")

    def from_now(self, graph: Graph) -> "DoubtOptions":
        """With the minutes that are left once the job has started."""
        return replace(self, minutes=TimeLimit(60 * self.minutes, graph.asserted(), [DOUBTING]).left / 60)


def _require_above_zero(options: object, *names: str, below: float | None = None) -> None:
    for name in names:
        if (value := getattr(options, name)) is not None and not (value > 0 and (not below or value < below)):
            raise ReasonerError(f"{name} must be a number above 0, not {value}")


def _require_from_zero(options: object, *names: str) -> None:
    for name in names:
        if (value := getattr(options, name)) is not None and not 0 <= value < 2**63:
            raise ReasonerError(f"{name} must be a number from 0 up, not {value}")
