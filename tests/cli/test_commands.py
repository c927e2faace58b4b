import csv
import json
import os
import shutil
import subprocess
import sys

import pytest

from linepatrol.datasets.load import load_dataset

COMMANDS = ["demo", "inspect", "detect", "export", "train", "evaluate", "model", "model show"]
COMMANDS += ["review", "compare", "stress", "explain", "relink"]
COMMANDS += ["data check", "data split", "data convert"]


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example(cli, command):
    assert f"Example: linepatrol {command}" in cli(*command.split(), "--help").stdout


def test_the_demo_says_it_is_drawn_and_finds_drawn_defects(cli, tmp_path):
    assert "drawn" in cli("demo").stdout
    assert "drawn by a program" in (tmp_path / "linepatrol-demo/survey/report.html").read_text(
        "utf-8"
    )
    cli("export", "linepatrol-demo/survey", "-o", "findings.csv")
    with (tmp_path / "findings.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    samples = load_dataset(tmp_path / "linepatrol-demo").samples
    defective = {s.path.name for s in samples if set(s.truth.objects.labels) - {"insulator"}}
    assert len(defective ^ {row["photo_name"] for row in rows}) <= 1
    assert all(row["latitude"] and row["status"] == "unreviewed" for row in rows)


def test_a_bad_file_is_named_and_the_rest_go_on(cli, flight, tmp_path):
    (tmp_path / "bad.jpg").write_text("not a photo")
    photos = ["bad.jpg", flight / "DJI_0001.JPG"]
    bad, good = map(json.loads, cli("detect", *photos, code=3).stdout.splitlines())
    assert bad == {"photo": "bad.jpg", "error": "not a JPEG, PNG, TIFF, WebP or BMP image"}
    assert (good["width"], good["height"]) == (640, 480)
    assert {one["label"]: one.keys() - {"label", "score", "box"} for one in good["detections"]} == {
        "insulator": {"kind", "axis", "discs", "visibility"},
        "broken": {"disc"},
    }

    done = cli("inspect", *photos, "-o", "survey", "--json", code=3)
    summary = json.loads(done.stdout)
    assert (summary["photos"], summary["inspected"], summary["skipped"]) == (2, 1, [])
    assert summary["not_inspected"] == [
        {"photo": str(tmp_path / "bad.jpg"), "reason": bad["error"]}
    ]
    assert summary["findings"] == sum(one["label"] != "insulator" for one in good["detections"])
    assert "bad.jpg" in done.stderr


def test_could_not_look_never_reads_as_no_defect(cli, tmp_path):
    (tmp_path / "bad.jpg").touch()
    output = cli("inspect", "bad.jpg", "-o", "survey", code=3).stdout
    for text in (output, (tmp_path / "survey/report.html").read_text("utf-8")):
        assert "no photo could be judged" in text
        assert "no defect seen" not in text.lower()


def test_evaluate_writes_one_page(cli, flight, tmp_path):
    assert "defect mAP50" in cli("evaluate", flight).stdout
    page = (tmp_path / "evaluation.html").read_text("utf-8")
    assert page.count("data:image/svg+xml") == 4
    assert "Confusion matrix" in page


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("inspect typo -o survey", "no such file"),
        ("inspect FLIGHT -o survey --model typo", "not a model folder"),
        ("detect FLIGHT --min-score nan", "from 0 to 1"),
        ("export . -o findings.csv", "not a survey"),
        ("evaluate FLIGHT --split val", "no split 'val'"),
        ("train FLIGHT -o model --minutes 0", "above 0"),
        ("train FLIGHT -o model --recipe typo", "built-in recipe"),
    ],
)
def test_unusable_input_exits_with_2_and_writes_nothing(cli, flight, tmp_path, arguments, message):
    words = [flight if word == "FLIGHT" else word for word in arguments.split()]
    assert message in cli(*words, code=2).stderr
    assert not list(tmp_path.iterdir())


def test_inspect_imports_no_torch(cli, flight):
    env = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    log = cli("inspect", flight, "-o", "survey", env=env).stderr
    imported = {line.split("|")[-1].strip() for line in log.splitlines()}
    assert "onnxruntime" in imported
    assert "torch" not in imported


@pytest.mark.skipif(not shutil.which("strace"), reason="strace is not installed")
def test_inspect_tries_no_connection(cli, flight, tmp_path):
    """By system calls, since native code can connect too. Libraries go quiet when CI is set."""
    trace = tmp_path / "trace"
    strace = ["strace", "-f", "-o", trace, "-e", "trace=socket,connect,sendto,sendmsg"]
    control = [sys.executable, "-c", "import socket; socket.socket()"]
    subprocess.run([*strace, *control], check=True)
    assert "AF_INET" in trace.read_text()

    env = {"PATH": os.environ["PATH"], "HOME": str(tmp_path)}
    cli("inspect", flight, "-o", "survey", prefix=strace, env=env)
    assert "AF_INET" not in trace.read_text()


def test_python_opens_no_socket_while_inspecting(flight, tmp_path):
    program = (
        "import socket, sys; events = []\n"
        "sys.addaudithook(lambda name, _: name.startswith('socket.') and events.append(name))\n"
        "import linepatrol; linepatrol.inspect(*sys.argv[1:]); socket.socket(); print(*events)"
    )
    command = [sys.executable, "-c", program, flight, tmp_path / "survey"]
    assert subprocess.check_output(command, text=True).split() == ["socket.__new__"]  # the control
