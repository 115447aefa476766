"""Asking queries."""

from reasoner.api.base import Opened, restartable
from reasoner.errors import ReasonerError
from reasoner.logic.execution.budget import Budget
from reasoner.logic.results.answers import Answer, Answers
from reasoner.logic.tnorms import TNorm
from reasoner.workspace.predictors import PredictorOptions

TIMEOUT = 60.0


class Querying(Opened):
    @restartable
    def ask(
        self,
        query: str,
        *,
        top: int = 10,
        known: bool = False,
        tnorm: str = "product",
        use: str | None = None,
        timeout: float = TIMEOUT,
        sources: int | None = None,
        normalise: str = "fitted",
        epsilon: float | None = None,
        negation_scale: float | None = None,
    ) -> Answers:
        """Answer a query from the train and valid splits, and from what is predicted beyond them.

        Args:
            query: Such as `?x : directed(?x, ?m) and not genre(?m, Horror)`.
            top: How many answers to give; 0 gives all that are above zero.
            known: Give only what holds classically on the stored facts, each with score 1.
            tnorm: product, godel or lukasiewicz.
            use: A fusion, a model, a rule set or "facts". By default the newest fusion or model.
            timeout: Seconds of search, after which the best answers so far are given.
            sources: How many entities a hop follows predictions from: by default 16, or 6 for a fusion.
            normalise: "fitted", or "paper" for the SpherE paper's Eq. 11 and 12.
            epsilon: Predictions below this count as 0.
            negation_scale: `not x` is 1 − min(1, this × x).
        """
        from reasoner.pipelines.asking import ask, ask_known

        if top < 0:
            raise ReasonerError(f"top must be 0 or more, not {top}")
        options, norm = PredictorOptions(use, normalise, epsilon, negation_scale), TNorm.parse(tnorm)
        snapshot, budget = self._snapshots.take(), Budget(sources, seconds=timeout)
        if known:
            return ask_known(snapshot, query, top, norm, budget)
        return ask(snapshot, query, options, top, norm, budget)

    @restartable
    def why_not(self, query: str, *entities: str, tnorm: str = "product", use: str | None = None) -> Answer:
        """Score and prove named entities, one for each answer variable, however low they rank.

        `answer.proof.weakest_link()` is the fact that holds them back.
        """
        from reasoner.pipelines.asking import why_not

        return why_not(
            self._snapshots.take(), query, entities, use, TNorm.parse(tnorm), Budget(seconds=TIMEOUT)
        )

    @restartable
    def warm_up(self, use: str | None = None) -> str:
        """Open a model or rule set now, so that the first query need not, and give its name."""
        return self._snapshots.take().predictor(PredictorOptions(use)).name

    def plan(self, query: str) -> str:
        """The order in which a query's variables would be eliminated, as an indented outline."""
        from reasoner.pipelines.asking import plan

        return plan(self._snapshots.take(), query)

    def define(self, name: str, query: str) -> None:
        """Name a query of one or two answer variables, for later ones to use as a predicate."""
        self._snapshots.define(name, query)
