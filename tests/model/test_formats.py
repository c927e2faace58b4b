"""Models as released versions stored them. Never change the files."""

import json
import shutil
from pathlib import Path

import pytest

import linepatrol
from linepatrol.model.loading import model_folder
from linepatrol.nets.trained import load_net
from linepatrol.photos.photo import Photo

HERE = Path(__file__).parent


def test_format_1_gives_the_digest_and_the_box_that_0_1_0_gave(flight):
    model, photo = linepatrol.load_model(HERE / "format_1"), flight / "DJI_0001.JPG"
    assert model.digest == "0f2df1512d6679ee0728912b338e3aac117f086d32d26be7707d545433efd842"
    (box, score, label), *_ = model.detect(photo, 0.05)
    assert box == pytest.approx((219.4, 24.9, 303.5, 371.0), abs=3)
    assert (score, label) == (pytest.approx(0.547, abs=0.03), "insulator")
    _, scores = load_net(model).runners()["detector"](model.looks.first(Photo(photo)).pixels[None])
    assert scores.max() == pytest.approx(score, abs=0.002)


@pytest.mark.parametrize("name", ["format_2.json", "format_3.json", "format_4.json"])
def test_a_stored_card_opens_whole(name, tmp_path, flight):
    """Its graph is of the same form as format 1's or the default's, which stands in."""
    graphs = model_folder("default") if name == "format_4.json" else HERE / "format_1"
    folder = shutil.copytree(graphs, tmp_path / "model")
    stored = json.loads((HERE / name).read_text())
    stored["graphs"] = json.loads((folder / "model.json").read_text())["graphs"]
    (folder / "model.json").write_text(json.dumps(stored))
    model = linepatrol.load_model(folder)
    assert model.card.model_dump(mode="json", exclude_unset=True) == stored
    assert len(model.detect(flight / "DJI_0001.JPG", 0.01))
