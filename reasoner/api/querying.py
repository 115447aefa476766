"""Asking queries."""

from reasoner.api.base import Opened, restartable
from reasoner.errors import ReasonerError
from reasoner.logic.budget import Budget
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
        min_score: float | None = None,
    ) -> Answers:
        """Answer a query from the train and valid splits, and from what is predicted beyond them.

        Args:
            query: Such as `?x : directed(?x, ?m) and not genre(?m, Horror)`.
            top: How many answers to give; 0 gives all that are above zero.
            known: Give only what holds classically on the stored facts, each with score 1.
            tnorm: product, godel or lukasiewicz.
            use: The predictor: a model, a rule set, a fusion, or "facts" to predict nothing. By default
                it is the one that `info` names.
            timeout: Seconds of search, after which the best answers so far are given.
            sources: The beam width: how many entities a hop follows predictions from. By default it is
                16, or 6 for a fusion.
            normalise: "fitted"; "paper" for the SpherE paper's Eq. 11 and 12; or "softmax" for those, tuned.
            epsilon: Predictions below this count as 0.
            negation_scale: `not x` is 1 − min(1, this × x).
            min_score: Leave out the answers that score less. A query with an aggregate, `having` or
                `order by` uses known answers only, unless this admits predicted ones from that score up.

        Returns:
            `Answers`, best first. Each has its names, values, score and proof, and tells if it is known.
            Their `more` tells whether `top` left any out.

        Example:
            >>> answers = kg.ask("?x : borders(Portugal, ?x)", top=2)
            >>> answers[0].names, answers[0].score, answers[0].known
            (('Spain',), 1.0, True)
            >>> answers[1].known  # The likeliest of the predicted answers.
            False
            >>> kg.ask("count(?x) as neighbours : borders(Portugal, ?x)")[0].values
            {'neighbours': 1}
        """
        from reasoner.pipelines.asking import ask, ask_known

        if top < 0:
            raise ReasonerError(f"top must be 0 or more, not {top}")
        if min_score is not None and not 0 <= min_score <= 1:
            raise ReasonerError(f"the least score must be from 0 to 1, not {min_score}")
        options, norm = PredictorOptions(use, normalise, epsilon, negation_scale), TNorm.parse(tnorm)
        snapshot, budget = self._snapshots.take(), Budget(sources, seconds=timeout)
        if known:
            return ask_known(snapshot, query, top, budget)
        return ask(snapshot, query, options, top, norm, budget, min_score)

    @restartable
    def why_not(
        self,
        query: str,
        *entities: str,
        tnorm: str = "product",
        use: str | None = None,
        timeout: float = TIMEOUT,
    ) -> Answer:
        """Score and prove an answer of your choice, however low it ranks.

        Args:
            query: A query, as in `ask`; and so for `tnorm`, `use` and `timeout`.
            entities: An identifier or a label for each variable that stands alone in the query's head.

        Returns:
            The `Answer` for those entities. Its `proof.weakest_link()` is what holds it back.

        Example:
            >>> answer = kg.why_not("?x : borders(Ireland, ?c) and capital_of(?x, ?c)", "Paris", use="facts")
            >>> link = answer.proof.weakest_link()
            >>> answer.score, link.relation, link.tail
            (0.0, 'capital_of', 'country/GB')
        """
        from reasoner.pipelines.asking import why_not

        return why_not(
            self._snapshots.take(), query, entities, use, TNorm.parse(tnorm), Budget(seconds=timeout)
        )

    @restartable
    def warm_up(self, use: str | None = None) -> str:
        """Open a predictor now, so that the first query need not. `use` selects it, as in `ask`.

        Returns:
            The predictor's name.

        Example:
            >>> kg.warm_up()
            'fusion'
        """
        return self._snapshots.take().predictor(PredictorOptions(use)).name

    @restartable
    def similar(self, text: str, *, top: int = 10) -> dict[str, float]:
        """Find entities by meaning, with the sentence vectors that `fuse(text=...)` has made.

        Args:
            text: Any words, such as "a landlocked country in the Andes".
            top: How many to give; 0 gives all.

        Returns:
            The identifiers of the entities whose text is most like it, best first, each with its cosine.

        Example:
            >>> _ = kg.fuse(text="name", minutes=0.01)
            >>> [kg.graph.entities.labels[each] for each in kg.similar("Deutschland", top=1)]
            ['Germany']
        """
        from reasoner.pipelines.exploring.finding import similar

        if top < 0:
            raise ReasonerError(f"top must be 0 or more, not {top}")
        return similar(self._snapshots.take(), text, top)

    def plan(self, query: str, *, timeout: float = TIMEOUT) -> str:
        """Show how a query would be evaluated, without running it.

        Each answer variable has its own plan. After `timeout` seconds, no further one is made.

        Returns:
            An indented outline of the order in which its variables would be eliminated.

        Example:
            >>> print(kg.plan("?x : borders(Ireland, ?c) and capital_of(?x, ?c)"))
            for each ?x:
              project ?c through capital_of(?x, ?c), from
                borders("country/IE", ?c)
        """
        from reasoner.pipelines.asking import plan

        return plan(self._snapshots.take(), query, Budget(seconds=timeout))
