import pytest

from linepatrol.core.errors import InputError
from linepatrol.photos.files import find_photos
from linepatrol.survey.store.layout import survey_pictures


def test_a_card_yields_its_photos_once_and_names_what_cannot_be_read(tmp_path):
    names = "a/1.JPG a/1.DNG a/._1.JPG a/Thumbs.db b/c/2.png b/3.DNG b/4.MP4 b/5.heic notes.txt"
    for name in [*names.split(), "s/survey.sqlite", "s/previews/ab/crop.jpg"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "b/loop").symlink_to(tmp_path)
    found = find_photos([tmp_path, tmp_path / "a/1.JPG"], survey_pictures)
    assert [f.path.name for f in found if not f.problem] == ["1.JPG", "5.heic", "2.png"]
    assert [f.path.name for f in found if f.skipped] == ["1.DNG"]
    assert [f.path.name for f in found if f.problem and not f.skipped] == [
        "3.DNG",
        "4.MP4",
    ]


@pytest.mark.parametrize(("name", "message"), [("", "No photos"), ("typo", "no such file")])
def test_nothing_to_look_at_is_an_error(tmp_path, name, message):
    with pytest.raises(InputError, match=message):
        find_photos([tmp_path / name])
