"""`linepatrol model list` and `linepatrol model show`"""

from typing import Annotated, Any

import typer

import linepatrol
from linepatrol.cli.console import JsonOption, figure, result, result_json, result_table

_COLUMNS = {
    "map50": "mAP50",
    "defect_map50": "defect mAP50",
    "defective_flagged": "defective flagged",
    "healthy_flagged": "healthy flagged",
    "stray_boxes": "strays a photo",
}


def list_recipes() -> None:
    """List the built-in recipes.

    Example: linepatrol model list
    """
    from linepatrol.api.models import built_in_recipes

    rows = [[name, _parts(recipe)] for name, recipe in built_in_recipes().items()]
    result_table(["recipe", "network"], rows)


def _parts(recipe: dict[str, Any]) -> str:
    """A recipe's network in a few words."""
    parts = []
    if net := recipe.get("net"):
        named = [net.get(key, "") for key in ("detector", "backbone", "blocks")]
        named += ["pg-ra" * (net.get("pg_ra", "off") != "off"), recipe["loss"].get("box_loss")]
        parts = [part for part in named if part not in (None, "", "one-stage", "standard", "ciou")]
    if "refiner" in recipe or "acr" in recipe:
        parts.append("a refiner for any model" if "refiner" in recipe else "with an ACR refiner")
    return ", ".join(parts)


def show(
    model: Annotated[str, typer.Argument(help="A model folder, or 'default'.")] = "default",
    as_json: JsonOption = False,
) -> None:
    """Print a model's classes, data, scores and limits.

    Example: linepatrol model show default
    """
    card = linepatrol.model_card(model)
    if as_json:
        result_json(card.model_dump(mode="json"))
        return
    parts = ", ".join(filter(None, (_parts(card.recipe), "INT8" * card.int8)))
    result(f"{card.name}: {card.recipe['name']}{f' ({parts})' if parts else ''}\n")
    print_classes(card)
    credited = set()
    for stage in card.training:
        result(
            f"\nTrained for {stage.minutes:g} minutes ({stage.steps} steps; {stage.hardware}) on"
        )
        for source in stage.data:
            boxes = ", ".join(f"{count} {name}" for name, count in source.boxes.items())
            boxes = boxes or "no boxes"
            result(
                f"- {source.name}, {source.share:.0%} of views: {source.photos} photos; {boxes}."
            )
            if (terms := (source.name, source.licence, source.credit)) not in credited:
                result(f"  Licence: {source.licence}. {source.credit}".rstrip())
                credited.add(terms)
    if card.measured:
        result("")
        print_measured(card)
    if card.evidence:
        result("")
        _print_pairs(card)
    if card.all_limits:
        result("\nLimits\n" + "\n".join(f"- {limit}" for limit in card.all_limits))


def _print_pairs(card: "linepatrol.Card") -> None:
    rows = [
        [*pair, "; ".join(f"{x.found} of {x.defects} in {x.data}" for x in own) or "unmeasured"]
        for pair, own in card.pairs.items()
    ]
    result_table(["kind", "defect", "found in real test photos"], rows)


def print_classes(card: "linepatrol.Card") -> None:
    rows = [[n, c.role, c.part_of or "", f"{c.threshold:.2f}"] for n, c in card.classes.items()]
    result_table(["class", "role", "part of", "threshold"], rows)


def print_measured(card: "linepatrol.Card") -> None:
    rows = [
        [
            entry.data,
            entry.split,
            str(entry.photos),
            *(figure(entry.scores.get(key)) for key in _COLUMNS),
        ]
        for entry in card.measured
    ]
    result_table(["data", "split", "photos", *_COLUMNS.values()], rows)
