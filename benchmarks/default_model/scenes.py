"""Make the synthetic sets in SETS: `rendered` scenes, `pasted` real nests and `drawn` strings.

Strings are rendered once into the folder CUTOUTS, which takes most of the time. Both steps go
on from where they stopped.

    python benchmarks/default_model/scenes.py render CUTOUTS --count N
    python benchmarks/default_model/scenes.py compose CUTOUTS SETS --count N
"""

import argparse
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator
from PIL import Image
from pydantic import BaseModel

from linepatrol.core.axes import Axis
from linepatrol.core.boxes import Detections, Pixels, Size, centres, sides
from linepatrol.core.parallel import cores
from linepatrol.core.visibility import DiscState, Visibility
from linepatrol.datasets.drawn.flight import CLASSES, ROUND
from linepatrol.datasets.drawn.ground import draw_ground
from linepatrol.datasets.drawn.strings import draw_strings
from linepatrol.datasets.formats import coco
from linepatrol.datasets.load import load_dataset
from linepatrol.datasets.sample import Dataset, Sample, Truth
from linepatrol.datasets.synthetic import steel
from linepatrol.datasets.synthetic.cutouts import Cutout, render_cutout
from linepatrol.datasets.synthetic.rendering import LICENCE
from linepatrol.datasets.synthetic.scenes import compose
from linepatrol.inference.warped import Warp
from linepatrol.photos.photo import Photo
from linepatrol.training.augment.cutting import free_place, rotation

Points = list[tuple[float, float]]
Scene = Callable[[Generator], tuple[Pixels, Truth]]
SMUDGE, MOST_SMUDGED = (128, 96), 0.25
"""The size at which boxes are filled in from around them, and the most of a photo they may take."""
_scene: Scene
"""What the workers draw. They inherit it, since it is too large to send."""


class Row(BaseModel):
    """One object of a cutout. Only a string has the fields with defaults."""

    label: str
    score: float
    disc: int
    outline: Points
    kind: str = ""
    width: float = 0
    path: Points = []
    discs: Points = []
    spots: Points = []
    states: tuple[DiscState, ...] = ()

    @property
    def objects(self) -> Detections:
        box = [*np.min(self.outline, axis=0), *np.max(self.outline, axis=0)]
        facts = {"discs": len(self.discs), "disc": self.disc, "kind": self.kind}
        one = Detections.of([box], [self.label], [self.score])
        one = replace(one, **{name: np.array([fact]) for name, fact in facts.items()})
        if not self.kind:
            return one
        visibility = Visibility(np.array(self.spots), self.states)
        axis = replace(Axis.of(self.path, self.width, self.discs), visibility=visibility)
        return one.with_axes([axis])


class Labels(BaseModel):
    rows: list[Row]
    leads: Points
    is_glass: bool


def save(cutout: Cutout, path: Path) -> None:
    rows, objects = [], cutout.objects
    for i, (_, score, label) in enumerate(objects):
        points = cutout.outlines[i]
        hull = cv2.convexHull(points.astype(np.float32), returnPoints=False).ravel()
        outline = points[np.union1d(hull, np.arange(0, len(points), 7))].round(1).tolist()
        facts = {"label": label, "score": score, "disc": objects.disc[i], "outline": outline}
        if axis := objects.axes[i]:
            lines = {"path": axis.path, "discs": axis.discs, "spots": axis.visibility.points}
            facts |= {name: points.round(1).tolist() for name, points in lines.items()}
            facts |= {"kind": objects.kind[i], "width": axis.width}
            facts["states"] = axis.visibility.states
        rows.append(Row(**facts))
    labels = Labels(rows=rows, leads=cutout.leads.tolist(), is_glass=cutout.is_glass)
    Image.fromarray(cutout.pixels).save(path.with_suffix(".webp"), quality=88)
    path.write_text(labels.model_dump_json(exclude_defaults=True), encoding="utf-8")


