"""Matching a survey's photos, tower by tower. Each is saved as it is done, so that it resumes."""

import logging
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from linepatrol.core.progress import OnProgress, Progress
from linepatrol.core.wording import counted
from linepatrol.model.loading import Model
from linepatrol.survey.geometry.optics import read_optics
from linepatrol.survey.pipeline.fusing import with_doubts
from linepatrol.survey.pipeline.joining import overlapping
from linepatrol.survey.pipeline.locating import Proposals, locate
from linepatrol.survey.pipeline.years import link_years
from linepatrol.survey.record.coverage import LACKS
from linepatrol.survey.store import matching
from linepatrol.survey.store.database import Engine, writing
from linepatrol.survey.store.matching import Group, ToMatch
from linepatrol.survey.store.observations import add_batch, add_links, read_photos

log = logging.getLogger(__name__)


def match_photos(
    engine: Engine, folder: Path, model: Model | None, on_progress: OnProgress
) -> None:
    """Without the `model`, no view overrules another."""
    with engine.begin() as db:
        groups = [group for group in matching.photos_to_match(db) if not group.is_matched]
    done, total, lacks = 0, sum(len(group.rows) for group in groups), Counter[str]()
    for group in groups:
        during = Progress("matching", done, total)
        proposed = _match(engine, folder, _with_optics(group), model, partial(on_progress, during))
        lacks.update(placing.lacks for placing in proposed.placings.values() if placing.lacks)
        on_progress(Progress("matching", done := done + len(group.rows), total))
    if lacks:
        why = ", ".join(f"{count} with {LACKS[lack]}" for lack, count in lacks.most_common())
        log.info(f"The strings of {counted(lacks.total(), 'photo')} could not be placed: {why}.")


def _with_optics(group: Group) -> Group:
    def read(row: ToMatch) -> ToMatch:
        return row if row.optics or not row.position else row._replace(optics=read_optics(row.path))

    return replace(group, rows=list(map(read, group.rows))) if group.title else group


def _match(
    engine: Engine, folder: Path, group: Group, model: Model | None, update: Callable[[], None]
) -> Proposals:
    with engine.begin() as db:
        by_id = {photo.id: photo for photo in read_photos(db, group.ids)}
        shown = matching.shown_boxes(db, group.ids)
    photos, proposed = [(row, by_id[row.id]) for row in group.rows], Proposals()
    try:
        if group.title and (group.site.position or any(row.strings for row in group.rows)):
            proposed = locate(photos, group.site, group.matched_with)
    except (ArithmeticError, LookupError, ValueError) as error:  # degenerate geometry
        log.warning(f"The strings of {group.title} could not be placed: {error!r}")
    if model and proposed.held:
        with_doubts(photos, proposed, model)
    for links in overlapping(folder, photos, shown, proposed):
        proposed.links |= links
        update()
    with writing(engine) as db:
        if proposed.batch:
            add_batch(db, proposed.batch, proposed.strings, proposed.placings)
        add_links(db, proposed.links)
        matching.mark_matched(db, group, proposed.batch)
        link_years(db, folder, near=group.ids)
    return proposed
