"""`model quantize`: an INT8 copy of a model, if it is as accurate."""

import logging
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from linepatrol.calibration.fitting import calibrated, calibration_split, without_leaks
from linepatrol.core.errors import InputError, LinepatrolError
from linepatrol.core.progress import OnProgress, quiet
from linepatrol.datasets.sample import Dataset, Sample
from linepatrol.evaluation.run import judged, score
from linepatrol.inference.engine import Engine
from linepatrol.inference.network import Array, Runner
from linepatrol.model.architecture import Combined, Ultralytics
from linepatrol.model.card import FOR_GPUS, Card, read_graph, write_graph
from linepatrol.model.loading import Model
from linepatrol.photos.photo import Photo

log = logging.getLogger(__name__)

MOST_LOST = 0.01
EXAMPLES = 48
"""Photos that set each layer's range."""


@dataclass(frozen=True)
class Quantized:
    """The INT8 model's `card`, and its mAP50 `before` and `after`.

    `speed` is the INT8 graph's over the original's, on this processor.
    """

    card: Card
    before: float
    after: float
    speed: float


def quantize(
    model: Model, dataset: Dataset, split: str | None, folder: Path, on_progress: OnProgress = quiet
) -> Quantized:
    """Ranges come from the training photos. The check and the thresholds use those of `split`."""
    split, chosen = calibration_split(dataset, split)
    samples = judged(dataset, chosen, model.classes)
    if not (clean := without_leaks(model.card, dataset, samples)):
        log.warning(
            "The model trained on all of these photos, or they are leaked, so the check says"
            " little; thresholds stay."
        )
    samples = clean or samples
    card, speed = int8_copy(model, dataset.splits.get("train", chosen), folder)
    small = Model(folder, card)
    before, after = (_map50(version, samples, on_progress) for version in (model, small))
    if before - after > MOST_LOST:
        raise LinepatrolError(
            f"In INT8, mAP50 on these {len(samples)} photos falls from {before:.3f} to {after:.3f},"
            " which is over 1 point. No model was written."
        )
    if clean:
        card = calibrated(small, [(dataset.name, clean)], split, on_progress)
    return Quantized(card, before, after, speed)


def int8_copy(model: Model, samples: Sequence[Sample], folder: Path) -> tuple[Card, float]:
    """Write all but the card, which it gives with the gain in speed. Nothing is measured on it."""
    from linepatrol.calibration.int8 import Inputs, for_gpus, quantized  # it needs the train extra

    card = model.card
    if card.int8 or (isinstance(card.architecture, Ultralytics) and card.architecture.half):
        raise InputError(f"{card.name} is rounded already. Start from a 32-bit model.")
    if isinstance(card.architecture, Combined):
        model.copy_files(folder)
        speeds = [1.0]
        for name, member in zip(card.architecture.members, model.members, strict=True):
            if not member.card.int8:
                small, speed = int8_copy(member, samples, folder / name)
                small.write(folder / name)
                speeds.append(speed)
        if any(member.card.int8 for member in model.members):
            log.warning(
                "Its other networks are in INT8 already. The gain in speed is that of the added one"
                " alone, so the whole model gains much less."
            )
        return card.model_copy(update=_rounded()), speeds[-1]
    if model.members:
        raise InputError("This is a fusion. Quantize each of its models, and fuse those.")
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
    both = {role: graph, role + FOR_GPUS: for_gpus(original)}
    graphs = card.graphs | {
        r: write_graph(folder, r, one, stated.classes) for r, one in both.items()
    }
    slow, fast = (_seconds(version, examples[:12]) for version in (original, graph))
    return card.model_copy(update=_rounded() | {"graphs": graphs}), slow / fast


def _rounded() -> dict[str, object]:
    """What changes on a card."""
    return {"int8": True, "agreement": None, "measured": [], "catches": []}


def _map50(model: Model, samples: Sequence[Sample], on_progress: OnProgress) -> float:
    scores = score(model, samples, on_progress)
    if not (map50 := scores.overall()["map50"]) and not model.card.int8:
        raise InputError(f"{model.card.name} finds nothing in these photos, so no loss could show.")
    return map50 or 0.0


def _seconds(graph: bytes, examples: Sequence[Sequence[NDArray[Any]]]) -> float:
    engine, rounds = Engine(graph, "The graph"), []
    for _ in range(3):
        started = time.perf_counter()
        for inputs in examples:
            engine(*inputs)
        rounds.append(time.perf_counter() - started)
    return min(rounds)
