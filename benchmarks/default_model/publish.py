"""Put the final model in the package, in INT8, with its thresholds and its figures.

The test photos are scored last, and choose nothing.

    python benchmarks/default_model/publish.py DATA WORK
"""

import argparse
import tempfile
import tomllib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from sets import as_insulators, with_materials
from thresholds import calibrated

from linepatrol.calibration.evidence import evidence
from linepatrol.calibration.quantizing import int8_copy
from linepatrol.core.boxes import iou
from linepatrol.datasets.load import load_dataset
from linepatrol.datasets.sample import Sample
from linepatrol.evaluation.run import score
from linepatrol.evaluation.scores import Scores
from linepatrol.model import card
from linepatrol.model.architecture import Following
from linepatrol.model.loading import DEFAULT, Model, model_folder
from linepatrol.recipes.load import load_recipe

NOTES = tomllib.loads(Path(__file__).with_name("card.toml").read_text(encoding="utf-8"))
EXAMPLES = ("idid", "dvdi", "distribution", "nests", "ground")
"""The sets whose photos give each layer its range in INT8."""


def as_shipped(folder: Path) -> Model:
    """With the built-in recipe, for whoever trains on from it."""
    trained = card.read_card(folder)
    layers = {key: trained.recipe["net"][key] for key in ("conv_stem", "hardswish")}
    recipe = load_recipe("patrol-strips", {"net": layers})
    changes = {
        "looks": recipe.looks,
        "architecture": Following(strips=recipe.strips),
        "recipe": recipe.model_dump(mode="json"),
    }
    return Model(folder, trained.model_copy(update=changes))


def test_photos(data: Path, work: Path) -> Iterator[tuple[str, list[Sample]]]:
    for place in ("flight", "idid", "nests", "ground", "cplid/splits/unseen-defect.csv"):
        dataset = load_dataset(data / place)
        yield dataset.name, dataset.splits["test"]
    yield "dvdi", with_materials(data / "dvdi/test")
    poles = map(as_insulators, load_dataset(work / "distribution").splits["test"])
    strings = frozenset(["insulator"])
    yield "distribution", [replace(s, truth=replace(s.truth, labelled=strings)) for s in poles]


def more_figures(scores: Scores) -> str:
    """What `evaluate` can't give, since the sets don't label it as the model does."""
    kinds, states, nests, flagged = Counter[str](), Counter[str](), 0, 0
    for truth, detections in zip(scores.truths, scores.detections, strict=True):
        reported = detections.above(scores.thresholds)
        true, said = (x.only(["insulator"]) for x in (truth.objects, reported))
        states.update(state for axis in said.axes for state in axis.visibility.states)
        for kind, overlap in zip(true.kind.tolist(), iou(true.boxes, said.boxes), strict=True):
            if kind and overlap.max(initial=0) >= 0.5:
                kinds[f"{kind} as {said.kind[overlap.argmax()]}"] += 1
        true, said = (x.only(["nest"]) for x in (truth.objects, reported))
        nests += int((iou(true.boxes, said.boxes) >= 0.3).any(axis=1).sum())
        flagged += bool(len(said))
    return (
        f"kinds {dict(kinds)}; discs {dict(states)}; {nests} nests found, {flagged} photos get one"
    )


def in_words(name: str, scores: Scores) -> str:
    total, photos = scores.total, len(scores.truths)
    said = f"On the {photos} test photos of {name} ({NOTES['shows'][name]}), it"
    found = [f"{total.strings_found} of {total.strings} insulators"] * bool(total.strings)
    found += [f"{total.defects_found} of {total.defects} defects"] * bool(total.defects)
    if not found:
        return (
            f"{said} gives false strings: {total.false_strings}; and defects: {total.false_alarms}."
        )
    alarms = f", with {total.false_alarms / photos:.2f} false alarms a photo" * bool(total.judged)
    return f"{said} finds {' and '.join(found)}{alarms}."


def credited(stages: Sequence[card.Stage]) -> list[card.Stage]:
    notes = NOTES["data"]
    return [
        one.model_copy(update={"data": [s.model_copy(update=notes.get(s.name)) for s in one.data]})
        for one in stages
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("data", "work"):
        parser.add_argument(name, type=Path)
    options = parser.parse_args()
    sets, runs = options.work / "sets", options.work / "runs"
    sources = (load_dataset(sets / name).splits["train"] for name in EXAMPLES)
    examples = [sample for own in sources for sample in own[:: len(own) // 8]]
    with tempfile.TemporaryDirectory() as scratch:
        small, _ = int8_copy(as_shipped(runs / "final"), examples, Path(scratch))
        fresh = {"name": DEFAULT, "curves": {}, "evidence": []}
        fresh["training"] = credited(small.training)
        draft = Model(Path(scratch), small.model_copy(update=fresh))
        final = calibrated(draft, card.read_card(runs / "0.5.0"), sets)
        shipped, figures = Model(Path(scratch), final), []
        print(final.thresholds)
        for name, samples in test_photos(options.data, options.work):
            scores = score(shipped, [sample.in_terms_of(shipped.classes) for sample in samples])
            figures.append(in_words(name, scores))
            print(name, scores.total, scores.overall(), more_figures(scores), sep="\n  ")
            facts = {"photos": len(samples), "scores": scores.overall()}
            final.measured.append(card.Measured(data=name, split="test", **facts))
            final.evidence.extend(evidence(name, scores))
        shipped.copy_files(model_folder(DEFAULT))
    final.model_copy(update={"limits": figures + NOTES["limits"]}).write(model_folder(DEFAULT))
    print(*figures, sep="\n")


if __name__ == "__main__":
    main()
