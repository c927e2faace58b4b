"""A study's results, as Markdown, CSV tables and plots."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from linepatrol.evaluation.scores import mean
from linepatrol.pages.plots import pareto_plot
from linepatrol.pages.tables import Value, as_markdown, markdown_table, write_csv
from linepatrol.studies.design import Design
from linepatrol.studies.reporting.cautions import cautions
from linepatrol.studies.reporting.comparison import Difference, Standing, differences, standings
from linepatrol.studies.reporting.facts import describe
from linepatrol.studies.statistics import Estimate

REPORT_FILE = "results.md"
TABLE_FILES = ("results.csv", "cells.csv", "tests.csv")
PARTS = ("fold", "holdout")
TITLES = {
    "map50": "mAP50",
    "map50_95": "mAP50-95",
    "defect_map50": "defect mAP50",
    "clean_map50": "mAP50, not leaked",
    "clean_map50_95": "mAP50-95, not leaked",
    "clean_defect_map50": "defect mAP50, not leaked",
    "gflops": "GFLOPs a photo",
    "latency_ms": "ms a photo",
}
Facts = Mapping[str, Mapping[str, Value]]


def write_report(design: Design, folder: Path) -> tuple[list[list[Standing]], list[str]]:
    """Gives the tables, of the folds and of the hold-out, and the cautions that go with them."""
    tables = [
        table for part in (*PARTS, *design.study.conditions) if (table := standings(design, part))
    ]
    finished = list(
        {standing.row.name: standing.cells for table in tables for standing in table}.values()
    )
    plots = (path for part in PARTS for path in folder.glob(f"{part}-*.svg"))
    for earlier in (*plots, *(folder / name for name in (REPORT_FILE, *TABLE_FILES))):
        earlier.unlink(missing_ok=True)
    if not finished:
        return [], []
    facts, tests = describe(design, finished), [differences(table) for table in tables]
    _write_tables(folder, [standing for table in tables for standing in table], facts)
    _write_tests(folder, [test for of_table in tests for test in of_table])

    study, notes = design.study, cautions(design, finished)
    seeds = f"seed{'s' * (len(study.seeds) > 1)} {', '.join(map(str, study.seeds))}"
    budget = f" Each trained cell has {study.budget}; {seeds}." if study.budget else ""
    blocks = [
        f"# {as_markdown(study.title)}",
        as_markdown(f"Data: {design.photos.dataset.name}.{budget} {study.notes}".strip()),
        "\n".join(f"- {as_markdown(line)}" for line in notes),
    ]
    for table, its_tests in zip(tables, tests, strict=True):
        blocks += _section(table, its_tests, facts, folder)
    header = [TITLES.get(key, key.replace("_", " ")) for key in next(iter(facts.values()))]
    rows = [[name, *(_text(x, 1) for x in own.values())] for name, own in facts.items()]
    blocks += [
        "## Cost and training",
        "GFLOPs count every look and step. Times are on one core of the machine that wrote this"
        " report, from the file to the boxes; compare them only with each other.",
        markdown_table(["row", *header], rows),
    ]
    (folder / REPORT_FILE).write_text("\n\n".join(filter(None, blocks)) + "\n", encoding="utf-8")
    return tables, notes


def heading(table: Sequence[Standing]) -> str:
    design = table[0].design
    if table[0].part == "fold":
        return f"Cross-validation, {design.study.folds} folds"
    under = "" if table[0].part in PARTS else f", under {table[0].part}"
    return f"Hold-out: {design.photos.holdout_name}, {len(design.photos.holdout)} photos{under}"


def score_table(table: Sequence[Standing]) -> tuple[list[str], list[list[str]]]:
    metric = table[0].design.study.metric
    others = [key for key in table[0].runs if key != metric]
    titles = [TITLES.get(key, key.replace("ap50_", "AP50 ", 1)) for key in others]
    header = ["row", "runs", TITLES[metric], "95% interval", *titles]
    rows = [
        [standing.row.name, str(len(standing.cells)), *_estimate(standing.estimate, "")]
        + [_text(mean(standing.runs[key]), 3) for key in others]
        for standing in table
    ]
    return header, rows


def _section(
    table: Sequence[Standing], tests: Sequence[Difference], facts: Facts, folder: Path
) -> list[str]:
    part, metric = table[0].part, TITLES[table[0].design.study.metric]
    header, rows = score_table(table)
    if any(standing.row.claimed for standing in table):
        header.append("the paper claims")
        rows = [[*row, standing.row.claimed] for row, standing in zip(rows, table, strict=True)]
    method = {
        "fold": "Intervals are Student's, over folds. Folds share training photos, so intervals"
        " and p-values are somewhat too small.",
        "holdout": "Intervals come from resampling the photos, a group at a time. They leave out"
        " how much another training run would differ.",
    }
    remark = method.get(part, "The clean hold-out's photos, changed alike for every row.")
    if (condition := table[0].design.study.conditions.get(part)) and condition.needs_gradients:
        remark = (
            "Each model is attacked with its own gradients. These are upper bounds: only stress"
            " checks that an attack has not failed."
        )
    blocks = [f"## {as_markdown(heading(table))}", remark, markdown_table(header, rows)]
    if tests:
        header = ["row", "against", f"gain in {metric}", "95% interval", "p", "Holm's p", "test"]
        rows = [
            [t.row, t.against, *_estimate(t.estimate, "+"), _p(t.estimate.p), _p(t.holm), t.method]
            for t in tests
        ]
        blocks.append(markdown_table(header, rows))
    if condition:
        return blocks

    times = {name: float(own["latency_ms"] or 0) for name, own in facts.items()}
    speed = {
        standing.row.name: (times[standing.row.name], standing.estimate.mean) for standing in table
    }
    balance = {x.row.name: (mean(x.runs["recall"]), mean(x.runs["precision"])) for x in table}
    plots = {
        "latency": pareto_plot(metric, "milliseconds a photo", speed, less_is_better=True),
        "precision-recall": pareto_plot("Precision", "recall", balance, less_is_better=False),
    }
    for name, plot in plots.items():
        (folder / f"{part}-{name}.svg").write_bytes(plot.content)
        blocks.append(f"![{plot.description}]({part}-{name}.svg)")
    return blocks


def _write_tables(folder: Path, every: Sequence[Standing], facts: Facts) -> None:
    figures = list(dict.fromkeys(key for standing in every for key in standing.runs))
    metric = every[0].design.study.metric
    header = ["part", "row", "runs", *figures, f"{metric}_low", f"{metric}_high"]
    rows: list[list[Value]] = []
    cells: list[list[Value]] = []
    for entry in every:
        runs = [entry.runs.get(key, np.full(len(entry.cells), np.nan)) for key in figures]
        means, estimate = map(mean, runs), entry.estimate
        known = (estimate.low, estimate.high, *facts[entry.row.name].values(), entry.row.claimed)
        rows.append([entry.part, entry.row.name, len(entry.cells), *means, *known])
        for cell, *values in zip(entry.cells, *runs, strict=True):
            place = (cell.fold_number, cell.seed) if cell.fold else (None, None)
            cells.append([entry.part, entry.row.name, *place, *values])
    write_csv(folder / "results.csv", [*header, *next(iter(facts.values())), "claimed"], rows)
    write_csv(folder / "cells.csv", ["part", "row", "fold", "seed", *figures], cells)


def _write_tests(folder: Path, tests: Sequence[Difference]) -> None:
    write_csv(
        folder / "tests.csv",
        ["part", "test", "row", "against", "gain", "low", "high", "p", "holm_p"],
        ([t.part, t.method, t.row, t.against, *vars(t.estimate).values(), t.holm] for t in tests),
    )


def _estimate(estimate: Estimate, sign: str) -> list[str]:
    low, high = (_text(x, 3, sign) for x in (estimate.low, estimate.high))
    return [_text(estimate.mean, 3, sign), "-" if np.isnan(estimate.low) else f"{low} to {high}"]


def _p(value: float) -> str:
    return "under 0.001" if value < 0.001 else _text(value, 3)


def _text(value: Value, digits: int, sign: str = "") -> str:
    if isinstance(value, float):
        return "-" if np.isnan(value) else f"{value:{sign}.{digits}f}"
    return f"{value:,}" if isinstance(value, int) else value or "-"
