"""Labels that give no box. Each is reported, and none may let its photo pass for healthy."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from linepatrol.core.classes import names_a_defect, plain
from linepatrol.datasets.formats.entries import Entry, Unboxed
from linepatrol.datasets.sample import Fault


def sort_out(entries: Iterable[Entry], boxed: set[str]) -> tuple[set[Path], list[str]]:
    """The photos to leave out, and the warnings. `boxed` are the classes that the set has boxes of.

    A point, line or tag of another class, such as a conductor's, does no harm.
    """
    taught, left_out, warnings = set(map(plain, boxed)), set(), list[str]()
    ignored: Counter[Unboxed] = Counter()
    for entry in (entry for entry in entries if entry.unboxed):
        own = {
            plain(name)
            for boxes in (entry.objects, entry.ignored)
            for name in boxes.labels.tolist()
        }
        for mark in entry.unboxed:
            matters = plain(mark.label) in taught or names_a_defect(mark.label)
            if mark.kind == "tag" and (not matters or plain(mark.label) in own):
                continue
            if mark.kind == "mark" and not matters and taught:
                ignored[mark] += 1
                continue
            named = f"'{mark.label}'" if mark.label else "no class"
            text = (
                f"{entry.source}: {mark.shape} with {named} gives no box, so {entry.photo.name} is"
                " left out. Label it with a rectangle or polygon, and a class."
            )
            warnings.append(Fault.at(entry.photo, text))
            left_out.add(entry.photo)
    for mark, count in ignored.items():
        warnings.append(
            f"{count} shape(s) of '{mark.label}' are ignored: {mark.shape} has no area."
        )
    return left_out, warnings
