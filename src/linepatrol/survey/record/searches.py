"""What searches by example have proposed. It is for people to decide on, and is never a catch."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple


class Search(NamedTuple):
    """The latest for a `label`: from so many confirmed boxes, over so many of the `photos`.

    `models` are the names of the saved searches that some of the `examples` came from.
    """

    label: str
    examples: int
    photos: int
    models: list[str]


class Lookalikes(NamedTuple):
    """What a search proposes of one label in one photo: the `scores` of spots, by their keys.

    It `replaces` only those that its survey had, so two copies' proposals stand side by side.
    """

    key: str
    label: str
    scores: Mapping[str, float]
    replaces: Sequence[str]


def standing(every: Sequence[Lookalikes]) -> list[Lookalikes]:
    replaced = {key for one in every for key in one.replaces}
    return [one for one in every if one.key not in replaced]


def best_scores(some: Sequence[Lookalikes]) -> dict[str, float]:
    """By the key of each spot that any of them has."""
    return dict(sorted((item for one in some for item in one.scores.items()), key=lambda x: x[1]))
