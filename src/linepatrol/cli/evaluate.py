"""`linepatrol evaluate`"""

from pathlib import Path
from typing import Annotated, Any

import typer

from linepatrol.cli import console, options
from linepatrol.cli.console import ClassesOption, JsonOption, ModelOption, result, result_table, say
from linepatrol.cli.data import grouped_if_split
from linepatrol.cli.models.show import figure
from linepatrol.cli.roles import choose_roles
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
        Path | None, typer.Option(help="Score this file of COCO results in place of a model.")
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
    if predictions and model:
        raise InputError("Give --model or --predictions, not both.")
    if not predictions and (category or classes or min_score is not None):
        raise InputError("--category, --classes and --min-score go with --predictions.")
    options.check_min_score(min_score)
    if any("=" not in pair for pair in category or ()):
        raise InputError("Write each --category as ID=NAME, such as --category 1=broken.")

    from linepatrol.calibration.thresholds import UNFITTED
    from linepatrol.datasets.load import load_dataset
    from linepatrol.evaluation import run
    from linepatrol.model.loading import load_model

    page = options.page_to_write(output, as_json, "evaluation.html")
    loaded, dataset = None if predictions else load_model(model or ()), load_dataset(data)
    dataset = grouped_if_split(dataset)
    console.say_some(dataset.warnings)
    if loaded:
        with console.progress("Evaluating") as bar:
            done = run.evaluate(loaded, dataset, split, lambda n, of: bar(n / of, f"{n} of {of}"))
    else:
        assert predictions
        pairs = (pair.partition("=") for pair in category or ())
        names = {key.strip(): name.strip() for key, _, name in pairs}
        roles = choose_roles(classes, dataset.labels, "scored")
        threshold = UNFITTED if min_score is None else min_score
        done = run.evaluate_predictions(predictions, dataset, roles, split, names, threshold, say)
    say_provenance(done.summary)
    if as_json:
        console.result_json(done.summary)
    else:
        _print(done.summary)
    if page:
        from linepatrol.evaluation.page import write_evaluation

        write_evaluation(page, done.samples, done.scores, done.summary)
        say(f"Curves and mistakes: {page}")


def say_provenance(summary: dict[str, Any]) -> None:
    if summary["trained_elsewhere"]:
        say("Its training photos are unknown. If they include these, its scores are too high.")
    if unknown := summary["unknown_labels"]:
        say(f"Not scored, since the model has no such class: {', '.join(unknown)}.")
    if leaked := summary["trained_on"]:
        say(f"The model trained on {leaked} of these photos, so its scores on them are too high.")
    if leaked := summary["leaked"]:
        say(f"{leaked} of these photos show what the set's training photos do, so they are leaked.")
    if tuned := summary["tuned_on"]:
        say(f"{tuned} of these photos chose the model's settings, so its scores are somewhat high.")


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
            [name, str(one["boxes"]), *(figure(one[key]) for key in keys)]
            for name, one in summary["classes"].items()
        ],
    )
