"""A defect's life: repaired by hand or by workbook, carried to the next survey, and compared."""

import csv
import shutil
from datetime import date, datetime

import openpyxl
import pytest
from flown import CHIP, STRING, place, shoot
from pypdf import PdfReader
from reviewed import survey_in
from towered import STRINGS

from linepatrol import InputError, open_survey
from linepatrol.api.surveys.carry_over import carry_over
from linepatrol.api.surveys.compare import compare
from linepatrol.api.surveys.deliver import deliver
from linepatrol.api.surveys.details import report_details
from linepatrol.api.surveys.export import export
from linepatrol.api.surveys.repair import reopen, repair
from linepatrol.survey.record.observations import LocatedString, OnDisc, Placing
from linepatrol.survey.store.database import writing
from linepatrol.survey.store.matching import mark_matched, photos_to_match
from linepatrol.survey.store.observations import add_batch
from linepatrol.survey.store.opening import open_database

pytestmark = pytest.mark.usefixtures("following")
NAMED = {"circuit": "1", "phase": "A", "position": "left"}


@pytest.fixture
def old(run_line, act, tmp_path):
    """One work order has findings 1 and 2 at tower 007, and finding 3 is at the next tower."""
    run_line("old")
    act(
        "decide",
        [1],
        status="confirmed",
        severity="high",
        disc="4",
        **NAMED,
        survey="old",
    )
    act("decide", [2], status="confirmed", severity="low", survey="old")
    act("draw", 3, CHIP[1], "nest", survey="old")
    return tmp_path / "old"


@pytest.fixture
def fly_again(line, run_line):
    """A year later, only the chip is left."""

    def fly(**options):
        shoot(line / "1.jpg", [STRING, CHIP], 0, -12, year := 365 * 86_400)
        shoot(line / "2.jpg", [STRING], 2, -12, year + 5)
        shoot(line / "3.jpg", [STRING], 300, -12, year + 100)
        return run_line(**options)

    return fly


def repaired(folder):
    return {defect.id: defect.repaired_on for defect in survey_in(folder).defects}


def order_of(folder, number):
    return next(defect.work_order for defect in survey_in(folder).defects if defect.id == number)


def test_a_repair_covers_the_work_order_and_can_be_taken_back(old, cli):
    done = cli("repair", old, 2, "--on", "2025-06-20", "--note", "<new>")
    assert done.stdout.splitlines() == [
        f"Work order {(name := order_of(old, 1))} at 007: repaired.",
        "Marked 1 work order as repaired. The survey has 1 open and 1 repaired.",
    ]
    assert repaired(old) == {1: date(2025, 6, 20), 2: date(2025, 6, 20), 3: None}
    assert [tower.state for tower in survey_in(old).towers[:2]] == ["repaired", "needs a crew"]
    assert "Repaired on 20 Jun 2025" in (old / "report.html").read_text("utf-8")
    assert export(old, old.parent / "a.csv", severity="low").rows == 1  # the unrated nest
    assert reopen(old, name).changed == [name]
    for numbers, day, words in (([1, 9], None, "no work order 9"), (1, "2999-01-01", "future")):
        with pytest.raises(InputError, match=words):
            repair(old, numbers, on=day)
    assert repaired(old) == {1: None, 2: None, 3: None}


def test_a_sighting_that_joins_after_the_repair_opens_it_again(old, act):
    repair(old, 1)
    (drawn,) = act("draw", 2, CHIP[1], "broken", survey="old").findings
    act("join", [1, drawn], survey="old")
    assert (repaired(old)[1], survey_in(old).towers[0].state) == (None, "needs a crew")


