"""A defect's life: repaired by hand or by workbook, carried to the next survey, and compared."""

import csv
import shutil
from datetime import date, datetime

import openpyxl
import pytest
from flown import CHIP, STRING, place, shoot
from linepatrol.survey.repairs.returned import read_returned
from linepatrol.survey.review import edits
from pypdf import PdfReader
from towered import STRINGS

from linepatrol import InputError
from linepatrol.api.surveys.carry_over import carry_over
from linepatrol.api.surveys.compare import compare
from linepatrol.api.surveys.deliver import deliver
from linepatrol.api.surveys.details import report_details
from linepatrol.api.surveys.export import export
from linepatrol.api.surveys.repair import reopen, repair
from linepatrol.survey.store.contents import read_survey
from linepatrol.survey.store.database import open_database, writing
from linepatrol.survey.store.schema import sightings, spots, strings

NAMED = {"circuit": "1", "phase": "A", "position": "left"}


@pytest.fixture
def old(run_line, act, tmp_path):
    """Work order 1 has findings 1 and 2 at tower 007, and work order 3 is at the next tower."""
    run_line("old")
    act(
        edits.decide,
        [1],
        {"status": "confirmed", "severity": "high", "disc": "4", **NAMED},
        {},
        survey="old",
    )
    act(edits.decide, [2], {"status": "confirmed", "severity": "low"}, {}, survey="old")
    act(edits.draw, 3, CHIP[1], "nest", survey="old")
    return tmp_path / "old"


@pytest.fixture
def fly_again(line, run_line):
    """A year later, only the chip is left."""

    def fly(**options):
        shoot(line / "1.jpg", [STRING, CHIP], 0, -12, 365 * 86_400)
        return run_line(**options)

    return fly


def repaired(folder):
    return {defect.id: defect.repaired_on for defect in read_survey(folder).defects}


def test_a_repair_covers_the_work_order_and_can_be_taken_back(old, cli):
    done = cli("repair", old, 2, "--on", "2025-06-20", "--note", "<new>")
    assert "Marked 1 work order as repaired. The survey has 1 open and 1 repaired." in done.stdout
    assert repaired(old) == {1: date(2025, 6, 20), 2: date(2025, 6, 20), 3: None}
    assert [tower.state for tower in read_survey(old).towers[:2]] == ["repaired", "needs a crew"]
    assert "Repaired on 20 Jun 2025" in (old / "report.html").read_text("utf-8")
    assert export(old, old.parent / "a.csv", severity="low").rows == 0
    assert reopen(old, 1).changed == [1]
    for numbers, day, words in (([1, 9], None, "no work order 9"), (1, "2999-01-01", "future")):
        with pytest.raises(InputError, match=words):
            repair(old, numbers, on=day)
    assert repaired(old) == {1: None, 2: None, 3: None}


def test_a_sighting_that_joins_after_the_repair_opens_it_again(old, act):
    repair(old, 1)
    _, drawn = act(edits.draw, 2, CHIP[1], "broken", survey="old")
    act(edits.join, [1, drawn], survey="old")
    assert (repaired(old)[1], read_survey(old).towers[0].state) == (None, "needs a crew")


def test_the_returned_workbook_is_read_and_another_surveys_is_refused(old, fly_again, tmp_path):
    export(old, sent := tmp_path / "sent.xlsx")
    book = openpyxl.load_workbook(sent)
    titles = [cell.value for cell in book.active[1]]
    book.active.cell(2, titles.index("Repaired on") + 1, datetime(2025, 6, 20))
    book.active.cell(2, titles.index("Repair note") + 1, "=swapped").data_type = "s"
    book.active.insert_rows(1, 2)
    book.save(back := tmp_path / "back.xlsx")
    before = back.read_bytes()
    assert [repair(old, returned=back).changed for _ in range(2)] == [[1], []]
    assert {(f.id, f.repaired_on, f.repair_note) for f in read_survey(old).findings} == {
        *((number, date(2025, 6, 20), "=swapped") for number in (1, 2)),
        (3, None, ""),
    }
    assert repair(old, returned=sent).changed == []  # an empty cell takes nothing back
    with pytest.raises(InputError, match="line 4: this is not the survey's work order 1"):
        repair(fly_again().folder, returned=back)
    assert back.read_bytes() == before
    export(old, again := tmp_path / "again.xlsx")
    book = openpyxl.load_workbook(again)
    book.active.cell(3, titles.index("Repaired on") + 1, datetime(2025, 6, 21))
    book.save(again)
    assert [repair(old, returned=again).changed for _ in range(2)] == [[1], []]


