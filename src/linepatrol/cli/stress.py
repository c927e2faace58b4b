"""`linepatrol stress`"""

from pathlib import Path
from typing import Annotated, Any

import typer

import linepatrol
from linepatrol.cli import console, options
from linepatrol.cli.console import JsonOption, ModelOption, figure, result, result_table, say
from linepatrol.core.wording import counted


def stress(
    data: options.Data,
    model: ModelOption = None,
    weather: options.Weather = None,
    level: Annotated[
        list[str] | None,
        typer.Option(metavar="N", help="Of weather, 1 to 5. Default: all five."),
    ] = None,
    attack: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help=f"noise, {options.ATTACK_NAMES}, or all."),
    ] = None,
    eps: Annotated[
        list[str] | None,
        typer.Option(metavar="N", help="An attack's budget in 255ths. Default: its usual ones."),
    ] = None,
    l2: Annotated[
        list[float] | None,
        typer.Option("--l2", metavar="X", help="For cw: a bound on the change's length."),
    ] = None,
    steps: options.Steps = None,
    source: Annotated[
        str | None,
        typer.Option(metavar="MODEL", help="Attack by transfer, with this model's gradients."),
    ] = None,
    split: options.Split = None,
    photos: Annotated[
        int | None, typer.Option(metavar="N", help="Use only this many, evenly spread.")
    ] = None,
    seed: options.Seed = 0,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", help="The page to write. Default without --json: stress.html."
        ),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Score a model on labelled photos in bad weather, or under attack.

    Without --weather or --attack, it tries every kind of weather. --weather, --level,
    --attack and --eps take several, with commas.

    Example: linepatrol stress my-labels --attack pgd --eps 2 --weather fog
    """
    page = options.page_to_write(output, as_json, "stress.html")
    with console.progress_bar() as on_progress:
        stressed = linepatrol.stress(
            data,
            model,
            weather=weather or (),
            level=options.numbers("--level", level),
            attack=attack or (),
            eps=options.numbers("--eps", eps),
            l2=l2 or (),
            steps=steps,
            source=source,
            split=split,
            photos=photos,
            seed=seed,
            output=page,
            on_progress=on_progress,
        )
    if as_json:
        console.result_json(stressed.model_dump())
    else:
        _print(stressed)
    if page:
        say(f"Curves, worst cases and examples: {page}")


def _print(stressed: "linepatrol.StressResult") -> None:
    def line(name: str, level: str, row: dict[str, Any], note: str) -> list[str]:
        kept = "" if row.get("kept") is None else f"{row['kept']:.0%}"
        interval = " to ".join(f"{end:.2f}" for end in row["intervals"]["defect_map50"] or ())
        scores = [figure(row["defect_map50"]), interval, kept, figure(row["map50"])]
        if unseen := row["unseen"]:
            scores[0] += f" ({figure(unseen['defect_map50'])} not leaked)"
        return [name, level, *scores, note]

    photos = counted(stressed.photos, "photo")
    result(f"{stressed.model} on {stressed.data}, {stressed.split}: {photos}\n")
    rows, failures = [line("clean", "", stressed.clean.model_dump(), "")], []
    for row in stressed.conditions:
        rows.append(line(row.name, row.level_text, row.model_dump(), row.note))
        failed = (check for check in row.checks if not check.passed)
        failures += [f"{row.name}, {row.level_text}, fails '{c.name}': {c.detail}." for c in failed]
    for level in stressed.levels:
        mean = "" if level.mean_kept is None else f"{level.mean_kept:.0%} kept on average"
        name = "worst weather" if level.unit == "weather" else "worst attack"
        rows.append(
            line(name, level.level_text, level.worst.model_dump(), level.worst.note or mean)
        )
    result_table(["", "level", "defect mAP50", "95% interval", "kept", "mAP50", ""], rows)
    if failures:
        result("\n" + "\n".join(failures))
