import json
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from painted import CLASSES, save

from linepatrol.core.errors import InputError
from linepatrol.datasets.load import load_dataset

SIZE = (200, 100)
NAMES = ["insulator", "broken"]
OBJECTS = [("insulator", (10, 20, 150, 60)), ("broken", (30, 25, 50, 45))]


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def coco(folder, objects, size=SIZE, crowd=0):
    save(folder / "train/塔 1.jpg", [], size=SIZE)
    annotations = [
        {
            "image_id": 0,
            "category_id": 7 + NAMES.index(n),
            "bbox": [a, b, c - a, d - b],
            "iscrowd": crowd,
        }
        for n, (a, b, c, d) in objects
    ]
    content = {
        "images": [{"id": 0, "file_name": "塔 1.jpg", "width": size[0], "height": size[1]}],
        "categories": [{"id": 8, "name": "broken"}, {"id": 7, "name": "insulator"}],
        "annotations": annotations,
    }
    write(path := folder / "train/_annotations.coco.json", json.dumps(content))
    return path


def xml(objects, crowd=0):
    items = "".join(
        f"<object><name>{n}</name><difficult>{crowd}</difficult><bndbox><xmin>{a}</xmin>"
        f"<xmax>{c}</xmax><ymin>{b}</ymin><ymax>{d}</ymax></bndbox></object>"
        for n, (a, b, c, d) in objects
    )
    return f"<annotation><size><width>200</width><height>100</height></size>{items}</annotation>"


def voc(folder, objects, crowd=0):
    save(folder / "JPEGImages/塔 1.jpg", [], size=SIZE)
    write(folder / "ImageSets/Main/train.txt", "塔 1\n")
    write(path := folder / "Annotations/塔 1.xml", xml(objects, crowd))
    return path


def yolo(folder, objects):
    save(folder / "images/learn/塔 1.jpg", [], size=SIZE)
    write(folder / "data.yaml", "train: ../images/learn\nnames: {1: broken, 0: insulator}")
    lines = (
        f"{NAMES.index(n)} {(a + c) / 400} {(b + d) / 200} {(c - a) / 200} {(d - b) / 100}\n"
        for n, (a, b, c, d) in objects
    )
    write(path := folder / "labels/learn/塔 1.txt", "".join(lines))
    return path


def read(folder):
    (sample,) = load_dataset(folder).splits["train"]
    return [(label, tuple(np.round(box, 6))) for box, _, label in sample.truth.objects]


boxes = st.tuples(
    st.integers(0, 99), st.integers(0, 49), st.integers(100, 200), st.integers(50, 100)
)


@pytest.mark.parametrize("form", [coco, voc, yolo])
@given(objects=st.lists(st.tuples(st.sampled_from(NAMES), boxes), max_size=4))
def test_each_format_gives_back_the_boxes_written(tmp_path_factory, form, objects):
    form(folder := tmp_path_factory.mktemp("set"), objects)
    assert read(folder) == objects


@pytest.mark.parametrize("form", [coco, voc, yolo])
def test_a_file_saved_on_windows_reads_the_same(tmp_path, form):
    path = form(tmp_path, OBJECTS)
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b" \r\n") + b"\r\n")
    assert read(tmp_path) == OBJECTS


@pytest.mark.parametrize("form", [coco, voc, yolo])
@given(at=st.integers(0, 400), junk=st.binary(max_size=4))
def test_a_damaged_file_is_read_or_refused_but_never_crashes(tmp_path_factory, form, at, junk):
    path = form(folder := tmp_path_factory.mktemp("set"), OBJECTS)
    content = path.read_bytes()
    at %= len(content)
    path.write_bytes(content[:at] + junk + content[at + 1 :])
    try:
        samples = load_dataset(folder).samples
    except InputError:
        return
    assert all(0 <= a < c <= 200 for s in samples for (a, _, c, _), _, _ in s.truth.objects)


@pytest.mark.parametrize("form", [coco, voc])
def test_crowds_and_difficult_objects_are_ignore_regions(tmp_path, form):
    form(tmp_path, OBJECTS, crowd=1)
    (sample,) = load_dataset(tmp_path).samples
    assert (len(sample.truth.objects), sample.truth.ignored.labels.tolist()) == (0, NAMES)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("2 .5 .5 .1 .1", "no class has id 2"),
        ("0 100 50 20 20", "from 0 to 1"),
        ("0 nan .5 .1 .1", "from 0 to 1"),
        ("0 0,5 half 0,1 0,1", "expected a class id"),
    ],
)
def test_a_yolo_fault_names_file_and_line(tmp_path, line, message):
    write(yolo(tmp_path, []), f"0 .5 .5 .1 .1\n{line}")
    with pytest.raises(InputError, match=rf"1\.txt, line 2: .*{message}"):
        load_dataset(tmp_path)


def test_a_yolo_polygon_becomes_its_box(tmp_path):
    write(yolo(tmp_path, []), "1 .1 .2 .5 .1 .3 .6")
    assert read(tmp_path) == [("broken", (20, 10, 100, 60))]