def load(path: Path) -> Cutout:
    labels = Labels.model_validate_json(path.read_bytes())
    return Cutout(
        np.asarray(Image.open(path.with_suffix(".webp")).convert("RGBA")),
        Detections.join(row.objects for row in labels.rows),
        [np.array(row.outline) for row in labels.rows],
        np.array(labels.leads),
        labels.is_glass,
    )


def render(path: Path) -> None:
    if not path.exists():
        save(render_cutout(0, int(path.stem)), path)


def bare_towers(samples: Sequence[Sample], folder: Path) -> list[Path]:
    """Real steelwork to set renders on: those photos, with whatever is boxed smudged out."""
    folder.mkdir(parents=True, exist_ok=True)
    paths = []
    for sample in samples:
        mask = np.zeros(SMUDGE[::-1], np.uint8)
        boxes = np.vstack([sample.truth.objects.boxes, sample.truth.ignored.boxes])
        for box in (boxes * np.tile(np.divide(SMUDGE, sample.size), 2)).astype(int):
            cv2.rectangle(mask, (box[:2] - 1).tolist(), (box[2:] + 1).tolist(), 1, -1)
        if mask.mean() > MOST_SMUDGED:
            continue
        pixels = Photo(sample.path).view()
        filled = cv2.inpaint(cv2.resize(pixels, SMUDGE, interpolation=cv2.INTER_AREA), mask, 3, 1)
        share = cv2.resize(mask.astype(np.float32), sample.size)
        blended = cv2.blendLinear(cv2.resize(filled, sample.size), pixels, share, 1 - share)
        paths.append(folder / sample.path.name)
        Image.fromarray(blended).save(paths[-1], quality=92)
    return paths


def with_nests(
    nests: Sequence[Sample], grounds: Sequence[Sample], rng: Generator
) -> tuple[Pixels, Truth]:
    """A real photo with drawn lattices, and patches in them. Some patches hold only steel."""
    ground = grounds[rng.integers(len(grounds))]
    whole = Warp.whole(ground.size, 1024)
    pixels, truth = whole.pixels(Photo(ground.path)), ground.truth
    # Its strings were moved with no axis and may be drawn over, so they teach nothing here.
    known = whole.from_photo(Detections.join([truth.objects, truth.ignored]))
    ignored, added = Detections.of(known.boxes, known.labels), []
    for _ in range(4):
        side = int(np.exp(rng.uniform(np.log(36), np.log(min(260, min(whole.size) - 1)))))
        taken = np.vstack([ignored.boxes, *(one.boxes for one in added)])
        if (place := free_place(rng, (side, side), whole.size, taken, 8)) is None:
            continue
        colour, layer = steel.steel_colour(rng), np.zeros((*pixels.shape[:2], 4), np.uint8)
        if rng.random() < 0.8:
            steel.draw_lattice(rng, layer, centres(place), side / 4, colour, rng.random())
            steel.lay(pixels, steel.weathered(rng, layer, 0))
        is_nest = rng.random() < 0.6
        patch, box = _patch(rng, nests[rng.integers(len(nests))], side, is_nest)
        x1, y1, x2, y2 = place.astype(int)
        steel.lay(pixels[y1:y2, x1:x2], patch)
        if rng.random() < 0.4:
            layer[:] = 0
            for reach in rng.normal(0, side, (rng.integers(1, 3), 2)):
                ends = centres(place) + rng.normal(0, side / 5, 2) + np.outer([-1, 1], reach)
                steel.draw_bar(rng, layer, ends, side * rng.uniform(0.02, 0.07), colour)
            steel.lay(pixels, steel.weathered(rng, layer, 0))
        added += [box.with_boxes(box.boxes + place[[0, 1, 0, 1]])] * is_nest
    return pixels, Truth(Detections.join(added), ignored, truth.labelled)


