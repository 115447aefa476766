"""`rules`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from reasoner.cli.options import AsJson, WorkspacePath, opened
from reasoner.cli.output import say, say_json, say_lines, showing_progress, table, terminal
from reasoner.errors import ReasonerError

if TYPE_CHECKING:
    from rich.table import Table

    from reasoner.api import Reasoner
    from reasoner.graph import Graph
    from reasoner.rules import Rule, RuleSet

commands = typer.Typer()

MinSupport = Annotated[int, typer.Option(min=0, help="The fewest pairs for which body and head hold.")]
MinConfidence = Annotated[float, typer.Option(min=0, max=1, help="The least support / body pairs.")]
_FORMATS = ("table", "json", "anyburl", "amie")
_SHOWN = 20


@commands.command()
def rules(
    relation: Annotated[str | None, typer.Option(help="Only the rules for this head.")] = None,
    format: Annotated[
        str, typer.Option(metavar="|".join(_FORMATS), help="All but table print every rule.")
    ] = "table",
    name: Annotated[
        str | None, typer.Option("--use", "--name", help="The rule set. Default: the newest.")
    ] = None,
    top: Annotated[
        int | None, typer.Option(min=0, help=f"How many; 0 for all. In a table, {_SHOWN}.")
    ] = None,
    sort: Annotated[str | None, typer.Option(help="merit, weight, confidence, support and so on.")] = None,
    min_support: MinSupport = 0,
    min_confidence: MinConfidence = 0.0,
    examples: Annotated[bool, typer.Option("--examples", help="Show examples and counter-examples.")] = False,
    heat_map: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw --relation's rules by context.")
    ] = None,
    add: Annotated[
        list[str] | None, typer.Option(metavar="RULE", help="Add a rule of your own first.")
    ] = None,
    read: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Make the set from a rule file first.")
    ] = None,
    encoding: Annotated[str, typer.Option(help="The encoding of --read.")] = "utf-8",
    rescore: Annotated[
        bool, typer.Option("--rescore", help="Measure the rules shown on today's facts.")
    ] = False,
    as_json: AsJson = False,
    workspace: WorkspacePath = None,
) -> None:
    """Show, export, import and add rules."""
    format = "json" if as_json else format.lower()
    if format not in _FORMATS:
        raise ReasonerError(f"{format!r} is not a format: use {', '.join(_FORMATS)}")
    with opened(workspace) as kg:
        found, graph = _changed(kg, name, read, encoding, add) if read or add else kg.rules(name), kg.graph
    found = found.filter(relation=relation, min_support=min_support, min_confidence=min_confidence)
    if heat_map is not None:
        _draw(found, relation, heat_map)
        return
    found = found.sorted(sort) if sort else found
    shown = found[: (_SHOWN if top is None and format == "table" else top) or None]
    shown = shown.rescore(graph) if rescore else shown
    if format == "json":
        say_json([rule.to_json() | (_instances(rule) if examples else {}) for rule in shown])
    elif format == "table":
        terminal().print(rule_table(shown, graph if examples else None))
        estimates = (
            " ~ marks an estimate, which --rescore counts."
            if any(not r.measures.exact for r in shown)
            else ""
        )
        say(f"\n{len(shown):,} of {len(found):,} rules.{estimates}")
    else:
        say_lines(shown.lines(format))


def rule_table(found: "RuleSet", graph: "Graph | None" = None) -> "Table":
    """With a graph, each rule is followed by examples and counter-examples, by their names in it."""

    def row(rule: "Rule") -> list[str]:
        text, about = str(rule), "" if rule.measures.exact else "~"
        for kind, pairs in _instances(rule).items() if graph else ():
            if graph and pairs:
                names = (" → ".join(graph.entities.labels.get(end, end) for end in pair) for pair in pairs)
                text += f"\n  {kind.replace('_', '-')}: {'; '.join(names)}"
        shares = (f"{share:.2f}" for share in (rule.head_coverage, rule.confidence, rule.pca_confidence))
        weight = "" if rule.weight is None else f"{rule.weight:.2f}"
        return [
            text,
            weight,
            f"{rule.samples:,}",
            f"{about}{rule.groundings:,}",
            f"{about}{rule.support:,}",
            *shares,
            "" if rule.lift is None else f"{rule.lift:,.{int(rule.lift < 10)}f}",
        ]

    headers = ["Rule", "Weight", "Drawn", "Paths", "Support", "Cover", "Conf", "PCA", "Lift"]
    return table(headers, map(row, found), numeric=range(1, len(headers)))


def _instances(rule: "Rule") -> dict[str, list[tuple[str, str]]]:
    return {"examples": rule.examples(), "counter_examples": rule.counter_examples()}


def _changed(
    kg: "Reasoner", name: str | None, path: Path | None, encoding: str, texts: list[str] | None
) -> "RuleSet":
    """A file makes a set, by default named after it. Rules are added to that, or to a saved or a new set."""
    from reasoner.rules import RuleSet

    saved = kg.rule_sets()
    name = name or (path.stem if path else saved[-1] if saved else "rules")
    if path and name in saved:
        raise ReasonerError(f"there is a rule set named {name!r} already: give the new one a --name")
    if path:
        found = RuleSet.load(path, kg.graph, encoding=encoding)
    else:
        found = kg.rules(name) if name in saved else RuleSet().rescore(kg.graph)
    found = found.add(*texts or ())
    with showing_progress() as progress:
        kg.save_rules(found, name, progress=progress)
    return found


def _draw(found: "RuleSet", relation: str | None, path: Path) -> None:
    if relation is None:
        raise ReasonerError("a heat map shows the rules of one --relation")
    from reasoner.plotting.canvas import save

    save(found.heat_map(relation), path)
    say(f"Wrote {path}")
