"""Every shape becomes its box or is named, and none lets its photo pass for healthy."""

import json
import math

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from painted import save

from linepatrol import InputError
from linepatrol.datasets.formats.brush import brush_box
from linepatrol.datasets.load import load_dataset

SIZE = (400, 300)
TURNED = [("insulator", [180, 50, 220, 250])]


def boxes(sample):
    return [(name, np.round(box, 3).tolist()) for box, _, name in sample.truth.objects]


def load(folder, files, photos=("a.jpg",)):
    for name in photos:
        save(folder / name, [], size=SIZE)
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        text = content if isinstance(content, str | bytes) else json.dumps(content)
        (folder / name).write_bytes(text.encode() if isinstance(text, str) else text)
    return load_dataset(folder)


def coco(*annotations):
    return {
        "images": [{"id": 1, "file_name": "a.jpg"}, {"id": 2, "file_name": "b.jpg"}],
        "categories": [{"id": 1, "name": "broken"}],
        "annotations": [{"image_id": 1, "category_id": 1} | one for one in annotations],
    }


def voc(shape, name="broken"):
    return f"<annotation><object><name>{name}</name>{shape}</object></annotation>"


def cvat(**photos):
    images = (
        f'<image name="{n}.jpg" width="400" height="300">{x}</image>' for n, x in photos.items()
    )
    return f"<annotations>{''.join(images)}</annotations>"


def studio(**photos):
    size = {"id": "r", "original_width": 400, "original_height": 300}
    return [
        {
            "data": {"image": f"{name}.jpg"},
            "annotations": [
                {
                    "was_cancelled": False,
                    "result": [size | {"type": t, "value": v} for t, v in some],
                }
            ],
        }
        for name, some in photos.items()
    ]


def tags(**values):
    return "".join(f"<{name}>{value}</{name}>" for name, value in values.items())


BNDBOX = f"<bndbox>{tags(xmin=150, ymin=130, xmax=250, ymax=170)}</bndbox>"
RECTANGLE = {"x": 10, "y": 10, "width": 20, "height": 20}


@pytest.mark.parametrize(
    ("case", "expected"),
    [
        ("cvat-coco-rotation/set", TURNED),
        ("cvat-coco-rotation/voc-set", TURNED),
        ("cvat-coco-rotation/control-cvat-xml", TURNED),
        ("voc-robndbox/set", TURNED),
        (
            "cvat-coco-masks-iscrowd/set",
            [("broken", [100, 130, 300, 170]), ("insulator", [50, 100, 350, 200])],
        ),
        ("ls-rectangle-choices", [("broken", [120, 90, 360, 270])]),
        ("ls-vector", [("broken", [120, 90, 360, 270])]),
        ("yolo-obb-corner-outside/set", [("insulator", [8, 0, 400, 159])]),
        ("yolo-track-id/set", [("broken", [150, 120, 250, 180])]),
        ("roboflow-darknet/set", [("broken", [180, 135, 220, 165])]),
        ("voc-gbk/set", [("broken", [10.5, 20.25, 110, 120])]),
        ("voc-gbk/undeclared", [("broken", [10.5, 20.25, 110, 120])]),
        ("supervisely-obb", [("broken", [36.32, 7.251, 963.68, 792.749])]),
    ],
)
def test_the_cases_of_labels(shared, case, expected):
    assert boxes(load_dataset(shared / "cases/labels" / case).samples[0]) == expected


def test_the_cases_that_need_a_word(shared):
    with pytest.raises(InputError, match="'rectangle' region with no class"):
        load_dataset(shared / "cases/labels/ls-rectangle")
    dataset = load_dataset(shared / "cases/labels/yolo-backgrounds/set")
    assert [len(dataset.splits[split]) for split in ("train", "val")] == [3, 2]
    assert dataset.warnings[0].startswith("3 photo(s) with no label file")


@pytest.mark.parametrize("degrees", [0, 30, 90, 200])
def test_a_turned_box_is_the_same_in_every_format(tmp_path, degrees):
    corners, radians = cv2.boxPoints(((200, 150), (100, 40), degrees)), math.radians(degrees)
    turn = f"<attributes><attribute>{tags(name='rotation', value=degrees)}</attribute></attributes>"
    outline = " ".join(map(str, (corners / SIZE).ravel()))
    polygon = tags(**{f"{a}{i + 1}": corners[i, j] for i in range(4) for j, a in enumerate("xy")})
    item = {"classTitle": "broken", "geometryType": "oriented_bbox", "angle": radians}
    item["points"] = [[150, 130], [250, 170]]
    sets = [
        {"a.json": coco({"bbox": [150, 130, 100, 40], "attributes": {"rotation": degrees}})},
        {"a.json": coco({"bbox": [], "segmentation": [corners.ravel().tolist()]})},
        {"a.xml": voc(BNDBOX + turn)},
        {"a.xml": voc(f"<robndbox>{tags(cx=200, cy=150, w=100, h=40, angle=radians)}</robndbox>")},
        {"a.xml": voc(f"<polygon>{polygon}</polygon>")},
        {"img/a.txt": f"0 {outline} 17", "img/_darknet.labels": "broken"},
        {"ann/a.jpg.json": {"size": {"width": 400, "height": 300}, "objects": [item]}},
    ]
    for i, files in enumerate(sets):
        (box,) = load(tmp_path / str(i), files, ["img/a.jpg"]).samples[0].truth.objects.boxes
        assert box == pytest.approx([*corners.min(0), *corners.max(0)], abs=1e-3), files


