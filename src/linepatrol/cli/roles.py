"""Deciding what each label means, and telling the user."""

from pathlib import Path
from typing import TYPE_CHECKING

from linepatrol.cli.console import say

if TYPE_CHECKING:
    from linepatrol.core.classes import Classes


def choose_roles(
    path: Path | None, labels: list[str], use: str, known: "Classes | None" = None
) -> "Classes":
    """From the classes file at `path`, or else by guessing. `use` is what is done with a class."""
    from linepatrol.core.classes import assume_classes, read_classes

    if path:
        classes = read_classes(path)
        if unknown := [label for label in labels if not classes.resolve(label)]:
            say(f"Not in {path}, so not {use}: {', '.join(unknown)}.")
        return classes
    classes = assume_classes(labels, known)
    if known and all(map(known.resolve, labels)):
        return classes
    say("These roles are assumed; a classes file sets them:")
    for name, spec in classes.root.items():
        say(f"  {name}: {spec.role}" + (f", part of {spec.part_of}" if spec.part_of else ""))
    return classes
