"""The model and recall that a survey is inspected with. It keeps them until others are given."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from linepatrol.calibration.recall import CONFIDENCE, for_recall
from linepatrol.core.errors import InputError
from linepatrol.model.lessons import Lesson, is_lesson, read_lesson
from linepatrol.model.loading import Model, Place, load_model, model_folder
from linepatrol.survey.store.opening import is_survey, reading
from linepatrol.survey.store.settings import setting


@dataclass(frozen=True)
class Choice:
    """`places` are for `load_model`, and `searches` are the folders of saved searches."""

    places: Sequence[str] = ()
    recall: float | None = None
    confidence: float | None = None
    searches: Sequence[str] = ()


def choose_model(
    folder: Path,
    given: Model | Place | Sequence[Model | Place] | None,
    recall: float | None,
    confidence: float | None,
) -> tuple[Model, Choice]:
    """What is not given is the survey's own. A `recall` of 0 is the model's own thresholds."""
    kept = _kept(folder)
    named = [given] if isinstance(given, Model | str | os.PathLike) else list(given or ())
    saved = [one for one in named if not isinstance(one, Model) and is_lesson(model_folder(one))]
    searches = [str(Path(one).resolve()) for one in saved] if named else kept.searches
    named = [one for one in named if one not in saved]
    try:
        model = _loaded(named or kept.places)
    except InputError as error:
        if named:
            raise
        raise InputError(
            f"This survey was inspected with {' and '.join(kept.places)}, which can't be loaded:"
            f" {error} Name the model to go on with: `model=`."
        ) from None
    if not model.classes.defects:
        raise InputError(f"{model.card.name} has no defect class, so it can't inspect. Use detect.")
    is_kept = recall is None
    recall, confidence = (kept.recall, kept.confidence) if is_kept else (recall, confidence)
    if not recall:
        return model, Choice(model.places, searches=searches)
    try:
        card = for_recall(model.card, recall, CONFIDENCE if confidence is None else confidence)
    except InputError as error:
        if not is_kept:
            raise
        raise InputError(
            f"This survey is inspected for a recall of {recall:g}. {error} `recall=0` goes back to"
            " the model's own thresholds."
        ) from None
    choice = Choice(model.places, recall, confidence, searches)
    return Model(model.folder, card, model.members), choice


def read_lessons(searches: Sequence[str]) -> list[Lesson]:
    try:
        return [read_lesson(Path(folder)) for folder in searches]
    except InputError as error:
        raise InputError(
            f"A saved search can't be loaded: {error} To go on without it, inspect with another"
            " model, such as `model=default`."
        ) from None


def _loaded(named: Sequence[Model | Place]) -> Model:
    if len(named) == 1 and isinstance(named[0], Model):
        return named[0]
    return load_model(
        [p for one in named for p in (one.places if isinstance(one, Model) else [one])]
    )


def _kept(folder: Path) -> Choice:
    if not is_survey(folder):
        return Choice()
    with reading(folder) as db:
        return Choice(**setting(db, "model", {}))
