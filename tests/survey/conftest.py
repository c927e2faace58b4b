import pytest
from flown import BURN, CHIP, STRING, shoot, tower_list
from painted import by_colour, paint, painted_model

import linepatrol
from linepatrol.inference.looks import TwoLooks


def watching(model, detector):
    model.looked = []
    model.detector = lambda photo: model.looked.append(photo.name) or detector(photo)
    return model


@pytest.fixture
def model():
    """It finds boxes in painted photos, and no axes or discs. `looked` lists its calls."""
    model = painted_model()
    return watching(model, TwoLooks(by_colour, model.classes, model.card.looks))


@pytest.fixture
def following(model):
    """Makes `model` follow strings, as the shipped one does. `CHIP` is on disc 6 of 14."""
    return watching(model, model.looks)


@pytest.fixture
def line(tmp_path):
    """Towers 300 m apart: with two defects, sound, with only a dark photo, and not flown."""
    folder = tmp_path / "line"
    shoot(folder / "1.jpg", [STRING, CHIP, BURN], 0, -12, 0)
    shoot(folder / "2.jpg", [STRING], 2, -12, 5)
    shoot(folder / "3.jpg", [STRING], 300, -12, 100)
    shoot(folder / "4.jpg", [], 600, -12, 200, pixels=paint([]))
    towers = [("007", 0, 0, "=1+1"), ("<b>8", 300, 0, "b"), ("9", 600, 0, "c"), ("10", 900, 0, "")]
    tower_list(folder / "towers.csv", towers, "tower,latitude,longitude,Label")
    return folder


@pytest.fixture
def run_line(line, tmp_path, model):
    def run(survey="survey", **options):
        options = {"towers": line / "towers.csv", "strings": 1} | options
        return linepatrol.inspect(line, tmp_path / survey, model, **options)

    return run


@pytest.fixture
def act(tmp_path):
    """Makes one decision of `OpenSurvey`, on findings, photos or towers that are given by id."""

    def read(opened, verb, given):
        if verb == "undo":
            return given
        ids = [given] if isinstance(given, int) else given
        if verb in ("draw", "check", "judge", "move"):
            return opened.photos_by_id(ids)
        if verb in ("count_strings", "sign_off"):
            return opened.towers(ids)
        return [opened.finding(number) for number in ids]

    def act(verb, given, *arguments, survey="survey", **values):
        with linepatrol.open_survey(tmp_path / survey, who="ann") as opened:
            return getattr(opened, verb)(read(opened, verb, given), *arguments, **values)

    return act
