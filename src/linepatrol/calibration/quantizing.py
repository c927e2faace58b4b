"""`model quantize`: an INT8 copy of a model, if it is as accurate."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from linepatrol.calibration.fitting import calibrated, calibration_split, unlearnt
from linepatrol.calibration.int8 import Inputs, quantized
from linepatrol.core.errors import InputError, LinepatrolError
from linepatrol.core.parallel import in_parallel
from linepatrol.datasets.sample import Dataset, Sample
from linepatrol.evaluation.run import judged
from linepatrol.evaluation.scores import Scores
from linepatrol.inference.engine import Engine
from linepatrol.inference.network import Array, Runner
from linepatrol.model.architecture import Ultralytics
from linepatrol.model.card import Card, read_graph, write_graph
from linepatrol.model.loading import Model
from linepatrol.photos.photo import Photo

MOST_LOST = 0.01
EXAMPLES = 48
"""Photos that set each layer's range."""


@dataclass(frozen=True)
class Outcome:
    """`speed` is the INT8 graph's over the original's, on this processor."""

    card: Card
    before: float
    after: float
    speed: float


def quantize(
    model: Model, dataset: Dataset, split: str | None, folder: Path, say: Callable[[str], None]
) -> Outcome:
    """Ranges come from the training photos. The check and the thresholds use those of `split`."""
    split, chosen = calibration_split(dataset, split)
    samples = judged(dataset, chosen, model.classes)
    if not (new := unlearnt(model.card, samples)):
        say("The model trained on all of these photos, so the check says little; thresholds stay.")
    card, speed = int8_copy(model, dataset.splits.get("train", chosen), folder)
    before, after = (_map50(one, samples) for one in (model, Model(folder, card)))
    if before - after > MOST_LOST:
        raise LinepatrolError(
            f"In INT8, mAP50 on these {len(samples)} photos falls from {before:.3f} to {after:.3f},"
            " which is over 1 point. No model was written."
        )
    if new:
        card = calibrated(Model(folder, card), [(dataset.name, new)], split, say)
    return Outcome(card, before, after, speed)


def int8_copy(model: Model, samples: Sequence[Sample], folder: Path) -> tuple[Card, float]:
    """Write all but the card, which it gives with the gain in speed. Nothing is measured on it."""
    card = model.card
    if model.members:
        raise InputError("This is a fusion. Quantize each of its models, and fuse those.")
    if card.int8 or (isinstance(card.wiring, Ultralytics) and card.wiring.half):
        raise InputError(f"{card.name} is rounded already. Start from a 32-bit model.")
    role = "detector" if "detector" in card.graphs else "encoder"
    stated, examples = card.graphs[role], list[Inputs]()

    def engine(graph: bytes, path: Path) -> Runner:
        run = Engine(graph, path)

        def noting(*inputs: NDArray[Any]) -> list[Array]:
            examples.append(inputs)
            return run(*inputs)

        return noting if path.name == stated.file else run

    noted = Model(model.folder, card, engine=engine)
    for sample in samples[:: max(1, len(samples) // EXAMPLES)]:
        noted.detector(Photo(sample.path))
    original = read_graph(model.folder, stated)
    try:
        graph = quantized(original, examples)
    except (ValueError, RuntimeError, KeyError) as error:
        raise LinepatrolError(f"ONNX Runtime can't quantize {card.name}: {error}") from error
    model.copy_files(folder)
    (folder / stated.file).unlink()
    graphs = card.graphs | {role: write_graph(folder, role, graph, stated.classes)}
    changes = {"graphs": graphs, "int8": True, "agreement": None, "measured": [], "catches": []}
    slow, fast = (_seconds(one, examples[:12]) for one in (original, graph))
    return card.model_copy(update=changes), slow / fast


def _map50(model: Model, samples: Sequence[Sample]) -> float:
    found = list(in_parallel(lambda sample: model.detector(Photo(sample.path)), samples))
    scores = Scores([s.truth for s in samples], found, model.classes, model.card.thresholds)
    if not (map50 := scores.overall()["map50"]) and not model.card.int8:
        raise InputError(f"{model.card.name} finds nothing in these photos, so no loss could show.")
    return map50 or 0.0


def _seconds(graph: bytes, examples: Sequence[Inputs]) -> float:
    engine, rounds = Engine(graph, "The graph"), []
    for _ in range(3):
        started = time.perf_counter()
        for inputs in examples:
            engine(*inputs)
        rounds.append(time.perf_counter() - started)
    return min(rounds)