def test_outside_ultralytics_layout_a_photo_without_labels_is_no_negative(tmp_path):
    yolo(tmp_path, OBJECTS)
    write(tmp_path / "data.yaml", "names: {1: broken, 0: insulator}")
    save(tmp_path / "images/learn/forgotten.jpg", [])
    dataset = load_dataset(tmp_path)
    assert len(dataset.samples) == 1
    assert "forgotten.jpg has no labels" in dataset.warnings[0]


def test_labels_made_without_the_rotation_are_not_used(tmp_path):
    coco(tmp_path, OBJECTS, size=SIZE[::-1])
    with pytest.raises(InputError, match=r"200x100 upright.*rotation"):
        load_dataset(tmp_path)


def test_a_set_vouches_only_for_its_own_classes(tmp_path):
    voc(tmp_path, OBJECTS)
    assert load_dataset(tmp_path).samples[0].in_terms_of(CLASSES).truth.labelled == set(NAMES)


def test_cplid_layout_with_a_split_list(tmp_path):
    bad, good = tmp_path / "Defective_Insulators", tmp_path / "Normal_Insulators"
    for folder in (bad, good):
        save(folder / "images/0.jpg", [], size=SIZE)
    write(bad / "labels/insulator/0.xml", xml(OBJECTS[:1]))
    write(bad / "labels/defect/0.xml", xml(OBJECTS[1:]))
    write(good / "labels/0.xml", xml(OBJECTS[:1]))
    rows = "Defective_Insulators\\images\\0.jpg,train\n\nNormal_Insulators/images/0.jpg, Test"
    write(listed := tmp_path / "splits/mine.csv", f"Image,Split\n{rows}")
    assert sorted(read(listed)) == sorted(OBJECTS)
    (healthy,) = load_dataset(listed).splits["test"]
    assert healthy.in_terms_of(CLASSES).truth.labelled == set(CLASSES.names)


@pytest.mark.parametrize(
    ("path", "photos", "boxes"),
    [
        ("data/idid", [241, 40, 55], {"insulator": 387, "broken": 231, "flashover": 555}),
        ("data/cplid/splits/unseen-defect.csv", [635, 91, 122], {"insulator": 1321, "defect": 248}),
        ("samples/labels/roboflow-yolo", [3, 3, 3], {"break": 6, "thunderbolt": 7}),
    ],
)
def test_real_sets_have_their_published_counts(shared, path, photos, boxes):
    dataset = load_dataset(shared / path)
    assert [len(dataset.splits[name]) for name in ("train", "val", "test")] == photos
    assert Counter(n for s in dataset.samples for n in s.truth.objects.labels.tolist()) == boxes
    assert not dataset.warnings


@pytest.mark.parametrize("form", [coco, voc])
def test_labels_of_a_missing_photo_do_not_go_to_its_namesake_in_another_split(tmp_path, form):
    form(tmp_path / "val", OBJECTS)
    (photo,) = tmp_path.rglob("*.jpg")
    (tmp_path / "test").mkdir()
    photo.rename(tmp_path / "test" / photo.name)
    with pytest.raises(InputError, match="no usable photo"):
        load_dataset(tmp_path)


def test_a_second_folder_of_labels_does_not_double_the_boxes(tmp_path):
    write(tmp_path / "backup" / voc(tmp_path, OBJECTS).name, xml(OBJECTS))
    with pytest.raises(InputError, match="labelled twice"):
        load_dataset(tmp_path)


def test_each_yolo_set_uses_its_own_names_and_rivals_are_refused(tmp_path):
    for name in "ab":
        yolo(tmp_path / name, OBJECTS)
    write(tmp_path / "b/data.yaml", "names: [broken, insulator]")
    by_set = {
        s.path.parts[-4]: s.truth.objects.labels.tolist() for s in load_dataset(tmp_path).samples
    }
    assert by_set == {"a": NAMES, "b": NAMES[::-1]}
    write(tmp_path / "a/coco128.yaml", "names: [person, bicycle]")
    with pytest.raises(InputError, match="list different classes"):
        load_dataset(tmp_path / "a")


@pytest.mark.parametrize(
    "name", ["insulator_test.json", "test.coco.json", "instances_test2017.json"]
)
def test_a_test_file_is_not_trained_on(tmp_path, name):
    path = coco(tmp_path, OBJECTS)
    path.rename(tmp_path / name)
    path.parent.rename(tmp_path / "images")
    assert list(load_dataset(tmp_path).splits) == ["test"]


@pytest.mark.parametrize(
    "text",
    ["image;split\nJPEGImages/塔 1.jpg;val", "My set\n\nsplit\timage\nval\tJPEGImages/塔 1.jpg"],
)
def test_a_split_list_as_spreadsheets_save_it(tmp_path, text):
    voc(tmp_path, OBJECTS)
    write(tmp_path / "list.csv", text)
    assert list(load_dataset(tmp_path / "list.csv").splits) == ["val"]


def test_swapped_corners_give_the_same_box(tmp_path):
    voc(tmp_path, [("broken", (50, 45, 30, 25))])
    assert read(tmp_path) == OBJECTS[1:]


def test_empty_labels_of_other_classes_do_not_vouch_for_defects(tmp_path):
    yolo(tmp_path, [])
    write(tmp_path / "data.yaml", "names: [nest]")
    assert not load_dataset(tmp_path).samples[0].in_terms_of(CLASSES).truth.labelled