def test_a_workbook_with_a_clients_titles_is_read_with_that_profile(old, cli, tmp_path):
    (profile := tmp_path / "p.toml").write_text('columns = {tower = "ID", repaired_on = "Closed"}')
    sent = deliver(old, tmp_path / "out", profile=profile).folder
    assert "Fill in 'Closed'" in (sent / "README.txt").read_text("utf-8")
    book = openpyxl.load_workbook(sent / "work-orders.xlsx")
    book.active.cell(2, [cell.value for cell in book.active[1]].index("Closed") + 1, "2025-06-20")
    book.save(back := tmp_path / "back.xlsx")
    assert "--profile" in cli("repair", old, "--returned", back, code=2).stderr
    cli("repair", old, "--returned", back, "--profile", profile)
    assert repaired(old)[1] == date(2025, 6, 20)


def test_a_returned_table_is_read_as_people_type_it(old, tmp_path):
    survey, path = read_survey(old), tmp_path / "back.csv"

    def read(row):
        path.write_text(
            f"Our repairs\n\n WORK ORDER ;Tower;Repaired?\n3;<b>8;no\n{row}\n", "cp1252"
        )
        return {(change.defect, change.day) for change in read_returned(path, survey)}

    for day in ("2025-06-13", "13/06/2025", "6/13/25", "13.06.2025", "13 Jun 2025", "45821"):
        assert read(f"1.0;7;{day}") == {(1, date(2025, 6, 13)), (2, date(2025, 6, 13))}
    assert read("1;007;Yes") == {(1, date.today()), (2, date.today())}
    for row, words in (
        ("1;7;06/07/2025", "7 Jun 2025 or 6 Jul 2025"),
        ("1;7;June", "neither a date"),
        ("1;7;planned", "neither a date"),
        ("1;7;2025-05-01", "a photo of 1 Jun 2025 shows the defect"),
        ("1;9;yes", "not the survey's work order 1"),
        (";7;yes", "does not give one work order's number"),
        ("77;7;yes", "no work order 77"),
    ):
        with pytest.raises(InputError, match=f"line 5: .*{words}"):
            read(row)


def test_an_open_defect_outlives_its_survey_until_it_is_repaired(old, fly_again, act, tmp_path):
    repair(old, 3)
    act(edits.count_strings, [1], 5, survey="old")
    report_details(old, client="Grid", reference="2025/7")
    carried = carry_over(old, new := tmp_path / "survey")
    assert (report_details(new).client, report_details(new).reference) == ("Grid", "")
    assert (carried.towers, carried.defects, read_survey(new).is_draft) == (4, 2, True)
    shutil.rmtree(old)
    survey = fly_again(towers=None, strings=None)
    assert [(t.name, t.expected) for t in survey.towers[:2]] == [("007", 5), ("<b>8", 1)]
    act(edits.decide, [1], {"status": "rejected"}, {})
    assert read_survey(new).towers[0].state == "needs a crew"
    chip = next(defect for defect in read_survey(new).carried if defect.label == "broken")
    assert (chip.severity, chip.due, chip.phase, chip.disc) == ("high", date(2025, 7, 1), "A", 4)
    export(new, tmp_path / "a.pdf")
    front, towers, _ = PdfReader(tmp_path / "a.pdf").pages
    assert "open since 1 Jun 2025" in " ".join(front.extract_text().split())
    assert len(towers.images) == 5  # the visits of two towers, the string, and two close-ups
    assert carry_over(new, third := tmp_path / "third").defects == 2
    assert {defect.carried_from for defect in read_survey(third).carried} == {"old"}
    assert repair(new, chip.id).open == 0
    assert carry_over(new, third).defects == 0


