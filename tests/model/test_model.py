import json
import shutil
from pathlib import Path

import pytest

import linepatrol
from linepatrol.core.parallel import in_parallel
from linepatrol.model.loading import model_folder
from linepatrol.photos.photo import Photo


def test_a_file_and_its_pixels_give_the_same_string(flight):
    model, path = linepatrol.load_model(), flight / "DJI_0001.JPG"
    from_file, from_array = model.detect(path), model.detect(Photo(path).view())
    assert "insulator" in from_file.labels
    assert from_array.boxes == pytest.approx(from_file.boxes, abs=0.1)
    counts = [sum(len(model.detect(p, least)) for p in flight.glob("*.JPG")) for least in (None, 0)]
    assert counts[0] < counts[1]


def rewritten(change):
    def apply(folder):
        card = json.loads((folder / "model.json").read_text())
        change(card)
        (folder / "model.json").write_text(json.dumps(card))

    return apply


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: (folder / "model.json").unlink(), "not a model folder"),
        (lambda folder: (folder / "model.json").write_text("{"), "damaged"),
        (lambda folder: (folder / "detector.onnx").write_bytes(b"half"), "damaged"),
        (rewritten(lambda card: card.update(format=6)), "newer linepatrol"),
        (rewritten(lambda card: card["graphs"]["detector"].update(file="../x")), "detector.file"),
        (rewritten(lambda card: card["classes"]["broken"].update(threshold=7)), "threshold"),
        (rewritten(lambda card: card["classes"].pop("flashover")), "4 classes"),
        (rewritten(lambda card: card.update(curves={"rust": {}})), "no class"),
        (rewritten(lambda card: card.update(curves={"broken": {"slope": -1}})), "slope"),
    ],
)
def test_a_damaged_model_is_refused(tmp_path, damage, message):
    damage(shutil.copytree(model_folder("default"), tmp_path / "model"))
    with pytest.raises(linepatrol.InputError, match=message):
        linepatrol.load_model(tmp_path / "model")


def test_the_order_of_keys_in_the_card_does_not_swap_classes(tmp_path, flight):
    folder = shutil.copytree(model_folder("default"), tmp_path / "model")
    card = json.loads((folder / "model.json").read_text())
    (folder / "model.json").write_text(json.dumps(card, sort_keys=True))
    photo = flight / "DJI_0005.JPG"
    found = linepatrol.load_model(folder).detect(photo)
    assert list(found) == list(linepatrol.load_model().detect(photo))


def test_parallel_work_keeps_its_order_and_does_not_run_ahead():
    started = []
    results = in_parallel(lambda i: started.append(i) or i, range(10_000))
    assert [next(results) for _ in range(5)] == [0, 1, 2, 3, 4]
    results.close()
    assert len(started) < 40


def test_every_reported_string_gets_a_second_look(tmp_path):
    folder = shutil.copytree(Path(__file__).with_name("format_1"), tmp_path / "model")
    rewritten(lambda card: card["classes"]["insulator"].update(threshold=0.01))(folder)
    assert linepatrol.load_model(folder).looks.looks.zoom_score == 0.01
