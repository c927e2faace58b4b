import io
import json
import pickle
import shutil

import numpy as np
import pytest
import supervision
from PIL import ExifTags, Image

import linepatrol
from linepatrol import Detections
from linepatrol.core.boxes import iou
from linepatrol.evaluation.picking import Candidate, most_worth_labelling


@pytest.fixture(scope="module")
def model():
    return linepatrol.load_model()


@pytest.fixture(scope="module")
def large(flight, tmp_path_factory):
    """A JPEG of 15 megapixels, which could be decoded scaled, stored on its side."""
    image = Image.open(flight / "DJI_0005.JPG").resize((4500, 3375), Image.Resampling.BICUBIC)
    (exif := Image.Exif())[ExifTags.Base.Orientation] = 6
    path = tmp_path_factory.mktemp("large") / "large.jpg"
    image.transpose(Image.Transpose.ROTATE_90).save(path, exif=exif)
    return path


@pytest.mark.parametrize("which", ["default", "small"])
def test_a_file_and_its_own_pixels_give_the_same_result(model, small_model, large, which):
    model = model if which == "default" else small_model
    upright = np.asarray(Image.open(large).transpose(Image.Transpose.ROTATE_270))
    sources = [large, str(large), large.read_bytes(), Image.open(large), upright]
    of_file, *others = model.detect(sources, 0.1)
    assert len(of_file)
    for other in others:
        assert other.labels.tolist() == of_file.labels.tolist()
        assert other.scores == pytest.approx(of_file.scores, abs=0.001)
        assert other.boxes == pytest.approx(of_file.boxes, abs=0.5)


def test_what_is_no_photo_is_refused(model):
    with pytest.raises(linepatrol.PhotoError, match="not a JPEG"):
        model.detect(b"text")
    with pytest.raises(linepatrol.InputError, match="Pillow"):
        model.detect(7)
    with pytest.raises(linepatrol.InputError, match="in memory"):
        linepatrol.detect(np.zeros((9, 9, 3), np.uint8))
    assert model.detect([]) == model.detect(iter([])) == []


def test_an_integer_picks_one_detection():
    detections = Detections.of([[0, 0, 9, 9], [1, 2, 3, 4]], ["a", "b"])
    assert list(detections[-1]) == list(detections[np.intp(1)]) == [((1, 2, 3, 4), 1, "b")]


def test_detections_draw_themselves_around_their_boxes_and_not_over_them(model, flight):
    clean = np.asarray(Image.open(path := flight / "DJI_0001.JPG"))
    defects = pickle.loads(pickle.dumps(model.detect(path))).only(["broken"])[:1]
    x1, y1, x2, y2 = defects.boxes[0].round().astype(int)
    changed = (np.asarray(defects.draw()) != clean).any(axis=2)
    assert not changed[y1 + 2 : y2 - 2, x1 + 2 : x2 - 2].any()
    assert changed[y2 - 1 : y2 + 4, x1:x2].any(axis=0).all()
    assert Image.open(io.BytesIO(defects._repr_jpeg_())).size == (640, 480)
    assert Detections.of()._repr_jpeg_() is None


def test_supervision_takes_them_and_gives_them_back_whole(model, flight):
    ours = model.detect(flight / "DJI_0005.JPG")
    theirs = ours.to_supervision()
    assert [model.classes.names[i] for i in theirs.class_id] == list(theirs["class_name"])
    assert len(set(theirs.class_id)) > 1
    back = Detections.from_supervision(theirs[theirs.class_id == 0])
    strings = ours.only(["insulator"])
    assert list(back) == list(strings)
    assert (back.discs.tolist(), list(back.axes)) == (strings.discs.tolist(), list(strings.axes))
    bare = supervision.Detections(np.array([[1.0, 2, 3, 4]]), class_id=np.array([1]))
    assert list(Detections.from_supervision(bare, ["a", "b"])) == [((1, 2, 3, 4), 1, "b")]
    with pytest.raises(linepatrol.InputError, match="names"):
        Detections.from_supervision(bare)
    assert not len(Detections.from_supervision(Detections.of().to_supervision()))


