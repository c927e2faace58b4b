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
