"""Place the strings of real flights: how many, under which names, and how fast.

    python benchmarks/placing.py flight DATA/flight
    python benchmarks/placing.py visits CPLID_ORIGINALS [--plans FOLDER]

`flight` also takes the flight six photos at a time, and in two halves. `visits` takes each visit of
five photos or more, within 80 m and 10 minutes of its first. Times are the processor's.
"""

import argparse
import logging
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
from PIL import Image, ImageDraw

import linepatrol
from linepatrol.model.loading import Model
from linepatrol.photos.earth import metres
from linepatrol.photos.photo import Photo
from linepatrol.survey.pipeline import inspection, matching
from linepatrol.survey.store.sheets import StringView, conclusions

SPENT: dict[str, float] = defaultdict(float)
FILLS = 0.3
"""A string fills a photo if it is this share of the long side long."""


def timed(name: str, work: Callable[..., Any]) -> Callable[..., Any]:
    def run(*arguments: Any) -> Any:
        start = time.thread_time()
        result = work(*arguments)
        SPENT[name] += time.thread_time() - start
        return result

    return run


def remembering(model: Model) -> Model:
    """It looks at each photo once."""
    detect, known = timed("detecting", model.detector), {}

    def detector(photo: Photo) -> Any:
        if photo.digest not in known:
            known[photo.digest] = detect(photo)
        return known[photo.digest]

    model.detector = detector
    return model


def strings_of(folder: Path) -> list[StringView]:
    with linepatrol.open_survey(folder) as survey:
        towers = (tower for tower in survey.towers() if tower.photos)
        return [s for tower in towers for s in survey.tower_contents(tower.id).strings]


def flight(data: Path, model: Model, scratch: Path) -> None:
    photos, rng = sorted((data / "test").glob("*.JPG")), np.random.default_rng(0)

    def inspect(name: str, some: Sequence[Path]) -> dict[tuple[str, int], str]:
        """The name of the string of each sighting that counts, by its photo and index."""
        linepatrol.inspect(some, scratch / name, model, towers=data / "towers.csv")
        with linepatrol.open_survey(scratch / name) as survey, survey.reading() as db:
            strings = [s for _, now in conclusions(db, None) for s in now.strings if s.is_counted]
        return {(v.photo.digest, v.index): s.name for s in strings for v in s.views}

    whole = inspect("whole", photos)
    print({name: round(1000 * s / len(photos), 1) for name, s in SPENT.items()}, "ms a photo")
    for string in strings_of(scratch / "whole"):
        print(f"  {string.name}: {string.seen} of {string.discs} discs, {string.views} views")
    with linepatrol.open_survey(scratch / "whole") as survey:
        for finding in survey.findings():
            print(f"  {finding.label} {finding.score:.2f}, {finding.seen}, {finding.whereabouts}")
    tally = Counter[str]()
    for trial in range(20):
        some = inspect(str(trial), [photos[i] for i in sorted(rng.choice(len(photos), 6, False))])
        votes = Counter((name, whole.get(view)) for view, name in some.items())
        true = {name: was for (name, was), _ in reversed(votes.most_common())}
        shown = {name for (digest, _), name in whole.items() if any(digest == d for d, _ in some)}
        tally.update(shown=len(shown), counted=len(true), twice=len(true) - len(set(true.values())))
        tally["named alike"] += sum(name == was for name, was in true.items())
        tally["named in part"] += sum(
            n != was and str(was).startswith(n) for n, was in true.items()
        )
        for name, was in true.items():
            tally[f"{was} as {name}"] += not str(was).startswith(name)
    print("20 draws of six photos:", dict(+tally))
    for old, new in ((photos[::2], photos[1::2]), (photos[:6], photos[6:])):
        for name, half in (("old", old), ("new", new)):
            inspect(f"{name} {new[0].stem}", half)
        changes = linepatrol.compare(*(scratch / f"{n} {new[0].stem}" for n in ("old", "new")))
        print("Halves:", [(c.kind, c.finding.whereabouts) for c in changes.changes])


