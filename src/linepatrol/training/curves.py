"""Training curves, as a page and as a table."""

import csv
from pathlib import Path

import numpy as np

from linepatrol.pages.plots import line_plot
from linepatrol.pages.render import write_page
from linepatrol.training.checkpoint import Record

TERMS = ("box", "class", "dfl")
POINTS = 100


def write_curves(record: Record, folder: Path) -> None:
    """Write `training.html` and `training.csv`."""
    checks = {check.step: [check.map50, check.map50_95] for check in record.checks}
    with (folder / "training.csv").open("w", newline="", encoding="utf-8") as file:
        table = csv.writer(file)
        table.writerow(["step", *TERMS, "val_map50", "val_map50_95"])
        for step, losses in enumerate(record.losses, 1):
            table.writerow([step, *(f"{x:.4f}" for x in losses), *checks.get(step, ["", ""])])

    spans = np.array_split(np.arange(record.step), min(POINTS, record.step))
    means = np.array([np.mean([record.losses[i] for i in span], axis=0) for span in spans])
    steps = np.array([span[-1] + 1 for span in spans])
    losses_by_term = {term: (steps, means[:, i]) for i, term in enumerate(TERMS)}
    at, scores = np.array(list(checks)), np.array(list(checks.values()))
    validation = {"mAP50": (at, scores[:, 0]), "mAP50-95": (at, scores[:, 1])}
    write_page(
        folder / "training.html",
        "training.html",
        record=record,
        plots=[
            line_plot("Training loss", "step", losses_by_term),
            line_plot("Validation, mean over sets", "step", validation, top=1),
        ],
    )
