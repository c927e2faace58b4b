"""From trained weights to a model folder: export, agreement, thresholds, scores and card."""

from collections.abc import Sequence
from pathlib import Path

from linepatrol.calibration.fitting import LEAKED, calibrated
from linepatrol.calibration.thresholds import UNFITTED
from linepatrol.core.classes import Classes
from linepatrol.core.progress import OnProgress, Progress, quiet, tracked
from linepatrol.datasets.sample import Dataset
from linepatrol.evaluation.seen import Seen
from linepatrol.model import card
from linepatrol.model.assembly import build_detector
from linepatrol.model.loading import Model
from linepatrol.nets.base import DetectorNet
from linepatrol.nets.weights import compact, save_weights
from linepatrol.photos.photo import Photo
from linepatrol.recipes.schema import Looks, Recipe
from linepatrol.training.output.export import Comparison, to_onnx
from linepatrol.training.preparing.data import TrainingData

AGREEMENT_PHOTOS = 4


def write_model(
    net: DetectorNet,
    folder: Path,
    recipe: Recipe,
    classes: Classes,
    data: TrainingData,
    stage: card.Stage,
    parent: card.Card | None,
    start: card.Card | None,
    on_progress: OnProgress = quiet,
) -> card.Card:
    """Everything is measured on the graphs that ship. The card comes last: it marks the end.

    Until validation shows better, classes keep the calibration of `start`, the network that they
    were trained on from. That is `parent`, or one of its members.
    """
    weights = compact(net.state_dict())
    net.cpu().eval().load_state_dict(weights)
    samples = [sample for _, own in data.val for sample in own]
    few = data.with_few_to_validate(AGREEMENT_PHOTOS).val
    photos = [Photo(sample.path) for _, own in few for sample in own]
    graphs, agreement = export_checked(net, classes, recipe.looks, photos, on_progress)
    save_weights(weights, folder)
    limits = []
    if parent:
        origin = f"It was fine-tuned from {parent.name}. The limits that follow are that model's,"
        limits = [f"{origin} and their figures were not measured again.", *parent.limits]
    thresholds, curves = dict.fromkeys(classes.names, UNFITTED), {}
    if start:
        ours = classes.matching(start.roles)
        thresholds |= {name: start.thresholds[theirs] for theirs, name in ours.items()}
        curves = {ours[theirs]: curve for theirs, curve in start.curves.items() if theirs in ours}
    draft = card.Card(
        name=folder.resolve().name,
        classes=card.with_thresholds(classes, thresholds),
        curves=curves,
        looks=recipe.looks,
        architecture=net.architecture,
        graphs={
            role: card.write_graph(folder, role, graph, classes.names * (role != "encoder"))
            for role, graph in graphs.items()
        },
        parameters=sum(parameter.numel() for parameter in net.parameters()),
        recipe=recipe.model_dump(mode="json"),
        training=[*(parent.training if parent else []), stage],
        agreement=agreement,
        measured=[],
        limits=limits,
        unfitted=classes.names,
        trained_on=card.digests(parent.trained_on if parent else "", data.digests),
        trained_elsewhere=bool(parent and parent.trained_elsewhere),
        tuned_on=parent.tuned_on if parent else "",
    )
    splits = {"train": data.train, "val": samples}
    seen = Seen([], Dataset("", splits=splits))
    clean = [(name, seen.clean(own)) for name, own in data.val]
    is_leaky = sum(len(own) for _, own in clean) < len(samples)
    # Leaked photos would make every threshold look too safe.
    sets = [(name, own) for name, own in clean if own]
    split = "val, not leaked" if is_leaky and sets else LEAKED if is_leaky else "val"
    written = calibrated(Model(folder, draft), sets or data.val, split, on_progress)
    written.write(folder)
    return written


def export_checked(
    net: DetectorNet,
    classes: Classes,
    looks: Looks,
    photos: Sequence[Photo],
    on_progress: OnProgress = quiet,
) -> tuple[dict[str, bytes], card.Agreement]:
    """The graphs by role, if they agree with torch on each view that the detector takes.

    A tall, narrow strip is added, since a model that finds no string takes no such view.
    """
    exports = net.exports()
    on_progress(Progress("exporting", 0, len(exports)))
    each = tracked(exports.items(), "exporting", len(exports), on_progress)
    graphs = {role: to_onnx(export) for role, export in each}
    both = Comparison(exports, graphs)
    few = looks.model_copy(update={"max_strings": min(looks.max_strings, 2)})
    detector = build_detector(net.architecture, both.runners, classes, few)
    shown = [*photos, Photo(photos[0].view(size=(96, 640)))]
    for photo in tracked(shown, "checking", len(shown), on_progress):
        detector(photo)
    return graphs, both.agreement()
