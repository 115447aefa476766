"""The settings of a model and of its training."""

from dataclasses import dataclass, replace
from typing import Literal, assert_never


@dataclass(frozen=True)
class Recipe:
    """Each scorer has two: its own `fast` one, and the `paper` one that its authors published."""

    dim: int
    rate: float
    """The learning rate at the start."""
    margin: float = 9.0
    """γ: a score is γ − distance."""
    radius_scale: float = 0.02
    """λ_τ for SpherE, and the weight of the inside distance for boxes, cones and cylinders."""
    spread: float = 0.05
    """Entities start within this share of ±ρ."""
    spectral: bool = False
    """Whether a spectral embedding of the graph is added to that start. Only SpherE can."""
    modulus_weight: float = 3.0
    """SpherE's first w_m. A start near the origin needs a large one for distances to reach the margin."""
    phase_weight: float = 1.0
    """SpherE's first w_p, as a multiple of ρ."""
    shrinkage: float = 0.0
    """The weight of a penalty on the squared embeddings of a fact's entities, in SpherE and BetaE."""
    hidden: int = 1600
    """The width of the perceptron in BetaE, ConE and CylE."""
    identity_start: bool = False
    """Start that perceptron as a translation by the relation, for which it has units beyond `hidden`."""
    one_hop: float = 1.0
    """The share of steps that learn from one-hop queries. The others take multi-hop queries."""
    batch: int = 2048
    negatives: int | None = 256
    """Entities drawn uniformly for each batch, as wrong answers to all of its queries; None is all."""
    loss: Literal["margin", "softmax"] = "margin"
    adversarial: float = 1.0
    """In the margin loss, negatives weigh softmax(this × score); 0 weighs them equally."""
    relation_weight: float = 4.0
    """The weight of ComplEx's softmax over relations, which only the softmax loss has."""
    balance: float = 0.75
    """A fact is drawn in proportion to (the answers of its query)^−balance; 1 draws queries evenly."""
    subsampling: bool = False
    """Weigh each example by 1/√(4 + the answers of its query)."""
    optimiser: Literal["adam", "adagrad"] = "adam"
    decay: Literal["linear", "stepped", "none"] = "linear"
    """To zero at the end; or by a factor of 5 at 50% and at 75%; or not at all."""
    epochs: float = 100
    """Without `steps`, training ends after this many examples for each fact and direction."""
    steps: int | None = None

    @property
    def rho(self) -> float:
        """ρ, the scale of an embedding's numbers."""
        return (self.margin + 2) / self.dim

    @property
    def multi_hop(self) -> bool:
        return self.one_hop < 1

    def halved(self) -> "Recipe":
        """With half of the dimensions. Under a margin each number is then larger, and must move faster."""
        return replace(self, dim=self.dim // 2, rate=self.rate * (1.7 if self.loss == "margin" else 1))

    def rate_at(self, fraction: float) -> float:
        """The learning rate once this share of training is done."""
        match self.decay:
            case "linear":
                return self.rate * (1 - fraction)
            case "stepped":
                return self.rate / 5.0 ** ((fraction >= 0.5) + (fraction >= 0.75))
            case "none":
                return self.rate
            case _:
                assert_never(self.decay)


def published(dim: int, rate: float = 1e-4, margin: float = 24, steps: int = 450_000) -> Recipe:
    """The recipe that the query-embedding papers share (Ren and Leskovec 2020)."""
    return Recipe(
        dim,
        rate,
        margin,
        spread=1,
        modulus_weight=1,
        phase_weight=0.5,
        batch=512,
        negatives=128,
        adversarial=0,
        balance=1,
        subsampling=True,
        decay="stepped",
        steps=steps,
    )
