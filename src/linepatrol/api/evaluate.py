"""`evaluate`: a model's scores on labelled photos."""

from collections.abc import Mapping
from pathlib import Path

from linepatrol.api.arguments import AnyModel, as_model, choose_roles, page_to_write, warn_of
from linepatrol.api.datasets import Data, load_to_score
from linepatrol.calibration.thresholds import UNFITTED
from linepatrol.core.errors import InputError, check_range
from linepatrol.core.progress import OnProgress, quiet
from linepatrol.datasets.predictions import Predictions, read_predictions
from linepatrol.evaluation.results import Evaluation
from linepatrol.evaluation.run import choose_split, evaluation_of, judged, provenance, score
from linepatrol.evaluation.scores import Scores
from linepatrol.model.card import read_card
from linepatrol.model.loading import DEFAULT, Place, model_folder


def evaluate(
    data: Data,
    model: AnyModel = None,
    *,
    split: str | None = None,
    output: Place | None = None,
    predictions: Place | None = None,
    category: Mapping[str, str] | Mapping[int, str] | None = None,
    classes: Place | None = None,
    min_score: float | None = None,
    on_progress: OnProgress = quiet,
) -> Evaluation:
    """Score a model, or any tool's results, on labelled photos, and say which of those leak.

    Args:
        split: "train", "val", "test" or "all". By default test, else val, else all.
        output: An HTML page to write, of curves and the worst mistakes.
        predictions: A file of COCO results or of `detect`'s lines, to score in place of a model.
        category: What each of its category ids means.
        classes: A TOML file of its classes' roles and aliases.
        min_score: Its threshold; by default 0.25.

    Example:
        scores = linepatrol.evaluate("my-labels", "my-model", split="val")
        print(scores.defect_map50, scores.classes["broken"].recall, scores.leaked)
    """
    if predictions and model:
        raise InputError("Give `model=` or `predictions=`, not both.")
    if not predictions and (category or classes or min_score is not None):
        raise InputError("`category=`, `classes=` and `min_score=` go with `predictions=`.")
    check_range("min_score", min_score, 0, 1)
    page, loaded = page_to_write(output), None if predictions else as_model(model)
    dataset = load_to_score(data, loaded.card if loaded else None, on_progress)
    split, chosen = choose_split(dataset, split)
    if loaded:
        samples = judged(dataset, chosen, loaded.classes)
        scores = score(loaded, samples, on_progress)
    else:
        file = Predictions(Path(predictions or ""))
        # detect's lines most likely have the default's names, and the set may use their aliases.
        known = read_card(model_folder(DEFAULT)).roles if file.is_from_detect else None
        roles = choose_roles(classes, dataset.labels, "scored", known)
        samples = judged(dataset, chosen, roles)
        names = {str(key): name for key, name in (category or {}).items()}
        detections = read_predictions(file, dataset, chosen, roles, names)
        thresholds = dict.fromkeys(roles.names, UNFITTED if min_score is None else min_score)
        scores = Scores([sample.truth for sample in samples], detections, roles, thresholds)
    source = loaded.card if loaded else file.path.name
    evaluation = evaluation_of(scores, *provenance(source, scores.classes, dataset, split, samples))
    warn_of(evaluation.cautions)
    if page:
        from linepatrol.evaluation.page import write_evaluation

        write_evaluation(page, samples, scores, evaluation)
    return evaluation
