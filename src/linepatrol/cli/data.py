"""`linepatrol data`"""

from collections import Counter
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from linepatrol.cli import console, options
from linepatrol.core.errors import InputError

if TYPE_CHECKING:
    from collections.abc import Hashable, Sequence

    from linepatrol.datasets.sample import Dataset
    from linepatrol.datasets.writing import Copies

NewFolder = Annotated[Path, typer.Option("--output", "-o", help="A new or empty folder.")]
Format = Annotated[
    options.LabelFormat, typer.Option("--format", case_sensitive=False, help="Of the labels.")
]


def check(
    data: options.Data,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", help="The page to write. Default without --json: check.html."
        ),
    ] = None,
    as_json: console.JsonOption = False,
) -> None:
    """Count a set's boxes, and find its label faults and its leaks.

    Example: linepatrol data check my-labels
    """
    from linepatrol.datasets import checking
    from linepatrol.datasets.load import load_dataset

    page = options.page_to_write(output, as_json, "check.html")
    summary = checking.check(dataset := grouped(load_dataset(data)))
    if as_json:
        console.result_json(summary)
    else:
        splits = ", ".join(f"{count} {name}" for name, count in summary["splits"].items())
        console.result(
            f"{dataset.name}: {console.counted(summary['images'], 'photo')} ({splits})\n"
        )
        rows = [
            [name, str(count), ", ".join(f"{x:.0f}" for x in summary["box_sizes"].get(name, ()))]
            for name, count in summary["boxes"].items()
        ]
        console.result_table(["class", "boxes", "side in px: 5%, median, 95%"], rows)
        console.say_some([one["message"] for one in summary["problems"]])
        counts = (len(summary[key]) for key in ("problems", "groups", "leaked"))
        console.result(
            "\nProblems: {}. Groups of one scene or object: {}. Leaked photos: {}.".format(*counts)
        )
    if page:
        checking.write_check(page, dataset, summary)
        console.say(f"The groups, in pictures: {page}")


def split(
    data: options.Data,
    output: NewFolder,
    val: Annotated[float, typer.Option(help="The share of the photos to validate on.")] = 0.15,
    test: Annotated[float, typer.Option(help="The share to test on.")] = 0.15,
    group_by: Annotated[
        str | None,
        typer.Option(
            metavar="folder|gps|FILE", help="Also keep these together. FILE has image,group."
        ),
    ] = None,
    kind: Format = options.LabelFormat.coco,
) -> None:
    """Copy a set into new splits that keep the photos of each scene or object together.

    Example: linepatrol data split my-labels -o my-split --group-by gps
    """
    if not (0 <= val < 1 and 0 <= test < 1 - val):
        raise InputError("--val and --test must be from 0 to 1, and leave some for training.")

    from dataclasses import replace

    from linepatrol.datasets.leaks import splitting
    from linepatrol.datasets.leaks.grouping import keys_by
    from linepatrol.datasets.writing import plain_copy

    dataset = _load_to_copy(data, output, kind)
    keys = keys_by(group_by, dataset, console.say) if group_by else []
    if loose := sum(not key for key in keys):
        console.say(f"--group-by says nothing of {console.counted(loose, 'photo')}.")
    dataset = grouped(dataset, keys)
    splits = splitting.split(dataset.samples, {"train": 1 - val - test, "val": val, "test": test})
    if empty := [name for name, some in splits.items() if not some]:
        raise InputError(f"The photos form too few groups to leave any for {' and '.join(empty)}.")
    _write(replace(dataset, splits=splits), output, kind, plain_copy)
    counts = {
        n: Counter(x for s in some for x in s.truth.objects.labels.tolist())
        for n, some in splits.items()
    }
    rows = [[n, str(len(splits[n])), *(str(counts[n][x]) for x in dataset.labels)] for n in splits]
    console.result_table(["split", "photos", *dataset.labels], rows)


def convert(
    data: options.Data,
    output: NewFolder,
    kind: Format = options.LabelFormat.coco,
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

    from linepatrol.datasets.writing import plain_copy
    from linepatrol.robustness.conditions import weather_kinds
    from linepatrol.robustness.weather_set import weather_copies

    kinds = weather_kinds(weather or ())
    in_weather = partial(weather_copies, kinds, options.weather_levels(level), seed)
    _write(_load_to_copy(data, output, kind), output, kind, in_weather if kinds else plain_copy)


def render(
    backgrounds: Annotated[
        list[Path], typer.Argument(help="Photos that show no insulator, or folders of them.")
    ],
    output: NewFolder,
    photos: Annotated[
        int, typer.Option(min=1, max=100_000, help="Each takes about a second of one core.")
    ] = 1400,
    seed: options.Seed = 0,
) -> None:
    """Render strings on your backgrounds, as a training set that is labelled disc by disc.

    Example: linepatrol data render my-ground -o rendered
    """
    from linepatrol.datasets.synthetic.rendering import render_set

    with console.progress("Rendering") as update:
        dataset = render_set(backgrounds, output, photos, seed, update)
    counts = Counter(name for s in dataset.samples for name in s.truth.objects.labels.tolist())
    boxes = ", ".join(f"{count} {name}" for name, count in counts.most_common())
    console.result(f"Wrote {console.counted(photos, 'photo')} to {output}, with boxes: {boxes}.")


def grouped(dataset: "Dataset", keys: "Sequence[Hashable]" = ()) -> "Dataset":
    from linepatrol.datasets.leaks.grouping import with_groups

    with console.progress("Looking for leaks") as update:
        return with_groups(dataset, update, keys)


def grouped_if_split(dataset: "Dataset") -> "Dataset":
    """Only a set with both training photos and others can leak."""
    splits = dataset.splits.keys()
    return grouped(dataset) if splits & {"train", ""} and splits & {"val", "test"} else dataset


def _load_to_copy(data: Path, output: Path, kind: str) -> "Dataset":
    from linepatrol.datasets.load import load_dataset

    dataset = load_dataset(data)
    if output.resolve().is_relative_to(dataset.folder.resolve()):
        raise InputError(f"{output} is inside the data set, so it would become part of it.")
    console.say_some(dataset.warnings)
    if kind == "yolo" and any(len(sample.truth.ignored) for sample in dataset.samples):
        console.say("YOLO has no ignore regions, so they are left out.")
    return dataset


def _write(dataset: "Dataset", output: Path, kind: str, copies: "Copies") -> None:
    from linepatrol.datasets.writing import write_dataset

    with console.progress("Writing") as update:
        count = write_dataset(dataset, output, kind, copies, update)
    console.result(
        f"Wrote {console.counted(count, 'photo')} with {kind.upper()} labels to {output}."
    )
