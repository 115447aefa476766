"""A proof as nested lines of text, short enough to read."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from reasoner.logic.atoms import Evidence
from reasoner.logic.results.answers import Answer
from reasoner.logic.results.proofs import Proof
from reasoner.logic.results.wording import Wording, truth_text

Grounds = Literal["stored", "predicted", "rejected", "not stored", "in no steps", "not derived"]

_REASONS = 2  # For one fact. JSON has the rest.
_STEPS = 25  # At each end of a long derivation.


@dataclass(frozen=True)
class Line:
    """A part of a proof in words, with the parts that it rests on."""

    kind: Literal["claim", "reason", "omission"]
    """A reason is a rule, or a path that a network followed. An omission counts the steps left out."""
    text: str
    truth: float | None = None
    grounds: Grounds | None = None
    """What a fact's truth comes from."""
    predictors: tuple[str, ...] = ()
    children: tuple["Line", ...] = ()

    @property
    def basis(self) -> str:
        return f"predicted by {' and '.join(self.predictors)}" if self.predictors else self.grounds or ""

    def indented(self, depth: int = 0) -> Iterator[str]:
        truth = "" if self.truth is None else truth_text(self.truth)
        yield "  " * depth + "  ".join(filter(None, (self.text, truth, self.basis)))
        for child in self.children:
            yield from child.indented(depth + 1)


def outline(proof: Proof, wording: Wording) -> Line:
    cited = [each for each in proof.evidence if each.rule or each.path][:_REASONS]
    reasons = [_reason(each, wording) for each in cited]
    parts = [outline(each, wording) for each in shown_parts(proof)]
    if hidden := len(proof.children) - len(parts):
        parts.insert(_STEPS, Line("omission", f"… {hidden:,} more"))
    grounds = grounds_of(proof)
    names = predictors(proof.evidence) if grounds == "predicted" else ()
    return Line("claim", wording.claim(proof), proof.truth, grounds, names, (*reasons, *parts))


def shown_parts(proof: Proof) -> tuple[Proof, ...]:
    """Its children, but for the middle of a long derivation."""
    parts = proof.children
    return (*parts[:_STEPS], *parts[-_STEPS:]) if proof.op == "derived" and len(parts) > 2 * _STEPS else parts


def grounds_of(proof: Proof) -> Grounds | None:
    if proof.op == "derived" and not proof.children:
        return "in no steps" if proof.truth else "not derived"
    if proof.op != "atom":
        return None
    if proof.stored:
        return "rejected" if proof.rejected else "stored"
    return "predicted" if proof.evidence else "not stored"


def predictors(evidence: tuple[Evidence, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(each.model or "rules" for each in evidence))


def hindrance(answer: Answer, wording: Wording) -> str:
    """What holds an answer back, in a sentence."""
    if answer.score == 1:
        return "Nothing holds it back."
    weakest = answer.proof.weakest_link()
    against = "The strongest evidence against it" if answer.proof.negates(weakest) else "The weakest link"
    return f"{against}: {wording.claim(weakest)}, at {truth_text(weakest.truth)}."


def _reason(reason: Evidence, wording: Wording) -> Line:
    steps = (
        Line("claim", wording.fact(each.head, each.relation, each.tail), each.truth) for each in reason.path
    )
    return Line("reason", wording.reason(reason), children=tuple(steps))
