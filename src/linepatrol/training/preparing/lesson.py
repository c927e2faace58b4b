"""Deciding what a run learns, and which classes stay with the starting model, untouched.

Any training moves all of a network's outputs, and nothing holds a class in place on photos that the
run never sees. So the classes to keep stay in a network of their own.
"""

import logging
from collections.abc import Collection
from dataclasses import dataclass

from linepatrol.core.classes import Classes
from linepatrol.core.settings import validated
from linepatrol.model.architecture import Combined
from linepatrol.model.loading import Model

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Kept:
    """The classes `names` of `parent`, which the finished model reports as `parent` does."""

    parent: Model
    names: list[str]
    learnt: list[str]
    """Those that the new network reports."""


def plan_lesson(
    parent: Model, wanted: Classes, boxed: Collection[str]
) -> tuple[Classes, Kept | None]:
    """The new network's classes, and what is kept. Of `wanted`, those `boxed` can be learnt.

    Strings stay with the network that finds their parts, unless one of those is taught again or
    nothing else is boxed.
    """
    ours = wanted.matching(parent.classes)
    taught = [name for name in wanted.names if name in boxed or name not in ours.values()]
    retaught_on = {wanted.root[name].part_of for name in taught if name in ours.values()}
    staying = {ours.get(name) for name in parent.classes.parents} - retaught_on
    learnt = [name for name in taught if name not in staying] or taught
    kept = [name for name in parent.classes.names if ours.get(name) not in learnt]
    if not (kept and learnt):
        return wanted, None
    log.info(
        f"Learning {', '.join(learnt)}. {parent.card.name} goes on finding {', '.join(kept)},"
        " unchanged; `keep=False` trains one network on the labels' classes alone."
    )
    # A part is searched for on its string, so the new network must find that too.
    needed = {*learnt, *(wanted.root[name].part_of for name in learnt)}
    specs = {name: spec for name, spec in wanted.root.items() if name in needed}
    return validated(Classes, specs, "The classes"), Kept(parent, kept, learnt)


def reporters(model: Model) -> list[tuple[Model, list[str]]]:
    """Each part of `model` that stands alone, with the classes that it reports."""
    if isinstance(model.card.architecture, Combined) and not model.card.refining:
        return list(zip(model.members, model.card.architecture.members.values(), strict=True))
    return [(model, model.classes.names)]


def starting_network(parent: Model, names: Collection[str]) -> Model:
    """Of its networks with weights, the first that reports most of the classes `names`."""
    wanted = set(map(parent.classes.resolve, names))
    candidates = [
        (len(wanted.intersection(reported)), single)
        for member, reported in reporters(parent)
        for single in member.singles
        if single.has_weights
    ]
    return max(candidates, key=lambda pair: pair[0])[1] if candidates else parent
