"""A predictor: whatever `use` can name, made ready to give truth values on one graph."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from reasoner.errors import ReasonerError
from reasoner.graph import Graph, Ints, Split
from reasoner.logic.atoms import Atoms, Rows
from reasoner.progress import OnProgress, silent
from reasoner.workspace.digests import digest

if TYPE_CHECKING:
    from reasoner.fusion.members.text import Texts
    from reasoner.gpu.tensor import Estimator
    from reasoner.models.normalisation import Normalisation
    from reasoner.models.scaling import Scaling
    from reasoner.models.scoring import Aligned, Scorer
    from reasoner.models.sentences import TextSource

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class PredictorOptions:
    """Which predictor to use, and how its scores become truth values."""

    use: str | None = None
    """A name, or "facts". None is the workspace's default."""
    normalise: str = "fitted"
    """For a model: "fitted" to held-out facts, "softmax" at a fitted temperature, or "paper"."""
    epsilon: float | None = None
    """Predictions below this are 0."""
    negation_scale: float | None = None

    def __post_init__(self) -> None:
        if self.normalise not in ("fitted", "softmax", "paper"):
            raise ReasonerError(f"{self.normalise!r} is not a normalisation: use fitted, softmax or paper")
        if self.epsilon is not None and not 0 <= self.epsilon < 1:
            raise ReasonerError(f"epsilon must be at least 0 and below 1, not {self.epsilon}")
        if self.negation_scale is not None and not 1 <= self.negation_scale < 1e12:
            raise ReasonerError(f"the negation scale must be at least 1, not {self.negation_scale}")

    @property
    def needs_a_model(self) -> bool:
        """Whether it has settings that only a lone model takes."""
        return self.normalise != "fitted" or self.epsilon is not None


@dataclass(frozen=True, eq=False)
class Predictor:
    name: str
    atoms: Atoms
    learned_from: str
    """Which facts it saw when it was made, in words."""
    key: str | None
    """Names all that the truths of its atoms depend on, if that can be told and they are worth keeping."""
    scorer: "Aligned | None" = None
    """The raw scores, if it is a model."""

    def adjusted(self, options: PredictorOptions) -> "Predictor":
        """With the negation scale of one request. This one is shared, and stays as it is."""
        scale = options.negation_scale
        return self if scale is None else replace(self, atoms=self.atoms.with_negation_scale(scale))


@dataclass(frozen=True, eq=False)
class Setting:
    """What an artifact is opened for."""

    graph: Graph
    options: PredictorOptions
    device: str
    cache: Path
    """The workspace's folder of caches."""

    @property
    def tensors(self) -> Path:
        """The folder of tensors that were built ahead."""
        return self.cache / "tensors"

    def key(self, artifact_digest: str, *inputs: object) -> str:
        options = self.options.normalise, self.options.epsilon
        return f"{artifact_digest}-{digest(*options, self.graph, *filter(None, inputs))}"

    def texts(self, source: "TextSource", progress: OnProgress = silent) -> "Texts":
        """Those that the cache lacks are encoded first."""
        from reasoner.fusion.members.text import Texts
        from reasoner.models.sentences import names_of
        from reasoner.workspace.vector_cache import VectorCache

        texts = source.texts(self.graph)
        vectors = VectorCache(self.cache, source.encoder).vectors(texts, self.device, progress)
        return Texts(names_of(self.graph), texts, vectors)

    def alone(
        self,
        name: str,
        scorer: "Scorer",
        learned_from: str,
        key: str | None = None,
        fitted: "Normalisation | None" = None,
        scaling: "Scaling | None" = None,
    ) -> Predictor:
        """One model alone."""
        from reasoner.gpu.tensor import AtomicTensor
        from reasoner.models.scoring import Aligned

        aligned = Aligned(scorer, self.graph)
        self.notice_unknown(name, aligned, others=())
        if scaling and not scaling.facts and self.options.normalise == "fitted":
            _log.warning("The scores of %r are %s.", name, scaling)
        atoms = AtomicTensor(
            self.graph, self.estimator(name, aligned, fitted, scaling), built=self.built(key)
        )
        return Predictor(name, atoms, learned_from, key, aligned)

    def estimator(
        self, name: str, scorer: "Aligned", fitted: "Normalisation | None", scaling: "Scaling | None"
    ) -> "Estimator":
        from reasoner.fusion.scaled import Scaled
        from reasoner.models.normalisation import PAPER, Normalisation, Softmax

        if scaling and self.options.normalise == "fitted":
            return Scaled(name, scorer, self.graph, scaling, self.options.epsilon or 0)
        normalisation = PAPER if self.options.normalise == "paper" else fitted or Normalisation()
        if self.options.epsilon is not None:
            normalisation = replace(normalisation, epsilon=self.options.epsilon)
        return Softmax(name, scorer, self.graph, normalisation)

    def built(self, key: str | None) -> "Callable[[int, Ints], Rows | None] | None":
        """What gives the rows of a predictor that were built ahead."""
        from reasoner.workspace.tensors import BuiltTensor

        return BuiltTensor(self.tensors / key).rows if key else None

    def notice_unknown(self, name: str, scorer: "Aligned", others: Sequence[str]) -> None:
        """`others` are the predictors that stand in for the model."""
        if any(unseen := scorer.unseen(facts := self.graph.asserted())):
            learnable = any(scorer.unseen(facts.only(Split.TRAIN)))
            _log.warning(
                "The model %r has not seen %d of the entities and %d of the relations, %s for them. %s",
                name,
                *unseen,
                f"so only {' and '.join(others)} can predict" if others else "and predicts nothing",
                "Run `reasoner update` to cover them."
                if learnable
                else "The train split has no fact of theirs.",
            )
