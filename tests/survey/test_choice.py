import json
import shutil

import pytest
from flown import STRING, shoot

import linepatrol
from linepatrol import InputError
from linepatrol.model.loading import model_folder
from linepatrol.survey.pipeline.choice import choose_model


def test_a_survey_keeps_its_model_and_recall_until_others_are_given(tmp_path):
    mine, survey = shutil.copytree(model_folder("default"), tmp_path / "mine"), tmp_path / "survey"
    card = json.loads((mine / "model.json").read_text())
    (mine / "model.json").write_text(json.dumps(card | {"name": "mine", "catches": [[0.01]] * 99}))
    photo = shoot(tmp_path / "in/1.jpg", [STRING], 0, 0, 0)

    def used(*model, **options):
        (stored,) = linepatrol.inspect(photo, survey, *model, **options).models
        return stored["name"], stored["classes"]["broken"]["threshold"]

    assert used(mine, recall=0.9) == used() == used([]) == ("mine", 0.01)
    assert used(recall=0) == used() == ("mine", card["classes"]["broken"]["threshold"])
    shutil.rmtree(mine)
    with pytest.raises(InputError, match=r"was inspected with .*mine.* `model=`"):
        used()
    assert choose_model(survey, "default", None, None)[1].places == ["default"]
