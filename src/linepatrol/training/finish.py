"""From trained weights to a model folder: export, agreement, thresholds, scores and card."""

import hashlib
from collections.abc import Callable, Iterator
from pathlib import Path

from linepatrol.boxes import Detections, Pixels
from linepatrol.datasets.sample import Sample
from linepatrol.evaluation.scores import Scores
from linepatrol.evaluation.thresholds import UNFITTED, fit_threshold
from linepatrol.nets.graph import Graph
from linepatrol.nets.one_stage import OneStage
from linepatrol.nets.weights import compact, save_weights
from linepatrol.photos.photo import Photo
from linepatrol.recipes.classes import Classes
from linepatrol.recipes.schema import Recipe
from linepatrol.runtime import card
from linepatrol.runtime.engine import Engine
from linepatrol.runtime.looks import TwoLooks
from linepatrol.runtime.network import as_network
from linepatrol.runtime.parallel import in_parallel
from linepatrol.runtime.views import whole_view
from linepatrol.training.data import TrainingData
from linepatrol.training.export import check_agreement, to_onnx

GRAPH_FILE = "detector.onnx"
AGREEMENT_PHOTOS = 8


def write_model(
    net: OneStage,
    folder: Path,
    recipe: Recipe,
    classes: Classes,
    data: TrainingData,
    stages: list[card.Stage],
    trained_on: set[str],
    say: Callable[[str], None],
) -> card.Card:
    """Everything is measured on the graph that ships. The card comes last: it marks the end."""
    weights = compact(net.state_dict())
    net.cpu().load_state_dict(weights)
    graph = Graph(net).eval()
    onnx = to_onnx(graph)
    engine = Engine(onnx, GRAPH_FILE)
    detector = TwoLooks(as_network(engine, classes.names), classes, recipe.looks)
    samples = [sample for _, some in data.val for sample in some]
    agreement = check_agreement(graph, engine, _views(samples, detector))

    found = list(in_parallel(lambda sample: detector(Photo(sample.path)), samples))
    thresholds, limits = {}, []
    for name in classes.names:
        fitted = fit_threshold([sample.truth for sample in samples], found, name)
        thresholds[name] = fitted or UNFITTED
        if fitted is None:
            limits.append(f"It found no {name} in validation, so that threshold is not fitted.")
            say(limits[-1])

    (folder / GRAPH_FILE).write_bytes(onnx)
    save_weights(weights, folder)
    digest = hashlib.sha256(onnx).hexdigest()
    written = card.Card(
        name=folder.resolve().name,
        classes={
            name: card.ModelClass(**spec.model_dump(), threshold=thresholds[name])
            for name, spec in classes.root.items()
        },
        looks=recipe.looks,
        graphs={"detector": card.Graph(file=GRAPH_FILE, sha256=digest, classes=classes.names)},
        recipe=recipe.model_dump(mode="json"),
        training=stages,
        agreement=agreement,
        measured=_measured(data, iter(found), classes, thresholds),
        limits=limits,
        trained_on=" ".join(sorted(trained_on)),
    )
    written.write(folder)
    return written


def _views(samples: list[Sample], detector: TwoLooks) -> Iterator[Pixels]:
    """Both looks' views of a few photos, spread over the sets."""
    for sample in samples[:: max(1, len(samples) // AGREEMENT_PHOTOS)]:
        photo, first = Photo(sample.path), whole_view(sample.size, detector.looks.size)
        for view in (first, *detector.second_views(sample.truth.objects, sample.size)[:2]):
            yield photo.view(view.box, view.size)


def _measured(
    data: TrainingData, found: Iterator[Detections], classes: Classes, thresholds: dict[str, float]
) -> list[card.Measured]:
    measured = []
    for name, some in data.val:
        scores = Scores([s.truth for s in some], [next(found) for _ in some], classes, thresholds)
        measured.append(
            card.Measured(data=name, split="val", photos=len(some), scores=scores.overall())
        )
    return measured
