"""`plot polar`, `plot curves` and `plot sweep`."""

from pathlib import Path
from typing import Annotated

import typer

from reasoner.cli.options import Device, Use, WorkspacePath, listed, opened
from reasoner.cli.output import say, showing_progress, table, terminal

commands = typer.Typer(help="Draw models and their accuracy.", no_args_is_help=True)

Out = Annotated[Path, typer.Option(metavar="IMAGE", help="A .png, .svg or .pdf file.")]


@commands.command()
def polar(
    first: str, second: str, out: Out = Path("polar.png"), use: Use = None, workspace: WorkspacePath = None
) -> None:
    """Two entities of a SpherE model in polar coordinates. The more general one lies further out."""
    with opened(workspace) as kg:
        kg.plot_polar(first, second, out, use=use)
    say(f"Wrote {out}")


@commands.command()
def curves(
    out: Out = Path("curves.png"),
    use: Annotated[list[str] | None, typer.Option(metavar="NAME", help="A model; by default all.")] = None,
    workspace: WorkspacePath = None,
) -> None:
    """Validation MRR and loss during training."""
    with opened(workspace) as kg:
        kg.plot_curves(out, use=use or ())
    say(f"Wrote {out}")


@commands.command()
def sweep(
    setting: Annotated[str, typer.Argument(metavar="dim|radius-scale")],
    values: Annotated[str, typer.Option(metavar="1,2,3", help="By default, the paper's.")] = "",
    sample: Annotated[int, typer.Option(min=1, help="Validation queries of each shape.")] = 200,
    out: Out = Path("sweep.png"),
    use: Use = None,
    device: Device = "auto",
    workspace: WorkspacePath = None,
) -> None:
    """Train a model again for each value of a setting, and draw its accuracy."""
    with opened(workspace, device) as kg, showing_progress() as progress:
        result = kg.sweep(setting, listed(values, float), use=use, sample=sample, progress=progress)
    rows = (
        [f"{value:g}", *(f"{100 * each:.1f}" for each in figures)]
        for value, *figures in zip(result.values, *result.mrr.values(), strict=True)
    )
    terminal().print(table([setting, *result.mrr], rows, numeric=range(4)))
    result.draw(out)
    say(f"Wrote {out}")
