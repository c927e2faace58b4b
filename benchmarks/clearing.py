"""Whether a string is cleared when its damage can't be seen, and when it is whole and sound.

    python benchmarks/clearing.py DATA/dvdi/test DATA/flight/test [--model FOLDER]

Each labelled string of discs is cropped out with its surroundings. A damaged one then has the frame
cut its damage off, or has a bar of steel laid over that. It is cleared if nothing is reported on
it, and it is `seen` as the record concludes that.
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from datetime import date
from pathlib import Path

import cv2
import numpy as np

from linepatrol.core.boxes import Floats, Pixels, centres, hosts, inside, iou, sides
from linepatrol.datasets.load import load_dataset
from linepatrol.model.loading import Model, load_model
from linepatrol.photos.photo import Photo
from linepatrol.survey.pipeline.quality import flaws_of, judged
from linepatrol.survey.record.coverage import SEEN
from linepatrol.survey.record.observations import UNPLACED, Look, PhotoFacts
from linepatrol.survey.record.sightings import View
from linepatrol.survey.record.strings import String


def outcome(pixels: Pixels, box: Floats, model: Model) -> str:
    """Of the string at `box`."""
    found = model.detect(photo := Photo(pixels))
    strings, parts = found.only(model.classes.parents), found.only(model.classes.parts)
    overlap = iou(strings.boxes, box[None].clip(0, photo.size * 2))[:, 0]
    if overlap.max(initial=0) < 0.2:
        return "not found"
    look = Look(len(strings), None, judged(strings, flaws_of(photo, strings), photo.size, model))
    facts = PhotoFacts(0, "", "", date.min, *[None] * 5, False, True, "", {"": look}, UNPLACED, [])  # type: ignore[call-arg, arg-type]
    # A piece of it will do, since a tower counts whichever string is seen.
    pieces = np.flatnonzero(
        (overlap == overlap.max()) | (inside(strings.boxes, box[None])[:, 0] > 0.9)
    )
    if np.isin(hosts(parts, strings), pieces).any():
        return "reported"
    own = [String("", None, [View(facts, i, look.boxes[i].flaw)], True) for i in pieces.tolist()]
    return "cleared" if any(string.state == SEEN for string in own) else own[0].state


def spoilt(
    pixels: Pixels, box: Floats, damage: Floats, rng: np.random.Generator
) -> Iterator[tuple[str, Pixels, Floats]]:
    """The frame keeps the longer sound part."""
    way, span = int(sides(box).argmax()), np.r_[damage[:, :2].min(0), damage[:, 2:].max(0)]
    before, after = span[way] - box[way], box[way + 2] - span[way + 2]
    if max(before, after) > 0.3 * sides(box)[way]:
        kept = [slice(None), slice(None)]
        start = 0 if before > after else int(span[way + 2]) + 1
        kept[1 - way] = slice(start, int(span[way]) if before > after else None)
        yield "cut off", pixels[tuple(kept)].copy(), box - np.tile(np.eye(2)[way] * start, 2)
    covered, grey = pixels.copy(), rng.uniform(70, 190)
    for one in damage:
        lean = np.eye(2)[1 - way] + rng.normal(0, 0.2, 2)
        ends = (centres(one) + np.outer([-1, 1], lean) * max(pixels.shape)).astype(int).tolist()
        for share, shade in ((1.25, 0.6), (1.1, 1), (0.08, 1.25)):
            cv2.line(
                covered, *ends, [grey * shade] * 3, int(share * sides(one).max()) + 1, cv2.LINE_AA
            )
    yield "covered", covered, box


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="+")
    parser.add_argument("--model", default="default")
    given = parser.parse_args()
    model, rng = load_model(given.model), np.random.default_rng(0)
    for data in given.data:
        tally: dict[str, Counter[str]] = {n: Counter() for n in ("sound", "cut off", "covered")}
        for sample in (sample.in_terms_of(model.classes) for sample in load_dataset(data).samples):
            objects, pixels = sample.truth.objects, Photo(sample.path).view()
            strings, parts = objects.only(model.classes.parents), objects.only(model.classes.parts)
            for i, box in enumerate(strings.boxes):
                is_whole = min(*box[:2], *(sample.size - box[2:])) > 0.1 * sides(box).max()
                if len(damage := parts.boxes[hosts(parts, strings) == i]):
                    for name, changed, there in spoilt(pixels, box, damage, rng):
                        tally[name][outcome(changed, there, model)] += 1
                elif (
                    is_whole and strings.discs[i]
                ):  # one that could be counted is seen from the side
                    tally["sound"][outcome(pixels, box, model)] += 1
        for name, outcomes in tally.items():
            print(f"{data}, {name}: {outcomes['cleared']} of {outcomes.total()}", dict(outcomes))


if __name__ == "__main__":
    main()
