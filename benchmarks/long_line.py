"""Growing a small survey into a long line's, by copying what the model saw in its photos."""

import hashlib
import math
from pathlib import Path

import sqlalchemy as sa

from linepatrol.survey.record.observations import Spot, spot_key
from linepatrol.survey.record.statements import Evidence, Kind, Statement
from linepatrol.survey.store import concluding, observations, schema
from linepatrol.survey.store.database import next_number, writing
from linepatrol.survey.store.opening import open_database
from linepatrol.survey.store.saying import say

WRITTEN = 1000
"""Up to so many damaged photos are files. The others are only rows."""


def grow(survey: Path, towers: int, photos: int, damaged: int, confirmed: bool = False) -> None:
    """To so many towers and photos. Of the new photos, so many have one unlikely defect."""
    with open_database(survey) as engine, writing(engine) as db:
        rows = {row.id: row._asdict() for row in db.execute(schema.photos.select())}
        flagged = [photo for photo in observations.read_photos(db, rows) if photo.spots]
        paths, first = observations.homes(db), next_number(db, schema.towers.c.id)
        db.execute(schema.towers.insert(), [_tower(n) for n in range(first, towers + 1)])
        ids, made, files, spots = range(len(rows) + 1, photos + 1), [], [], []
        (survey / "copies").mkdir()
        for n in ids:
            original, has_defect = flagged[n % len(flagged)], n * damaged % len(ids) < damaged
            path, digest = survey / f"copies/DJI_{n:05}.JPG", hashlib.sha256(b"%d" % n).hexdigest()
            if has_defect and damaged <= WRITTEN:
                path.write_bytes(paths[original.id][0].read_bytes() + b"%d" % n)
                digest = hashlib.sha256(path.read_bytes()).hexdigest()
            own = {"id": n, "digest": digest, "tower_id": n % towers + 1, "visit": n % towers + 1}
            made.append(rows[original.id] | own | {"batch": None, "doubt": None})
            files.append({"path": path, "photo_id": n})
            boxes = [box for box in original.look.boxes if box.is_string]
            if has_defect:
                box = next(box for box in original.look.boxes if box.spot)
                key = spot_key(digest, box.label, box.box)
                boxes.append(box._replace(spot=key, score=0.01 + n % 400 / 10_000))
                spots.append(Spot(0, key, digest, box.label, box.box, original.spots[0].observed))
            observations.add_look(db, digest, original.run, original.look._replace(boxes=boxes))
        db.execute(sa.insert(schema.photos), made)
        db.execute(sa.insert(schema.files), files)
        observations.add_spots(db, spots)
        concluding.settle(db)
        evidence = (Evidence(*spot[1:5]) for spot in spots if confirmed)
        say(
            db, "reviewer", [Statement(Kind.DECIDE, {"status": "confirmed"}, [e]) for e in evidence]
        )
    (survey / "report.html").unlink()


def _tower(n: int) -> dict[str, object]:
    place = {"latitude": 44 + n / 600 + math.sin(n / 17) / 90, "longitude": -99 + n / 300}
    named = {"line": "North 230 kV", "name": f"{n:03}", "source": "list"}
    return {"id": n, "rank": n, "expected": 1, "extra": {"kind": "lattice"}} | named | place
