"""What is done to a finished model: reading its card, importing, calibrating and quantizing."""

import logging
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

from linepatrol.api.arguments import AnyModel, as_model, choose_roles, require_train_extra
from linepatrol.api.datasets import Data, load_to_score
from linepatrol.calibration import fitting, quantizing
from linepatrol.calibration.quantizing import Quantized
from linepatrol.core.errors import InputError
from linepatrol.core.folders import new_folder
from linepatrol.core.progress import OnProgress, quiet
from linepatrol.model import importing
from linepatrol.model.card import Card, read_card
from linepatrol.model.loading import DEFAULT, Model, Place, model_folder
from linepatrol.recipes.load import load_any_recipe, recipe_names

log = logging.getLogger(__name__)


def model_card(model: Place = DEFAULT) -> Card:
    """A model's classes, data, scores and limits, without loading its network.

    Example:
        print(linepatrol.model_card("my-model").thresholds)
    """
    return read_card(model_folder(model))


def built_in_recipes() -> dict[str, dict[str, Any]]:
    """Each one's settings, as a card's `recipe` has them."""
    return {name: load_any_recipe(name).model_dump() for name in recipe_names()}


def import_model(file: Place, output: Place, *, classes: Place | None = None) -> Model:
    """Make the model folder `output` of a YOLO or RT-DETR detector that Ultralytics exported.

    Example:
        linepatrol.calibrate("my-labels", linepatrol.import_model("best.onnx", "my-yolo"))
    """
    folder = Path(output)
    importing.import_model(
        Path(file), folder, lambda names: choose_roles(classes, names, "reported")
    )
    return Model(folder)


def calibrate(
    data: Data,
    model: AnyModel = None,
    *,
    output: Place | None = None,
    split: str | None = None,
    on_progress: OnProgress = quiet,
) -> Model:
    """Fit a model's score curves and thresholds, on photos that are neither trained on nor leaked.

    It uses `split`: by default val, else the photos that are in no split. With `output`, it writes
    a new folder and leaves the model's own alone.

    Example:
        print(linepatrol.calibrate("my-labels", output="tuned").card.thresholds)
    """
    loaded = as_model(model)
    if not output and (len(loaded.places) > 1 or _is_bundled(loaded)):
        raise InputError(
            "The bundled model, or a fusion of several, needs a new folder. Give `output=`."
        )
    dataset = load_to_score(data, loaded.card, on_progress)
    if not output:
        fitting.calibrate(loaded, dataset, split, on_progress).write(loaded.folder)
        before = ", ".join(f"{name} {x:g}" for name, x in loaded.card.thresholds.items())
        log.info(f"The thresholds were: {before}.")
        return Model(loaded.folder)
    with new_folder(folder := Path(output)) as draft:
        card = fitting.calibrate(loaded, dataset, split, on_progress)
        loaded.copy_files(draft)
        card.model_copy(update={"name": folder.resolve().name}).write(draft)
    return Model(folder)


def quantize(
    data: Data,
    output: Place,
    model: AnyModel = None,
    *,
    split: str | None = None,
    on_progress: OnProgress = quiet,
) -> Quantized:
    """Write an INT8 copy of a model, unless it loses over 1 point of mAP50 on clean photos.

    Example:
        print(linepatrol.quantize("my-labels", "my-model-int8", "my-model").speed)
    """
    require_train_extra()
    loaded, folder = as_model(model), Path(output)
    dataset = load_to_score(data, loaded.card, on_progress)
    with new_folder(folder) as draft, tempfile.TemporaryDirectory() as scratch:
        if loaded.card.int8 and loaded.has_weights:
            from linepatrol.training.output.export import unrounded

            log.info(
                f"{loaded.card.name} is in INT8 already, so this starts again from its weights."
            )
            loaded = unrounded(loaded, Path(scratch))
        done = quantizing.quantize(loaded, dataset, split, draft, on_progress)
        (card := done.card.model_copy(update={"name": folder.resolve().name})).write(draft)
    return replace(done, card=card)


def _is_bundled(model: Model) -> bool:
    return model.folder.resolve() == model_folder(DEFAULT).resolve()
