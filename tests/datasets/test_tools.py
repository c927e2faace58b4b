"""The labelling tools' own formats."""

import base64
import io
import json
import shutil
import zlib

import numpy as np
import pytest
from painted import save
from PIL import Image

from linepatrol import InputError
from linepatrol.datasets.load import load_dataset

WANTED = [("insulator", [100, 200, 700, 330]), ("broken", [300, 240, 340, 280])]
DIAMOND = [[300, 260], [320, 240], [340, 260], [320, 280]]


def mask():
    Image.new("1", (40, 40)).save(png := io.BytesIO(), "PNG")
    return {"origin": [300, 240], "data": base64.b64encode(zlib.compress(png.getvalue())).decode()}


def studio(value):
    return {"original_width": 800, "original_height": 600, "value": value}


FILES = {
    "cvat": (
        "annotations.xml",
        '<annotations><image name="img/a.jpg" width="800" height="600">'
        '<box label="insulator" xtl="335" ytl="-35" xbr="465" ybr="565" rotation="90"/>'
        '<polygon label="broken" points="300,260;320,240;340,260;320,280"/>'
        '<points label="bolt" points="1,1"/></image></annotations>',
    ),
    "labelme": (
        "img/a.json",
        {
            "imagePath": "..\\old name.jpg",
            "shapes": [
                {
                    "label": "insulator",
                    "points": [[700, 330], [100, 200]],
                    "shape_type": "rectangle",
                },
                {"label": "broken", "points": [[320, 260], [332, 276]], "shape_type": "circle"},
            ],
        },
    ),
    "label studio": (
        "export.json",
        [
            {
                "data": {"image": "/data/upload/3/0a1b2c3d-a.jpg"},
                "annotations": [
                    {"was_cancelled": True, "result": [], "updated_at": "2"},
                    {
                        "updated_at": "1",
                        "result": [
                            studio(
                                {
                                    "x": 87.5,
                                    "y": 100 / 3,
                                    "width": 16.25,
                                    "height": 100,
                                    "rotation": 90,
                                    "rectanglelabels": ["insulator"],
                                }
                            ),
                            studio(
                                {
                                    "points": (np.array(DIAMOND) / [8, 6]).tolist(),
                                    "polygonlabels": ["broken"],
                                }
                            ),
                        ],
                    },
                ],
            },
            {"data": {"image": "b.jpg"}, "annotations": []},
        ],
    ),
    "supervisely": (
        "ann/a.jpg.json",
        {
            "size": {"width": 800, "height": 600},
            "objects": [
                {"classTitle": "insulator", "points": {"exterior": [[100, 200], [700, 330]]}},
                {"classTitle": "broken", "geometryType": "bitmap", "bitmap": mask()},
            ],
        },
    ),
    "epri": (
        "labels_v1.2.json",
        [
            {
                "filename": "a.JPG",
                "Labels": {
                    "objects": [
                        {"name": "insulator", "bbox": [100, 200, 600, 130], "string": 1},
                        {
                            "bbox": [300, 240, 40, 40],
                            "string": 0,
                            "conditions": {"shell": "Broken"},
                        },
                        {"bbox": [400, 240, 40, 40], "conditions": {"No issues": "No issues"}},
                    ]
                },
            }
        ],
    ),
}


def written(folder, tool):
    name, content = FILES[tool]
    save(folder / "img/a.jpg", [])
    (path := folder / name).parent.mkdir(exist_ok=True)
    path.write_text(
        "\ufeff" + (content if isinstance(content, str) else json.dumps(content, indent=1)), "utf-8"
    )
    return path


@pytest.mark.parametrize("tool", FILES)
def test_each_tools_shapes_become_the_same_boxes(tool, tmp_path):
    written(tmp_path, tool)
    save(tmp_path / "img/b.jpg", [])
    dataset = load_dataset(tmp_path)
    (sample,) = dataset.samples
    assert [(name, np.round(box, 6).tolist()) for box, _, name in sample.truth.objects] == WANTED
    missing, *others = dataset.warnings
    assert missing.file.name == "b.jpg"
    assert ["'bolt' are ignored" in one for one in others] == [True] * (tool == "cvat")


@pytest.mark.parametrize("tool", FILES)
def test_a_fault_names_the_file_and_the_place(tool, tmp_path):
    path = written(tmp_path, tool)
    text = path.read_text("utf-8")
    path.write_text(text[:-9], "utf-8")
    with pytest.raises(InputError, match=rf"{path.name}.* line \d+"):
        load_dataset(tmp_path)
    path.write_text(text.replace("100", '"x"').replace("335", "x"), "utf-8")
    with pytest.raises(InputError, match=rf"{path.name}: (image 'img/a.jpg'|\w+\.\w+)"):
        load_dataset(tmp_path)


def test_real_exports_of_one_photo_agree(shared, tmp_path):
    labels = shared / "samples/labels"
    (embedded,) = load_dataset(labels / "labelme").samples
    for name in ("cvat_format", "coco_format_v1"):
        shutil.copy(embedded.path, shutil.copytree(labels / "cvat" / name, tmp_path / name))
        (sample,) = load_dataset(tmp_path / name).samples
        assert sorted(sample.truth.objects) == sorted(embedded.truth.objects)


@pytest.mark.parametrize(("name", "photo"), [("data", "image1"), ("data_polygons", "000000000025")])
def test_real_label_studio_exports(shared, tmp_path, name, photo):
    tasks = json.loads((path := shared / f"samples/labels/label-studio/{name}.json").read_bytes())
    shutil.copy(path, tmp_path)
    results = tasks[0]["annotations"][0]["result"]
    save(
        tmp_path / f"{photo}.jpg",
        [],
        size=(results[0]["original_width"], results[0]["original_height"]),
    )
    assert len(load_dataset(tmp_path).samples[0].truth.objects) == len(results)


def test_labels_never_go_to_another_cards_namesake(tmp_path):
    path = written(tmp_path, "cvat")
    save(tmp_path / "card 2/a.jpg", [])
    (tmp_path / "img/a.jpg").unlink()
    with pytest.raises(InputError, match="no usable photo"):
        load_dataset(tmp_path)
    path.unlink()
    for folder in (tmp_path, tmp_path / "card 3"):
        written(folder, "labelme")
    (tmp_path / "img/a.txt").write_text("a note, not YOLO")
    assert len(load_dataset(tmp_path).samples) == 2


@pytest.mark.parametrize(
    "files",
    [
        {"Labels/a.TXT": "0 0,5 0,5 0,5 0,5", "classes.txt": "insulator"},
        {
            "Images/a.xml": "<annotation><object><name>insulator</name><bndbox><xmin>200,0</xmin>"
            "<ymin>150</ymin><xmax>600</xmax><ymax>450</ymax></bndbox></object></annotation>"
        },
    ],
)
def test_decimal_commas_and_other_letter_case(files, tmp_path):
    save(tmp_path / "Images/A.JPG", [])
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    assert load_dataset(tmp_path).samples[0].truth.objects.boxes.tolist() == [[200, 150, 600, 450]]
