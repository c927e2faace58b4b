import csv
import json
import shutil
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest
from PIL import Image

from linepatrol.core.boxes import Detections
from linepatrol.datasets.leaks.grouping import keys_by, with_groups, with_shared_groups
from linepatrol.datasets.load import load_dataset
from linepatrol.datasets.sample import Dataset, Truth
from linepatrol.datasets.writing import plain_copy, write_dataset


def groups(dataset):
    named = {}
    for sample in dataset.samples:
        named.setdefault(sample.group, set()).add(sample.path.stem)
    return sorted(sorted(some) for name, some in named.items() if name)


@pytest.fixture(scope="module")
def leaky(flight, tmp_path_factory):
    """Of the test photos, two are copies, one has a training string pasted in, and two are new."""
    home, samples = tmp_path_factory.mktemp("leaky"), load_dataset(flight).samples
    images = [Image.open(sample.path) for sample in samples]
    box = samples[2].truth.objects.only(["insulator"]).boxes[0].astype(int).tolist()
    pasted = images[7].copy()
    pasted.paste(cut := images[2].crop(box).transpose(Image.FLIP_LEFT_RIGHT), (5, 9))
    changed = {
        "mirrored": (images[0].transpose(Image.FLIP_TOP_BOTTOM), Detections.of()),
        "turned": (images[1].transpose(Image.ROTATE_90).resize((240, 320)), Detections.of()),
        "pasted": (pasted, Detections.of([[5, 9, 5 + cut.width, 9 + cut.height]], ["insulator"])),
    }
    test = samples[4:6]
    for name, (image, objects) in changed.items():
        image.save(path := home / f"{name}.jpg", quality=80)
        truth = Truth(objects, labelled=samples[0].truth.labelled)
        test.append(replace(samples[0], path=path, size=image.size, truth=truth))
    dataset = Dataset("leaky", splits={"train": samples[:4], "test": test})
    write_dataset(dataset, home / "set", "coco", plain_copy)
    return home / "set"


def test_check_finds_copies_and_pasted_strings_and_nothing_else(leaky, cli, tmp_path):
    summary = json.loads(cli("data", "check", leaky, "--json", "-o", "c.html").stdout)
    found = sorted(sorted(Path(path).stem for path in some) for some in summary["groups"])
    assert found == [["DJI_0001", "mirrored"], ["DJI_0002", "turned"], ["DJI_0003", "pasted"]]
    assert [Path(path).stem for path in summary["leaked"]] == ["mirrored", "pasted", "turned"]
    assert (summary["images"], summary["boxes"]["flashover"], summary["problems"]) == (9, 4, [])
    assert (tmp_path / "c.html").read_text("utf-8").count("data:image/jpeg") == 6


def test_a_leaked_score_comes_with_the_clean_one(leaky, cli):
    scored = json.loads(cli("evaluate", leaky, "--json").stdout)
    assert (scored["leaked"], scored["unseen"]["photos"]) == (3, 2)
    assert scored["unseen"]["map50"] != scored["map50"]
    assert "not leaked" in cli("stress", leaky, "--weather", "jpeg", "--level", 1).stdout


def test_split_keeps_groups_together(leaky, cli):
    cli("data", "split", leaky, "-o", "new", "--val", 0.25, "--test", 0.25)
    summary = json.loads(cli("data", "check", "new", "--json").stdout)
    assert (summary["images"], len(summary["splits"]), summary["leaked"]) == (9, 3, [])
    assert all(len({Path(path).parent for path in some}) == 1 for some in summary["groups"])
    assert (
        "too few groups"
        in cli("data", "split", leaky, "-o", "x", "--group-by", "folder", code=2).stderr
    )


def test_groups_by_position_or_from_a_file(flight, tmp_path):
    dataset = load_dataset(flight)
    assert keys_by("GPS", dataset) == [1, 1, 1, 2, 2, 2, 3, 3]
    (tmp_path / "g.csv").write_text(
        "Towers\nGroup;Image\n\na;photos\\DJI_0002.JPG\na; DJI_0007.JPG"
    )
    keys = keys_by(str(tmp_path / "g.csv"), dataset)
    assert groups(with_groups(dataset, keys=keys)) == [["DJI_0002", "DJI_0007"]]


def test_bad_boxes_are_problems(flight, cli, tmp_path):
    path = shutil.copytree(flight, tmp_path / "set") / "_annotations.coco.json"
    coco = json.loads(path.read_text())
    boxes = [[9, 9, 1, 50], [600, 9, 200, 50], [700, 9, 9, 9], coco["annotations"][0]["bbox"]]
    coco["annotations"] += [coco["annotations"][0] | {"bbox": box} for box in boxes]
    coco["images"][1] |= {"width": 480, "height": 640}
    path.write_text(json.dumps(coco))
    problems = json.loads(cli("data", "check", "set", "--json").stdout)["problems"]
    for words in ("under 2 px", "well outside", "cover none", "repeat another", "rotation"):
        (file,) = (one["file"] for one in problems if words in one["message"])
        assert file.endswith("DJI_0002.JPG" if words == "rotation" else "DJI_0001.JPG")


def test_cplids_cut_outs_and_duplicates_are_found(shared):
    dataset = with_groups(load_dataset(shared / "data/cplid"))
    with (shared / "data/cplid/splits/random.csv").open() as file:
        true = {shared / "data/cplid" / row["image"]: row["group"] for row in csv.DictReader(file)}
    pairs = Counter((s.group, true[s.path]) for s in dataset.samples)
    pasted = {ours for ours, theirs in pairs if theirs}
    assert sorted(count for (ours, _), count in pairs.items() if ours in pasted) == [31] * 8
    assert all(
        pair in groups(dataset) for pair in (["0150", "2984"], ["0852", "1876"], ["1608", "1938"])
    )


def test_the_published_mirrors_are_found_and_different_strings_are_not_joined(shared):
    mirrors = with_groups(load_dataset(shared / "samples/labels/supervisely"))
    assert [len({name.rstrip("dhv") for name in some}) for some in groups(mirrors)] == [1] * 10
    assert (sum(map(len, groups(mirrors))), len(mirrors.leaked)) == (39, 7)
    idid = with_groups(load_dataset(shared / "data/idid"))
    assert all(int(some[-1]) - int(some[0]) <= 3 for some in groups(idid))  # shots of one string
    assert not idid.leaked


def test_sets_that_are_used_together_share_their_groups(leaky):
    train, test = with_shared_groups([load_dataset(leaky / name) for name in ("train", "test")])
    assert len({s.group for s in train.samples} & {s.group for s in test.samples} - {""}) == 3
