"""Taking validation photos from the training photos."""

import logging
from collections.abc import Callable, Collection, Hashable, Sequence

from linepatrol.core.classes import Classes
from linepatrol.datasets.leaks.splitting import split
from linepatrol.datasets.sample import Sample
from linepatrol.evaluation.seen import Seen

log = logging.getLogger(__name__)
HELD_OUT = 0.15


def hold_out(samples: list[Sample]) -> list[Sample]:
    """Whole groups if there are several, or else the last of each folder.

    Neighbours overlap, so random ones leak. If the last lack a class, it is the last of each mix
    of classes.
    """
    if len({sample.origin for sample in samples}) < 2:
        return []
    if any(sample.group for sample in samples) and len({s.group for s in samples}) > 1:
        return split(samples, {"train": 1 - HELD_OUT, "val": HELD_OUT})["val"]
    held = _last(samples, lambda sample: sample.path.parent) or samples[-1:]
    if _labels(held) == _labels(samples):
        return held
    return _last(samples, lambda sample: _labels([sample])) or held


def _last(samples: list[Sample], key: Callable[[Sample], Hashable]) -> list[Sample]:
    runs: dict[Hashable, list[Sample]] = {}
    for sample in samples:
        runs.setdefault(key(sample), []).append(sample)
    return [
        sample for run in runs.values() for sample in run[len(run) - round(len(run) * HELD_OUT) :]
    ]


def _labels(samples: Sequence[Sample]) -> frozenset[str]:
    return frozenset(name for sample in samples for name in sample.truth.objects.labels.tolist())


def with_boxes_to_validate(
    train: Sequence[list[Sample]],
    val: Sequence[list[Sample]],
    classes: Classes,
    names: Collection[str],
    seen: Seen,
) -> list[list[Sample]]:
    """Each set's `val`, with enough of its `train` that each of the classes `names` has a box.

    Without one, nothing could choose the weights or the threshold for that class. No class loses
    its last training box.
    """
    val = [list(own) for own in val]
    shown = {
        sample.path: set(sample.in_terms_of(classes).truth.objects.labels.tolist())
        for own in (*train, *val)
        for sample in own
    }

    def classes_in(samples: Sequence[Sample]) -> set[str]:
        return set().union(*(shown[sample.path] for sample in samples))

    for name in names:
        held = {sample.path for own in val for sample in own}
        checked = [sample for own in val for sample in own]
        if name in classes_in(seen.clean(checked)):
            continue
        rest = [[sample for sample in own if sample.path not in held] for own in train]
        everything = [sample for own in rest for sample in own]
        for checks, own in zip(val, rest, strict=True):
            showing = [s for s in seen.clean(own) if name in shown[s.path] and not s.rendered]
            taken = hold_out(showing)
            paths, groups = {s.path for s in taken}, {s.group for s in taken} - {""}
            moved = [s for s in own if s.path in paths or s.group in groups]
            paths = {sample.path for sample in moved}
            left = [sample for sample in everything if sample.path not in paths]
            if moved and classes_in(left) == classes_in(everything):
                log.info(f"Validation has no box of {name}, so {len(moved)} more photos join it.")
                checks += moved
                break
        else:
            if name in classes_in(everything) - classes_in(checked):
                log.warning(
                    f"Too few separate photos show {name} to validate on any, so nothing tells"
                    " how well it is learnt. Label more."
                )
    return val
