"""`linepatrol explain`"""

from pathlib import Path
from typing import Annotated

import typer

import linepatrol
from linepatrol.cli import console, options
from linepatrol.cli.console import JsonOption, ModelOption, result
from linepatrol.core.wording import counted


def explain(
    photo: Annotated[Path, typer.Argument(help="One photo.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder to write to.")],
    model: ModelOption = None,
    method: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help="d-rise (the default), detection-cam, grad-cam, eigen-cam, or all."
        ),
    ] = None,
    min_score: options.MinScore = None,
    top: Annotated[
        int, typer.Option(metavar="N", help="Explain at most this many, defects first.")
    ] = 20,
    masks: Annotated[int, typer.Option(metavar="N", help="For d-rise. More are steadier.")] = 400,
    attack: Annotated[
        str | None,
        typer.Option(metavar="NAME", help=f"Also under noise, {options.ATTACK_NAMES}."),
    ] = None,
    eps: Annotated[
        str | None,
        typer.Option(metavar="N", help="The attack's budget in 255ths. Default: 4."),
    ] = None,
    steps: options.Steps = None,
    defended: Annotated[
        str | None, typer.Option(metavar="MODEL", help="A hardened model, to attack as well.")
    ] = None,
    sor: Annotated[
        tuple[int, float],
        typer.Option(metavar="K M", help="SOR's neighbours and standard deviations."),
    ] = (20, 2),
    ror: Annotated[
        tuple[float, int], typer.Option(metavar="R N", help="ROR's radius and neighbours.")
    ] = (2.5, 5),
    seed: options.Seed = 0,
    as_json: JsonOption = False,
) -> None:
    """Show why each detection was made: a heat map and a point cloud, on one page.

    Example: linepatrol explain DJI_0001.JPG -o why
    """
    with console.progress_bar() as on_progress:
        explanation = linepatrol.explain(
            photo,
            output,
            model,
            method=method or (),
            min_score=min_score,
            top=top,
            masks=masks,
            attack=attack,
            eps=options.numbers("--eps", [eps] if eps else []),
            steps=steps,
            defended=defended,
            sor=sor,
            ror=ror,
            seed=seed,
            on_progress=on_progress,
        )
    if as_json:
        console.result_json(explanation.model_dump(mode="json"))
    else:
        count, more = len(explanation.detections), explanation.left_out
        rest = f" of {count + more}" if more else ""
        result(f"Explained {counted(count, 'detection')}{rest}: {output / 'explanation.html'}")
