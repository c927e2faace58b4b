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
    typer.Option(min=1, max=10_000, metavar="N", help="An attack's steps. Default: its own."),
]
MinScore = Annotated[
    float | None, typer.Option(help="From 0 to 1. Replaces the model's thresholds.")
]
Seed = Annotated[int, typer.Option(min=0, max=2**32 - 1, metavar="N", help="Seeds all chance.")]


def check_min_score(score: float | None) -> None:
    if score is not None and not 0 <= score <= 1:
        raise InputError("--min-score must be from 0 to 1.")


def page_to_write(output: Path | None, as_json: bool, usual: str) -> Path | None:
    """With --json, a page is written only if one is named."""
    from linepatrol.pages.render import check_replaceable

    if page := output or (None if as_json else Path(usual)):
        check_replaceable(page)
    return page


def listed(given: list[str] | None) -> list[str]:
    return [part.strip() for text in given or () for part in text.split(",")]


def weather_levels(given: list[str] | None) -> list[int]:
    """
    >>> weather_levels(["5, 3", "3"])
    [3, 5]
    """
    if wrong := set(listed(given)) - set("12345"):
        raise InputError(f"--level takes numbers from 1 to 5, not '{min(wrong)}'.")
    return sorted(set(map(int, listed(given))))


def whole_eps(text: str) -> int:
    """An 8-bit photo can't hold a part of a 255th.

    >>> whole_eps("8"), whole_eps("8.0"), whole_eps("8/255")
    (8, 8, 8)
    """
    try:
        if (eps := float(text.replace(" ", "").removesuffix("/255"))) in range(256):
            return int(eps)
    except ValueError:
        pass
    raise InputError(
        f"--eps takes whole numbers of 255ths from 0 to 255, such as --eps 8, not '{text}'."
    )
