"""`linepatrol evaluate`"""

from pathlib import Path
from typing import Annotated, Any

import typer

import linepatrol
from linepatrol.cli import console, options
from linepatrol.cli.console import (
    ClassesOption,
    JsonOption,
    ModelOption,
    figure,
    result,
    result_table,
    say,
)
from linepatrol.core.errors import InputError


def evaluate(
    data: options.Data,
    model: ModelOption = None,
    split: options.Split = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", help="The page to write. Default without --json: evaluation.html."
        ),
    ] = None,
    as_json: JsonOption = False,
    predictions: Annotated[
        Path | None,
        typer.Option(help="Score this file of COCO results, or of detect's lines, not a model."),
    ] = None,
    category: Annotated[
        list[str] | None,
        typer.Option(metavar="ID=NAME", help="With --predictions: what a category id means."),
    ] = None,
    classes: ClassesOption = None,
    min_score: Annotated[
        float | None, typer.Option(help="With --predictions: the threshold. Default: 0.25.")
    ] = None,
) -> None:
    """Score a model, or any tool's results, on labelled photos.

    It also writes a page of curves and the worst mistakes.

    Example: linepatrol evaluate my-labels --model my-model --split val
    """
    if any("=" not in pair for pair in category or ()):
        raise InputError("Write each --category as ID=NAME, such as --category 1=broken.")
    pairs = (pair.partition("=") for pair in category or ())
    page = options.page_to_write(output, as_json, "evaluation.html")
    with console.progress_bar() as on_progress:
        evaluation = linepatrol.evaluate(
            data,
            model,
            split=split,
            output=page,
            predictions=predictions,
            category={key.strip(): name.strip() for key, _, name in pairs},
            classes=classes,
            min_score=min_score,
            on_progress=on_progress,
        )
    if as_json:
        console.result_json(evaluation.model_dump())
    else:
        _print(evaluation.model_dump())
    if page:
        say(f"Curves and mistakes: {page}")


def _print(summary: dict[str, Any]) -> None:
    result("{model} on {data}, {split}: {photos} photos\n".format_map(summary))
    names = {
        "defect_map50": "defect mAP50",
        "map50": "mAP50",
        "map75": "mAP75",
        "map50_95": "mAP50-95",
        "defective_flagged": f"defective photos flagged, of {summary['defective_photos']}",
        "healthy_flagged": f"healthy photos flagged, of {summary['healthy_photos']}",
        "stray_boxes": "stray defect boxes a photo",
        "strings_found": "strings found",
        "defects_found": "defects found, at IoU 0.1",
        "false_alarms": "false alarms a photo, at IoU 0.1",
        "strings_counted": "strings counted, of those with a count",
        "counted_within_one": "counts right to within one disc",
    }
    header, unseen = ["", "score", "95% interval"], summary["unseen"]
    rows = [
        [name, figure(summary[key]), " to ".join(map(figure, summary["intervals"][key] or ()))]
        for key, name in names.items()
    ]
    if unseen:
        header.append(f"on the {unseen['photos']} clean photos")
        rows = [[*row, figure(unseen[key])] for row, key in zip(rows, names, strict=True)]
    rows += [[f"mAP50-95, {size}", figure(x)] for size, x in summary["map50_95_by_size"].items()]
    result_table(header, rows)
    result("")
    keys = ("threshold", "ap50", "ap50_95", "precision", "recall", "f1")
    result_table(
        ["class", "boxes", "threshold", "AP50", "AP50-95", "precision", "recall", "F1"],
        [
            [name, str(figures["boxes"]), *(figure(figures[key]) for key in keys)]
            for name, figures in summary["classes"].items()
        ],
    )