def test_a_defect_seen_again_is_listed_once_and_keeps_its_due_date(old, fly_again, act):
    new = fly_again().folder
    act(edits.decide, [1], {"disc": "4", **NAMED}, {})
    for _ in range(2):
        carried = carry_over(old, new)
        assert (carried.towers, carried.defects, carried.seen_again) == (0, 3, 1)
    survey = read_survey(new)
    (chip,) = survey.findings
    assert (chip.severity, chip.suggested, chip.due, chip.first_seen) == (
        "high",
        "",
        date(2025, 7, 1),
        date(2025, 6, 1),
    )
    assert {(d.label, d.work_order == 1) for d in survey.carried} == {
        ("flashover", True),
        ("nest", False),
    }
    assert survey.towers[0].state == "needs a crew"
    act(edits.decide, [1], {"status": "rejected"}, {})
    assert len(read_survey(new).carried) == 3
    with pytest.raises(InputError, match="same folder"):
        carry_over(new, new)


def test_without_a_list_a_defect_finds_its_site_by_position(run_line, line, act, tmp_path):
    old = run_line("old", towers=None).folder
    act(edits.decide, [1], {"status": "confirmed"}, {}, survey="old")
    carried = carry_over(old, new := tmp_path / "survey")
    assert (carried.defects, carried.unreviewed) == (1, 1)
    assert [(t.title, t.state) for t in read_survey(new).towers] == [("no tower", "needs a crew")]
    shoot(line / "0.jpg", [STRING], -400, -12, -100)
    shoot(line / "1.jpg", [STRING], 0, -12, 1)
    assert [defect.tower.title for defect in run_line(towers=None).carried] == ["site 2"]


def locate(folder, batch, drift, first):
    """Puts the first tower's strings in space, numbered from `first`, with its defects on one."""
    with open_database(folder) as engine, writing(engine) as db:
        for number, (start, direction) in enumerate(STRINGS, first):
            east, north, height = start + 1.4 * direction + drift
            where = dict(zip(("latitude", "longitude"), place(east, north), strict=True))
            shape = {"height": height, "reach": (1.4 * direction).tolist(), "discs": 14}
            db.execute(
                strings.insert(), {"id": number, "batch": batch, "counted": True} | where | shape
            )
        seen = sightings.update().where(sightings.c.photo_id == 1, sightings.c.label == "insulator")
        db.execute(seen, {"string_id": first + 2})
        on_string = {"located_on": first + 2, "located_disc": 4, "along": 0.25}
        db.execute(spots.update().where(spots.c.id == 1), on_string)
        db.execute(
            spots.update().where(spots.c.id == 2), on_string | {"located_disc": 9, "along": 0.6}
        )


def test_a_string_is_recognised_in_space_and_keeps_its_name(old, fly_again, tmp_path):
    locate(old, "then", (0, 0, 0), 1)
    locate(new := fly_again().folder, "now", (1.5, -1, 6), 11)
    compare(old, new, page := tmp_path / "changes.html")
    assert page.read_text("utf-8").count("<figcaption>The same string: 1.jpg, 1 Jun 2026") == 1
    carried = carry_over(old, new)
    assert (carried.string_names, carried.seen_again) == (1, 1)
    (chip,) = read_survey(new).findings
    assert (chip.place, chip.damage) == ("circuit 1, phase A, left", "2 of 14 discs damaged")


def test_a_comparison_has_pictures_from_before_and_after(old, fly_again, act, tmp_path):
    repair(old, 3, on="2025-07-01")
    new = fly_again().folder
    act(edits.decide, [1], {"disc": "4", **NAMED}, {})
    for suffix in ("pdf", "html", "xlsx", "csv"):
        results = [compare(old, new, tmp_path / f"changes.{suffix}") for _ in range(2)]
        assert [result.earlier for result in results] == [None, None]
    assert [*results[0].counts.values()] == [0, 1, 0, 0, 2]
    front, pairs = PdfReader(tmp_path / "changes.pdf").pages
    text = " ".join(pairs.extract_text().split())
    assert all(words in text for words in ("DRAFT", "<b>8: nest", "repaired on 1 Jul 2025"))
    assert ("1 Jun 2025" in front.extract_text(), len(pairs.images) >= 4) == (True, True)
    page = (tmp_path / "changes.html").read_text("utf-8")
    assert (page.count('src="data:image/jpeg'), "<b>8" in page) == (6, False)
    assert len(openpyxl.load_workbook(tmp_path / "changes.xlsx")["Changes (draft)"]._images) == 6
    with (tmp_path / "changes.csv").open(encoding="utf-8-sig") as file:
        first = next(csv.DictReader(file))
    assert [first[key] for key in ("change", "tower", "report_status")] == [
        "persisting",
        "007",
        "draft",
    ]
