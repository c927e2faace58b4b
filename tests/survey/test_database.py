import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from linepatrol import InputError
from linepatrol.survey.contents import read_survey
from linepatrol.survey.database import open_database
from linepatrol.survey.schema import metadata


def test_the_migrations_build_the_schema(tmp_path):
    with open_database(tmp_path, create=True) as engine, engine.begin() as db:
        assert compare_metadata(MigrationContext.configure(db), metadata) == []


def test_a_newer_survey_is_refused_untouched(tmp_path):
    with open_database(tmp_path, create=True) as engine, engine.begin() as db:
        db.exec_driver_sql("UPDATE alembic_version SET version_num = '999'")
    before = (tmp_path / "survey.sqlite").read_bytes()
    with pytest.raises(InputError, match="newer linepatrol"):
        read_survey(tmp_path)
    assert (tmp_path / "survey.sqlite").read_bytes() == before


@pytest.mark.parametrize("content", [b"not a database" * 99, b""])
def test_a_damaged_survey_does_not_read_as_one_with_no_findings(tmp_path, content):
    (tmp_path / "survey.sqlite").write_bytes(content)
    with pytest.raises(InputError, match="can't be opened"):
        read_survey(tmp_path)


def test_a_format_1_survey_opens_whole(tmp_path):
    with closing(sqlite3.connect(tmp_path / "survey.sqlite")) as db:
        db.executescript(Path(__file__).with_name("format_1.sql").read_text())
    survey = read_survey(tmp_path)
    (finding,) = survey.findings
    assert (finding.id, finding.label, finding.latitude) == (1, "broken", -33.5)
    assert finding.box == pytest.approx((300, 240, 340, 280), abs=2)
    paths = [*survey.with_strings, *survey.no_string, survey.not_inspected[0].photo]
    assert paths == [Path(f"/flight/{n}.jpg") for n in (1, 2, 3)]
