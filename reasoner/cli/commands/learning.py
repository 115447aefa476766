"""`train`, `fuse`, `update`, `tensor` and `drop`."""

from dataclasses import asdict
from typing import Annotated

import typer

from reasoner.cli.options import AsJson, Device, Fuse, Seed, Use, WorkspacePath, listed, opened
from reasoner.cli.output import say, say_json, showing_progress
from reasoner.cli.showing.updating import show_updated

commands = typer.Typer()


@commands.command()
def train(
    model: Annotated[
        str,
        typer.Option(help="sphere, gqe, query2box, betae, cone, cyle, complex, ultra; or all, with rules."),
    ] = "sphere",
    name: Annotated[str | None, typer.Option(help="What to save it as. Default: the scorer's name.")] = None,
    minutes: Annotated[float | None, typer.Option(help="The most time to take. Default: 5.")] = None,
    steps: Annotated[int | None, typer.Option(help="Updates to make; with a seed, a run repeats.")] = None,
    recipe: Annotated[
        str, typer.Option(metavar="fast|paper", help="Our settings, or the published.")
    ] = "fast",
    queries: Annotated[
        str | None,
        typer.Option(metavar="one-hop|multi-hop", help="What to learn from. Default: one-hop."),
    ] = None,
    seed: Seed = 0,
    resume: Annotated[
        bool, typer.Option("--resume", help="Go on from the saved model, with any new entities.")
    ] = False,
    dim: Annotated[int | None, typer.Option(help="The dimension of the embeddings.")] = None,
    margin: Annotated[float | None, typer.Option(help="γ: a score is γ less a distance.")] = None,
    rate: Annotated[float | None, typer.Option(help="The learning rate at the start.")] = None,
    radius_scale: Annotated[float | None, typer.Option(help="λ: the weight of the radii.")] = None,
    weights: Annotated[
        str | None, typer.Option(metavar="FILE|50g|3g|none", help="What ULTRA starts from. Default: 50g.")
    ] = None,
    fuse: Fuse = True,
    device: Device = "auto",
    as_json: AsJson = False,
    workspace: WorkspacePath = None,
) -> None:
    """Train a model that predicts missing facts. Ctrl-C keeps the best one so far."""
    from reasoner.cli.rendering import training_summary

    with opened(workspace, device) as kg, showing_progress() as progress:
        trained = kg.train(
            model,
            name=name,
            minutes=minutes,
            steps=steps,
            recipe=recipe,
            queries=queries,
            seed=seed,
            resume=resume,
            dim=dim,
            margin=margin,
            rate=rate,
            radius_scale=radius_scale,
            weights=weights,
            fuse=fuse,
            progress=progress,
        )
    if as_json:
        say_json(asdict(trained))
    else:
        say(training_summary(trained))


@commands.command("fuse")
def fit_fusion(
    use: Annotated[
        str, typer.Option(metavar="A,B", help="Models and a rule set. Default: the best and newest.")
    ] = "",
    name: Annotated[str, typer.Option(help="What to save it as.")] = "fusion",
    minutes: Annotated[float, typer.Option(help="The most time to take.")] = 5,
    without: Annotated[
        list[str] | None,
        typer.Option(metavar="FEATURE", help="Leave out a feature, such as linked; repeatable."),
    ] = None,
    text: Annotated[
        str | None, typer.Option(metavar="PROPERTY", help="Also use the entities' names and this text.")
    ] = None,
    encoder: Annotated[
        str | None, typer.Option(metavar="NAME|FOLDER", help="The sentence encoder. Default: MiniLM.")
    ] = None,
    device: Device = "auto",
    as_json: AsJson = False,
    workspace: WorkspacePath = None,
) -> None:
    """Join models and rules into one probability for each fact. `train` and `mine` end with this."""
    with opened(workspace, device) as kg, showing_progress() as progress:
        features = listed(",".join(without or ()), str)
        fitted = kg.fuse(
            listed(use, str),
            name=name,
            minutes=minutes,
            without=features,
            text=text,
            encoder=encoder,
            progress=progress,
        )
    if as_json:
        say_json(asdict(fitted))
    else:
        members = " + ".join([*fitted.members, *fitted.signals])
        say(f"Saved {name}: {members}, fitted on {fitted.facts:,} held-out facts in {fitted.seconds:.0f} s.")
        if gains := ", ".join(f"{member} {gain:+.1%}" for member, gain in fitted.gains.items()):
            say(f"Each member makes a held-out fact likelier by: {gains}.")


@commands.command()
def update(device: Device = "auto", as_json: AsJson = False, workspace: WorkspacePath = None) -> None:
    """Bring every predictor up to date with the facts, without training again."""
    with opened(workspace, device) as kg, showing_progress() as progress:
        updated = kg.update(progress=progress)
    if as_json:
        say_json(asdict(updated))
    else:
        show_updated(updated)


@commands.command()
def tensor(use: Use = None, device: Device = "auto", workspace: WorkspacePath = None) -> None:
    """Build a model's whole sparse tensor on disk. Without it, rows are computed on demand."""
    with opened(workspace, device) as kg, showing_progress() as progress:
        folder = kg.build_tensor(use=use, progress=progress)
    say(f"Built {sum(path.stat().st_size for path in folder.iterdir()) / 1e6:,.0f} MB in {folder}")


@commands.command()
def drop(
    name: Annotated[str, typer.Argument(metavar="NAME", help="As `reasoner info` lists it.")],
    as_json: AsJson = False,
    workspace: WorkspacePath = None,
) -> None:
    """Delete a model, a rule set or a fusion."""
    with opened(workspace) as kg:
        dropped = kg.drop(name)
    if as_json:
        return say_json(asdict(dropped))
    say(f"Dropped the {dropped.kind} {name!r}.")
    for fusion in dropped.outdated:
        say(f"That puts the fusion {fusion!r} out of use: `reasoner fuse` fits one again.")
    if dropped.default:
        say("Nothing predicts now." if dropped.default == "facts" else f"Queries use {dropped.default!r}.")
    return None
