"""Spoil labelled photos step by step: how many are set aside, and how many defects are still found.

python benchmarks/judging.py DATA/idid/val
"""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from linepatrol.boxes import Pixels, iou
from linepatrol.datasets.load import load_dataset
from linepatrol.photos.photo import Photo
from linepatrol.robustness.weather import weathered
from linepatrol.runtime.model import load_model
from linepatrol.survey.quality import flaw_of


def defocused(pixels: Pixels, sigma: float) -> Pixels:
    return cv2.GaussianBlur(pixels, (0, 0), sigma * max(pixels.shape) / 640)


def shaken(pixels: Pixels, level: int) -> Pixels:
    return weathered(pixels, "motion-blur", level, np.random.default_rng(int(pixels.sum())))


def dimmed(pixels: Pixels, gain: float) -> Pixels:
    noise = np.random.default_rng(0).normal(0, 2, pixels.shape)
    return (pixels * gain + noise).clip(0, 255).astype(np.uint8)


def main() -> None:
    model = load_model()
    samples = [s.in_terms_of(model.classes) for s in load_dataset(Path(sys.argv[1])).samples]
    changes: dict[str, Callable[[Pixels], Pixels]] = {"as taken": np.copy}
    changes |= {f"defocus {x} px": partial(defocused, sigma=x) for x in (1, 2, 3)}
    changes |= {f"motion blur {n}": partial(shaken, level=n) for n in (1, 3, 5)}
    changes |= {f"light {x:.0%}": partial(dimmed, gain=x) for x in (0.3, 0.2, 0.1)}
    print("change, photos set aside, defects found")
    for name, change in changes.items():
        aside, hits = [], []
        for sample in samples:
            found = model.detect(photo := Photo(change(Photo(sample.path).view())))
            strings = found.only(model.classes.parents)
            aside.append(bool(flaw_of(photo, strings)) or not len(strings))
            true, said = (one.only(model.classes.defects) for one in (sample.truth.objects, found))
            hits += (iou(true.boxes, said.boxes) >= 0.3).any(axis=1).tolist()
        print(f"{name}, {np.mean(aside):.0%}, {np.mean(hits):.0%}", flush=True)


if __name__ == "__main__":
    main()
