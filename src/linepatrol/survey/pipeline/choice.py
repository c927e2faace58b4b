"""The model and recall that a survey is inspected with. It keeps them until others are given."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from linepatrol.calibration.recall import CONFIDENCE, for_recall
from linepatrol.core.errors import InputError
from linepatrol.model.loading import Model, Place, load_model
from linepatrol.survey.store.opening import is_survey, reading
from linepatrol.survey.store.settings import setting


@dataclass(frozen=True)
class Choice:
    """`places` are for `load_model`."""

    places: Sequence[str] = ()
    recall: float | None = None
    confidence: float | None = None


def choose_model(
    folder: Path,
    given: Model | Place | Sequence[Place] | None,
    recall: float | None,
    confidence: float | None,
) -> tuple[Model, Choice]:
    """What is not given is the survey's own. A `recall` of 0 is the model's own thresholds."""
    kept = _kept(folder)
    try:
        model = given if isinstance(given, Model) else load_model(given or kept.places)
    except InputError as error:
        if given:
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
        return model, Choice(model.places)
    try:
        card = for_recall(model.card, recall, CONFIDENCE if confidence is None else confidence)
    except InputError as error:
        if not is_kept:
            raise
        raise InputError(
            f"This survey is inspected for a recall of {recall:g}. {error} `recall=0` goes back to"
            " the model's own thresholds."
        ) from None
    return Model(model.folder, card, model.members), Choice(model.places, recall, confidence)


def _kept(folder: Path) -> Choice:
    if not is_survey(folder):
        return Choice()
    with reading(folder) as db:
        return Choice(**setting(db, "model", {}))
