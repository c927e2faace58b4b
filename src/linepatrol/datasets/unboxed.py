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
            plain(name) for one in (entry.objects, entry.ignored) for name in one.labels.tolist()
        }
        for one in entry.unboxed:
            matters = plain(one.label) in taught or names_a_defect(one.label)
            if one.kind == "tag" and (not matters or plain(one.label) in own):
                continue
            if one.kind == "mark" and not matters and taught:
                ignored[one] += 1
                continue
            named = f"'{one.label}'" if one.label else "no class"
            text = (
                f"{entry.source}: {one.shape} with {named} gives no box, so {entry.photo.name} is"
                " left out. Label it with a rectangle or polygon, and a class."
            )
            warnings.append(Fault.at(entry.photo, text))
            left_out.add(entry.photo)
    for one, count in ignored.items():
        warnings.append(f"{count} shape(s) of '{one.label}' are ignored: {one.shape} has no area.")
    return left_out, warnings
