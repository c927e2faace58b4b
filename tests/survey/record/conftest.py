import csv
import shutil
import zlib
from copy import copy
from datetime import date
from pathlib import Path

import cv2
import numpy as np
import openpyxl
import pytest
import sqlalchemy as sa
from flown import shoot, tower_list
from painted import paint
from towered import orbit, photograph, sighted

import linepatrol
from linepatrol.api.review import DroppedFile, Intake
from linepatrol.cli.main import app
from linepatrol.core.boxes import Detections
from linepatrol.survey.exports import own_report

STRINGS = [("insulator", (100, 200, 700, 330)), ("insulator", (100, 400, 700, 530))]
PLACE = {"circuit": "I", "phase": "L1", "position": "top"}


class Crew:
    """Flies a line of towers 300 m apart, and works on surveys of it, all by name in `home`.

    Its model reports what each photo was made to show.
    """

    def __init__(self, home, model):
        self.home, self.model, self.shows = home, copy(model), {}
        self.model.detector = lambda photo: self.shows[Path(photo.name).stem]
        self.shots = 0

    def shoot(self, name, *defects, at=0, year=2025, strings=1, ground=None, dark=False):
        """A photo `at` so many metres along the line. Photos with one `ground` overlap."""
        objects = [*STRINGS[:strings], *defects]
        pixels = paint(objects, ground=60)
        if ground is not None:
            blobs = np.random.default_rng(ground).integers(0, 100, (60, 80, 3), np.uint8)
            behind = cv2.resize(blobs, (800, 600), interpolation=cv2.INTER_NEAREST)
            pixels = np.where(paint(objects).any(axis=2, keepdims=True), pixels, behind)
        self.see(Path(name).name, *objects)
        return self._save(name, pixels // 20 if dark else pixels, at, -12, year)

    def circle(self, folder, defects, views=4, year=2025, shown_in=None):
        """Photos round the first tower, with `defects` as (string, disc) in the first few."""
        seed = zlib.crc32(folder.encode())
        for n, view in enumerate(orbit(np.linspace(50, 140, views), seed, size=(1600, 1200))):
            self.shows[name := f"{folder} {n}"] = sighted(
                view, defects if n < (shown_in or views) else []
            )[0]
            blobs = np.random.default_rng([seed, n]).integers(0, 200, (75, 100, 3), np.uint8)
            pixels = cv2.resize(blobs, view.size, interpolation=cv2.INTER_NEAREST)
            photograph(self.home / folder / f"{name}.jpg", view, self._second(year), pixels=pixels)

    def spoil(self, name):
        """A file that can't be read."""
        (path := self.home / f"{name}.jpg").parent.mkdir(exist_ok=True)
        path.write_bytes(b"\xff\xd8\xff" + name.encode() * 40)
        return path

    def see(self, name, *objects, score=0.9):
        labels, boxes = ([one[i] for one in objects] for i in (0, 1))
        self.shows[name] = Detections.of(boxes, labels, [score] * len(objects))

    def change_model(self):
        card = self.model.card
        looks = card.looks.model_copy(update={"size": card.looks.size + 32})
        self.model.card = card.model_copy(update={"looks": looks})

    def listing(self, names="AB", strings=1, first=0):
        rows = [(name, first + 300 * n, 0, strings or "") for n, name in enumerate(names)]
        return tower_list(self.home / "towers.csv", rows, "tower,latitude,longitude,strings")

    def inspect(self, photos="2025", survey="old", towers="AB", count=1, **options):
        """`towers` are the names in its list, if it is given one, each with a `count`."""
        listed = towers if isinstance(towers, Path) else towers and self.listing(towers, count)
        return linepatrol.inspect(
            self.home / photos, self.home / survey, self.model, towers=listed, **options
        )

    def drop(self, survey, *paths):
        """As the page does, and inspects them."""
        with self.open(survey) as opened:
            intake = Intake(opened)
            drop = intake.announce([DroppedFile(p.name, p.stat().st_size, 0) for p in paths])
            for path, number in zip(paths, drop.numbers, strict=True):
                if number:
                    with intake.expect(number) as arrival:
                        arrival.write(path.read_bytes())
                        arrival.keep()
        return linepatrol.inspect(drop.folders, self.home / survey, self.model)

    def open(self, survey="old", who="ann"):
        return linepatrol.open_survey(self.home / survey, who=who)

    def read(self, survey="old"):
        with self.open(survey) as opened:
            return opened.contents()

    def confirm(self, survey="old", severity="critical", disc=None, who="ann"):
        """All that is to review. With a `disc`, it is on the string that has a name."""
        with self.open(survey, who) as opened:
            place = PLACE | {"disc": disc} if disc else {}
            findings = opened.findings(status="unreviewed")
            opened.decide(findings, status="confirmed", severity=severity, **place)
        return self.read(survey)

    def copy(self, survey, *names):
        for name in names:
            shutil.copytree(self.home / survey, self.home / name)

    def carry(self, old="old", new="new"):
        linepatrol.carry_over(self.home / old, self.home / new)
        return self.read(new)

    def merge(self, survey, *others):
        return linepatrol.merge(self.home / survey, [self.home / other for other in others])

    def repair(self, survey, *orders, **options):
        return linepatrol.repair(self.home / survey, orders, **options)

    def rows(self, survey="old", **options):
        """Of its exported table."""
        linepatrol.export(self.home / survey, path := self.home / "table.csv", **options)
        with path.open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    def report(self, survey="old"):
        linepatrol.export(self.home / survey, path := self.home / "report.html")
        return path.read_text("utf-8")

    def returned(self, survey, answer):
        """Its workbook, sent out and filled in with one `answer` for every work order."""
        linepatrol.export(self.home / survey, sent := self.home / "sent.xlsx")
        sheet = (book := openpyxl.load_workbook(sent)).active
        title = next(c for row in sheet.iter_rows() for c in row if c.value == "Repaired on")
        for row in range(title.row + 1, sheet.max_row + 1):
            sheet.cell(row, title.column, answer)
        book.save(path := self.home / f"{survey} {answer}.xlsx")
        return path

    def _second(self, year):
        self.shots += 1
        return (date(year, 6, 1) - date(2025, 6, 1)).days * 86400 + 60 * self.shots

    def _save(self, name, pixels, east, north, year):
        return shoot(self.home / f"{name}.jpg", [], east, north, self._second(year), pixels=pixels)


@pytest.fixture(scope="session")
def default_model():
    return linepatrol.load_model()


@pytest.fixture(scope="session")
def create_engine():
    """Each test opens its surveys many times. These engines compile each query only once."""
    create, compiled = sa.create_engine, {}
    (first := create("sqlite://")).connect().close()

    def create_engine(*arguments, **options):
        engine = create(*arguments, **options, execution_options={"compiled_cache": compiled})
        engine.dialect = first.dialect
        return engine

    yield create_engine
    first.dispose()


@pytest.fixture
def crew(tmp_path, default_model, create_engine, monkeypatch):
    crew = Crew(tmp_path, default_model)
    monkeypatch.setattr(sa, "create_engine", create_engine)
    # Writing the report after every step would take a quarter of the time. Other processes do.
    monkeypatch.setattr(own_report, "write_report", lambda _, path: path.write_text("report"))
    return crew


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Runs the program in this process, and gives what it printed."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        app(list(arguments), standalone_mode=False)
        return capsys.readouterr().out

    return run


@pytest.fixture
def critical(crew):
    """The finding of the survey "old": a critical chip on disc 3 of a named string of tower A."""
    crew.shoot("2025/chip", ("broken", (300, 240, 340, 280)))
    crew.inspect()
    (finding,) = crew.confirm(disc=3).findings
    return finding
