"""A proof for someone who knows the domain, and not the query language."""

from collections.abc import Collection
from dataclasses import dataclass

from reasoner.errors import InputError
from reasoner.graph import Graph
from reasoner.logic.atoms import Evidence
from reasoner.logic.results.answers import Answer
from reasoner.logic.results.outline import Line, hindrance, outline
from reasoner.logic.results.proofs import Proof
from reasoner.logic.results.wording import Wording, as_verb, spoken, status, title
from reasoner.plotting.diagrams import Diagram, Link, Node, Sketch
from reasoner.plotting.proof_facts import drawn_facts
from reasoner.rules import notation

_MOST_FACTS, _ROOM = 30, 640
_CONNECTIVES = {"and": "All of these hold", "or": "One of these holds", "not": "This does not hold"}


@dataclass(frozen=True)
class Explanation:
    """Why an answer or a fact has its score."""

    title: str
    score: float
    status: str
    summary: str
    outline: Line
    diagram: Diagram
    """It is empty if the proof has no facts, or too many to draw."""


class PlainWording(Wording):
    def fact(self, head: str | None, relation: str | None, tail: str | None) -> str:
        return f"{self.entity(head)} {as_verb(self.relation(relation))} {self.entity(tail)}"

    def claim(self, proof: Proof) -> str:
        if proof.op == "type":
            return f"{self.entity(proof.head)} has the type {proof.relation}"
        return proof.formula or _CONNECTIVES.get(proof.op) or super().claim(proof)

    def reason(self, reason: Evidence) -> str:
        if reason.rule is None:
            return f"The network {reason.model} followed this path."
        try:
            return f"Rule: {notation.in_words(notation.parse(reason.rule), self)}"
        except InputError:  # Its entities share a label, which makes the text unlike the rule.
            return f"Rule: {reason.rule}"


def explained(answer: Answer, graph: Graph) -> Explanation:
    wording = PlainWording(graph)
    views = outline(answer.proof, wording), proof_diagram(answer.proof, wording, answer.ids)
    return Explanation(
        title(answer) or "Proof", answer.score, status(answer), hindrance(answer, wording), *views
    )


def proof_diagram(proof: Proof, wording: Wording, answers: Collection[str]) -> Diagram:
    if len(facts := drawn_facts(proof)) > _MOST_FACTS:
        return Diagram()
    sketch = Sketch()
    for fact, kind in facts.items():
        head, tail = (
            sketch.place(
                end, Node(name=wording.entity(end), kind="focus" if end in answers else "entity", entity=end)
            )
            for end in (fact.head, fact.tail)
        )
        if kind == "a rule's path":
            kind = "stored" if fact.truth == 1 else kind
        name = spoken(wording.relation(fact.relation))
        sketch.links.append(
            Link(
                name=f"not {name}" if kind == "negated" else name, kind=kind, sources=(head,), targets=(tail,)
            )
        )
    return sketch.laid_out(_ROOM)
