"""Training curves, as a page and as a table."""

import csv
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from linepatrol.pages.plots import line_plot
from linepatrol.pages.render import write_page
from linepatrol.training.checkpoint import Record

POINTS = 100
TITLES = {
    "map50": "mAP50",
    "map50_95": "mAP50-95",
    "weather_map50": "mAP50 in weather",
    "attacked_map50": "mAP50 under attack",
    "loss": "loss",
}


def write_curves(record: Record, terms: Sequence[str], folder: Path) -> None:
    """Write `training.html` and `training.csv`. `terms` name the losses."""
    names = list(record.best.figures)
    checks = {check.step: list(check.figures.values()) for check in record.checks}
    with (folder / "training.csv").open("w", newline="", encoding="utf-8") as file:
        table = csv.writer(file)
        table.writerow(["step", *terms, *(f"val_{name}" for name in names)])
        for step, losses in enumerate(record.losses, 1):
            figures = checks.get(step, [""] * len(names))
            table.writerow([step, *(f"{x:.4f}" for x in losses), *figures])

    spans = np.array_split(np.arange(record.step), min(POINTS, record.step))
    means = np.array([np.mean([record.losses[i] for i in span], axis=0) for span in spans])
    steps = np.array([span[-1] + 1 for span in spans])
    losses_by_term = {term: (steps, means[:, i]) for i, term in enumerate(terms)}
    at, scores = np.array(list(checks)), np.array(list(checks.values()))
    validation = {TITLES[name]: (at, scores[:, i]) for i, name in enumerate(names)}
    write_page(
        folder / "training.html",
        "training.html",
        record=record,
        best=", ".join(f"{TITLES[name]} {x:.3f}" for name, x in record.best.figures.items()),
        plots=[
            line_plot("Training loss", "step", losses_by_term),
            line_plot("Validation", "step", validation, top=None if "loss" in names else 1),
        ],
    )
