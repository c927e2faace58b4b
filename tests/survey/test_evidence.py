"""What clears a tower, and all that must not."""

import random
import shutil
from collections import Counter

import pytest
from flown import CHIP, STRING, shoot, tower_list
from hypothesis import given
from hypothesis import strategies as st
from painted import paint, save
from PIL import Image
from reviewed import survey_in

import linepatrol
from linepatrol import Detections, InputError
from linepatrol.core.axes import Axis
from linepatrol.core.classes import assume_classes
from linepatrol.photos.photo import Photo
from linepatrol.survey.exports.photo_folders import write_photos
from linepatrol.survey.pipeline.quality import certain, flaws_of
from linepatrol.survey.record.coverage import SEEN, PhotoEvidence, cover
from linepatrol.survey.towers.unknowns import UNPLACED, UNREACHED, UNREAD

small = st.integers(0, 2)
photos = st.builds(
    PhotoEvidence,
    st.sampled_from([None, None, "dark", "no string"]),
    st.integers(0, 3),
    st.frozensets(st.tuples(st.sampled_from("ab"), st.integers(0, 4)), max_size=3),
    st.sampled_from([False, False, True]),
    st.sampled_from([True, True, True, False]),
)
KINDS = UNREAD, UNREACHED, UNPLACED
evidence = st.fixed_dictionaries(
    {
        "photos": st.lists(photos, max_size=5),
        "expected": st.none() | st.integers(1, 3),
        "unknowns": st.fixed_dictionaries(dict.fromkeys(KINDS, st.sampled_from([0, 0, 0, 1]))),
    }
)


@given(evidence, st.fixed_dictionaries(dict.fromkeys(KINDS, small)))
def test_more_unknowns_never_clear_a_tower(known, more):
    unknowns = Counter(known["unknowns"]) + Counter(more)
    worse = cover(**known | {"unknowns": unknowns})
    assert (worse.code == SEEN) == (cover(**known).code == SEEN and not unknowns)


@given(evidence, photos, st.booleans())
def test_a_photo_that_is_spoilt_or_in_doubt_adds_nothing(known, photo, is_spoilt):
    photo = photo._replace(flaw="dark") if is_spoilt else photo._replace(is_doubtful=True)
    before, more = cover(**known), cover(**known | {"photos": [*known["photos"], photo]})
    assert (more.strings, more.code == SEEN) == (before.strings, before.code == SEEN)


@given(evidence, st.integers(0, 99))
def test_neither_order_nor_a_repeated_photo_changes_the_count(known, seed):
    shuffled = random.Random(seed).sample(known["photos"], len(known["photos"]))
    assert cover(**known | {"photos": shuffled}) == cover(**known)
    assert cover(**known | {"photos": known["photos"] * 2}).strings == cover(**known).strings


@given(st.lists(st.tuples(st.sets(st.integers(0, 7)), st.sampled_from(["a", "b", None]))))
def test_strings_seen_never_exceeds_the_true_strings_shown(shots):
    shown = [
        PhotoEvidence(None, len(true), frozenset((batch, n) for n in true if batch))
        for true, batch in shots
    ]
    assert cover(shown).strings <= len(set().union(*(true for true, _ in shots)))


@pytest.fixture
def run(tmp_path, following):
    """Inspects `in`, with towers T1 and T2 listed or named by folders. Gives them by title."""
    listed = tower_list(tmp_path / "towers.csv", [("T1", 0, 0), ("T2", 300, 0)])

    def run(how="L", inputs="in", **options):
        options = {"towers": listed if "L" in how else None, "strings": 1} | options
        paths = [tmp_path / name for name in inputs.split()]
        survey = linepatrol.inspect(
            paths, tmp_path / "survey", following, towers_from_folders="F" in how, **options
        )
        return {tower.title: tower for tower in survey.towers}

    return run


@pytest.fixture
def shot(tmp_path):
    count = iter(range(0, 999, 3))

    def shot(name, objects=(STRING,), east=0, **more):
        return shoot(tmp_path / "in" / name, objects, east, -12, next(count), **more)

    return shot