def visits(data: Path, model: Model, scratch: Path, plans: Path | None) -> None:
    photos = [photo for photo in map(Photo, data.glob("*.jpg")) if photo.tags.position]
    every: list[list[Photo]] = []
    for photo in sorted(photos, key=lambda photo: (str(photo.tags.taken), photo.name)):
        tags, visit = photo.tags, every[-1] if every else []
        is_soon = visit and (tags.taken - visit[-1].tags.taken).total_seconds() < 600
        if is_soon and metres(visit[0].tags.position, tags.position) < 80:
            visit.append(photo)
        else:
            every.append([photo])
    tally = Counter[str]()
    for number, visit in enumerate(visit for visit in every if len(visit) >= 5):
        (folder := scratch / "in" / str(number) / "tower").mkdir(parents=True)
        for photo in visit:
            (folder / Path(photo.name).name).symlink_to(data / Path(photo.name).name)
        survey = scratch / str(number)
        linepatrol.inspect(folder.parent, survey, model, towers_from_folders=True)
        with linepatrol.open_survey(survey) as opened, opened.reading() as db:
            strings = [string for _, now in conclusions(db, None) for string in now.strings]
        for string in strings:
            lengths = (np.linalg.norm(np.subtract(*view.lining.ends)) for view in string.views)
            filling = sum(bool(length > FILLS * max(visit[0].size)) for length in lengths)
            tally.update(filling=filling, placed=filling * bool(string.located))
            tally["on a string that counts"] += filling * string.is_counted
            tally["only numbered"] += filling * string.name.startswith("string")
        tally.update(visits=1, photos=len(visit))
        if plans:
            plans.mkdir(exist_ok=True)
            draw_plan(survey).save(plans / f"{number}.png")
    print(dict(tally), {n: round(1000 * s / tally["photos"], 1) for n, s in SPENT.items()})


def draw_plan(survey: Path) -> Image.Image:
    """The plan at 10 px a metre, north up, with the photos in which the strings are best seen."""
    strings = [string for string in strings_of(survey) if string.is_listed and string.plan]
    pen = ImageDraw.Draw(sheet := Image.new("RGB", (1500, 600), "white"))
    with linepatrol.open_survey(survey) as opened:
        photos = {p.id: (n, p) for n, p in enumerate(opened.photos()[:6])}
    for n, photo in photos.values():
        sheet.paste(Image.open(photo.path).resize((360, 270)), (n % 3 * 360, n // 3 * 270))
    for number, string in enumerate(strings):
        ends = np.array(string.plan) * [10, -10] + (1290, 200)
        pen.line(ends.ravel().tolist(), "red", 2)
        pen.text(ends[1].tolist(), str(number), "black")
        pen.text((1090, 400 + 12 * number), f"{number} {string.where}", "black")
        if (strip := string.strips[0]).photo in photos:
            n, photo = photos[strip.photo]
            middle = np.array(strip.line[2 + number % 5]) * 360 / photo.width
            corner = middle + np.array([n % 3 * 360, n // 3 * 270])
            pen.text(corner.tolist(), str(number), "yellow", font_size=20, stroke_width=1)
    return sheet


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=("flight", "visits"))
    parser.add_argument("data", type=Path)
    parser.add_argument("--plans", type=Path)
    parser.add_argument("--model", default="default")
    given = parser.parse_args()
    model = remembering(linepatrol.load_model(given.model))
    logging.disable(logging.WARNING)
    with (
        tempfile.TemporaryDirectory() as scratch,
        patch.object(matching, "locate", timed("placing", matching.locate)),  # type: ignore[attr-defined]
        patch.object(matching, "with_doubts", timed("fusing", matching.with_doubts)),  # type: ignore[attr-defined]
        patch.object(inspection, "match_photos", timed("all matching", matching.match_photos)),
    ):
        if given.what == "flight":
            flight(given.data, model, Path(scratch))
        else:
            visits(given.data.resolve(), model, Path(scratch), given.plans)


if __name__ == "__main__":
    main()
