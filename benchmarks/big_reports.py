"""Measure the exports of long lines: processor time and peak memory, on Linux or macOS.

Each tower has a copy of one of the demo's photos, with what the model saw in it. The PDF is of
20,000 towers, 1,000 of them damaged; the CSV file is of 45,000 findings in 50,000 photos.

    python benchmarks/big_reports.py
"""

import hashlib
import math
import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import sqlalchemy as sa

import linepatrol
from linepatrol.datasets.drawn.flight import draw_flight
from linepatrol.survey.store import schema
from linepatrol.survey.store.database import open_database, writing

COPIED = (schema.photos, schema.files, schema.outcomes, schema.spots, schema.sightings)
DRAWN = 1000
"""Up to so many damaged photos are written. The others are only rows."""


def build(source: Path, survey: Path, towers: int, photos: int, damaged: int) -> Path:
    """A reviewed survey whose photos are copies of `source`'s, one defect in each `damaged`."""
    with open_database(source) as engine, engine.begin() as db:
        runs = [row._asdict() for row in db.execute(schema.runs.select())]
        originals = defaultdict(lambda: defaultdict(list))
        for table in COPIED:
            key = table.c.id if table is schema.photos else table.c.photo_id
            for row in db.execute(table.select().where(key > 0)):
                originals[row._mapping[key]][table].append(row._asdict())
    flagged = [photo for photo in originals.values() if photo[schema.spots]]
    rows = {schema.runs: runs, schema.towers: list(map(_tower, range(1, towers + 1)))}
    rows |= {table: [] for table in COPIED}
    (survey / "photos").mkdir(parents=True)
    for n in range(1, photos + 1):
        original, has_defect = flagged[n % len(flagged)], n * damaged % photos < damaged
        path, digest = survey / f"photos/DJI_{n:05}.JPG", f"{n:064x}"
        if photos <= DRAWN or (has_defect and damaged <= DRAWN):
            path.write_bytes(original[schema.files][0]["path"].read_bytes() + b"%d" % n)
            digest = hashlib.sha256(path.read_bytes()).hexdigest()
        own = {"id": n, "digest": digest, "tower_id": (n - 1) % towers + 1, "pose": None}
        rows[schema.photos].append(original[schema.photos][0] | own | {"visit": n})
        rows[schema.files].append(
            original[schema.files][0] | {"id": n, "photo_id": n, "path": path}
        )
        rows[schema.outcomes].append(original[schema.outcomes][0] | {"photo_id": n})
        for row in (row for row in original[schema.sightings] if row["certain"] is not None):
            rows[schema.sightings].append(row | {"id": None, "photo_id": n, "string_id": None})
        if has_defect:
            own = dict.fromkeys(("id", "finding", "string", "photo_id"), n) | {"located_on": None}
            rows[schema.spots].append(original[schema.spots][0] | own | {"status": "confirmed"})
    with open_database(survey, create=True) as engine, writing(engine) as db:
        for table, values in rows.items():
            db.execute(sa.insert(table), values)
    return survey


def _tower(n: int) -> dict[str, object]:
    place = {"latitude": 44 + n / 600 + math.sin(n / 17) / 90, "longitude": -99 + n / 300}
    named = {"line": "North 230 kV", "name": f"{n:03}", "source": "list"}
    return {"id": n, "rank": n, "expected": 1, "extra": {"kind": "lattice"}} | named | place


def measure(survey: Path, output: Path) -> None:
    command = [Path(sys.executable).with_name("linepatrol"), "export", survey, "-o", output]
    process = subprocess.Popen(command, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert not status
    peak = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(
        f"{usage.ru_utime + usage.ru_stime:.1f} s of processor time, {peak:.0f} MB at most;"
        f" the file has {output.stat().st_size / 2**20:.0f} MB"
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch)
        draw_flight(home / "flight", photos=8, seed=3, size=(640, 480))
        source = linepatrol.inspect(home / "flight/photos", home / "source").folder
        measure(build(source, home / "many", 2500, 50_000, 45_000), home / "findings.csv")
        measure(build(source, home / "long", 20_000, 20_000, 1000), home / "report.pdf")


if __name__ == "__main__":
    main()
