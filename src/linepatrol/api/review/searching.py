"""Searching an open survey by example."""

from collections.abc import Collection
from functools import partial
from pathlib import Path

from linepatrol.api.review.reading import SurveyReader
from linepatrol.core.errors import InputError, check_range
from linepatrol.core.folders import check_new_folder
from linepatrol.core.progress import OnProgress, quiet
from linepatrol.model.lessons import write_lesson
from linepatrol.survey.pipeline.choice import read_lessons
from linepatrol.survey.pipeline.describing import Backbone, Features
from linepatrol.survey.pipeline.searching import TOP, Query, Searched, run_search
from linepatrol.survey.store.searches import marked_as
from linepatrol.survey.store.settings import known_labels, setting

__all__ = ["TOP", "Searched", "find_more"]


def find_more(
    survey: SurveyReader,
    label: str,
    *,
    top: int = TOP,
    keep: Collection[int] = (),
    save: Path | None = None,
    backbone: Path | None = None,
    download: bool = False,
    on_progress: OnProgress = quiet,
) -> Searched:
    """As `linepatrol.search`. It withdraws none of the findings to `keep`, which are on show."""
    check_range("top", top, 1, 10_000)
    if backbone and download:
        raise InputError("Give `backbone=` or `download=True`, not both.")
    if save:
        check_new_folder(save)
    with survey.reading() as db:
        lessons = read_lessons(setting(db, "model", {}).get("searches", ()))
        labels = dict.fromkeys([*known_labels(db), *(lesson.label for lesson in lessons)])
        if label not in labels and not marked_as(db, label):
            raise InputError(f"There is no label '{label}'. The survey has: {', '.join(labels)}.")
    return run_search(
        survey.reading,
        survey.changing,
        Features(survey.folder, Backbone(backbone, download)),
        Query(label, lessons, int(top), keep),
        on_progress,
        partial(write_lesson, save, label) if save else None,
    )
