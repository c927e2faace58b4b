"""`linepatrol data`"""

from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

import linepatrol
from linepatrol.cli import console, options
from linepatrol.core.wording import counted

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
    page = options.page_to_write(output, as_json, "check.html")
    with console.progress_bar() as on_progress:
        checked = linepatrol.check_dataset(data, output=page, on_progress=on_progress)
    if as_json:
        console.result_json(asdict(checked))
    else:
        splits = ", ".join(f"{count} {name}" for name, count in checked.splits.items())
        console.result(f"{checked.data}: {counted(checked.images, 'photo')} ({splits})\n")
        rows = [
            [name, str(count), ", ".join(f"{x:.0f}" for x in checked.box_sizes.get(name, ()))]
            for name, count in checked.boxes.items()
        ]
        console.result_table(["class", "boxes", "side in px: 5%, median, 95%"], rows)
        console.say_some([fault.message for fault in checked.problems])
        console.result(
            f"\nProblems: {len(checked.problems)}. Groups of one scene or object:"
            f" {len(checked.groups)}. Leaked photos: {len(checked.leaked)}."
        )
    if page:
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
    with console.progress_bar() as on_progress:
        dataset = linepatrol.split_dataset(
            data,
            output,
            val=val,
            test=test,
            group_by=group_by,
            format=kind,
            on_progress=on_progress,
        )
    _print_written(len(dataset.samples), kind, output)
    rows = []
    for name in filter(dataset.splits.get, ("train", "val", "test")):
        counts = _boxes(samples := dataset.splits[name])
        rows.append([name, str(len(samples)), *(str(counts[label]) for label in dataset.labels)])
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
    """Copy a data set with COCO, YOLO, VOC or CVAT labels, or make a copy of it in bad weather.

    Each photo gets a copy for every --weather and --level, in its own split.

    Example: linepatrol data convert my-labels -o stormy --weather fog,rain,snow
    """
    with console.progress_bar() as on_progress:
        dataset = linepatrol.convert_dataset(
            data,
            output,
            format=kind,
            weather=weather or (),
            level=options.numbers("--level", level),
            seed=seed,
            on_progress=on_progress,
        )
    _print_written(len(dataset.samples), kind, output)


def render(
    backgrounds: Annotated[
        list[Path], typer.Argument(help="Photos that show no insulator, or folders of them.")
    ],
    output: NewFolder,
    photos: Annotated[int, typer.Option(help="Each takes about a second of one core.")] = 1400,
    seed: options.Seed = 0,
) -> None:
    """Render strings on your backgrounds, as a training set that is labelled disc by disc.

    Example: linepatrol data render my-ground -o rendered
    """
    with console.progress_bar() as on_progress:
        dataset = linepatrol.render_dataset(
            backgrounds, output, photos=photos, seed=seed, on_progress=on_progress
        )
    boxes = ", ".join(f"{count} {name}" for name, count in _boxes(dataset.samples).most_common())
    console.result(f"Wrote {counted(photos, 'photo')} to {output}, with boxes: {boxes}.")


def pick(
    photos: Annotated[list[Path], typer.Argument(help="Photos, or folders to search for them.")],
    count: Annotated[int, typer.Option("--count", "-n", metavar="N", help="How many to pick.")],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="Also copy them here, as a set to correct."),
    ] = None,
    model: console.ModelOption = None,
    kind: Format = options.LabelFormat.coco,
) -> None:
    """List the photos most worth labelling: those in doubt, and unlike each other.

    Example: linepatrol data pick flight-photos -n 50 -o to-label --format cvat
    """
    with console.progress_bar() as on_progress:
        picked = linepatrol.pick(
            photos, count, model, output=output, format=kind, on_progress=on_progress
        )
    for detected in picked:
        console.result(str(detected.photo))
    if output:
        written = counted(len(picked), "model-labelled photo")
        console.say(f"Wrote {written} to {output}. Correct the boxes.")


def _boxes(samples: "list[linepatrol.Sample]") -> Counter[str]:
    return Counter(name for sample in samples for name in sample.truth.objects.labels.tolist())


def _print_written(count: int, kind: str, output: Path) -> None:
    photos = counted(count, "photo")
    console.result(f"Wrote {photos} with {kind.upper()} labels to {output}.")
