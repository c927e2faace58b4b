"""Arguments that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from linepatrol.core.errors import InputError

ATTACK_NAMES = "fgsm, pgd, pgd-paper, apgd, apgd-margin, tog-vanishing, tog-fabrication, cw"


class LabelFormat(StrEnum):
    coco = "coco"
    yolo = "yolo"
    voc = "voc"
    cvat = "cvat"


SurveyFolder = Annotated[Path, typer.Argument(help="A survey folder.")]
Profile = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="A TOML file of the client, its severity codes and labels."),
]
Data = Annotated[Path, typer.Argument(help="A set's folder, one split's, or a CSV split list.")]
Split = Annotated[
    str | None, typer.Option(help="train, val, test or all. Default: test, else val, else all.")
]
Weather = Annotated[
    list[str] | None,
    typer.Option(
        metavar="KIND",
        help="fog, rain, snow, glare, low-light, brightness, noise, motion-blur, jpeg, or all.",
    ),
]
Steps = Annotated[
    int | None,
    typer.Option(metavar="N", help="An attack's steps. Default: its own."),
]
MinScore = Annotated[
    float | None, typer.Option(help="From 0 to 1. Replaces the model's thresholds.")
]
Seed = Annotated[int, typer.Option(metavar="N", help="Seeds all chance.")]


def page_to_write(output: Path | None, as_json: bool, usual: str) -> Path | None:
    """With --json, a page is written only if one is named."""
    return output or (None if as_json else Path(usual))


def numbers(flag: str, given: list[str] | None) -> list[float]:
    """
    >>> numbers("--eps", ["2, 4.0", "8/255"])
    [2.0, 4.0, 8.0]
    """
    parts = [part.replace(" ", "") for text in given or () for part in text.split(",")]
    try:
        return [float(part.removesuffix("/255")) for part in parts]
    except ValueError:
        raise InputError(f"{flag} takes numbers, not '{','.join(parts)}'.") from None
