"""`bench rules`."""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Annotated

import typer

from reasoner.cli.options import AsJson, Seed, listed, opened
from reasoner.cli.output import say, say_json, showing_progress, table, terminal

if TYPE_CHECKING:
    from reasoner.benchmark.rules import RuleReport, RuleResult

commands = typer.Typer()


@commands.command("rules")
def bench_rules(
    folder: Annotated[
        Path, typer.Argument(help="DWIE's annotations, split, golden rules and ATLOP's facts.")
    ],
    variants: Annotated[
        str, typer.Option(help="Such as default,ltn,nmln,logire; table-1 for the paper's five; or all.")
    ] = "default",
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


def _show(report: "RuleReport") -> None:
    _show_runs(report)
    if not report.results[0].column:
        _show_relations(report)
    for protocol in dict.fromkeys(each.protocol for each in report.results if each.column):
        _show_table_1(report, [each for each in report.results if each.protocol == protocol])
    say(f"\n{report.caveat}")


def _show_runs(report: "RuleReport") -> None:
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


def _show_relations(report: "RuleReport") -> None:
    """The first variant under each protocol, beside MMD-NSL."""
    first = [each for each in report.results if each.variant == report.results[0].variant]
    columns = {each.protocol.capitalize(): each.outcome.f1.by_relation for each in first}
    columns |= {"ATLOP": report.atlop.by_relation} if report.atlop else {}
    columns["Paper"] = report.paper
    rows = [
        [relation, *(f"{column[relation]:.3f}" for column in columns.values())] for relation in report.paper
    ]
    say()
    terminal().print(table([f"F1, {first[0].variant}", *columns], rows, numeric=range(1, len(columns) + 1)))


def _show_table_1(report: "RuleReport", results: Sequence["RuleResult"]) -> None:
    """One protocol's variants, each beside its own column of the paper."""
    columns = {}
    for each in results:
        if each.column:
            f1, paper = each.outcome.f1, report.columns[each.column]
            figures = [(f1.by_relation[relation], paper[relation]) for relation in report.paper]
            figures.append((f1.macro, fmean(paper.values())))
            columns[each.column] = [f"{ours:.2f}/{theirs:.2f}" for ours, theirs in figures]
    rows = zip([*report.paper, "Macro F1"], *columns.values(), strict=True)
    say(f"\nF1 in {results[0].protocol} / F1 in the paper's Table 1")
    terminal().print(table(["Relation", *columns], rows, numeric=range(1, len(columns) + 1)))