def _patch(rng: Generator, sample: Sample, side: int, is_nest: bool) -> tuple[Pixels, Detections]:
    """A premultiplied square that fades out around the nest, or beside it; and the nest's box."""
    nests = sample.truth.objects.only(["nest"])
    nest, size = nests[int(rng.integers(len(nests)))], (side, side)
    centre, extent = centres(nest.boxes[0]), sides(nest.boxes[0])
    if not is_nest:
        away = rotation(rng.uniform(0, 360))[0] * extent.max() * rng.uniform(1.3, 2)
        centre = centre + away
    linear = rotation(rng.normal(0, 20)) * side / extent.max() / 1.2
    view = Warp.around(centre, linear, size)
    pixels = cv2.convertScaleAbs(view.pixels(Photo(sample.path)), alpha=rng.uniform(0.7, 1.25))
    offsets = (np.dstack(np.meshgrid(*[np.arange(side)] * 2)) - side / 2) @ np.linalg.inv(linear).T
    apart = np.linalg.norm(offsets / (extent / 2), axis=2)
    alpha = ((1.2 - apart + _ragged(rng, size)) / 0.25).clip(0, 1)[..., None]
    patch = np.dstack([pixels * alpha, 255 * alpha]).astype(np.uint8)
    return patch, view.from_photo(nest)


def _ragged(rng: Generator, size: Size) -> np.ndarray:
    return cv2.resize(rng.uniform(-0.2, 0, (9, 9)), size)


def drawn(rng: Generator) -> tuple[Pixels, Truth]:
    """In the style of the demo's flight, which the model must go on knowing."""
    pixels = draw_ground(rng, (1200, 900))
    objects = draw_strings(rng, pixels, ROUND[rng.integers(len(ROUND))] or ())
    objects = replace(objects, kind=np.where(objects.labels == "insulator", "disc", ""))
    return pixels, Truth(objects, labelled=frozenset(CLASSES))


def _draw(folder: Path, index: int) -> Sample:
    cv2.setNumThreads(0)
    pixels, truth = _scene(rng := np.random.default_rng([0, 1, index]))
    Image.fromarray(pixels).save(
        path := folder / f"{index:05}.jpg", quality=int(rng.integers(70, 95))
    )
    truth = replace(truth, labelled=truth.labelled | {"nest"})
    return Sample(path, pixels.shape[1::-1], truth, rendered=True)


def write_set(scene: Scene, folder: Path, count: int, licence: str) -> None:
    global _scene
    _scene = scene
    if not (folder / "train/_annotations.coco.json").exists():
        (folder / "train").mkdir(parents=True, exist_ok=True)
        with get_context("fork").Pool(cores()) as pool:
            samples = pool.map(partial(_draw, folder / "train"), range(count), 8)
        coco.write(Dataset(folder.name, licence, {"train": samples}))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=("render", "compose"))
    parser.add_argument("cutouts", type=Path)
    parser.add_argument("sets", type=Path, nargs="?")
    parser.add_argument("--count", type=int, required=True)
    options = parser.parse_args()
    if options.step == "render":
        options.cutouts.mkdir(parents=True, exist_ok=True)
        with get_context("spawn").Pool(cores()) as pool:
            pool.map(render, [options.cutouts / f"{i}.json" for i in range(options.count)], 1)
        return
    cv2.setNumThreads(0)  # its pool does not survive a fork
    ground, nests, cplid, dvdi = (
        load_dataset(options.sets / name).splits["train"]
        for name in ("ground", "nests", "cplid", "dvdi")
    )
    cutouts = [load(path) for path in sorted(options.cutouts.glob("*.json"))]
    clean = [sample.path for sample in ground if not len(sample.truth.ignored)]
    towers = bare_towers([*nests, *dvdi, *cplid[::8]], options.cutouts / "towers")
    scene = partial(compose, cutouts=cutouts, backgrounds=clean + towers)
    write_set(scene, options.sets / "rendered", options.count, LICENCE)
    pasted = partial(with_nests, nests, ground + cplid)
    write_set(pasted, options.sets / "pasted", options.count // 6, "as nests, ground and cplid")
    write_set(drawn, options.sets / "drawn", options.count // 30, "drawn by linepatrol")


if __name__ == "__main__":
    main()
