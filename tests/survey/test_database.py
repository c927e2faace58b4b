import json
import os
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from linepatrol import InputError, open_survey
from linepatrol.survey.record.statements import Kind
from linepatrol.survey.store.conclusions import read_findings
from linepatrol.survey.store.contents import read_survey
from linepatrol.survey.store.opening import open_database
from linepatrol.survey.store.schema import metadata
from linepatrol.survey.store.settings import setting
from linepatrol.survey.store.statements import read_statements

SPLIT_AT = "2027-01-02T00:00:00+00:00"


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


def test_format_1_keeps_which_findings_only_an_earlier_model_made(tmp_path):
    with closing(sqlite3.connect(tmp_path / "survey.sqlite")) as db:
        db.executescript(Path(__file__).with_name("format_1.sql").read_text())
        db.executescript(
            """
            INSERT INTO runs SELECT 2, 'another', card, started FROM runs;
            INSERT INTO findings VALUES (2);
            INSERT INTO sightings VALUES (3, 1, 2, 'broken', 0.99, 301, 241, 345, 285, 1),
                (4, 1, 2, 'flashover', 0.5, 1, 1, 9, 9, 2);
            """
        )
    survey = read_survey(tmp_path)
    assert ([(one.id, one.score) for one in survey.findings], survey.superseded) == ([(1, 0.9)], 1)


def test_a_read_only_survey_is_read_through_a_copy(tmp_path, monkeypatch):
    with closing(sqlite3.connect(path := tmp_path / "survey.sqlite")) as db:
        db.executescript(Path(__file__).with_name("format_1.sql").read_text())
    before = path.read_bytes()
    monkeypatch.setattr("os.access", lambda _, mode: mode != os.W_OK)  # root may write anywhere
    assert len(read_survey(tmp_path).findings) == 1
    assert path.read_bytes() == before


def test_a_format_2_survey_opens_whole(tmp_path):
    with closing(sqlite3.connect(tmp_path / "survey.sqlite")) as db:
        db.executescript(Path(__file__).with_name("format_2.sql").read_text())
    survey = read_survey(tmp_path)
    (one,) = survey.findings
    assert (one.id, one.tower.title, one.tower.extra) == (1, "N / 007", {"owner": "A"})
    assert (one.status, one.severity, one.note, one.phase) == ("confirmed", "high", "chipped", "L1")
    assert (len(one.sightings), one.decided_by, survey.rejected) == (2, "reviewer", 1)
    assert [(t.state, t.checked) for t in survey.towers] == [
        ("needs a crew", 1),
        ("not photographed", 0),
    ]
    assert survey.profile.client == "Example Grid"


def test_format_2_keeps_its_log_its_splits_and_its_recall_and_clears_no_tower(tmp_path):
    promise = "for a recall of at least 90% with 95% confidence"
    with closing(sqlite3.connect(tmp_path / "survey.sqlite")) as db:
        db.executescript(Path(__file__).with_name("format_2.sql").read_text())
        db.execute("UPDATE runs SET card = json_set(card, '$.limits[#]', ?)", [promise])
        alone = {"finding": 3, "string": 2, "decided_by": "bo", "decided_at": SPLIT_AT}
        db.execute(
            f"UPDATE spots SET ({', '.join(alone)}) = (?, ?, ?, ?) WHERE id = 3",
            list(alone.values()),
        )
        before = dict.fromkeys(alone) | {"finding": 1, "string": 1}
        db.execute(
            "INSERT INTO decisions VALUES (99, 99, ?, 'bo', 'split', 2, 3, NULL, ?, ?)",
            [SPLIT_AT, json.dumps(before), json.dumps(alone)],
        )
        db.commit()
    with open_database(tmp_path) as engine, engine.begin() as db:
        assert setting(db, "model") == {"places": ["default"], "recall": 0.9, "confidence": 0.95}
        assert [split.values for split in read_statements(db) if split.kind == Kind.DIFFERENT] == [
            {"apart": True, "from": [read_findings(db)[0].sightings[0].key]}
        ]
    with open_survey(tmp_path) as survey:
        assert [(event.who, event.what) for event in survey.finding(3).history] == [
            ("bo", "split it"),
            ("reviewer", "confirmed, severity high, note “chipped”"),
            ("reviewer", "phase “L1”"),
            ("reviewer", "joined findings"),
        ]
    assert read_survey(tmp_path).towers[0].coverage == "not verified"


def test_the_sentences_that_format_2_kept_of_its_files_become_codes(tmp_path):
    stored = {
        "the inspection has not reached it; run inspect again": (0, "waiting"),
        "it could not be read, and is no longer there": (0, "lost"),
        "the file is empty": (0, "unreadable"),
        "a thermal frame; the model is for visible light": (1, "thermal"),
        "7 of its frames stand for it": (1, "stood for"),
    }
    with closing(sqlite3.connect(tmp_path / "survey.sqlite")) as db, db:
        db.executescript(Path(__file__).with_name("format_2.sql").read_text())
        for n, (reason, (skipped, _)) in enumerate(stored.items(), 50):
            row = (n, f"/flight/{n}.jpg".encode(), reason, skipped)
            db.execute("INSERT INTO files VALUES (?, ?, NULL, NULL, NULL, ?, ?, 0)", row)
    survey = read_survey(tmp_path)
    listed = enumerate([survey.not_inspected, survey.skipped])
    assert {f.reason: (skipped, f.problem) for skipped, files in listed for f in files} == stored
