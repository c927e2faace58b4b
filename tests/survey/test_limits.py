"""Full disks, killed runs and absurd settings end in a sentence, and a retry works."""

import signal
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from flown import tower_list

from linepatrol.core.errors import InputError, LinepatrolError
from linepatrol.core.folders import new_folder
from linepatrol.survey.exports.formats import export
from linepatrol.survey.store.profiles import read_profile


@pytest.mark.parametrize("suffix", ["xlsx", "gpkg"])
def test_a_full_disk_leaves_no_export_and_no_traceback(run_line, tmp_path, suffix):
    resource, survey = pytest.importorskip("resource"), run_line()
    export(survey, whole := tmp_path / f"whole.{suffix}")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    try:
        for share in (0.02, 0.3, 0.6, 0.8, 0.9, 0.97):
            resource.setrlimit(
                resource.RLIMIT_FSIZE, (int(whole.stat().st_size * share), before[1])
            )
            with pytest.raises((OSError, LinepatrolError)):  # the two that the command words
                export(survey, tmp_path / f"out/a.{suffix}")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
        signal.signal(signal.SIGXFSZ, handler)
    assert not list((tmp_path / "out").iterdir())


def test_kml_stays_valid_whatever_a_name_holds(run_line, tmp_path):
    towers = tower_list(tmp_path / "t.csv", [("\x1b[1mA\ufffe\uffff&", 0, 0)])
    export(run_line(towers=towers), tmp_path / "a.kml")
    assert "[1mA&" in [name.text for name in ElementTree.parse(tmp_path / "a.kml").iter()]


@pytest.mark.parametrize("exists", [False, True])
def test_a_killed_run_does_not_block_the_next(tmp_path, exists):
    folder = tmp_path / "out"
    if exists:
        folder.mkdir()
    script = (
        "import os, pathlib, sys; from linepatrol.core.folders import new_folder\n"
        "with new_folder(pathlib.Path(sys.argv[1])) as d: (d / 'half').touch(); os._exit(9)"
    )
    assert subprocess.run([sys.executable, "-c", script, folder]).returncode == 9
    with new_folder(folder) as draft:
        (draft / "whole").touch()
        with pytest.raises(InputError, match="another run"), new_folder(folder):
            pass
        modes = {one.stat().st_mode for one in (draft, draft.parent)}
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["out", "whole"]
    (tmp_path / "plain").mkdir()
    assert modes == {(tmp_path / "plain").stat().st_mode}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("labels = " + "[" * 5000 + "]" * 5000, "nested too deeply"),
        ("a" + ".a" * 50_000 + " = 1", "nested too deeply"),
        ("#" * 1_000_001, "over the limit"),
    ],
    ids=["lists", "keys", "size"],
)
def test_an_absurd_profile_is_refused(tmp_path, text, words):
    (tmp_path / "p.toml").write_text(text)
    with pytest.raises(InputError, match=words):
        read_profile(tmp_path / "p.toml")
