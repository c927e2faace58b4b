"""`linepatrol data`"""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from linepatrol.cli import console, options
from linepatrol.errors import InputError


def convert(
    data: options.Data,
    output: Annotated[Path, typer.Option("--output", "-o", help="A new or empty folder.")],
    kind: Annotated[
        options.LabelFormat, typer.Option("--format", case_sensitive=False, help="Of the labels.")
    ] = options.LabelFormat.coco,
    weather: options.Weather = None,
    level: Annotated[
        list[str] | None,
        typer.Option(metavar="N", help="Of weather, 1 to 5. Default: one at random."),
    ] = None,
    seed: options.Seed = 0,
) -> None:
    """Copy a data set with COCO, YOLO or VOC labels, or make a copy of it in bad weather.

    Each photo gets a copy for every --weather and --level, in its own split.

    Example: linepatrol data convert my-labels -o stormy --weather fog,rain,snow
    """
    if level and not weather:
        raise InputError("--level goes with --weather.")

    from linepatrol.datasets.load import load_dataset
    from linepatrol.datasets.writing import plain_copy, write_dataset
    from linepatrol.robustness.conditions import weather_kinds
    from linepatrol.robustness.weather_set import weather_copies

    kinds, dataset = weather_kinds(weather or ()), load_dataset(data)
    if output.resolve().is_relative_to(dataset.folder.resolve()):
        raise InputError(f"{output} is inside the data set, so it would become part of it.")
    console.say_some(dataset.warnings)
    if kind == "yolo" and any(len(sample.truth.ignored) for sample in dataset.samples):
        console.say("YOLO has no ignore regions, so they are left out.")
    in_weather = partial(weather_copies, kinds, options.weather_levels(level), seed)
    with console.progress("Writing") as update:
        count = write_dataset(dataset, output, kind, in_weather if kinds else plain_copy, update)
    console.result(
        f"Wrote {console.counted(count, 'photo')} with {kind.upper()} labels to {output}."
    )