def states(towers):
    return {name: tower.state for name, tower in towers.items()}


def test_without_a_count_a_tower_is_neither_cleared_nor_flown_again(run, shot, act, tmp_path):
    def now():
        return survey_in(tmp_path / "survey").towers[0]

    shot("1.jpg")
    tower = run(strings=None)["T1"]
    assert (tower.state, tower.needs_flying) == ("not verified", False)
    (tmp_path / "p.toml").write_text("strings = 3")
    assert run(strings=None, profile=tmp_path / "p.toml")["T1"].remarks == "1 of 3 strings seen"
    assert [run(strings=count)["T1"].expected for count in (2, None)] == [2, 2]
    decision = act("count_strings", [tower.id], 1)
    assert (now().state, run()["T1"].state) == ("no defect seen",) * 2
    act("undo", decision)
    run(strings=2)
    act("sign_off", [tower.id], True)
    assert (now().state, now().remarks) == (
        "no defect seen",
        "signed off by ann; 1 of 2 strings seen",
    )
    (tmp_path / "in/2.jpg").touch()
    lapsed = run(strings=2)["T1"]
    assert (lapsed.state, lapsed.lapsed) == ("partly seen", ("ann", "unknowns"))
    with pytest.raises(InputError, match="no photo"):
        act("sign_off", [tower.id + 1], True)


@pytest.mark.usefixtures("following")
def test_a_sign_off_in_bulk_passes_over_a_spoilt_tower_and_ends_with_a_photo_marked_unfit(
    run_line, tmp_path
):
    run_line(strings=2)
    with linepatrol.open_survey(tmp_path / "survey") as review:

        def to_fly():
            return [tower.name for tower in review.towers() if tower.needs_flying]

        review.sign_off(review.towers())
        assert to_fly() == ["9", "10"]
        review.judge([photo for photo in review.photos() if photo.tower == "<b>8"], False)
        assert to_fly() == ["<b>8", "9", "10"]
        review.sign_off([tower for tower in review.towers() if tower.name == "9"])
        assert to_fly() == ["<b>8", "10"]


