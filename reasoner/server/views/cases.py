"""What there is to review, in one form: predictions, doubted facts and violations."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from reasoner.graph import Graph
from reasoner.logic.constraints.checks import Checked
from reasoner.logic.results.outline import outline
from reasoner.logic.results.predictions import Prediction, Predictions
from reasoner.logic.results.proofs import Proof
from reasoner.logic.results.wording import truth_text
from reasoner.pipelines.exploring.entities import neighbours, way_of
from reasoner.pipelines.exploring.schema import Named
from reasoner.server.views.explanations import Explanation, PlainWording, explained, proof_diagram
from reasoner.workspace.snapshot import Snapshot

_RELATED, _MOST_FACTS = 3, 20


@dataclass(frozen=True)
class NamedFact:
    head: Named
    relation: Named
    tail: Named
    words: str
    stored: bool

    @classmethod
    def of(cls, atom: Proof, wording: PlainWording, stored: bool) -> "NamedFact":
        head, relation, tail = str(atom.head), str(atom.relation), str(atom.tail)
        names = wording.entity(head), wording.relation(relation), wording.entity(tail)
        return cls(
            Named(head, names[0]),
            Named(relation, names[1]),
            Named(tail, names[2]),
            wording.claim(atom),
            stored,
        )


@dataclass(frozen=True)
class Case:
    """Some facts to give verdicts on, and the evidence."""

    facts: Sequence[NamedFact]
    explanation: Explanation
    constraint: str | None = None
    """The one that the facts break, if this is a violation."""
    related: Sequence[str] = ()
    """Some stored facts of the same relation that share an end with the fact, in words."""


@dataclass(frozen=True)
class Cases:
    cases: Sequence[Case]
    notes: Sequence[str]
    """What the list leaves out."""


def predicted(found: Predictions, graph: Graph) -> Cases:
    cases = [
        _of_fact(each, graph, "predicted", "The graph lacks this fact. Its probability is") for each in found
    ]
    return Cases(
        cases,
        ["The search took the most promising entities first, and did not reach them all."]
        * (not found.exact),
    )


def doubted(fact: Prediction, graph: Graph) -> Case:
    case = _of_fact(fact, graph, "doubted", "This fact is stored. Predictors that never saw it give it")
    view = case.explanation
    links = [
        replace(each, kind="doubted") if each.kind == "predicted" else each for each in view.diagram.links
    ]
    line, diagram = replace(view.outline, grounds="stored", predictors=()), replace(view.diagram, links=links)
    return replace(case, explanation=replace(view, outline=line, diagram=diagram))


def unjudged(cases: Sequence[Case], snapshot: Snapshot) -> list[Case]:
    judged = snapshot.verdicts.standing
    return [
        case for case in cases if not any((f.head.id, f.relation.id, f.tail.id) in judged for f in case.facts)
    ]


def violations(checked: Checked, graph: Graph) -> Cases:
    wording, cases, notes = PlainWording(graph), list[Case](), list[str]()
    for outcome in checked.constraints:
        for answer in outcome.violations:
            atoms = (each for each in answer.proof.leaves() if each.op == "atom" and not each.rejected)
            facts = list(dict.fromkeys(NamedFact.of(each, wording, each.stored) for each in atoms))
            summary = f"The constraint {outcome.name} forbids this: {outcome.query}"
            view = replace(explained(answer, graph), status="violation", summary=summary)
            cases.append(Case(facts[:_MOST_FACTS], view, outcome.name))
        if outcome.error:
            notes.append(f"{outcome.name} could not be checked to its end: {outcome.error}.")
        elif outcome.count > len(outcome.violations):
            notes.append(f"{outcome.name} has {outcome.count:,} violations, of which these are the first.")
        elif not outcome.count:
            notes.append(f"{outcome.name} holds.")
    return Cases(cases, notes)


def _of_fact(fact: Prediction, graph: Graph, status: str, summary: str) -> Case:
    wording, proof = PlainWording(graph), fact.proof
    named = NamedFact.of(proof, wording, stored=status == "doubted")
    views = outline(proof, wording), proof_diagram(proof, wording, (fact.head, fact.tail))
    view = Explanation(named.words, fact.score, status, f"{summary} {truth_text(fact.score)}.", *views)
    return Case(
        [named], view, related=[each for each in _related(fact, graph, wording) if each != named.words]
    )


def _related(fact: Prediction, graph: Graph, wording: PlainWording) -> Iterator[str]:
    if fact.head in graph.entities and fact.tail in graph.entities and fact.relation in graph.relations:
        relation, (head, tail) = (
            graph.relations.index(fact.relation),
            map(graph.entities.index, (fact.head, fact.tail)),
        )
        for each in neighbours(graph, head, way_of(relation, "out"), slice(_RELATED)).neighbours:
            yield wording.fact(fact.head, fact.relation, each.id)
        for each in neighbours(graph, tail, way_of(relation, "in"), slice(_RELATED)).neighbours:
            yield wording.fact(each.id, fact.relation, fact.tail)
