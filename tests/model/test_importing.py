import json
import os
import subprocess
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper
from PIL import Image

import linepatrol
from linepatrol.core.classes import assume_classes
from linepatrol.core.errors import InputError
from linepatrol.datasets.load import load_dataset
from linepatrol.model.importing import import_model
from linepatrol.photos.photo import Photo

NAMES = ["insulator", "broken", "flashover"]


@pytest.fixture(scope="module")
def exports(flight, tmp_path_factory):
    """A folder of real exports, each with the boxes that Ultralytics finds in the photos."""
    if not os.environ.get("LINEPATROL_PEER"):
        pytest.skip("LINEPATROL_PEER does not name the Python of an environment with Ultralytics")
    folder = tmp_path_factory.mktemp("exports")
    photos = [flight / "DJI_0001.JPG", folder / "tall.png", folder / "small.png"]
    for path, size in zip(photos[1:], ((333, 701), (131, 90)), strict=True):
        Image.fromarray(Photo(flight / "DJI_0005.JPG").view(size=size)).save(path)
    (folder / "Ultralytics").mkdir()
    offline = {"YOLO_OFFLINE": "1", "YOLO_AUTOINSTALL": "false", "YOLO_CONFIG_DIR": str(folder)}
    script = Path(__file__).with_name("peer_exports.py")
    command = [os.environ["LINEPATROL_PEER"], script, folder, *photos]
    subprocess.run(command, check=True, cwd=folder, env=os.environ | offline)
    return folder, photos


@pytest.mark.parametrize(
    "name",
    ["v8", "v8-wide-batch", "v9", "v10", "11-nms", "12-dynamic", "26", "26-end-to-end", "rtdetr"],
)
def test_a_real_export_gives_the_boxes_that_ultralytics_gives(exports, name, tmp_path):
    folder, photos = exports
    card = import_model(folder / f"{name}.onnx", tmp_path / "model", assume_classes)
    assert ("drops boxes scored under 0.25" in " ".join(card.limits)) == (name == "11-nms")
    model, compared = linepatrol.load_model(tmp_path / "model"), 0
    for photo, rows in zip(photos, json.loads((folder / f"{name}.json").read_text()), strict=True):
        theirs = np.array(rows).reshape(-1, 6)
        theirs[:, :4] = theirs[:, :4].clip(0, np.tile(Photo(photo).size, 2))
        theirs = theirs[(theirs[:, 2:4] > theirs[:, :2]).all(axis=1)]
        ours = np.array([[*box, score, NAMES.index(n)] for box, score, n in model.detect(photo)])
        # Only we drop empty boxes before keeping the best 300.
        assert len(ours) == len(theirs) or len(rows) == 300
        gaps = np.abs(theirs[:, None] - ours.reshape(-1, 6)) * [1, 1, 1, 1, 100, 1]
        assert (gaps.max(axis=2).min(axis=1, initial=np.inf) < 0.1).all()
        compared += len(theirs)
    assert compared >= 5


def test_a_segmentation_model_is_refused(exports, tmp_path):
    with pytest.raises(InputError, match="is a segment model"):
        import_model(exports[0] / "segment.onnx", tmp_path / "model", assume_classes)


def constant_graph(path, output, **metadata):
    """A file like an export, which always gives `output`."""
    images = helper.make_tensor_value_info("images", onnx.TensorProto.FLOAT, [1, 3, 64, 64])
    output = np.array(output, np.float32)
    result = helper.make_tensor_value_info("output0", onnx.TensorProto.FLOAT, output.shape)
    node = helper.make_node("Constant", [], ["output0"], value=numpy_helper.from_array(output))
    graph = helper.make_graph([node], "detector", [images], [result])
    model = helper.make_model(graph, ir_version=9, opset_imports=[helper.make_opsetid("", 17)])
    noted = {"names": "{0: 'insulator', 1: 'broken'}", "imgsz": "[64, 64]"} | metadata
    helper.set_model_props(model, {key: value for key, value in noted.items() if value})
    onnx.save(model, path)
    return path


@pytest.mark.parametrize("scores", [(0.1, 0.9), (0.9, 1)], ids=["by class", "ranked"])
def test_both_forms_of_rtdetr_are_known_without_their_name(tmp_path, scores):
    rows = [[[0.5, 0.5, 0.5, 0.2, *scores], [0.1, 0.1, 0.1, 0.1, 0.01, 0]]]
    path = constant_graph(tmp_path / "a.onnx", rows)
    import_model(path, tmp_path / "model", assume_classes)
    found = linepatrol.load_model(tmp_path / "model").detect(np.zeros((100, 200, 3), np.uint8))
    assert found.labels.tolist() == ["broken"]
    assert found.boxes[0] == pytest.approx([50, 40, 150, 60], abs=1e-4)


@pytest.mark.parametrize(
    ("shape", "metadata", "message"),
    [
        ((1, 252, 7), {}, r"shaped \(1, 252, 7\), which is not a known form for 2 classes"),
        ((1, 1000), {}, "not a known form"),
        ((1, 6, 84), {"names": ""}, "does not state its class names"),
        ((1, 6, 84), {"names": "__import__('os').getcwd()"}, "names: malformed"),
        ((1, 6, 84), {"names": "{0: ' ', 1: 'b'}"}, "names.0"),
        ((1, 6, 84), {"imgsz": "[32, 32]"}, "does not run at its stated size"),
    ],
)
def test_what_is_not_understood_is_refused_and_leaves_nothing(tmp_path, shape, metadata, message):
    path = constant_graph(tmp_path / "a.onnx", np.full(shape, 5.5), **metadata)
    with pytest.raises(InputError, match=message):
        import_model(path, tmp_path / "model", assume_classes)
    assert list(tmp_path.iterdir()) == [path]


def test_a_model_goes_into_an_empty_folder_that_exists(tmp_path, monkeypatch):
    path = constant_graph(tmp_path / "a.onnx", np.zeros((1, 300, 6)))
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")
    import_model(path, Path(), assume_classes)
    assert sorted(entry.name for entry in Path().iterdir()) == ["detector.onnx", "model.json"]


def test_from_an_export_to_a_calibrated_model_that_inspects(cli, flight, tmp_path):
    assert "yolo export model='my best.pt'" in cli("model", "import", "my best.pt", code=2).stderr
    string = load_dataset(flight).samples[0].truth.objects.only(["insulator"]).boxes[0]
    rows = [[[*(string / 10 + [0, 8, 0, 8]), 0.15, 0], [1, 9, 5, 15, 0.9, 1], [0, 0, 0, 0, 0, 0]]]
    constant_graph(tmp_path / "best.onnx", rows)
    cli("model", "import", "best.onnx")
    assert "in use" in cli("model", "import", "best.onnx", code=2).stderr
    assert cli("model", "show", "best").stdout.count("is not fitted") == 2

    assert "No true broken scored" in cli("model", "calibrate", flight, "--model", "best").stderr
    card = linepatrol.load_model(tmp_path / "best").card
    assert card.thresholds["insulator"] == 0.25  # a string scored 0.15 is too faint to count
    assert card.unfitted == ["broken"]
    assert linepatrol.inspect(flight, tmp_path / "survey", tmp_path / "best").inspected == 8
    assert "--recipe acr" in cli("train", flight, "-o", "new", "--from", "best", code=2).stderr
