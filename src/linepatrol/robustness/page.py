"""A stress run as one self-contained HTML page."""

from pathlib import Path
from typing import Any

from linepatrol.pages.plots import line_plot
from linepatrol.pages.render import Picture, write_page
from linepatrol.robustness.bench import CLEAN
from linepatrol.robustness.conditions import ATTACKS, level_text
from linepatrol.robustness.stress import Stressed
from linepatrol.robustness.worst import case

AXES = {
    "weather": ("Weather", "level"),
    "eps": ("Attacks", "budget: the largest change of a value, in 255ths"),
    "l2": ("Attacks by length", "budget: L2 length of the change"),
}


def write_stress(path: Path, run: Stressed) -> None:
    bench, summary = run.bench, run.result.model_dump()
    name = bench.samples[bench.example].path.name
    examples = [
        (
            "clean" if condition == CLEAN else str(condition),
            Picture(picture, "image/jpeg", name),
            case(bench, condition, bench.example),
        )
        for condition in (CLEAN, *run.conditions)
        if (picture := bench.outcomes[condition, bench.example].picture)
    ]
    write_page(
        path,
        "stress.html",
        summary=summary,
        about={name: attack.about for name, attack in ATTACKS.items()},
        level_text=level_text,
        plots=_plots(summary),
        worst=run.worst,
        photos=[
            (sample.path.name, case(bench, CLEAN, i)) for i, sample in enumerate(bench.samples)
        ],
        examples=examples,
    )


def _plots(summary: dict[str, Any]) -> list[Picture]:
    """Every curve starts from the clean score."""
    key, words = "defect_map50", "defect mAP50"
    if summary["clean"][key] is None:
        key, words = "map50", "mAP50"
    plots = []
    for unit, (title, across) in AXES.items():
        rows = [row for row in summary["conditions"] if row["unit"] == unit]
        failed = {row["name"] for row in rows if row["attack_failed"]}
        lines: dict[str, tuple[list[float], list[float]]] = {}
        for row in rows:
            label = row["name"] + " (failed a check)" * (row["name"] in failed)
            levels, scores = lines.setdefault(label, ([0], [summary["clean"][key]]))
            levels.append(row["level"])
            scores.append(row[key])
        if lines:
            plots.append(line_plot(f"{title}: {words}", across, lines, top=1, sparse=True))
    return plots
