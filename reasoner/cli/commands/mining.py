"""`mine`."""

from typing import TYPE_CHECKING, Annotated, cast

import typer

from reasoner.cli.commands.rules import MinConfidence, rule_table
from reasoner.cli.options import AsJson, Fuse, Seed, WorkspacePath, listed, opened
from reasoner.cli.output import say, say_json, showing_progress, terminal

if TYPE_CHECKING:
    from reasoner.rules.model import Features
    from reasoner.rules.options import Recipe, Search

commands = typer.Typer()


@commands.command()
def mine(
    relation: Annotated[
        list[str] | None, typer.Option(help="A head to mine for; may be repeated. Default: all.")
    ] = None,
    using: Annotated[
        list[str] | None, typer.Option(help="A relation for bodies; may be repeated. Default: all.")
    ] = None,
    max_length: Annotated[int, typer.Option(help="The most relations in a body, up to 5.")] = 3,
    min_support: Annotated[
        int, typer.Option(min=1, help="The fewest pairs for which body and head hold.")
    ] = 2,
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
    in_store: Annotated[
        bool, typer.Option("--in-store", help="Count paths in the store (Cypher on Neo4j).")
    ] = False,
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
            recipe=cast("Recipe", recipe),
            search=cast("Search", search),
            features=cast("Features", features),
            hide=hide,
            memory=memory,
            use=use,
            in_store=in_store,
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
