"""LogiRE's golden rules: whether mining finds them, and whether predictions obey them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from reasoner.adapters.formats.options import ReadOptions
from reasoner.adapters.formats.reading import Reading
from reasoner.adapters.formats.tables.layouts.columns import Columns
from reasoner.adapters.formats.tables.plain import read_table
from reasoner.benchmark.rules.f1 import Triple
from reasoner.graph import Graph, GraphBuilder, Split
from reasoner.graph.paths import Link
from reasoner.rules import RuleSet
from reasoner.rules.clause import Clause, chain
from reasoner.rules.grounding.edges import Edges
from reasoner.rules.grounding.measuring import THOROUGH, measure
from reasoner.rules.notation import as_text

TOP = 20
_SUPPORT = 10


@dataclass(frozen=True)
class Golden:
    rules: int
    found: int
    """Those that are in the rule set, in any context."""
    firm: int
    """Those that hold in all documents without exception, with a support of 10 or more in train."""
    firm_in_top: int
    """Those of them among the first 20 rules of their head."""
    missed: Sequence[str]
    """The other firm ones."""


def read_golden(path: Path) -> list[Clause]:
    rows = read_table(
        path, Columns({"head": "", "body": ""}, required=2, positional=2), Reading(ReadOptions())
    )
    return [
        chain(head, tuple(Link(name.removeprefix("~"), name.startswith("~")) for name in body.split()))
        for _, (head, body) in rows
    ]


def find_golden(golden: Sequence[Clause], rules: RuleSet, graph: Graph) -> Golden:
    overall, train = (measure(golden, Edges(each), THOROUGH) for each in (graph, graph.only(Split.TRAIN)))
    firm = [
        clause
        for clause, everywhere, seen in zip(golden, overall, train, strict=True)
        if everywhere.support == everywhere.body_pairs and seen.support >= _SUPPORT
    ]

    def among(clause: Clause, limit: int | None) -> bool:
        own = [rule.clause for rule in rules if rule.relation == clause.head.predicate]
        return clause.body in (each.body for each in own[:limit])

    missed = [as_text(clause) for clause in firm if not among(clause, TOP)]
    return Golden(
        len(golden), sum(among(clause, None) for clause in golden), len(firm), len(firm) - len(missed), missed
    )


def consistency(golden: Sequence[Clause], facts: Iterable[Triple]) -> float:
    """Of the pairs for which a golden rule's body holds in these facts, the share whose head holds too."""
    builder = GraphBuilder()
    for fact in facts:
        builder.add_fact(*fact)
    counts = measure(golden, Edges(builder.build()), THOROUGH)
    return sum(each.support for each in counts) / max(sum(each.body_pairs for each in counts), 1)
