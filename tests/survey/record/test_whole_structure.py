"""Defects of any component: their catalogue, their places, and signing a structure off."""

import numpy as np
import openpyxl
import pytest
from flown import tower_list
from towered import STRINGS, disc_at, orbit, photograph, sighted

import linepatrol
from linepatrol.core.errors import InputError
from linepatrol.survey.record.catalogue import OVERHEAD_LINES
from linepatrol.survey.record.profile import Profile
from linepatrol.survey.store.profiles import read_profile

CHIP = ("broken", (300, 240, 340, 280))
CODES = """Defect code;Component;Defect;Description;Recommended action;Priority;Label
007;Insulators;Shell gone;Glass shell missing;Change the string;P2;broken
008;;Dirty;;Wash it;;
=1+1;Tower steel;Corrosion;Corroded member;Paint it.;p3;rusty member
"""
CLIENT = """catalogue = "codes.csv"
severities = [{code = "P1", days = 1}, {code = "P2", action = "Soon", days = 10}, {code = "P3"}]
"""
VIEWS = orbit((60, 100, 140), size=(1600, 1200))
NEST, DAMPER = np.array([0.2, 0.1, 23.5]), disc_at(STRINGS[5], 22)


@pytest.fixture
def client(tmp_path):
    (tmp_path / "codes.csv").write_text(CODES, "utf-8")
    (path := tmp_path / "client.toml").write_text(CLIENT, "utf-8")
    return path


def draw(survey, photo, box, label):
    (number,) = survey.draw(survey.photos()[photo], box, label).findings
    return number


def around(point, view, metres=0.5):
    (middle,), half = view.pixels([point]), view.across(point) / 0.32 * metres / 2
    return (*(middle - half).tolist(), *(middle + half).tolist())


def circled(crew, has_strings=True):
    for n, view in enumerate(VIEWS):
        crew.shows[str(n)] = sighted(view, [])[0][: 99 * has_strings]
        pixels = np.random.default_rng(n).integers(0, 200, (30, 40, 3), np.uint8)
        pixels = pixels.repeat(40, 0).repeat(40, 1)
        photograph(crew.home / f"2025/{n}.jpg", view, 5 * n, pixels=pixels)
    rows = [(f"T{n}", 0, 300 * n - 300, 6 * has_strings) for n in range(3)]
    crew.inspect(towers=tower_list(crew.home / "t.csv", rows, "tower,latitude,longitude,strings"))


def test_every_shipped_entry_has_its_own_code_and_label_and_gets_a_severity():
    for name in ("code", "label"):
        assert len({getattr(entry, name) for entry in OVERHEAD_LINES}) == len(OVERHEAD_LINES)
    suggested = {Profile().suggest(entry.label, (0, 0), None) for entry in OVERHEAD_LINES}
    assert suggested == {"critical", "high", "medium", "low"}


def test_a_rule_for_a_label_comes_before_its_entry():
    rules = [{"label": "Nest", "severity": "low"}, {"damaged_discs": 1, "severity": "high"}]
    profile = Profile.model_validate({"rules": rules, "labels": ["stray goat"]})
    labels = ("nest", "missing member", "stray goat")
    assert [profile.suggest(x, (0, 0), None) for x in labels] == ["low", "critical", "medium"]
    assert Profile(rules=()).suggest("nest", (0, 0), None) == ""


def test_a_share_of_an_uncounted_string_goes_by_the_count():
    burnt = [Profile().suggest("flashover", (n, n), None) for n in (1, 5, 6, 9, 30)]
    assert burnt == ["low", "low", "medium", "medium", "medium"]
    assert Profile().suggest("flashover", (9, 9), 28) == "low"


