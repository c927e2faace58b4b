"""`linepatrol train`"""

from pathlib import Path
from typing import Annotated

import typer

import linepatrol
from linepatrol.cli import options
from linepatrol.cli.console import ClassesOption, progress_bar, result
from linepatrol.cli.models.show import print_measured


def train(
    data: Annotated[
        list[Path], typer.Argument(help="Reviewed surveys, or data sets: folders or CSV lists.")
    ],
    output: Annotated[Path, typer.Option("--output", "-o", help="The model folder to write.")],
    recipe: Annotated[
        str | None,
        typer.Option(help="A name or TOML file. Default: patrol, or the --from folder's."),
    ] = None,
    minutes: Annotated[
        float | None,
        typer.Option(help="Time budget. Default without --epochs: 60."),
    ] = None,
    epochs: Annotated[
        float | None, typer.Option(help="Budget in passes over the training photos.")
    ] = None,
    start: Annotated[
        str | None,
        typer.Option(
            "--from", metavar="MODEL", help="Add to, fine-tune or refine this folder, or 'default'."
        ),
    ] = None,
    keep: Annotated[
        bool, typer.Option(help="With --from: leave the classes that are not taught unchanged.")
    ] = True,
    teacher: Annotated[
        str | None,
        typer.Option(metavar="MODEL", help="Also learn to imitate this larger model's outputs."),
    ] = None,
    classes: ClassesOption = None,
    share: Annotated[
        list[float] | None,
        typer.Option(
            metavar="N", help="Each set's share of the views, once a set. Default: by photos."
        ),
    ] = None,
    seed: options.Seed = 0,
    preview: Annotated[
        bool, typer.Option("--preview", help="Draw what the model will see, and don't train.")
    ] = False,
) -> None:
    """Train a detector on labelled photos, or on a survey's review.

    Run the same command again to resume.

    Example: linepatrol train my-labels -o my-model --from default --minutes 30
    """
    with progress_bar(resumable=not preview) as on_progress:
        training = linepatrol.train(
            data,
            output,
            start_from=start,
            recipe=recipe,
            minutes=minutes,
            epochs=epochs,
            keep=keep,
            teacher=teacher,
            classes=classes,
            share=share or (),
            seed=seed,
            preview=preview,
            on_progress=on_progress,
        )
    if preview:
        result(f"Preview: {training.page}")
    elif training.is_main:
        if any(x is not None for entry in training.card.measured for x in entry.scores.values()):
            print_measured(training.card)
        result(f"Model: {output}\nCurves: {training.page}")
        if training.comparison:
            result(f"\n{training.comparison}")
