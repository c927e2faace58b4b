"""Search by example from ten boxes, among the test photos of nests and dvdi; or time a search.

The model's own nest class is switched off. Nests have their set's boxes. The other things are
model-labelled in searching_labels.csv, and missing shells have dvdi's boxes. A proposal is right if
0.3 of it or of a true box is in the other. One on a doubtful thing does not count.

    python benchmarks/searching.py DATA [--split train] [--time 5000]
"""

import argparse
import csv
import shutil
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from long_line import grow
from timing import PROGRAM, measure

import linepatrol
from linepatrol.core.boxes import Box, inside
from linepatrol.datasets.load import load_dataset
from linepatrol.datasets.sample import Sample
from linepatrol.model.card import with_thresholds
from linepatrol.model.loading import Model
from linepatrol.survey.store.features import features_file
from linepatrol.survey.store.searches import photos_to_search

EXAMPLES, TRIALS, OVERLAP = 10, 3, 0.3
LABELS = {
    "nest": "nest",
    "damper": "slipped damper",
    "corona ring": "damaged corona ring",
    "broken": "torn shed",
}
"""What each thing is drawn as. No model reports these labels, so only the search proposes them."""


class Thing(NamedTuple):
    photo: Path
    name: str
    box: Box
    is_doubtful: bool = False


def things_in(samples: list[Sample]) -> Iterator[Thing]:
    for sample in samples:
        for box, _, label in sample.truth.objects:
            yield Thing(sample.path, label, box)
    by_name = {(s.path.parent.name, s.path.name): s for s in samples if "dvdi" in s.path.parts}
    with Path(__file__).with_name("searching_labels.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            if sample := by_name.get((row["split"], row["photo"])):
                shares = [float(row[edge]) for edge in ("x1", "y1", "x2", "y2")]
                box = tuple(np.multiply(shares, sample.size * 2).tolist())
                yield Thing(sample.path, row["label"], box, row["ignored"] == "1")


def without_nests(folder: Path) -> Model:
    model = linepatrol.load_model()
    model.copy_files(folder)
    classes = with_thresholds(model.classes, model.card.thresholds | {"nest": 1.0})
    model.card.model_copy(update={"classes": classes}).write(folder)
    return Model(folder)


def inspected(photos: list[Path], home: Path, name: str, model: object) -> Path:
    """Each photo is a tower, so that nothing is joined."""
    for number, photo in enumerate(photos):
        (folder := home / f"{name}-photos/T{number}").mkdir(parents=True)
        shutil.copyfile(photo, folder / f"{number}.jpg")
    given = home / f"{name}-photos"
    return linepatrol.inspect(given, home / name, model, towers_from_folders=True).folder


def drawn_in(survey: Path, photos: list[Path], examples: list[Thing]) -> None:
    with linepatrol.open_survey(survey) as opened:
        for thing in examples:
            stem = str(photos.index(thing.photo))
            (photo,) = (one for one in opened.photos() if Path(one.name).stem == stem)
            opened.draw(photo, thing.box, LABELS[thing.name])


def counts(survey: Path, photos: list[Path], true: list[Thing], left_out: set[Path]) -> str:
    """Of the photos with no example."""
    proposed = defaultdict(list)
    with linepatrol.open_survey(survey) as opened:
        for finding in opened.contents().findings:
            if finding.label == LABELS[true[0].name] and finding.status == "unreviewed":
                for one in finding.sightings:
                    proposed[photos[int(one.photo.stem)]].append(one.box)
    found = things = right = wrong = 0
    for photo in set(photos) - left_out:
        own = [thing for thing in true if thing.photo == photo]
        is_sure = np.array([not thing.is_doubtful for thing in own], bool)
        ours, theirs = (np.reshape(x, (-1, 4)) for x in (proposed[photo], [t.box for t in own]))
        meets = np.maximum(inside(ours, theirs), inside(theirs, ours).T) >= OVERLAP
        found, things = found + meets[:, is_sure].any(0).sum(), things + is_sure.sum()
        right, wrong = right + meets[:, is_sure].any(1).sum(), wrong + (~meets.any(1)).sum()
    return f"{found} of {things} found; {right} of {right + wrong} proposals are right"


def accuracy(data: Path, split: str, home: Path) -> None:
    """`train` searches the training photos in place of the test ones, for choosing settings."""
    sets = {
        part: [s for name in ("nests", "dvdi") for s in load_dataset(data / name / part).samples]
        for part in {"train", split}
    }
    known, rng = list(things_in(sets["train"])), np.random.default_rng(0)
    trials = [
        [some[i] for i in rng.choice(len(some), EXAMPLES, replace=False)]
        for name in LABELS
        for some in [[thing for thing in known if thing.name == name and not thing.is_doubtful]]
        for _ in range(TRIALS)
    ]
    searched, model = [sample.path for sample in sets[split]], without_nests(home / "model")
    for number, examples in enumerate(trials):
        name, taught = examples[0].name, {thing.photo for thing in examples}
        # Only nests are labelled in that set.
        own = [photo for photo in searched if name == "nest" or "dvdi" in photo.parts]
        photos = sorted({*own, *taught})
        survey = inspected(photos, home, f"survey{number}", model)
        (survey / "features").symlink_to(home)  # each photo is described once for all trials
        drawn_in(survey, photos, examples)
        linepatrol.search(survey, LABELS[name], download=True)
        true = [thing for thing in things_in(sets[split]) if thing.name == name]
        print(f"{name}, {len(own)} photos:", counts(survey, photos, true, taught), flush=True)


def speed(data: Path, count: int, home: Path) -> None:
    """The first pass is on the flight. The rows that make the survey large get copies of that."""
    photos = sorted((data / "flight/test").glob("*.[jJ][pP][gG]")) * 4
    for number, photo in enumerate(photos):
        (path := home / f"photos/T{number}/{number}.jpg").parent.mkdir(parents=True)
        path.write_bytes(photo.read_bytes() + b"%d" % number)
    survey = linepatrol.inspect(home / "photos", home / "survey", towers_from_folders=True).folder
    with linepatrol.open_survey(survey) as opened:
        for photo in opened.photos()[:EXAMPLES]:
            opened.draw(photo, (1500, 900, 1800, 1100), "nest")
    command = [PROGRAM, "search", survey, "--label", "nest", "--download"]
    first = measure(command, home)
    print(f"First pass: {first.seconds / len(photos):.2f} s a photo, {first.megabytes:.0f} MB")
    described = sorted(survey.glob("features/**/*.npy"))
    grow(survey, count // 20, count, 0)
    with linepatrol.open_survey(survey) as opened, opened.reading() as db:
        for number, photo in enumerate(photos_to_search(db)):
            if not (path := features_file(survey, photo.digest)).exists():
                path.parent.mkdir(exist_ok=True)
                shutil.copyfile(described[number % len(described)], path)
    ends = {}
    started = time.perf_counter()
    searched = linepatrol.search(
        survey, "nest", on_progress=lambda step: ends.setdefault(step.stage, time.perf_counter())
    )
    print(searched, f"In Python, before the report: {ends['reporting'] - started:.1f} s", sep="\n")
    again = measure(command, home)
    print(f"The command: {again.seconds:.1f} s, {again.megabytes:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", choices=("train", "test"), default="test")
    parser.add_argument("--time", type=int, metavar="PHOTOS")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if options.time:
            speed(options.data.absolute(), options.time, Path(scratch))
        else:
            accuracy(options.data, options.split, Path(scratch))


if __name__ == "__main__":
    main()
