"""A query with its options, as a client sends it and a replica is handed it."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from reasoner.logic.results.answers import Answers
from reasoner.pipelines.asking import one_hop
from reasoner.server.served import Served
from reasoner.server.workers import search_seconds

MOST_ANSWERS = 100_000
_FEW, _SHORT = 100, 1000  # Answers; and characters.


class Body(BaseModel):
    """A key that is misspelled is refused, and so is a value of another type."""

    model_config = ConfigDict(extra="forbid", strict=True, use_attribute_docstrings=True, allow_inf_nan=False)


class Question(Body):
    query: Annotated[str, Field(examples=["?x : borders(?x, Chad)"])]
    top: Annotated[int, Field(ge=0, le=MOST_ANSWERS)] = 10
    """How many answers to give. 0 gives all that are above zero, up to the maximum."""
    known: bool = False
    """Give only what the stored facts prove."""
    tnorm: Literal["product", "godel", "lukasiewicz"] = "product"
    use: str | None = None
    """The fusion, model or rule set that predicts, or "facts" for none."""
    min_score: Annotated[float | None, Field(ge=0, le=1)] = None
    """The least score. Aggregates and `order by` then admit predicted answers."""
    timeout: Annotated[float | None, Field(gt=0)] = None
    """Seconds, if fewer than the server's limit."""

    def asked(self, kg: Served) -> Answers:
        options = self.model_dump(include={"known", "tnorm", "use", "min_score"})
        return kg.ask(self.query, top=self.top or MOST_ANSWERS, timeout=search_seconds(), **options)


class Ask(Question):
    explain: bool = False
    """Give each answer's proof."""

    def answered(self, kg: Served) -> dict[str, Any]:
        return self.asked(kg).to_json(explain=self.explain)

    @property
    def is_one_hop(self) -> bool:
        """Whether it costs little more than one row of the default predictor."""
        is_plain = not (self.known or self.explain or self.use or self.timeout)
        return is_plain and 0 < self.top <= _FEW and len(self.query) <= _SHORT and bool(one_hop(self.query))
