"""Setting rendered strings among steelwork on a real background."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from linepatrol.core.boxes import Detections, Floats, Pixels, areas, clip, sides
from linepatrol.datasets.sample import Truth
from linepatrol.datasets.synthetic import steel
from linepatrol.datasets.synthetic.cutouts import Cutout
from linepatrol.photos.photo import Photo

SIZE = (1408, 800)
CLASSES = ("insulator", "broken", "flashover")
DISTANCES = ((9, 32, 12), (28, 64, 6), (60, 220, 2))
"""For far, middle and near scenes: the range of a disc's width in pixels, and the most strings."""
SMALLEST = {"insulator": 0, "broken": 15, "flashover": 36}
"""On discs narrower than this many pixels, the damage can't be made out."""
FAINTEST = 15
"""Nor can damage that is shorter than this, such as a chip on a distant disc."""
FRONT = 255
"""The layer of the steel that passes in front."""


@dataclass(frozen=True, eq=False)
class Placed:
    """A cutout, and the affine map (2, 3) that puts it in the scene."""

    cutout: Cutout
    matrix: Floats

    def move(self, points: Floats) -> Floats:
        return np.asarray(points @ self.matrix[:, :2].T + self.matrix[:, 2])

    @property
    def middle(self) -> Floats:
        return np.asarray(self.move(self.cutout.objects.axes[0].ends).mean(axis=0))

    @property
    def disc(self) -> float:
        return float(self.cutout.objects.axes[0].moved(self.matrix).width)


