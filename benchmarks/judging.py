"""Spoil labelled photos: how many are set aside, and how many with a defect would clear a tower.

    python benchmarks/judging.py DATA/idid/val [--model FOLDER] [--only "as taken"] [--every 2]

A photo clears its tower, with one string expected, if a string is judged and no defect is reported.
"""

import argparse
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from linepatrol.core.boxes import Pixels
from linepatrol.datasets.load import load_dataset
from linepatrol.model.loading import load_model
from linepatrol.photos.photo import Photo
from linepatrol.robustness.weather import weathered
from linepatrol.survey.pipeline.quality import flaws_of, photo_flaw


def exposed(pixels: Pixels, stops: float) -> Pixels:
    levels = (np.arange(256) * 2 ** (stops / 2.2)).round().clip(0, 255)
    return levels.astype(np.uint8)[pixels]


def hazy(pixels: Pixels, share: float) -> Pixels:
    return (pixels * (1 - share) + 215 * share).round().astype(np.uint8)


def defocused(pixels: Pixels, sigma: float) -> Pixels:
    return cv2.GaussianBlur(pixels, (0, 0), sigma * max(pixels.shape) / 640)


def shaken(pixels: Pixels, level: int) -> Pixels:
    return weathered(pixels, "motion-blur", level, np.random.default_rng(int(pixels.sum())))


def shrunk(pixels: Pixels, share: float) -> Pixels:
    return cv2.resize(pixels, None, fx=share, fy=share, interpolation=cv2.INTER_AREA)


CHANGES: dict[str, Callable[[Pixels], Pixels]] = {
    "as taken": np.copy,
    **{f"{x:+} EV": partial(exposed, stops=x) for x in (3, 2, -2, -3)},
    **{f"haze {x:.0%}": partial(hazy, share=x) for x in (0.6, 0.92)},
    **{f"shake {n}": partial(shaken, level=n) for n in (1, 3, 5)},
    "defocus 2 px": partial(defocused, sigma=2),
    "quarter size": partial(shrunk, share=0.25),
}


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default="default")
    parser.add_argument("--only", nargs="+", choices=CHANGES, default=list(CHANGES))
    parser.add_argument("--every", type=int, default=1, help="Take only every Nth photo.")
    given = parser.parse_args()
    model = load_model(given.model)
    samples = [s.in_terms_of(model.classes) for s in load_dataset(given.data).samples]
    samples = samples[:: given.every]
    defective = [len(s.truth.objects.only(model.classes.defects)) > 0 for s in samples]
    print(f"{len(samples)} photos, {sum(defective)} with a defect")
    for name in given.only:
        aside, cleared = Counter[str](), 0
        for sample, has_defect in zip(samples, defective, strict=True):
            found = model.detect(photo := Photo(CHANGES[name](Photo(sample.path).view())))
            strings = found.only(model.classes.parents)
            flaw = photo_flaw(photo, strings, flaws_of(photo, strings))
            if flaw or not len(strings):
                aside[flaw or "no string"] += 1
            elif has_defect and not len(found.only(model.classes.defects)):
                cleared += 1
        print(f"{name}: {cleared} cleared, {aside.total()} set aside {dict(aside)}", flush=True)


if __name__ == "__main__":
    main()
