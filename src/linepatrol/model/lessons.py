"""What a search by example has learnt, as a small model folder. It holds no network."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from linepatrol.core.errors import InputError
from linepatrol.core.folders import new_folder
from linepatrol.core.wording import counted
from linepatrol.inference.examples import Example
from linepatrol.inference.patches import FEATURES
from linepatrol.model.architecture import Examples
from linepatrol.model.card import Card, ModelClass, read_card

EXAMPLES_FILE = "examples.npy"
"""A row an `Example`, with its fields side by side."""


@dataclass(frozen=True)
class Lesson:
    """The examples of one `label` that the model `name` has."""

    name: str
    label: str
    examples: Sequence[Example]


def is_lesson(folder: Path) -> bool:
    return isinstance(read_card(folder).architecture, Examples)


def write_lesson(folder: Path, label: str, examples: Sequence[Example], least: float) -> None:
    """`least` is the score from which these examples propose a place."""
    wanted = sum(example.is_wanted for example in examples)
    card = Card(
        name=folder.resolve().name,
        classes={label: ModelClass(role="defect", threshold=round(least, 4))},
        looks=None,
        architecture=Examples(features=FEATURES),
        graphs={},
        recipe={"name": "search by example"},
        training=[],
        agreement=None,
        measured=[],
        limits=[
            f"It proposes what looks like {counted(wanted, 'confirmed example')} of {label}, and"
            f" unlike {len(examples) - wanted} rejected. What it does not propose may be there."
        ],
        trained_on="",
    )
    with new_folder(folder) as draft:
        np.save(draft / EXAMPLES_FILE, [np.hstack(example) for example in examples])
        card.write(draft)


def read_lesson(folder: Path) -> Lesson:
    card, path = read_card(folder), folder / EXAMPLES_FILE
    if card.architecture != Examples(features=FEATURES):
        raise InputError(f"{folder} is not a search that this linepatrol can use. Save it again.")
    try:
        rows = np.load(path)
        examples = [Example(bool(row[0]), float(row[1]), *np.split(row[2:], 2)) for row in rows]
        is_whole = np.isfinite(rows).all() and any(example.is_wanted for example in examples)
    except (OSError, EOFError, ValueError, TypeError, IndexError):
        is_whole = False
    if not is_whole:
        raise InputError(f"{path} is missing or damaged. Copy the folder again.")
    return Lesson(card.name, next(iter(card.classes)), examples)