def test_the_returned_workbook_is_read_and_another_surveys_is_refused(old, fly_again, tmp_path):
    export(old, sent := tmp_path / "sent.xlsx")
    name = order_of(old, 1)
    book = openpyxl.load_workbook(sent)
    titles = [cell.value for cell in book.active[1]]
    book.active.cell(2, titles.index("Repaired on") + 1, datetime(2025, 6, 20))
    book.active.cell(2, titles.index("Repair note") + 1, "=swapped").data_type = "s"
    book.active.insert_rows(1, 2)
    book.save(back := tmp_path / "back.xlsx")
    before = back.read_bytes()
    assert [repair(old, returned=back).changed for _ in range(2)] == [[name], []]
    assert {(f.id, f.repaired_on, f.repair_note) for f in survey_in(old).findings} == {
        *((number, date(2025, 6, 20), "=swapped") for number in (1, 2)),
        (3, None, ""),
    }
    assert repair(old, returned=sent).changed == []  # an empty cell takes nothing back
    with pytest.raises(InputError, match=f"line 4: the survey has no work order {name}"):
        repair(fly_again().folder, returned=back)
    assert back.read_bytes() == before
    export(old, again := tmp_path / "again.xlsx")
    book = openpyxl.load_workbook(again)
    book.active.cell(3, titles.index("Repaired on") + 1, datetime(2025, 6, 21))
    book.save(again)
    assert [repair(old, returned=again).changed for _ in range(2)] == [[name], []]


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
    path, name = tmp_path / "back.csv", order_of(old, 1)

    def read(row):
        path.write_text(
            f"Our repairs\n\n WORK ORDER ;Tower;Repaired?\n3;<b>8;no\n{row}\n", "cp1252"
        )
        shutil.rmtree(copy := tmp_path / "copy", ignore_errors=True)
        repair(shutil.copytree(old, copy), returned=path)
        return repaired(copy)

    wanted = {1: date(2025, 6, 13), 2: date(2025, 6, 13), 3: None}
    for day in ("2025-06-13", "13/06/2025", "6/13/25", "13.06.2025", "13 Jun 2025", "45821"):
        assert read(f"1.0;7;{day}") == wanted
    for typed in (name, name.lower().replace("-", "")):
        assert read(f"{typed};007;Yes") == {1: date.today(), 2: date.today(), 3: None}
    for row, words in (
        ("1;7;06/07/2025", "7 Jun 2025 or 6 Jul 2025"),
        ("1;7;June", "neither a date"),
        ("1;7;planned", "neither a date"),
        ("1;7;2025-05-01", "a photo of 1 Jun 2025 shows the defect"),
        ("1;9;yes", "not the survey's work order 1"),
        (";7;yes", "does not give one work order's name"),
        ("77;7;yes", "no work order 77"),
    ):
        with pytest.raises(InputError, match=f"line 5: .*{words}"):
            read(row)


def test_an_open_defect_outlives_its_survey_until_it_is_repaired(old, fly_again, act, tmp_path):
    repair(old, 3)
    act("count_strings", [1], 5, survey="old")
    report_details(old, client="Grid", reference="2025/7")
    carried = carry_over(old, new := tmp_path / "survey")
    assert (report_details(new).client, report_details(new).reference) == ("Grid", "")
    assert (carried.towers, carried.defects, survey_in(new).is_draft) == (4, 2, True)
    shutil.rmtree(old)
    survey = fly_again(towers=None, strings=None)
    assert [(t.name, t.expected) for t in survey.towers[:2]] == [("007", 5), ("<b>8", 1)]
    act("decide", [1], status="rejected")
    assert survey_in(new).towers[0].state == "needs a crew"
    chip = next(defect for defect in survey_in(new).carried if defect.label == "broken")
    assert (chip.severity, chip.due, chip.phase, chip.disc) == ("high", date(2025, 7, 1), "A", 4)
    export(new, tmp_path / "a.pdf")
    front, towers, *_ = PdfReader(tmp_path / "a.pdf").pages
    assert "open since 1 Jun 2025" in " ".join(front.extract_text().split())
    assert len(towers.images) == 5  # the visits of two towers, the string, and two close-ups
    assert carry_over(new, third := tmp_path / "third").defects == 2
    assert {defect.carried_from for defect in survey_in(third).carried} == {"old"}
    assert repair(new, chip.id).open == 0
    assert carry_over(new, third).defects == 0


