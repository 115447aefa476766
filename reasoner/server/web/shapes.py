"""The JSON that commands print, as types, so that the OpenAPI schema describes it."""

from typing import Literal, NotRequired

from typing_extensions import TypedDict

from reasoner.logic.atoms import Step

Scalar = bool | int | float | str
Values = dict[str, Scalar | list[Scalar] | None]


class Evidence(TypedDict):
    """One reason to believe a fact."""

    source: Literal["fact", "model", "rule"]
    truth: float
    model: NotRequired[str]
    rule: NotRequired[str]
    path: NotRequired[list[Step]]


class Proof(TypedDict):
    """A tree of the formula's shape. `op` tells which of the optional keys a node has."""

    op: Literal["atom", "type", "equal", "compare", "derived", "and", "or", "not", "exists", "group"]
    truth: float
    variable: NotRequired[str]
    witness: NotRequired[str | None]
    entity: NotRequired[str]
    type: NotRequired[str]
    left: NotRequired[str]
    right: NotRequired[str]
    negated: NotRequired[bool]
    comparison: NotRequired[str]
    values: NotRequired[Values]
    count: NotRequired[int]
    head: NotRequired[str]
    relation: NotRequired[str]
    repeat: NotRequired[str]
    tail: NotRequired[str | None]
    evidence: NotRequired[list[Evidence]]
    rejected: NotRequired[bool]
    formula: NotRequired[str]
    children: list["Proof"]


class Answer(TypedDict):
    """It is `known` if the stored facts prove it, and otherwise predicted."""

    ids: list[str]
    names: list[str]
    score: float
    bounds: tuple[float, float]
    known: bool
    values: Values
    value_bounds: NotRequired[dict[str, tuple[float, float]]]
    settled: NotRequired[bool]
    threat: NotRequired[Step]
    proof: NotRequired[Proof]


class Answers(TypedDict):
    """They are `exact` if they are certainly the best. If not, `cuts` tells where the search was cut."""

    variables: list[str]
    columns: list[str]
    exact: bool
    more: bool
    answers: list[Answer]
    known_only: NotRequired[bool]
    cuts: NotRequired[list[str]]


class Prediction(TypedDict):
    """A fact that is not stored, with its probability."""

    head: str
    relation: str
    tail: str
    names: tuple[str, str, str]
    score: float
    evidence: list[Evidence]


class Predictions(TypedDict):
    model: str
    exact: bool
    predictions: list[Prediction]


class Verdict(TypedDict):
    """That a fact is true or is false, and when that was said, in ISO form."""

    head: str
    relation: str
    tail: str
    verdict: Literal["accepted", "rejected"]
    time: str


class Reviewed(TypedDict):
    verdicts: list[Verdict]
    unchanged: int
    overruled: int
    undo: bool