def test_a_turned_ellipse_gets_a_tight_box(tmp_path):
    shape = '<ellipse label="broken" cx="200" cy="150" rx="80" ry="20" rotation="30"/>'
    outline = cv2.ellipse2Poly((200, 150), (80, 20), 30, 0, 360, 1)
    (box,) = load(tmp_path, {"a.xml": cvat(a=shape)}).samples[0].truth.objects.boxes
    assert box == pytest.approx([*outline.min(0), *outline.max(0)], abs=0.6)


def test_cvats_masks_are_targets_but_cocos_crowds_are_not(tmp_path):
    mask = {"bbox": [1, 2, 30, 40], "iscrowd": 1, "segmentation": {"counts": [], "size": [3, 4]}}
    files = {"a.json": coco(mask, mask, mask | {"attributes": {"occluded": False}})}
    truth = load(tmp_path, files).samples[0].truth
    assert (len(truth.objects), len(truth.ignored)) == (1, 2)


def packed(mask):
    """As Label Studio packs RGBA: runs of one value, and single values as they are."""
    values = np.repeat(mask.ravel(), 4) * 255
    starts = [0, *(np.flatnonzero(np.diff(values)) + 1).tolist(), len(values)]
    bits = f"{len(values):032b}{7:05b}{2:04b}{3:04b}{7:04b}{15:04b}"
    for start, end in zip(starts, starts[1:], strict=False):  # noqa: RUF007
        word = f"{values[start]:08b}"
        bits += (
            f"0{0:02b}{3:03b}{word * 4}" if end - start == 4 else f"111{end - start - 1:016b}{word}"
        )
    bits += "0" * (-len(bits) % 8)
    return [int(bits[at : at + 8], 2) for at in range(0, len(bits), 8)]


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 6), st.integers(1, 9)), max_size=4))
def test_a_brush_mask_gives_the_box_around_its_paint(strokes):
    mask = np.zeros((5, 7), int)
    for y, x, length in strokes:
        mask.ravel()[y * 7 + x :][:length] = 1
    x, y, width, height = cv2.boundingRect(mask.astype(np.uint8))
    assert brush_box(packed(mask), 7, 5) == ((x, y, x + width, y + height) if strokes else None)


def test_a_regions_choices_name_it_or_its_defect(tmp_path):
    string = ("rectanglelabels", RECTANGLE | {"rectanglelabels": ["insulator"]})
    export = studio(
        a=[("rectangle", RECTANGLE), ("taxonomy", {"taxonomy": [["damage", "chip"]]})],
        b=[string, ("choices", RECTANGLE | {"choices": ["glass", "Broken", "no rust"]})],
        c=[("rectangle", RECTANGLE), ("labels", RECTANGLE | {"labels": ["chip"]})],
    )
    dataset = load(tmp_path, {"e.json": export}, ["a.jpg", "b.jpg", "c.jpg"])
    names = [sample.truth.objects.labels.tolist() for sample in dataset.samples]
    assert (names, dataset.warnings) == ([["chip"], ["insulator", "Broken"], ["chip"]], [])


def labelme(*shapes, **more):
    return {"imagePath": "", "shapes": list(shapes), **more}


def supervisely(*objects):
    return {"size": {"width": 400, "height": 300}, "objects": list(objects)}


def epri(name, conditions):
    return {"filename": name, "Labels": {"objects": [{"bbox": [1] * 4, "conditions": conditions}]}}