def test_a_clients_spreadsheet_gives_codes_titles_actions_and_severities(crew, client, caplog):
    crew.shoot("2025/a", CHIP)
    crew.inspect(profile=client)
    with crew.open() as survey:
        assert survey.overview().labels[3:] == ["Insulators: Dirty", "rusty member"]
        draw(survey, 0, (20, 20, 80, 80), "nest")
        draw(survey, 0, (700, 20, 780, 90), "rusty member")
        draw(survey, 0, (600, 20, 680, 90), "Insulators: Dirty")
    columns = ("component", "code", "suggested_severity", "action")
    assert {row["label"]: tuple(map(row.get, columns)) for row in crew.rows()} == {
        "broken": ("Insulators", "007", "P2", "Change the string. Soon"),
        "Insulators: Dirty": ("Insulators", "008", "P2", "Wash it. Soon"),
        "rusty member": ("Tower steel", "'=1+1", "P3", "Paint it."),
        "nest": ("foreign object", "", "", Profile().entry("nest").action),
    }
    assert "catalogue has no entry for nest" in caplog.text
    assert "007 Glass shell missing" in crew.report()


def test_a_carried_defect_keeps_the_severity_that_its_catalogue_gave(crew, client):
    crew.shoot("2025/a")
    crew.inspect(profile=client)
    with crew.open() as survey:
        survey.draw(survey.photos()[0], (10, 10, 90, 90), "rusty member")
    (drawn,), (carried,) = crew.read().findings, crew.carry().carried
    assert (carried.suggested, carried.due) == (drawn.suggested, drawn.due)
    assert drawn.suggested == "P3"


def test_a_workbook_with_a_title_and_merged_components_reads_as_the_text_does(client):
    sheet = (book := openpyxl.Workbook()).active
    for row in ["Defect codes, issue 4", "", *CODES.replace("=", "F").splitlines()]:
        sheet.append([cell or None for cell in row.split(";")])
    sheet.merge_cells("B4:B5")
    book.save(client.with_name("codes.xlsx"))
    client.with_name("codes.csv").write_text(CODES.replace("=", "F"), "utf-16")
    (other := client.with_name("other.toml")).write_text(CLIENT.replace(".csv", ".xlsx"))
    assert read_profile(other) == read_profile(client)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (CODES.replace("p3", "P9"), "'rusty member' the severity 'P9'"),
        (CODES.replace("rusty member", "Broken"), "has 'broken' twice"),
        (CODES.replace("Label", "Fault"), "two columns may be the fault"),
        (CODES.replace("Dirty", ""), "line 3: fault"),
        ("code,name\n1,rust\n", "needs a header row"),
    ],
)
def test_a_faulty_catalogue_is_refused_by_its_cause(client, text, words):
    client.with_name("codes.csv").write_text(text, "utf-8")
    with pytest.raises(InputError, match=words):
        read_profile(client)


def test_boxes_off_the_strings_are_joined_and_placed_as_they_are_drawn(crew):
    circled(crew)
    with crew.open() as survey:
        first = draw(survey, 0, around(DAMPER, VIEWS[0]), "slipped damper")
        name = "right phase, towards tower T2"
        said = f"seen from the east, about 19 m above take-off; in line with {name}"
        assert survey.finding(first).whereabouts == said
        assert draw(survey, 2, around(DAMPER, VIEWS[2]), "slipped damper") == first
        for photo, point in ((0, NEST), (1, NEST), (2, NEST - (0, 0, 6))):
            draw(survey, photo, around(point, VIEWS[photo], 0.8), "nest")
    damper, nest, lower = sorted(crew.read().findings, key=lambda finding: finding.id)
    assert damper.where == f"north-east side, 19 m above take-off; near {name}"
    assert damper.on_tower.plan[0] == pytest.approx(DAMPER[:2], abs=0.5)
    assert (len(nest.sightings), nest.where[:13]) == (2, "in the middle")
    assert nest.on_tower.height == pytest.approx(23.5, abs=0.6)
    # One view gives no range, and this one passes a string.
    assert lower.on_tower.height == pytest.approx(17.5, abs=2)
    assert lower.where.startswith("seen from")
    assert " about " in lower.where
    assert len({damper.work_order, nest.work_order, lower.work_order}) == 3
    assert not any(one.damage or one.disc for one in (damper, nest, lower))
    photo, (x1, y1, x2, y2) = damper.on_tower.overview
    true = VIEWS[photo - 1].pixels([DAMPER])[0]
    assert ((x1 + x2) / 2, (y1 + y2) / 2) == pytest.approx(true, abs=8)
    assert crew.report().count("<figcaption>Its place on the tower") == 3


