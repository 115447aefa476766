"""Answers and the parts of their proofs in words, with labels in place of identifiers."""

import re
from typing import assert_never

from reasoner.grammar import quote
from reasoner.grammar.printing import literal
from reasoner.graph import Graph
from reasoner.graph.properties import Value, as_text
from reasoner.logic.atoms import Evidence
from reasoner.logic.results.answers import Answer, Answers
from reasoner.logic.results.proofs import Proof


class Wording:
    def __init__(self, graph: Graph):
        self._graph = graph

    def entity(self, identifier: str | None) -> str:
        return self._graph.entities.labels.get(identifier or "", identifier or "")

    def relation(self, identifier: str | None) -> str:
        return self._graph.relations.labels.get(identifier or "", identifier or "")

    def fact(self, head: str | None, relation: str | None, tail: str | None) -> str:
        return f"{quote(self.relation(relation))}({quote(self.entity(head))}, {quote(self.entity(tail))})"

    def reason(self, reason: Evidence) -> str:
        return f"by {reason.rule or f'a path that {reason.model} followed'}"

    def threat(self, answer: Answer) -> str:
        """The prediction that counts against a known answer, with its truth, or "" if none does."""
        if not (fact := answer.threat):
            return ""
        return f"{self.fact(fact.head, fact.relation, fact.tail)} at {truth_text(fact.truth)}"

    def claim(self, proof: Proof) -> str:
        """One node of a proof, without its children."""
        match proof.op:
            case "atom":
                return self.fact(proof.head, proof.relation, proof.tail)
            case "type":
                return f"{quote(proof.relation or '')}({quote(self.entity(proof.head))})"
            case "equal":
                return f"{quote(self.entity(proof.head))} {proof.relation} {quote(self.entity(proof.tail))}"
            case "compare":
                seen = (
                    f"{key} is {'missing' if each is None else brief(each)}"
                    for key, each in proof.values.items()
                )
                return f"{proof.comparison} ({', '.join(seen)})"
            case "group":
                return f"from {proof.count:,} answer{'s' * (proof.count != 1)}"
            case "exists" if proof.witness is None:
                return f"no ?{proof.variable} fits; the nearest miss:"
            case "exists":
                return f"with ?{proof.variable} = {quote(self.entity(proof.witness))}"
            case "derived":
                ends = ", ".join(
                    quote(self.entity(each)) for each in (proof.head, proof.tail) if each is not None
                )
                return f"{quote(self.relation(proof.relation))}{proof.repeat}({ends})"
            case "and" | "or" | "not":
                return proof.formula or proof.op
            case _:
                assert_never(proof.op)


def spoken(name: str) -> str:
    """A relation's name as words: `ACTED_IN` and `actedIn` are both "acted in"."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])|_+", " ", name).strip()
    return words.lower() if words != name or name.isupper() else name


def as_verb(name: str) -> str:
    """The same, to stand between two entities in a sentence: `part_of` is "is part of"."""
    words = spoken(name)
    return f"is {words}" if re.fullmatch(r"(in|at|on|from) \w.*|\w*[^\Ws] of", words) else words


def status(answer: Answer) -> str:
    if not answer.settled:
        return "unsettled"
    if answer.known or answer.score:
        return "known" if answer.known else "predicted"
    return "rejected" if answer.proof.weakest_link().rejected else "no answer"


def verdict(answers: Answers) -> str:
    """The reply to a yes/no query. Only what is known, and scores at least a half, gets a plain yes."""
    if not answers:
        return "No." if answers.exact else "Undecided: the search found nothing for it."
    (answer,) = answers
    if not answer.settled:
        word = "Undecided"
    elif answer.known:
        word = "Yes" if answer.score >= 0.5 else "Doubtful"
    else:
        word = "Likely" if answer.score >= 0.5 else "Unlikely"
    return f"{word}: {truth_text(answer.score)}, {status(answer)}."


def title(answer: Answer) -> str:
    """Its names, or else its values."""
    return ", ".join(
        answer.names or (f"{key} = {text or 'nothing'}" for key, text in value_texts(answer).items())
    )


def value_texts(answer: Answer) -> dict[str, str]:
    """Its values as a table shows them. An estimate has one decimal, and its bounds if they differ."""
    texts = {key: value_text(value) for key, value in answer.values.items()}
    for key, bounds in answer.value_bounds.items():
        estimate, lower, upper = (f"{each:.1f}" for each in (answer.values[key], *bounds))
        texts[key] = estimate if lower == upper else f"{estimate} ({lower} to {upper})"
    return texts


def value_text(value: Value | None) -> str:
    """A float loses its last digits, which are those that sums get wrong."""
    if isinstance(value, list):
        return ", ".join(map(value_text, value))
    return repr(float(f"{value:.12g}")) if isinstance(value, float) else as_text(value)


def brief(value: Value, width: int = 80) -> str:
    """A value as a query would write it, cut short if it is long."""
    text = literal(value)
    return text if len(text) <= width else text[: width - 1] + "…"


def truth_text(truth: float) -> str:
    """Three decimals, without rounding a prediction up to certainty or down to nothing."""
    if 0 < truth < 0.0005:
        return f"{truth:.0e}"
    return f"{truth if truth == 1 else min(truth, 0.999):.3f}"