@pytest.mark.parametrize(
    "files",
    [
        {"e.json": coco({"segmentation": {"counts": "x", "size": [300, 400]}})},
        {"img/a.xml": voc("<blob/>"), "img/b.xml": "<annotation/>"},
        {"e.xml": cvat(a='<cuboid label="x"/>', b="")},
        {"e.xml": cvat(a='<tag label="Broken"/>', b='<tag label="no damage"/>')},
        {"e.json": studio(a=[("rectangle", RECTANGLE)], b=[("choices", {"choices": ["sunny"]})])},
        {"e.json": studio(a=[("brushlabels", {"rle": [0, 1], "brushlabels": ["x"]})], b=[])},
        {"e.json": studio(a=[("bitmasklabels", {"bitmasklabels": ["x"]})], b=[])},
        {"e.json": studio(a=[("keypointlabels", {"x": 1, "y": 1, "keypointlabels": ["x"]})], b=[])},
        {"img/a.json": labelme(flags={"broken": True}), "img/b.json": labelme(flags={"broken": 0})},
        {
            "img/a.json": labelme({"label": "x", "points": [[1, 1]], "shape_type": "blob"}),
            "img/b.json": labelme(),
        },
        {
            "ann/a.jpg.json": supervisely({"classTitle": "x", "geometryType": "blob"}),
            "ann/b.jpg.json": supervisely(),
        },
        {
            "e.json": [
                epri("a.jpg", {"shell": "Cracked"}),
                epri("b.jpg", {"No issues": "No issues"}),
            ]
        },
    ],
)
def test_a_label_that_gives_no_box_is_a_problem_and_no_negative(tmp_path, files):
    dataset = load(tmp_path, files, ["img/a.jpg", "img/b.jpg"])
    assert [(one.path.name, one.no_other_defects) for one in dataset.samples] == [("b.jpg", False)]
    assert [one.file.name for one in dataset.warnings] == ["a.jpg"]


SHAPES = {
    "box": 'xtl="1" ytl="1" xbr="9" ybr="9"',
    "polygon": 'points="1,1;9,1;9,9"',
    "polyline": 'points="1,1;9,9"',
    "points": 'points="1,1"',
    "cuboid": "",
}


@given(
    st.lists(st.tuples(st.sampled_from([*SHAPES]), st.sampled_from(["insulator", "chip", "wire"])))
)
def test_every_shape_is_a_box_or_is_counted_in_a_warning(tmp_path_factory, shapes):
    def drawn(some):
        return "".join(f'<{shape} label="{name}" {SHAPES[shape]}/>' for shape, name in some)

    files = {"e.xml": cvat(a=drawn(shapes), b=drawn([("box", "insulator")]))}
    dataset = load(tmp_path_factory.getbasetemp() / "counted", files, ["a.jpg", "b.jpg"])
    named = sum(int(one.split()[0]) if "ignored" in one else 1 for one in dataset.warnings)
    areas = sum(shape in ("box", "polygon") for shape, _ in shapes)
    assert named == len(shapes) - areas
    if (first := dataset.samples[0]).path.name == "a.jpg":
        assert len(first.truth.objects) == areas
        assert {name for shape, name in shapes if shape not in ("box", "polygon")} <= {"wire"}
    else:
        assert any("a.jpg is left out" in one for one in dataset.warnings)


@pytest.mark.parametrize(
    ("more", "negatives"),
    [
        ({}, ["b.jpg"]),
        ({"data.yaml": "names: [broken]"}, []),
        ({"labels/train/renamed.txt": "0 .5 .5 .1 .1"}, []),
        ({"Annotations/b.json": "{}"}, []),
    ],
)
def test_negatives_without_a_file_only_in_ultralytics_layout(tmp_path, more, negatives):
    files = {"data.yaml": "names: [broken]\ntrain: images/train\nval: images/val"}
    files |= {"labels/train/a.txt": "0 .5 .5 .1 .1"} | more
    dataset = load(
        tmp_path, files, ["images/train/a.jpg", "images/train/b.jpg", "images/val/c.jpg"]
    )
    assert [one.path.name for one in dataset.samples if not len(one.truth.objects)] == negatives
    assert any("taken as negatives" in one for one in dataset.warnings) == bool(negatives)
    assert any("c.jpg has no labels" in one for one in dataset.warnings)


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("绝缘子破损", "GB2312"),
        ("がいし", "Shift_JIS"),
        ("uszkodzoną", "ISO-8859-2"),
        ("é", "UTF-16"),
    ],
)
def test_a_declared_encoding_is_followed(tmp_path, name, encoding):
    text = f'<?xml version="1.0" encoding="{encoding}"?>{voc(BNDBOX, name)}'
    dataset = load(tmp_path, {"a.xml": text.encode(encoding)})
    assert dataset.labels == [name]
    assert any(name in one for one in dataset.warnings) == (encoding != "UTF-16")


def test_a_name_is_one_class_however_its_accents_and_spaces_are_stored(tmp_path):
    files = {"a.xml": voc(BNDBOX, "cassé net"), "b.xml": voc(BNDBOX, "casse\u0301\xa0net")}
    assert load(tmp_path, files, ["a.jpg", "b.jpg"]).labels == ["cassé net"]


def test_a_split_that_data_yaml_misnames_is_reported(tmp_path):
    files = {"data.yaml": "names: [broken]\nval: hold", "held/a.txt": ""}
    assert "val: hold" in load(tmp_path, files, ["held/a.jpg"]).warnings[0]