def test_one_good_photo_does_not_stand_for_five_dark_ones(run, shot):
    shot("a.jpg")
    for n in range(5):
        shot(f"d{n}.jpg", pixels=paint([STRING], ground=60) // 8)
    tower = run(strings=None)["T1"]
    assert (tower.state, "5 photos too dark" in tower.remarks) == ("partly seen", True)


def test_each_string_is_judged_by_itself():
    boxes = [(50, 50, 750, 200), (50, 300, 350, 400), (400, 300, 700, 400), (50, 500, 150, 520)]
    pixels = paint([("insulator", box) for box in boxes], ground=60)
    pixels[280:420, :370] //= 4
    pixels[280:420, 380:] = pixels[280:420, 380:] // 10 + 180
    strings = Detections.of(boxes, ["insulator"] * 4)
    assert flaws_of(Photo(pixels), strings) == [None, "dark", "hazy", "distant"]


def test_pieces_of_a_string_and_unlikely_ones_add_nothing_to_a_photos_count():
    lines = [(0, 200, 0), (220, 400, 0), (0, 400, 45), (600, 900, 0), (0, 400, 300)]
    axes = [Axis.of([[x1, y], [x2, y]], 30) for x1, x2, y in lines]
    strings = Detections.of([a.box() for a in axes], ["insulator"] * 5, [0.9] * 4 + [0.3])
    assert certain(strings.with_axes(axes)) == [True, False, True, True, False]


@pytest.mark.parametrize(
    "name", ["2.DNG", "2.HEIC", "2.JPG.part", "2.MP4", "2.jpg", "101MEDIA/1.jpg", "zoom/1.DNG"]
)
@pytest.mark.parametrize("how", ["L", "F"])
def test_any_file_that_was_not_inspected_counts_against_its_tower(run, shot, tmp_path, name, how):
    shot("T1/1.jpg"), shot("T2/3.jpg", east=300)
    (path := tmp_path / "in/T1" / name).parent.mkdir(exist_ok=True)
    path.write_bytes(b"x" * 99)
    assert states(run(how)) == {"T1": "partly seen", "T2": "no defect seen"}


def test_an_unread_file_follows_its_visit(run, shot, act, tmp_path):
    shot("1.jpg"), (tmp_path / "in/2.jpg").touch()
    run()
    act("move", [1], "T2")
    remarks = [tower.remarks for tower in survey_in(tmp_path / "survey").towers]
    assert remarks == ["", "1 photo not inspected"]


def test_a_photo_with_no_fix_joins_the_visit_around_it_or_counts_against_it(run, shot, tmp_path):
    shot("1.jpg"), shot("3.jpg"), shot("5.jpg", east=300)
    save(tmp_path / "in/6.jpg", [STRING, CHIP], ground=50)
    towers = run()
    assert (towers["T1"].state, towers["T2"].remarks) == (
        "no defect seen",
        "1 photo nearby with no sure tower",
    )
    with Image.open(tmp_path / "in/1.jpg") as first:
        tags = first.getexif()
    del tags[0x8825]  # GPS
    Image.fromarray(paint([STRING, CHIP], ground=61)).save(tmp_path / "in/2.jpg", exif=tags)
    assert (run()["T1"].state, run()["T1"].photos) == ("to review", 3)


@pytest.mark.parametrize("how", ["L", "F"])
def test_what_a_stopped_run_has_not_reached_is_not_to_be_flown_again(run, shot, tmp_path, how):
    def stop(progress):
        if progress.done == 1:
            raise KeyboardInterrupt

    shot("T1/1.jpg"), shot("T1/2.jpg"), shot("T2/3.jpg", east=300)
    with pytest.raises(KeyboardInterrupt):
        run(how, on_progress=stop)
    assert [tower.state for tower in survey_in(tmp_path / "survey").towers] == ["not verified"] * 2
    assert set(states(run(how)).values()) == {"no defect seen"}


@pytest.mark.parametrize("how", ["F", "LF"])
@pytest.mark.parametrize("other", ["selected", "Best", "T1/zoom", "T1/second pass"])
def test_another_folder_does_not_take_a_towers_defect(run, shot, tmp_path, how, other):
    shot("T1/1.jpg")
    defect = shot(f"{other}/2.jpg", [STRING, CHIP])
    if "/" not in other:
        shutil.copy(defect, tmp_path / "in/T1")
    assert [(t.title, t.state) for t in run(how).values() if t.name != "T2"] == [
        ("T1", "to review")
    ]


@pytest.mark.parametrize("how", ["F", "LF"])
def test_a_misfiled_photo_clears_neither_tower(run, shot, how):
    shot("T1/1.jpg"), shot("T2/2.jpg", [STRING, CHIP])
    towers = run(how)
    assert (towers["T2"].doubtful, towers["T2"].needs_flying) == (1, True)
    assert towers["T1"].coverage != "seen"


@pytest.mark.parametrize("at_once", [True, False])
def test_namesakes_on_two_lines_are_two_towers_and_on_two_days_one(run, shot, at_once):
    shot("North/T1/1.jpg"), shot("South/T1/1.jpg", [STRING, CHIP], east=80_000)
    first = "North / T1" if at_once else next(iter(run("F", "in/North")))
    for _ in range(2):
        towers = run("F", "in/North in/South")
        assert states(towers) == {first: "no defect seen", "South / T1": "to review"}


def test_two_days_at_one_tower_are_one_tower(run, shot):
    shot("Monday/T1/1.jpg"), shot("Friday/T1/1.jpg", east=20)
    assert [(t.title, t.photos) for t in run("F", "in/Monday in/Friday").values()] == [("T1", 2)]


def test_rows_at_one_position_are_one_structure(run, shot, tmp_path):
    rows = [(f"T{n + 1}", 300 * n, 0, circuit, 1) for n in (0, 1) for circuit in (1, 2)]
    listed = tower_list(tmp_path / "double.csv", rows, "tower,lat,lon,circuit,strings")
    second = ("insulator", (100, 400, 700, 530))
    shot("1.jpg", [STRING, CHIP]), shot("2.jpg", [STRING, second], east=300)
    towers = run(towers=listed)
    assert list(states(towers).values()) == ["to review"] * 2 + ["no defect seen"] * 2
    assert towers["2 / T1"].remarks == "1 of 2 strings seen; one structure with 1 / T1"


def test_a_model_that_looks_for_no_strings_clears_nothing(run, shot, model):
    shot("1.jpg", pixels=paint([], ground=120))
    model.classes = assume_classes(["glass insulator", "broken"])
    assert (run()["T1"].state, run()["T1"].strings) == ("not verified", None)


def test_only_a_name_known_to_be_a_sound_part_is_a_component():
    sound = ["glass insulator", "good insulator", "no damage", "vibration damper", "Towers"]
    faulty = ["contaminated insulator", "exploded disc", "slipped damper", "no pin", "not ok"]
    assert assume_classes([*sound, *faulty]).defects == faulty


def test_another_lines_list_adds_and_one_that_displaces_photos_is_refused(run, shot, act, tmp_path):
    shot("a/1.jpg", [STRING, CHIP]), shot("b/2.jpg", east=9000)
    run(inputs="in/a")
    act("decide", [1], status="confirmed")
    clashing = tower_list(tmp_path / "clash.csv", [("T1", 9000, 0)])
    before = survey_in(tmp_path / "survey")
    with pytest.raises(InputError, match=r"take 1 of .* \(T1\).* `replace_towers=`"):
        run(inputs="in/b", towers=clashing)
    assert (survey_in(tmp_path / "survey"), before.report.exists()) == (before, True)
    south = tower_list(tmp_path / "south.csv", [("T1", 9000, 0, "S")], "tower,lat,lon,line")
    assert states(run(inputs="in/b", towers=south)) == {
        "T1": "needs a crew",
        "T2": "not photographed",
        "S / T1": "no defect seen",
    }
    assert list(run(inputs="in/b", towers=south, replace_towers=True)) == ["S / T1", "no tower"]


@pytest.mark.parametrize("how", ["L", "F"])
def test_an_export_among_the_photos_adds_no_finding_and_no_tower(run, shot, tmp_path, how):
    shot("T1/1.jpg", [STRING, CHIP])
    before = run(how)
    write_photos(survey_in(tmp_path / "survey"), tmp_path / "in/out", lambda *_: None)
    marked = tmp_path / "in/out/T1/annotated/1.jpg"
    shutil.copy(marked, tmp_path / "in/T1/sent.jpg")
    with Image.open(marked) as image:  # as an earlier release wrote it
        image.save(marked, comment=b"")
    assert run(how) == before


def test_a_thermal_frame_stays_with_its_capture(run, shot, tmp_path):
    xmp = b'<x drone-dji:ImageSource="InfraredCamera"/>'
    with Image.open(shot("other.jpg", east=300)) as visible:
        Image.new("RGB", (64, 51)).save(tmp_path / "in/heat.jpg", xmp=xmp, exif=visible.getexif())
    shot("DJI_0001_V.JPG", [STRING, CHIP])
    Image.new("RGB", (64, 51)).save(tmp_path / "in/DJI_0001_T.JPG", xmp=xmp)
    assert states(run()) == {"T1": "to review", "T2": "no defect seen"}
    survey = survey_in(tmp_path / "survey")
    assert (survey.summary()["thermal"], survey.photos) == (2, 2)
    assert "The thermal frame taken with finding 1" in survey.report.read_text("utf-8")
    assert write_photos(survey, out := tmp_path / "out", lambda *_: None) == []
    for copy in ("T1/DJI_0001_T.JPG", "T2/heat.jpg"):
        assert (out / copy).read_bytes() == (tmp_path / "in" / copy[3:]).read_bytes()