def test_a_defect_seen_again_is_listed_once_and_keeps_its_due_date(old, fly_again, act):
    new = fly_again().folder
    act("decide", [1], disc="4", **NAMED)
    for _ in range(2):
        carried = carry_over(old, new)
        assert (carried.towers, carried.defects, carried.seen_again) == (0, 3, 1)
    survey = survey_in(new)
    (chip,) = survey.findings
    assert (chip.severity, chip.suggested, chip.due, chip.first_seen) == (
        "high",
        "",
        date(2025, 7, 1),
        date(2025, 6, 1),
    )
    assert {(d.label, d.work_order == order_of(old, 1)) for d in survey.carried} == {
        ("flashover", True),
        ("nest", False),
    }
    assert survey.towers[0].state == "needs a crew"
    act("decide", [1], status="rejected")
    assert len(survey_in(new).carried) == 3
    with pytest.raises(InputError, match="same folder"):
        carry_over(new, new)


def test_without_a_list_a_defect_finds_its_site_by_position(run_line, line, act, tmp_path):
    old = run_line("old", towers=None).folder
    act("decide", [1], status="confirmed", survey="old")
    carried = carry_over(old, new := tmp_path / "survey")
    assert (carried.defects, carried.unreviewed) == (1, 1)
    assert [(t.title, t.state) for t in survey_in(new).towers] == [
        ("earlier / site 1", "needs a crew")
    ]
    shoot(line / "0.jpg", [STRING], -400, -12, -100)
    shoot(line / "1.jpg", [STRING], 0, -12, 1)
    assert [defect.tower.title for defect in run_line(towers=None).carried] == ["site 2"]


def test_a_photo_moved_to_an_earlier_site_stays_with_it_once_that_is_flown(
    run_line, line, act, tmp_path
):
    old = run_line("old", towers=None).folder
    act("decide", [1], status="confirmed", survey="old")
    for photo in line.glob("*.jpg"):
        photo.unlink()
    shoot(line / "far.jpg", [STRING], -400, -12, 86_400)
    carry_over(old, new := run_line(towers=None).folder)
    with open_survey(new) as survey:
        (earlier,) = (tower for tower in survey.towers() if tower.title == "earlier / site 1")
        survey.move(survey.photos()[0], earlier.id)
    shoot(line / "near.jpg", [STRING], 0, -12, 86_500)
    flown = [(t.photos, t.state) for t in run_line(towers=None).towers if t.photos]
    assert flown == [(2, "needs a crew")]


def locate(folder, batch, drift):
    """Puts the first tower's strings in space, with its defects on the third."""
    strings = []
    for number, (start, direction) in enumerate(STRINGS):
        east, north, height = (start + 1.4 * direction + drift).tolist()
        where = *place(east, north), height, None, tuple((1.4 * direction).tolist())
        strings.append(LocatedString(f"{batch}/{number}", batch, True, 14, *where))
    third = strings[2].key
    on = {"broken": OnDisc(third, 4, 0.25), "flashover": OnDisc(third, 9, 0.6)}
    seen = {f.label: f.sightings[0] for f in survey_in(folder).findings if f.label in on}
    placing = Placing({0: third}, [], {one.key: on[label] for label, one in seen.items()})
    with open_database(folder) as engine, writing(engine) as db:
        add_batch(db, batch, strings, {seen["broken"].digest: placing})
        (group,) = (one for one in photos_to_match(db) if seen["broken"].photo_id in one.ids)
        mark_matched(db, group, batch)


def test_a_string_is_recognised_in_space_and_keeps_its_name(old, fly_again, tmp_path):
    locate(old, "then", (0, 0, 0))
    locate(new := fly_again().folder, "now", (1.5, -1, 6))
    compare(old, new, page := tmp_path / "changes.html")
    assert page.read_text("utf-8").count("<figcaption>The same string: 1.jpg, 1 Jun 2026") == 1
    carried = carry_over(old, new)
    assert (carried.string_names, carried.seen_again) == (1, 1)
    (chip,) = survey_in(new).findings
    assert (chip.place, chip.damage) == ("circuit 1, phase A, left", "2 of 14 discs damaged")


def test_a_comparison_has_pictures_from_before_and_after(old, fly_again, act, tmp_path):
    repair(old, 3, on="2025-07-01")
    new = fly_again().folder
    act("decide", [1], disc="4", **NAMED)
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
