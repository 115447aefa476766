"""Browsing a saved rule set, with the counts that it was saved with."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter
from threading import Condition

from cachetools import LRUCache, cached

from reasoner.errors import InputError
from reasoner.graph import Graph
from reasoner.graph.vocabulary import folded
from reasoner.logic.results.scores import ScoredFact
from reasoner.logic.results.wording import Wording
from reasoner.pipelines.exploring.schema import Named
from reasoner.pipelines.inspecting.checking import breaking
from reasoner.pipelines.judging.scoring import numbered, score
from reasoner.progress import silent
from reasoner.rules import notation
from reasoner.rules.grounding.edges import Edges
from reasoner.rules.io.storage import Saved, by_relation
from reasoner.rules.recounting import basis_for
from reasoner.rules.rule import Rule
from reasoner.rules.ruleset import Order, RuleSet, from_saved
from reasoner.workspace.artifacts import RULE_SET
from reasoner.workspace.artifacts.base import Artifact
from reasoner.workspace.snapshot import Snapshot

_SAMPLED, _SHOWN = 40, 8


@dataclass(frozen=True)
class RuleFilter:
    relation: str | None = None
    """Of the head."""
    text: str = ""
    """A part of the name of any of a rule's relations, types or entities."""
    min_confidence: float = 0.0
    min_support: int = 0


@dataclass(frozen=True)
class RuleSummary:
    id: str
    """The rule as it is written with identifiers."""
    rule: str
    """The same with labels."""
    words: str
    relation: str
    weight: float | None
    support: int
    body_pairs: int
    confidence: float
    pca_confidence: float
    head_coverage: float
    exact: bool
    """False if the counts are estimates."""


@dataclass(frozen=True)
class RuleList:
    name: str
    """Of the rule set."""
    count: int
    """How many of its rules pass the filter."""
    outdated: bool
    """Whether the facts have changed since the rules were counted. `reasoner update` counts them again."""
    rules: Sequence[RuleSummary]


@dataclass(frozen=True)
class Instance:
    """A fact that a rule concludes, with the default predictor's score."""

    head: Named
    relation: Named
    tail: Named
    score: float


@dataclass(frozen=True)
class RuleDetail(RuleSummary):
    query: str
    """One whose answers are what the rule concludes."""
    examples: Sequence[Instance]
    """Conclusions that are stored."""
    counter_examples: Sequence[Instance]
    """Of a sample of the conclusions that are not, the least likely."""
    predictions: Sequence[Instance]
    """Of the same sample, the likeliest that break no constraint."""


def list_rules(
    snapshot: Snapshot, name: str | None, wanted: RuleFilter, order: Order, part: slice
) -> RuleList:
    artifact, graph = snapshot.artifacts.find(RULE_SET, name), snapshot.visible
    relation = graph.relations.ids[graph.relations.find(wanted.relation)] if wanted.relation else None
    found = _sorted(artifact, order).filter(
        _mentioning(folded(wanted.text), graph),
        relation=relation,
        min_support=wanted.min_support,
        min_confidence=wanted.min_confidence,
    )
    basis = artifact.contents.basis
    outdated = basis is not None and basis != basis_for(artifact.contents, graph)
    return RuleList(artifact.name, len(found), outdated, [_summary(rule, graph) for rule in found[part]])


def inspect_rule(snapshot: Snapshot, name: str | None, text: str) -> RuleDetail:
    """Its instances are those of the present facts."""
    artifact, graph, clause = snapshot.artifacts.find(RULE_SET, name), snapshot.visible, notation.parse(text)
    own = by_relation(artifact.contents.rules)(clause.head.predicate)
    matching = (each for each in own if each.clause == clause or notation.as_text(each.clause) == text)
    if (rule := next(matching, None)) is None:
        raise InputError(f"the rule set {artifact.name!r} has no such rule")
    rule = replace(rule, _edges=_edges(graph, artifact.contents.model.types))

    def scored(pairs: list[tuple[str, str]]) -> Sequence[ScoredFact]:
        triples = [(head, rule.relation, tail) for head, tail in pairs if rule.relation in graph.relations]
        return score(snapshot, triples, None, False, silent)

    missing = sorted(scored(rule.counter_examples(_SAMPLED)), key=attrgetter("score"))
    barred = breaking(snapshot)(*numbered([(e.head, e.relation, e.tail) for e in missing], graph).T)
    likely = [each for each, is_barred in zip(missing, barred, strict=True) if each.score and not is_barred]
    groups = scored(rule.examples(_SHOWN)), missing[:_SHOWN], likely[::-1][:_SHOWN]
    examples, against, predictions = ([*map(_instance, group)] for group in groups)
    return RuleDetail(
        **vars(_summary(rule, graph)),
        query=rule.query(),
        examples=examples,
        counter_examples=against,
        predictions=predictions,
    )


@cached(LRUCache(2), condition=Condition())
def _sorted(artifact: Artifact[Saved], order: Order) -> RuleSet:
    return from_saved(artifact.contents, None).sorted(order)


@cached(LRUCache(1), condition=Condition())
def _edges(graph: Graph, types: tuple[str, ...]) -> Edges:
    return Edges(graph, types)


def _mentioning(text: str, graph: Graph) -> Callable[[Rule], bool]:
    if not text:
        return lambda _: True
    vocabularies = graph.relations, graph.types, graph.entities
    spellings = {text, text.replace(" ", "_")}
    named = {names.ids[at] for names in vocabularies for each in spellings for at in names.containing(each)}
    return lambda rule: any(
        atom.predicate in named or not named.isdisjoint(atom.terms)
        for atom in (rule.clause.head, *rule.clause.atoms)
    )


def _summary(rule: Rule, graph: Graph) -> RuleSummary:
    texts = notation.as_text(rule.clause), notation.as_text(rule.clause, graph)
    counts = rule.support, rule.measures.body_pairs
    shares = rule.confidence, rule.pca_confidence, rule.head_coverage
    words = notation.in_words(rule.clause, Wording(graph))
    return RuleSummary(*texts, words, rule.relation, rule.weight, *counts, *shares, rule.measures.exact)


def _instance(fact: ScoredFact) -> Instance:
    head, relation, tail = map(Named, (fact.head, fact.relation, fact.tail), fact.names)
    return Instance(head, relation, tail, fact.score)
