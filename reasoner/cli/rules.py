"""`mine`, `rules` and `bench rules`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from reasoner.cli.options import AsJson, Fuse, Seed, WorkspacePath, listed, opened
from reasoner.cli.output import say, say_json, showing_progress, table, terminal
from reasoner.errors import ReasonerError

if TYPE_CHECKING:
    from rich.table import Table

    from reasoner.api import Reasoner
    from reasoner.benchmark.rules import RuleReport
    from reasoner.graph import Graph
    from reasoner.rules import Rule, RuleSet

commands = typer.Typer()
bench_commands = typer.Typer()

MinSupport = Annotated[int, typer.Option(min=0, help="The fewest pairs for which body and head hold.")]
MinConfidence = Annotated[float, typer.Option(min=0, max=1, help="The least support / body pairs.")]
_FORMATS = ("table", "json", "anyburl", "amie")
_SHOWN = 20


@commands.command()
def mine(
    relation: Annotated[
        list[str] | None, typer.Option(help="A head to mine for; may be repeated. Default: all.")
    ] = None,
    using: Annotated[
        list[str] | None, typer.Option(help="A relation for bodies; may be repeated. Default: all.")
    ] = None,
    max_length: Annotated[int, typer.Option(help="The most relations in a body, up to 5.")] = 3,
    min_support: MinSupport = 2,
    min_confidence: MinConfidence = 0.0,
    minutes: Annotated[float | None, typer.Option(help="The most time to take. Default: 5.")] = None,
    rounds: Annotated[int | None, typer.Option(help="Rounds to run; with a seed, a run repeats.")] = None,
    seed: Seed = 0,
    name: Annotated[str, typer.Option(help="What to save the rules as.")] = "rules",
    types: Annotated[
        str | None, typer.Option(metavar="A,B", help="Context types, in order; '' ignores types.")
    ] = None,
    constants: Annotated[bool, typer.Option(help="Also mine rules with a constant.")] = True,
    recipe: Annotated[
        str, typer.Option(metavar="fast|paper", help="Our settings, or the published.")
    ] = "fast",
    search: Annotated[
        str, typer.Option(metavar="paths|generator|exhaustive", help="What proposes bodies.")
    ] = "paths",
    features: Annotated[
        str, typer.Option(metavar="truth|log-counts|counts", help="What paths add.")
    ] = "log-counts",
    hide: Annotated[float, typer.Option(help="Fit weights to recover this share of hidden facts.")] = 0.0,
    memory: Annotated[float, typer.Option(help="Gigabytes of groundings to hold at once.")] = 2.0,
    use: Annotated[
        str | None, typer.Option(metavar="MODEL", help="Also follow a model's predictions.")
    ] = None,
    fuse: Fuse = True,
    as_json: AsJson = False,
    workspace: WorkspacePath = None,
) -> None:
    """Mine weighted rules from the train split. Ctrl-C keeps those found so far."""
    with opened(workspace) as kg, showing_progress() as progress:
        found = kg.mine(
            relation=relation,
            using=using,
            max_length=max_length,
            min_support=min_support,
            min_confidence=min_confidence,
            minutes=minutes,
            rounds=rounds,
            seed=seed,
            name=name,
            types=None if types is None else listed(types, str),
            constants=constants,
            recipe=recipe,
            search=search,
            features=features,
            hide=hide,
            memory=memory,
            use=use,
            fuse=fuse,
            progress=progress,
        )
    if as_json:
        say_json({"name": name, "rules": len(found), "rounds": [vars(each) for each in found.history]})
    elif found:
        terminal().print(rule_table(found[:10]))
        say(f"\nSaved {len(found):,} rules as {name}. `reasoner rules` shows more.")
    else:
        say("No rules were found.")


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
        found, graph = _changed(kg, name, read, add) if read or add else kg.rules(name), kg.graph
    found = found.filter(relation=relation, min_support=min_support, min_confidence=min_confidence)
    if heat_map is not None:
        _draw(found, relation, heat_map)
        return
    found = found.sorted(sort) if sort else found
    shown = found[: (_SHOWN if top is None and format == "table" else top) or None]
    shown = shown.rescore(graph) if rescore else shown
    if format == "json":
        say_json([rule.as_dict() | (_instances(rule) if examples else {}) for rule in shown])
    elif format == "table":
        terminal().print(rule_table(shown, graph if examples else None))
        estimates = (
            " ~ marks an estimate, which --rescore counts."
            if any(not r.measures.exact for r in shown)
            else ""
        )
        say(f"\n{len(shown):,} of {len(found):,} rules.{estimates}")
    else:
        terminal().file.writelines(f"{line}\n" for line in shown.lines(format))


@bench_commands.command("rules")
def bench_rules(
    folder: Annotated[
        Path, typer.Argument(help="DWIE's annotations, split, golden rules and ATLOP's facts.")
    ],
    variants: Annotated[str, typer.Option(help="Such as default,paper,no-contexts; or all.")] = "default",
    protocols: Annotated[str, typer.Option(help="One or both.")] = "completion,refinement",
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Complete DWIE's documents, and refine a text model's facts, with mined rules."""
    with opened(None) as kg, showing_progress() as progress:
        chosen, run = listed(variants, str.lower), listed(protocols, str.lower)
        report = kg.bench_rules(folder, variants=chosen, protocols=run, seed=seed, progress=progress)
    if as_json:
        say_json(report.to_json())
    else:
        _show(report)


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
        ]

    headers = ["Rule", "Weight", "Drawn", "Paths", "Support", "Cover", "Conf", "PCA"]
    return table(headers, map(row, found), numeric=range(1, len(headers)))


