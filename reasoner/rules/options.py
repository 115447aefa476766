"""What can be chosen when mining."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypedDict, get_args

from reasoner.errors import InputError
from reasoner.graph.paths import LONGEST
from reasoner.rules.model import Features

Recipe = Literal["fast", "paper"]
Search = Literal["paths", "generator", "exhaustive"]
DEFAULT_MINUTES = 5


@dataclass(frozen=True)
class MiningOptions:
    """What can be chosen when mining. Each field is a keyword of `mine` and of `Reasoner.mine`."""

    relation: str | Sequence[str] | None = None
    """The heads to mine rules for. By default, every relation."""
    using: Sequence[str] | None = None
    """The relations that bodies may use. By default, all."""
    max_length: int = 3
    """The most relations in a body, from 1 to 5."""
    min_support: int = 2
    """The least support that a rule may have."""
    min_confidence: float = 0.0
    """The least confidence that a rule may have. Weak rules help ranking, so keep it low to predict."""
    types: Sequence[str] | None = None
    """Context types: an entity takes the first that it has. An empty list ignores types, so that K = 1."""
    constants: bool = True
    """Whether to mine rules with a constant."""
    recipe: Recipe = "fast"
    """`paper` is MMD-NSL as published, and so fixes `search`, `features` and `constants`."""
    search: Search = "paths"
    """Where bodies come from: the best in the path statistics, the transformer, or all that there are."""
    features: Features = "log-counts"
    """What a body is worth if n paths match it: 1 with `truth`, 1 + ln n with `log-counts`, or n."""
    hide: float = 0.0
    """The share of facts to hide and recover when fitting weights, for graphs that lack about as many.
    With 0, each fact is predicted from all the others."""
    minutes: float | None = None
    """The most time to take. By default it is five minutes, or unlimited if `rounds` is given."""
    rounds: int | None = None
    """How many times to propose bodies and fit weights. With a seed and enough time, it repeats a run."""
    memory: float = 2.0
    """Gigabytes of groundings held at once, beyond the graph and the rules."""
    seed: int = 0
    """Seeds every random choice of the run."""
    in_store: bool = False
    """Whether the workspace's store counts the path statistics, which on Neo4j means in Cypher."""

    def __post_init__(self) -> None:
        for name, choices in (("recipe", Recipe), ("search", Search), ("features", Features)):
            if getattr(self, name) not in get_args(choices):
                raise InputError(
                    f"{name} is one of {', '.join(get_args(choices))}, not {getattr(self, name)!r}"
                )
        demands = {
            f"max_length is from 1 to {LONGEST}": 1 <= self.max_length <= LONGEST,
            "min_support is at least 1": self.min_support >= 1,
            "min_confidence is from 0 to 1": 0 <= self.min_confidence <= 1,
            "hide is at least 0, and below 1": 0 <= self.hide < 1,
            "minutes is above 0": self.minutes is None or self.minutes > 0,
            "rounds is at least 1": self.rounds is None or self.rounds >= 1,
            "memory is above 0": self.memory > 0,
            "seed is at least 0": self.seed >= 0,
            "types and using are lists of names": str not in (type(self.types), type(self.using)),
        }
        for demand, met in demands.items():
            if not met:
                raise InputError(demand)
        if self.recipe == "paper":
            for name, value in (("search", "generator"), ("features", "truth"), ("constants", False)):
                object.__setattr__(self, name, value)

    @property
    def seconds(self) -> float:
        """The time limit in seconds, which is infinite if `rounds` is given without `minutes`."""
        return 60 * (self.minutes or (math.inf if self.rounds else DEFAULT_MINUTES))


class MiningKeywords(TypedDict, total=False):
    """The fields of `MiningOptions`, as the keywords of `mine`."""

    relation: str | Sequence[str] | None
    using: Sequence[str] | None
    max_length: int
    min_support: int
    min_confidence: float
    types: Sequence[str] | None
    constants: bool
    recipe: Recipe
    search: Search
    features: Features
    hide: float
    minutes: float | None
    rounds: int | None
    memory: float
    seed: int
    in_store: bool
