"""`merge`: putting together copies of one survey that people have reviewed apart."""

import logging
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from linepatrol.api.arguments import as_paths
from linepatrol.core.errors import InputError
from linepatrol.core.wording import first_few
from linepatrol.model.loading import Place
from linepatrol.survey.exports.own_report import changing, refresh_report
from linepatrol.survey.store.contents import contents
from linepatrol.survey.store.opening import open_database, reading, sole_inspector
from linepatrol.survey.store.previews import copy_previews
from linepatrol.survey.store.union import add_copy, is_copy

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Merged:
    """How many `decisions` the survey gained, and in words the `clashes` that it now has."""

    decisions: int
    clashes: list[str]


def merge(survey: Place, others: Place | Iterable[Place]) -> Merged:
    """Add the decisions of other copies of a survey, and any photos that only they have inspected.

    The copies are only read. Order and repetition don't matter. Where two people have decided
    differently, the graver decision stands until someone decides again.

    Example:
        for clash in linepatrol.merge("survey", ["survey-ann", "survey-bo"]).clashes:
            print(clash)
    """
    folder, sources, gained = Path(survey), as_paths(others), 0
    if not sources:
        raise InputError("Name at least one other copy of the survey.")
    with ExitStack() as stack:
        engine = stack.enter_context(open_database(folder))
        stack.enter_context(sole_inspector(folder))
        copies = {path: stack.enter_context(reading(path, scratch=True)) for path in sources}
        with changing(engine, folder) as db:
            for source, other in copies.items():
                if not is_copy(db, other):
                    raise InputError(
                        f"{source} is no copy of {survey}: they have no photo in common. Nothing"
                        " was changed. For an earlier flight, use carry-over."
                    )
            for source, other in copies.items():
                copy_previews(source, folder, contents(other, source).defects)
                gained += add_copy(db, other, source, folder)
        merged = refresh_report(engine, folder)
    clashes = [
        *(f"Finding {d.id} at {d.tower.title}: {c}." for d in merged.defects for c in d.clashes),
        *(f"Tower {t.title}: {clash}." for t in merged.towers for clash in t.clashes),
    ]
    for clash in first_few(clashes):
        log.warning(clash)
    return Merged(gained, clashes)