def _instances(rule: "Rule") -> dict[str, list[tuple[str, str]]]:
    return {"examples": rule.examples(), "counter_examples": rule.counter_examples()}


def _changed(kg: "Reasoner", name: str | None, path: Path | None, texts: list[str] | None) -> "RuleSet":
    """A file makes a set, by default named after it. Rules are added to that, or to a saved or a new set."""
    from reasoner.rules import RuleSet

    saved = kg.rule_sets()
    name = name or (path.stem if path else saved[-1] if saved else "rules")
    if path and name in saved:
        raise ReasonerError(f"there is a rule set named {name!r} already: give the new one a --name")
    found = (
        RuleSet.load(path, kg.graph)
        if path
        else kg.rules(name)
        if name in saved
        else RuleSet().rescore(kg.graph)
    )
    found = found.add(*texts or ())
    kg.save_rules(found, name)
    return found


def _draw(found: "RuleSet", relation: str | None, path: Path) -> None:
    if relation is None:
        raise ReasonerError("a heat map shows the rules of one --relation")
    figure = found.heat_map(relation)
    if path.suffix[1:].lower() not in figure.canvas.get_supported_filetypes():
        raise ReasonerError(f"{path} should end in .png, .svg or .pdf")
    figure.savefig(path)
    say(f"Wrote {path}")


def _show(report: "RuleReport") -> None:
    rows = []
    for each in report.results:
        golden, outcome = each.golden, each.outcome
        rows.append(
            [
                f"{each.protocol}, {each.variant}",
                f"{outcome.f1.micro:.3f}",
                f"{outcome.f1.macro:.3f}",
                f"{outcome.consistency_before:.3f} → {outcome.consistency:.3f}",
                f"{golden.found} of {golden.rules}" if golden else "",
                f"{golden.firm_in_top} of {golden.firm}" if golden else "",
                f"{each.seconds:.0f}",
            ]
        )
    if report.atlop:
        rows.append(["ATLOP alone", f"{report.atlop.micro:.3f}", f"{report.atlop.macro:.3f}"])
    headers = ["Run", "Micro F1", "Macro F1", "Consistency", "Golden found", "Firm in top 20", "Seconds"]
    terminal().print(table(headers, rows, numeric=range(1, len(headers))))

    first = [each for each in report.results if each.variant == report.results[0].variant]
    columns = {each.protocol.capitalize(): each.outcome.f1.by_relation for each in first}
    columns |= {"ATLOP": report.atlop.by_relation} if report.atlop else {}
    columns["Paper"] = report.paper
    rows = [
        [relation, *(f"{column[relation]:.3f}" for column in columns.values())] for relation in report.paper
    ]
    say()
    terminal().print(table([f"F1, {first[0].variant}", *columns], rows, numeric=range(1, len(columns) + 1)))
    say(f"\n{report.caveat}")