def test_only_a_fault_of_an_insulator_is_given_the_string_that_its_box_is_on(crew):
    circled(crew)
    with crew.open() as survey:
        for photo, label in ((1, "rusty member"), (1, "pollution"), (2, "pollution")):
            draw(survey, photo, around(disc_at(STRINGS[4], 5), VIEWS[photo]), label)
    rust, dirt = sorted(crew.read().findings, key=lambda finding: finding.id)
    assert (dirt.string_name, dirt.disc, dirt.damage) == ("right phase, towards tower T0", 5, "")
    assert len(dirt.sightings) == 2
    assert (rust.disc, rust.located, rust.views) == (None, None, None)
    assert "in line with right phase, towards tower T0" in rust.where


def test_a_pole_with_no_strings_is_cleared_only_by_a_person(crew):
    circled(crew, has_strings=False)
    survey = crew.read()
    pole = survey.towers[1]
    assert (pole.expected, pole.state, pole.needs_flying) == (0, "not verified", False)
    assert (survey.judged, survey.no_string) == (3, [])
    assert "no one has signed off 1 structure with no strings" in crew.report()
    with crew.open() as opened:
        number = draw(opened, 0, around(NEST, VIEWS[0]), "nest")
        assert opened.finding(number).whereabouts.startswith("seen from the north-east, about 2")
        opened.reject(opened.finding(number))
        opened.sign_off(opened.towers([pole.id]), components=["Pole", "sign"])
    pole = crew.read().towers[1]
    assert (pole.state, pole.remarks) == ("no defect seen", "signed off by ann for pole, sign")
    with crew.open() as opened:
        opened.count_strings(opened.towers([pole.id]), 3)
    assert crew.read().towers[1].needs_flying


@pytest.mark.parametrize("way", ["option", "person"])
def test_a_count_of_0_is_kept_but_never_lowers_next_years(crew, way):
    for year in (2025, 2026):
        crew.shoot(f"{year}/{year}", year=year)
    crew.inspect(count=0, **({"strings": 0} if way == "option" else {}))
    if way == "person":
        with crew.open() as survey:
            survey.count_strings(survey.towers()[:1], 0)
    assert (crew.read().towers[0].expected, crew.read().towers[0].state) == (0, "not verified")
    crew.inspect("2026", "new", count=2)
    crew.inspect("2026", "bare", count=0)
    assert [crew.carry(new=name).towers[0].expected for name in ("new", "bare")] == [2, 0]


def test_signing_off_the_steel_clears_no_string_and_each_word_stands_by_itself(crew):
    crew.shoot("2025/a")
    crew.inspect(count=2)
    assert "Overhead line inspection report" in crew.report()
    assert "these components: fitting, damper, conductor, earth wire, steelwork," in crew.report()
    with crew.open() as survey:
        survey.sign_off(survey.towers()[:1], components=["steelwork"])
        with pytest.raises(InputError, match="no component 'steel'"):
            survey.sign_off(survey.towers()[:1], components=["steel"])
    assert crew.read().towers[0].state == "partly seen"
    assert "<td>steelwork</td><td>ann, at 1 of 2 towers</td><td>0</td>" in crew.report()
    assert "earth wire, pole," in crew.report()
    with crew.open(who="bo") as survey:
        survey.sign_off(survey.towers()[:1])
        tower = survey.towers()[0]
        assert tower.signed_for == {"insulator": "bo", "steelwork": "ann"}
        assert tower.state == "no defect seen"
        survey.sign_off(tower, False, components=["insulator"])
        assert survey.towers()[0].signed_for == {"steelwork": "ann"}
        survey.judge(survey.photos(), False)
        assert survey.towers()[0].signed_for == {}


def test_a_report_of_insulators_alone_says_so(crew, client):
    crew.shoot("2025/a", CHIP)
    rows = (f"{n};Insulators;{n};;;;{label}\n" for n, label in enumerate(("flashover", "nest")))
    client.with_name("codes.csv").write_text(CODES + "".join(rows), "utf-8")
    crew.inspect()
    linepatrol.export(crew.home / "old", page := crew.home / "r.html", profile=client)
    assert "Insulators inspection report" in page.read_text("utf-8")
    assert "No one has looked over these components: Tower steel." in page.read_text("utf-8")
