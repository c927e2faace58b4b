import pytest
from flown import BURN, CHIP, STRING, shoot, tower_list
from linepatrol.survey.review.log import Step
from painted import by_colour, paint

import linepatrol
from linepatrol.inference.looks import TwoLooks
from linepatrol.survey.store.database import open_database, writing


@pytest.fixture
def model():
    """The default model's card around a detector of painted photos. `looked` lists its calls."""
    model = linepatrol.load_model()
    detector, model.looked = TwoLooks(by_colour, model.classes, model.card.looks), []
    model.detector = lambda photo: model.looked.append(photo.name) or detector(photo)
    return model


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
    """Makes one edit as a reviewer. Gives the step's number and the edit's result."""

    def act(edit, *arguments, survey="survey", who="ann"):
        with open_database(tmp_path / survey) as engine, writing(engine) as db:
            step = Step(db, who, edit.__name__)
            return step.number, edit(step, *arguments)

    return act
