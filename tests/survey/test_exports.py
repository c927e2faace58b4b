import csv
import os
import sys
from dataclasses import replace

import pytest
from painted import save

from linepatrol import InputError, inspect
from linepatrol.survey.exports.formats import export

OBJECTS = [("insulator", (100, 200, 700, 330)), ("broken", (300, 240, 340, 280))]


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.skipif(sys.platform != "linux", reason="other systems forbid these names")
@pytest.mark.parametrize("name", ['塔 é,"1"\n.jpg', "<script>x.jpg", os.fsdecode(b"tor\xe9.jpg")])
def test_a_files_name_stays_text(tmp_path, model, name):
    survey = inspect(save(tmp_path / "in" / name, OBJECTS), tmp_path / "s?#% 1", model)
    export(survey, tmp_path / "out.csv")
    (row,) = rows(tmp_path / "out.csv")
    assert row["photo_name"] == name.encode(errors="backslashreplace").decode()
    assert (tmp_path / "out.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    assert "<script>" not in survey.report.read_text(encoding="utf-8")


def test_formulas_are_made_inert_but_negative_numbers_are_not(tmp_path, model):
    survey = inspect(save(tmp_path / "in/a.jpg", OBJECTS), tmp_path / "survey", model)
    seen = replace(survey.findings[0].sightings[0], latitude=-33.5, longitude=0.0)
    finding = replace(survey.findings[0], label="=1+1", sightings=[seen])
    export(replace(survey, findings=[finding]), tmp_path / "out.csv")
    (row,) = rows(tmp_path / "out.csv")
    assert (row["label"], row["latitude"], row["longitude"]) == ("'=1+1", "-33.5", "0.0")


def test_only_an_earlier_export_is_replaced(tmp_path, model):
    survey = inspect(save(tmp_path / "in/a.jpg", OBJECTS), tmp_path / "survey", model)
    for _ in range(2):
        export(survey, tmp_path / "out.csv")
    (towers := tmp_path / "towers.csv").write_text("tower,latitude,longitude\n")
    with pytest.raises(InputError, match="not an earlier export"):
        export(survey, towers)
    assert towers.read_text() == "tower,latitude,longitude\n"


def test_a_table_that_someone_worked_in_is_kept(tmp_path, model):
    survey = inspect(save(tmp_path / "in/a.jpg", OBJECTS), tmp_path / "survey", model)
    export(survey, table := tmp_path / "out.csv")
    assert export(survey, table) is None
    table.write_bytes(table.read_bytes().replace(b"unreviewed", b"confirmed"))
    assert rows(export(survey, table))[0]["status"] == "confirmed"
