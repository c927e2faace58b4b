"""How a model fares on strings that are small in the frame, as in real flights.

Each labelled photo is set on a 20-megapixel frame of ground from photos with no string, and saved
as a JPEG. It goes to the first model that did not train on it, so the models of a cross-validation
can score its whole pool.

    python benchmarks/far_strings.py IDID/test --ground GROUND_PHOTOS
    python benchmarks/far_strings.py IDID/train IDID/val --ground GROUND_PHOTOS --curve --model ...
"""

import argparse
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from linepatrol.core.boxes import Detections, Pixels, Size, areas, iou
from linepatrol.core.parallel import in_parallel
from linepatrol.datasets.load import load_dataset
from linepatrol.datasets.sample import Sample, Truth
from linepatrol.evaluation.scores import Scores
from linepatrol.evaluation.seen import Seen
from linepatrol.evaluation.tallies import ON_DEFECT
from linepatrol.model.loading import Model, load_model
from linepatrol.photos.files import find_photos
from linepatrol.photos.photo import Photo
from linepatrol.survey.pipeline.quality import disc_width

FRAME = (5472, 3648)
DISCS = (16, 24, 32, 40, 48, 64, 80, 96, 128)


@dataclass(frozen=True)
class Case:
    sample: Sample
    model: Model
    ground: Pixels

    def placed(self, scale: float, frame: Size | None, path: Path) -> Truth:
        """Save the photo at `scale`, somewhere on a `frame` of ground or else alone."""
        scale = min(scale, *np.divide(FRAME, self.sample.size))
        size = np.floor(np.multiply(self.sample.size, scale)).astype(int)
        pixels, corner = Photo(self.sample.path).view(size=tuple(size.tolist())), np.zeros(2, int)
        if frame:
            rng = np.random.default_rng(list(self.sample.path.name.encode()))
            (x, y), patch = (corner := rng.integers(frame - size + 1)), pixels
            pixels = self.ground.copy()
            pixels[y : y + size[1], x : x + size[0]] = patch
        cv2.imwrite(path, cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR), [cv2.IMWRITE_JPEG_QUALITY, 90])
        truth, factors = self.sample.truth, np.tile(size / self.sample.size, 2)
        objects, ignored = (
            one.with_boxes(one.boxes * factors + np.tile(corner, 2))
            for one in (truth.objects, truth.ignored)
        )
        return replace(truth, objects=objects, ignored=ignored)

    @property
    def disc(self) -> float:
        strings = self.sample.truth.objects.only(self.model.classes.parents).boxes
        return disc_width(strings[areas(strings).argmax()])


def each(work: Callable[[Case, Path], tuple], cases: Sequence[Case]) -> list[tuple]:
    def one(case: Case) -> tuple:
        with tempfile.TemporaryDirectory() as scratch:
            return work(case, Path(scratch, "frame.jpg"))

    return list(in_parallel(one, cases))


def quarter(cases: Sequence[Case]) -> None:
    def work(case: Case, path: Path) -> tuple[tuple[Truth, Detections], ...]:
        truth = case.placed(FRAME[0] / 4 / max(case.sample.size), FRAME, path)
        return (
            (case.sample.truth, case.model.detector(Photo(case.sample.path))),
            (truth, case.model.detector(Photo(path))),
        )

    results, model = each(work, cases), cases[0].model
    print("| Defect mAP50 | As photographed | At a quarter of the frame |")
    for name, least in (("All", 0), ("The 1,600 px", 1600)):
        rows = [r for r, c in zip(results, cases, strict=True) if max(c.sample.size) >= least]
        columns = (zip(*column, strict=True) for column in zip(*rows, strict=True))
        scores = (Scores(*column, model.classes, model.card.thresholds) for column in columns)
        figures = " | ".join(f"{one.overall()['defect_map50']:.3f}" for one in scores)
        print(f"| {name} photos: {len(rows)} | {figures} |", flush=True)


def curve(cases: Sequence[Case], frame: Size | None) -> list[str]:
    """The share of true defects that get a reported box, at each width of the largest discs."""
    recalls = []
    for width in DISCS:

        def work(case: Case, path: Path, width: int = width) -> tuple[bool, ...]:
            truth = case.placed(width / case.disc, frame, path)
            true, said = (
                one.only(case.model.classes.defects).boxes
                for one in (truth.objects, case.model.detect(path))
            )
            return tuple((iou(true, said) >= ON_DEFECT).any(axis=1))

        recalls.append(f"{np.concatenate(each(work, cases)).mean():.0%}")
    return recalls


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("splits", type=Path, nargs="+")
    parser.add_argument("--ground", type=Path, required=True)
    parser.add_argument("--model", nargs="+", default=["default"])
    parser.add_argument("--curve", action="store_true", help="Recall by disc width too.")
    options = parser.parse_args()
    models = list(map(load_model, options.model))
    grounds = [Photo(found.path).view(size=FRAME) for found in find_photos([options.ground])]
    cases = []
    for i, sample in enumerate(s for path in options.splits for s in load_dataset(path).samples):
        if model := next((one for one in models if Seen([one.card]).clean([sample])), None):
            cases.append(Case(sample.in_terms_of(model.classes), model, grounds[i % len(grounds)]))
    quarter(cases)
    if options.curve:
        sharp = [case for case in cases if max(case.sample.size) >= 1600]
        print(f"| Disc width in px, {len(sharp)} photos |", " | ".join(map(str, DISCS)), "|")
        for name, frame in (("On the 20-megapixel frame", FRAME), ("The photo alone", None)):
            print(f"| {name} |", " | ".join(curve(sharp, frame)), "|", flush=True)


if __name__ == "__main__":
    main()
