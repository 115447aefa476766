"""Counting again the rules whose facts have changed."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from reasoner.graph import VISIBLE, Graph, Split
from reasoner.progress import OnProgress, Progress
from reasoner.rules.basis import Basis, outdated_without_basis
from reasoner.rules.grounding.edges import Edges
from reasoner.rules.io.storage import Saved
from reasoner.rules.measures import Measures
from reasoner.rules.rule import Rule
from reasoner.runtime import cores

_SHARED_EFFORT, _LEAST_EFFORT = 1_000_000_000, 100_000
"""Edges tried. Rules of several atoms share the first figure, and each has at least the second."""


def basis_for(saved: Saved, graph: Graph) -> Basis:
    """The one that a set has once it is counted on a graph."""
    return Basis.of(graph, saved.basis.split if saved.basis else Split.TRAIN if saved.history else VISIBLE)


def recounted(saved: Saved, graph: Graph, task: str, progress: OnProgress) -> tuple[Saved, int]:
    """The set with the graph's counts, and the number of rules that had to be counted. Weights stay."""
    now = basis_for(saved, graph)
    outdated = saved.basis.outdated_by(now) if saved.basis else outdated_without_basis(saved.seen, graph)
    if outdated is None:
        return saved, 0
    rules, done = list(saved.rules), 0
    stale = {place: rule for place, rule in enumerate(rules) if outdated(rule)}
    for counted in _counted(stale, graph, saved.model.types, now.split) if stale else ():
        for place, rule in counted.items():
            rules[place] = rule
        done += len(counted)
        progress(Progress(task, done / len(stale)))
    return saved._replace(rules=rules, basis=now), done


def _counted(
    rules: dict[int, Rule], graph: Graph, types: Sequence[str], split: Split
) -> Iterator[dict[int, Rule]]:
    """A head's rules at a time, on all cores."""
    from reasoner.rules.grounding.measuring import THOROUGH, USUAL, measure

    shared = _SHARED_EFFORT // max(1, sum(len(rule.clause.body) > 1 for rule in rules.values()))
    groups: dict[tuple[str, Split, int], dict[int, Rule]] = defaultdict(dict)
    for place, rule in rules.items():
        effort = USUAL if rule.reliability else min(THOROUGH, max(_LEAST_EFFORT, shared))
        effort = effort if len(rule.clause.body) > 1 else THOROUGH
        groups[rule.relation, VISIBLE if rule.weight is None else split, effort][place] = rule
    edges = {each: Edges(graph.up_to(each), types) for each in {key[1] for key in groups}}

    def count(key: tuple[str, Split, int]) -> dict[int, Rule]:
        found = measure([rule.clause for rule in groups[key].values()], edges[key[1]], key[2])
        return {
            place: _with(rule, each) for (place, rule), each in zip(groups[key].items(), found, strict=True)
        }

    with ThreadPoolExecutor(cores.count()) as pool:
        yield from pool.map(count, groups)


def _with(rule: Rule, measures: Measures) -> Rule:
    """Reliability can only fall, since these counts may include facts that a fusion was fitted on."""
    from reasoner.rules.reliability import reliability_of

    reliability = rule.reliability and min(rule.reliability, reliability_of(measures, tried=1))
    return replace(rule, measures=measures, reliability=reliability)
