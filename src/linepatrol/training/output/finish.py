"""From trained weights to a model folder: export, agreement, thresholds, scores and card."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from linepatrol.calibration.fitting import calibrated
from linepatrol.calibration.thresholds import UNFITTED
from linepatrol.core.classes import Classes
from linepatrol.core.parallel import in_parallel
from linepatrol.evaluation.scores import Scores
from linepatrol.model import card
from linepatrol.model.assembly import wire
from linepatrol.model.loading import Model
from linepatrol.nets.base import DetectorNet
from linepatrol.nets.weights import compact, save_weights
from linepatrol.photos.photo import Photo
from linepatrol.recipes.schema import Looks, Recipe
from linepatrol.training.data import TrainingData
from linepatrol.training.output.export import Comparison, to_onnx

AGREEMENT_PHOTOS = 8


def write_model(
    net: DetectorNet,
    folder: Path,
    recipe: Recipe,
    classes: Classes,
    data: TrainingData,
    stage: card.Stage,
    parent: card.Card | None,
    say: Callable[[str], None],
) -> card.Card:
    """Everything is measured on the graphs that ship. The card comes last: it marks the end."""
    weights = compact(net.state_dict())
    net.cpu().eval().load_state_dict(weights)
    samples = [sample for _, some in data.val for sample in some]
    photos = [Photo(s.path) for s in samples[:: max(1, len(samples) // AGREEMENT_PHOTOS)]]
    graphs, agreement = export_checked(net, classes, recipe.looks, photos)
    save_weights(weights, folder)
    inherited = (
        [f"It was trained on from the model {parent.name}, whose limits may hold for it too."]
        if parent
        else []
    )
    draft = card.Card(
        name=folder.resolve().name,
        classes=card.with_thresholds(classes, dict.fromkeys(classes.names, UNFITTED)),
        looks=recipe.looks,
        wiring=net.wiring,
        graphs={
            role: card.write_graph(folder, role, graph, classes.names * (role != "encoder"))
            for role, graph in graphs.items()
        },
        parameters=sum(parameter.numel() for parameter in net.parameters()),
        recipe=recipe.model_dump(mode="json"),
        training=[*(parent.training if parent else []), stage],
        agreement=agreement,
        measured=[],
        limits=[*inherited, *map(card.unfitted, classes.names)],
        trained_on=card.digests(parent.trained_on if parent else "", data.digests),
        tuned_on=parent.tuned_on if parent else "",
    )
    written = calibrated(Model(folder, draft), data.val, "val", say)
    written = written.model_copy(
        update={"measured": [*written.measured, *_unleaked(Model(folder, written), data)]}
    )
    written.write(folder)
    return written


def _unleaked(model: Model, data: TrainingData) -> Iterator[card.Measured]:
    """For each set that leaks, the scores on those of its validation photos that don't."""
    trained = {sample.group for sample in data.train} - {""}
    for name, samples in data.val:
        if len(clean := [s for s in samples if s.group not in trained]) < len(samples):
            found = list(in_parallel(lambda sample: model.detector(Photo(sample.path)), clean))
            truths, thresholds = [sample.truth for sample in clean], model.card.thresholds
            scores = Scores(truths, found, model.classes, thresholds).overall() if clean else {}
            yield card.Measured(
                data=name, split="val, not leaked", photos=len(clean), scores=scores
            )


def export_checked(
    net: DetectorNet, classes: Classes, looks: Looks, photos: Sequence[Photo]
) -> tuple[dict[str, bytes], card.Agreement]:
    """The graphs by role, if they agree with torch on each view that the detector takes.

    A tall, narrow strip is added, since a model that finds no string takes no such view.
    """
    exports = net.exports()
    graphs = {role: to_onnx(export) for role, export in exports.items()}
    both = Comparison(exports, graphs)
    few = looks.model_copy(update={"max_strings": min(looks.max_strings, 2)})
    detector = wire(net.wiring, both.runners, classes, few)
    for photo in (*photos, Photo(photos[0].view(size=(96, 640)))):
        detector(photo)
    return graphs, both.agreement()