@pytest.fixture
def photos(flight, tmp_path):
    """Two of one name in different folders, and one that can't be read."""
    for folder, name in (("a", "DJI_0001.JPG"), ("b", "DJI_0002.JPG")):
        (tmp_path / "in" / folder).mkdir(parents=True)
        shutil.copy(flight / name, tmp_path / "in" / folder / "1 & <é>.jpg")
    (tmp_path / "in/empty.jpg").touch()
    return tmp_path / "in"


@pytest.mark.parametrize("kind", ["coco", "yolo", "voc", "cvat"])
def test_labels_hold_the_boxes_and_no_photo_that_was_not_read(model, photos, tmp_path, kind):
    results = linepatrol.detect(photos, model, labels=kind, output=tmp_path / "set")
    assert [result.failed for result in results] == [True, False, False]
    dataset = linepatrol.load_dataset(tmp_path / "set")
    assert not dataset.warnings
    assert ("flashover" in dataset.declared) == (kind != "voc")  # VOC lists no classes
    by_size = sorted(dataset.samples, key=lambda sample: sample.path.stat().st_size)
    read = sorted(results[1:], key=lambda result: result.photo.stat().st_size)
    for sample, result in zip(by_size, read, strict=True):
        assert sample.truth.objects.labels.tolist() == result.detections.labels.tolist()
        assert sample.truth.objects.boxes == pytest.approx(result.detections.boxes, abs=0.01)
    assert "model-labelled" in (tmp_path / "set/README.md").read_text()


def test_saved_pictures_replace_nothing_and_are_not_taken_for_photos(cli, photos):
    cli("detect", photos, "--save", photos / "out", code=3)
    assert len(list((photos / "out").iterdir())) == 2
    assert "in use" in cli("detect", photos, "--save", photos / "a", code=2).stderr
    (photos / "empty.jpg").unlink()
    assert sum(result.detections is not None for result in linepatrol.detect(photos)) == 2


def test_evaluate_scores_the_lines_of_detect_as_it_does_the_model(cli, flight, tmp_path):
    lines = cli("detect", flight, "--min-score", 0).stdout
    (path := tmp_path / "lines.jsonl").write_text(lines, "utf-16")  # as PowerShell redirects
    own, read = linepatrol.evaluate(flight), linepatrol.evaluate(flight, predictions=path)
    assert read.map50 == pytest.approx(own.map50, abs=1e-3)
    assert own.map50 > 0.3
    first, *rest = lines.splitlines()
    unread = json.dumps({"photo": json.loads(first)["photo"], "error": "the file is empty"})
    for changed, message in (
        ([unread, *rest], "no result for 1 of"),
        ([first, *rest, first], "second"),
    ):
        path.write_text("\n".join(changed))
        with pytest.raises(linepatrol.InputError, match=message):
            linepatrol.evaluate(flight, predictions=path)


def test_picking_prefers_doubt_but_not_more_of_the_same():
    looks = np.array([[0, 0], [0.05, 0], [0, 1], [0, 0], [1, 0.5]])
    candidates = [Candidate(*pair) for pair in zip([1, 0.9, 0.4, 0.95, 0], looks, strict=True)]
    assert most_worth_labelling(candidates, 9) == [0, 2, 4, 1]


def test_doubt_is_highest_at_the_threshold(model, flight):
    from linepatrol.photos.photo import Photo

    photo, thresholds = Photo(flight / "DJI_0001.JPG"), model.card.thresholds
    faint, close, sure = (
        Candidate.of(
            photo, Detections.of([[0, 0, 9, 9]], ["broken"], [s]), model.classes, thresholds
        ).doubt
        for s in (0.02, thresholds["broken"], 0.98)
    )
    assert close > 50 * max(faint, sure)


def test_pick_writes_a_set_of_different_photos(cli, flight, photos, tmp_path):
    shutil.copy(flight / "DJI_0001.JPG", photos / "copy.jpg")
    done = cli("data", "pick", photos, "-n", 3, "-o", "set", "--format", "cvat")
    assert len(done.stdout.splitlines()) == 2
    assert "Only 2" in done.stderr
    assert "empty.jpg" in done.stderr
    true = linepatrol.load_dataset(flight).samples[0].truth.objects
    boxes = np.vstack(
        [s.truth.objects.boxes for s in linepatrol.load_dataset(tmp_path / "set").samples]
    )
    assert (iou(true.only(["insulator"]).boxes, boxes).max(axis=1) > 0.5).all()
