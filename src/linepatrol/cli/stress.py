"""`linepatrol stress`"""

import math
from pathlib import Path
from typing import Annotated, Any

import typer

from linepatrol.cli import console, options
from linepatrol.cli.console import JsonOption, ModelOption, result, result_table, say
from linepatrol.cli.data import grouped_if_split
from linepatrol.cli.evaluate import say_provenance
from linepatrol.cli.models.show import figure
from linepatrol.cli.train import require_train_extra
from linepatrol.core.errors import InputError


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
        int | None, typer.Option(min=1, metavar="N", help="Use only this many, evenly spread.")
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
    if not attack and (eps or l2 or steps or source):
        raise InputError("--eps, --l2, --steps and --source go with --attack.")
    if attack and level and not weather:
        raise InputError("--level goes with --weather. An attack's budget is --eps.")
    if not all(0 <= bound < math.inf for bound in l2 or ()):
        raise InputError("--l2 must be 0 or more.")

    from linepatrol.datasets.load import load_dataset
    from linepatrol.model.loading import load_model
    from linepatrol.robustness import conditions as known
    from linepatrol.robustness.stress import stress as run_stress

    kinds = known.weather_kinds(weather or (() if attack else ["all"]))
    levels = options.weather_levels(level) or known.LEVELS
    conditions = [known.Condition(kind, "weather", n) for kind in kinds for n in levels]
    budgets = [options.whole_eps(text) for text in options.listed(eps)]
    conditions += known.attack_conditions(attack or (), budgets, l2 or (), steps)
    if any(one.needs_gradients for one in conditions):
        require_train_extra()
    page = options.page_to_write(output, as_json, "stress.html")
    loaded, other = load_model(model or ()), load_model(source) if source else None
    dataset = grouped_if_split(load_dataset(data))
    console.say_some(dataset.warnings)
    done = run_stress(loaded, dataset, conditions, console.progress, other, split, photos, seed)
    say_provenance(done.summary)
    if as_json:
        console.result_json(done.summary)
    else:
        _print(done.summary)
    if page:
        from linepatrol.robustness.page import write_stress

        write_stress(page, done)
        say(f"Curves, worst cases and examples: {page}")


def _print(summary: dict[str, Any]) -> None:
    from linepatrol.robustness.conditions import level_text

    def line(name: str, level: str, row: dict[str, Any], note: str) -> list[str]:
        kept = "" if row.get("kept") is None else f"{row['kept']:.0%}"
        interval = " to ".join(f"{end:.2f}" for end in row["intervals"]["defect_map50"] or ())
        scores = [figure(row["defect_map50"]), interval, kept, figure(row["map50"])]
        if unseen := row["unseen"]:
            scores[0] += f" ({figure(unseen['defect_map50'])} not leaked)"
        return [name, level, *scores, note]

    photos = console.counted(summary["photos"], "photo")
    result(f"{summary['model']} on {summary['data']}, {summary['split']}: {photos}\n")
    rows, failures = [line("clean", "", summary["clean"], "")], []
    for row in summary["conditions"]:
        level = level_text(row["unit"], row["level"])
        rows.append(line(row["name"], level, row, row["note"]))
        failed = (check for check in row["checks"] if not check["passed"])
        failures += [f"{row['name']}, {level}, fails '{c['name']}': {c['detail']}." for c in failed]
    for one in summary["levels"]:
        mean = "" if one["mean_kept"] is None else f"{one['mean_kept']:.0%} kept on average"
        level = level_text(one["unit"], one["level"])
        name = "worst weather" if one["unit"] == "weather" else "worst attack"
        rows.append(line(name, level, one["worst"], one["worst"]["note"] or mean))
    result_table(["", "level", "defect mAP50", "95% interval", "kept", "mAP50", ""], rows)
    if failures:
        result("\n" + "\n".join(failures))
