"""The manual's examples run as they are written, and its links lead somewhere."""

import re
from pathlib import Path

import pytest
from pypdf import PdfReader
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]


def test_the_python_page_goes_from_labels_to_a_report(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names, page = {}, (ROOT / "docs/python.md").read_text("utf-8")
    for example in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(example, names)
    assert (names["scores"].model, names["scores"].leaked) == ("my-model", 0)
    assert names["survey"].findings
    assert names["survey"].findings[0].tower.name in PdfReader("report.pdf").pages[0].extract_text()
    assert list(names["same"]) == list(names["detections"])
    assert len(names["ours"])
    logged = EventAccumulator("runs/second").Reload().Tags()["scalars"]
    assert {"loss", "loss/box", "val/map50"} <= set(logged)


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_a_heading(page):
    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8"))
    targets = [(page.parent / name if name else page, anchor) for name, anchor in links]
    assert [
        (path.name, at)
        for path, at in targets
        if not path.exists() or (at and at not in anchors(path))
    ] == []