def compose(
    rng: Generator, cutouts: Sequence[Cutout], backgrounds: Sequence[Path]
) -> tuple[Pixels, Truth]:
    """A photo of `SIZE` and its labels. Damage that can't be seen in it is no target."""
    low, high, most = DISTANCES[rng.choice(3, p=[0.3, 0.45, 0.25])]
    disc, colour = np.exp(rng.uniform(*np.log([low, high]))), steel.steel_colour(rng)
    pixels = _background(rng, backgrounds[int(rng.integers(len(backgrounds)))], disc)
    placed = _place(rng, cutouts, disc, int(rng.integers(max(1, most // 2), most + 1)))
    owner = np.zeros(SIZE[::-1], np.uint8)

    behind = np.zeros((*owner.shape, 4), np.uint8)
    for _ in range(rng.integers(7)):
        near = placed[rng.integers(len(placed))]
        spot = near.middle + rng.normal(0, 3 * disc, 2)
        steel.draw_lattice(rng, behind, spot, disc * rng.uniform(0.5, 1.1), colour, rng.random())
    for string in placed:
        tips = string.move(string.cutout.leads)
        for tip, heading in zip(
            tips, (tips - tips[::-1]) / np.hypot(*(tips[1] - tips[0])), strict=True
        ):
            if rng.random() < 0.6:
                steel.draw_wire(rng, behind, tip, heading, string.disc)
            elif rng.random() < 0.4:
                steel.draw_lattice(rng, behind, tip, string.disc, colour)
    steel.lay(pixels, steel.weathered(rng, behind, disc * rng.uniform(0, 0.03)))

    for layer, string in enumerate(placed, 1):
        owner[steel.lay(pixels, _warped(rng, string))] = layer
    front = np.zeros_like(behind)
    for string in (string for string in placed if rng.random() < 0.4):
        steel.draw_in_front(rng, front, string.middle, string.disc, colour)
    owner[steel.lay(pixels, steel.weathered(rng, front, 0))] = FRONT

    labelled = Detections.join(
        _labels(string, owner > layer) for layer, string in enumerate(placed, 1)
    )
    truth = Truth(labelled[labelled.scores > 0], labelled[labelled.scores == 0], frozenset(CLASSES))
    return _developed(rng, pixels), truth


def _background(rng: Generator, path: Path, disc: float) -> Pixels:
    """Turned, tinted and mirrored beyond its edges; at times under a sky, or out of focus."""
    photo = Photo(path)
    size = np.rint(np.multiply(photo.size, min(1, 1600 / max(photo.size)))).astype(int).clip(1)
    scale = SIZE[0] / size.max() * np.exp(rng.uniform(-0.6, 0.5))
    centre = rng.random(2) * size
    matrix = cv2.getRotationMatrix2D(centre.tolist(), rng.uniform(0, 360), scale)
    matrix[:, 2] += np.divide(SIZE, 2) - centre
    pixels = photo.view(size=tuple(size.tolist()))
    tint = np.diag(rng.uniform(0.88, 1.12, 3) * rng.uniform(0.6, 1.25))
    scene = cv2.warpAffine(cv2.transform(pixels, tint), matrix, SIZE, borderMode=cv2.BORDER_REFLECT)
    if rng.random() < 0.35:
        sky = rng.uniform((0.7, 0.88, 0.98), (1, 1, 1.03)) * rng.uniform(170, 255)
        rows = np.linspace(0, 1, SIZE[1])[:, None, None]
        haze = ((rng.uniform(0.2, 1.3) - rows) / rng.uniform(0.01, 0.6)).clip(
            rng.uniform(0, 0.3), 1
        )
        scene = (scene * (1 - haze).astype(np.float32) + sky * haze).clip(0, 255).astype(np.uint8)
    if rng.random() < 0.4:
        scene = cv2.GaussianBlur(scene, (0, 0), 0.5 + min(disc * rng.uniform(0, 0.06), 5))
    return np.asarray(scene, np.uint8)


def _place(rng: Generator, cutouts: Sequence[Cutout], disc: float, count: int) -> list[Placed]:
    """Strings may cross, but seldom do. Some are repeated as the other arm of a V."""
    placed: list[Placed] = []
    taken = np.empty((0, 2))
    for _ in range(4 * count):
        cutout = cutouts[int(rng.integers(len(cutouts)))]
        axis = cutout.objects.axes[0]
        turn = rng.integers(4) * 90 + rng.normal(0, rng.choice([4, 15, 40]))
        scale, middle = disc * np.exp(rng.normal(0, 0.25)) / axis.width, axis.ends.mean(axis=0)
        matrix = np.asarray(cv2.getRotationMatrix2D(middle.tolist(), turn, scale), float)
        matrix[:, 2] += rng.uniform(0.04, 0.96, 2) * SIZE - middle
        new = [Placed(cutout, matrix)]
        if rng.random() < 0.1:
            foot = new[0].move(cutout.leads)[1] * 0.5 + new[0].move(axis.ends)[1] * 0.5
            spread = cv2.getRotationMatrix2D(foot.tolist(), rng.uniform(45, 100), 1)
            new.append(Placed(cutout, spread @ np.vstack([matrix, [0, 0, 1]])))
        points = np.vstack(
            [string.move(axis.at(np.linspace(0, axis.length, 16))) for string in new]
        )
        nearest = np.linalg.norm(points[:, None] - taken, axis=2).min(initial=np.inf)
        if nearest > 2 * disc or rng.random() < 0.12:
            placed, taken = placed + new, np.vstack([taken, points])
        if len(placed) >= count:
            break
    return placed


def _warped(rng: Generator, placed: Placed) -> Pixels:
    """The cutout as a layer of the scene, in a light of its own."""
    tone = np.linspace(0, 1, 256) ** np.exp(rng.normal(0, 0.2)) * rng.uniform(0.75, 1.2)
    cutout = placed.cutout
    if cutout.is_glass and rng.random() < 0.5:  # in full sun it glows, and can burn out
        tone = tone * rng.uniform(1.1, 1.9)
    if rng.random() < 0.06 and "flashover" not in cutout.objects.labels:  # against the light
        tone = tone * rng.uniform(0.15, 0.5)
    lift = rng.uniform(0, 0.3) * (rng.random() < 0.4)
    table = np.column_stack([*[(tone + lift * (1 - tone)) * 255] * 3, np.arange(256)])
    layer = cv2.LUT(cutout.pixels, table.clip(0, 255).astype(np.uint8)[None])
    if cutout.is_glass and rng.random() < 0.6:
        layer[..., 3] = layer[..., 3] * (1 - rng.uniform(0.1, 0.5) * _skirts(cutout))
    layer = cv2.cvtColor(layer, cv2.COLOR_RGBA2mRGBA)
    step = placed.matrix[:, :2]
    layer = cv2.GaussianBlur(layer, (0, 0), rng.uniform(0.35, 0.6) / min(np.hypot(*step[0]), 1))
    matrix = np.column_stack([step, placed.matrix[:, 2] + step.sum(axis=1) / 2 - 0.5])
    return np.asarray(cv2.warpAffine(layer, matrix, SIZE), np.uint8)


def _skirts(cutout: Cutout) -> np.ndarray:
    """From 0 to 1 for each pixel: whether it is on the shells, clear of the caps."""
    mask = np.zeros(cutout.pixels.shape[:2], np.float32)
    axes = [axis for axis in cutout.objects.axes if axis]
    for share, value in ((1.2, 1), (0.4, 0)):
        for axis in axes:
            line = [np.rint(axis.path[1:-1]).astype(np.int32)]
            cv2.polylines(mask, line, False, value, round(share * axis.width))
    return cv2.blur(mask, (7, 7))


def _labels(placed: Placed, covered: np.ndarray) -> Detections:
    """What is in the frame, with a score of 0 for what shows too little to be a target."""
    objects = placed.cutout.objects
    axes = [axis and steel.behind(axis.moved(placed.matrix), covered) for axis in objects.axes]
    outlines = [placed.move(outline) for outline in placed.cutout.outlines]
    boxes, scores, discs = np.zeros((len(objects), 4)), objects.scores.copy(), objects.discs.copy()
    for i, (outline, axis, label) in enumerate(zip(outlines, axes, objects.labels, strict=True)):
        within = ((outline >= 0) & (outline < SIZE)).all(axis=1)
        if not within.any():
            continue
        shown = outline if within.all() or not axis else outline[within]
        boxes[i] = clip(np.r_[shown.min(axis=0), shown.max(axis=0)], SIZE)
        x, y = outline[within].astype(int).T
        x1, y1, x2, y2 = boxes[i].astype(int)
        hidden = covered[y, x].mean() if axis else covered[y1 : y2 + 1, x1 : x2 + 1].mean()
        least = min(0.9, 1.2 * axis.width / axis.length) if axis else 0.7
        scores[i] *= (
            hidden < (steel.HIDES_STRING if axis else steel.HIDES_DEFECT) and within.mean() >= least
        )
        scores[i] *= placed.disc >= SMALLEST[label] and bool(
            axis or sides(boxes[i]).max() >= FAINTEST
        )
        discs[i] *= within.all()
        scores[i] *= not axis or bool(axis.within(SIZE))
    moved = replace(objects, boxes=boxes, scores=scores, discs=discs).with_axes(
        [axis and axis.within(SIZE) for axis in axes]
    )
    return moved[areas(boxes) > 0]


def _developed(rng: Generator, pixels: Pixels) -> Pixels:
    """One lens, sharpening and grain over all the layers, so that no seam gives a string away."""
    soft, amount = cv2.GaussianBlur(pixels, (0, 0), rng.uniform(0.6, 1.4)), rng.uniform(-0.6, 1)
    sharp = cv2.addWeighted(pixels, 1 + amount, soft, -amount, 0)
    grain = rng.standard_normal(SIZE[::-1], np.float32) * rng.uniform(0, 4)
    return np.asarray(cv2.add(sharp, cv2.merge([grain] * 3), dtype=cv2.CV_8U), np.uint8)
