"""Writing an inspection into the survey: a transaction a photo."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import sqlalchemy as sa
from sqlalchemy.dialects.sqlite import insert

from linepatrol.boxes import Detections, Size, iou
from linepatrol.photos.files import Found
from linepatrol.photos.position import Position
from linepatrol.runtime.model import Model
from linepatrol.survey.schema import files, findings, outcomes, photos, runs, sightings

NOT_REACHED = "the inspection has not reached it; run inspect again"
SAME_FINDING = 0.3
"""The IoU at which another model's box keeps a finding's number."""


@dataclass(frozen=True)
class Seen:
    """A file that was read. `found` is None if this run has already inspected its photo."""

    path: Path
    stamp: str | None
    digest: str
    size: Size
    position: Position | None
    found: Detections | None


def stamp(path: Path) -> str | None:
    """Changes whenever the file does."""
    try:
        status = path.stat()
    except OSError:
        return None
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


class Recorder:
    """One model's run. Inspecting again with the same model goes on with the same run."""

    def __init__(self, engine: sa.Engine, model: Model) -> None:
        self.engine, self.model = engine, model
        card = model.card.model_dump(mode="json", include={"name", "classes", "limits"})
        now = datetime.now(UTC).isoformat(timespec="seconds")
        with engine.begin() as db:
            new = insert(runs).values(model=model.digest, card=card, started=now)
            db.execute(new.on_conflict_do_nothing())
            self.run = db.scalar(sa.select(runs.c.id).where(runs.c.model == model.digest))
            inspected = (
                sa.select(photos.c.digest).join(outcomes).where(outcomes.c.run_id == self.run)
            )
            self.digests = set(db.scalars(inspected))

    def register(self, listed: Sequence[Found], folders: Sequence[Path]) -> list[Path]:
        """The files still to inspect, which count as not inspected until they are.

        A bad file that has since been deleted from one of `folders` is forgotten.
        """
        with self.engine.begin() as db:
            mine = (
                sa.select(files.c.path, files.c.stamp)
                .join(photos)
                .where(photos.c.run_id == self.run)
            )
            done = {row.path: row.stamp for row in db.execute(mine)}
            todo = [f for f in listed if f.path not in done or done[f.path] != stamp(f.path)]
            paths = {item.path for item in listed}
            for path in db.scalars(
                sa.select(files.c.path).where(files.c.problem != NOT_REACHED)
            ).all():
                listed_again = any(map(path.is_relative_to, folders)) and path.parent.is_dir()
                if listed_again and path not in paths:
                    db.execute(files.delete().where(files.c.path == path))
            if todo:
                rows = [_unread(item) for item in todo]
                db.execute(files.insert().prefix_with("OR REPLACE"), rows)
        return [item.path for item in todo if not item.problem]

    def record(self, result: Seen | Found) -> None:
        with self.engine.begin() as db:
            if isinstance(result, Found):
                values = _unread(result)
            else:
                values = {
                    "photo_id": self._photo(db, result),
                    "stamp": result.stamp,
                    "problem": None,
                }
            db.execute(files.update().where(files.c.path == result.path).values(values))
        if isinstance(result, Seen):
            self.digests.add(result.digest)

    def _photo(self, db: sa.Connection, seen: Seen) -> int:
        known = db.execute(photos.select().where(photos.c.digest == seen.digest)).first()
        path = seen.path
        if known:
            still = sa.select(files.c.stamp).where(
                files.c.path == known.path, files.c.photo_id == known.id
            )
            if (was := db.scalar(still)) and was == stamp(known.path):
                path = known.path  # this file is a copy, not the photo's new home
            elif known.path != path:
                db.execute(
                    files.delete().where(files.c.path == known.path, files.c.photo_id == known.id)
                )
        latitude, longitude = seen.position or (None, None)
        current = {"path": path, "run_id": self.run}
        facts = {
            "width": seen.size[0],
            "height": seen.size[1],
            "latitude": latitude,
            "longitude": longitude,
        }
        upsert = insert(photos).values(digest=seen.digest, **facts, **current)
        photo: int = db.execute(
            upsert.on_conflict_do_update(["digest"], set_=current).returning(photos.c.id)
        ).scalar_one()
        if seen.found is not None and seen.digest not in self.digests:
            self._outcome(db, photo, seen.found)
        return photo

    def _outcome(self, db: sa.Connection, photo: int, found: Detections) -> None:
        classes, thresholds = self.model.classes, self.model.card.thresholds
        strings = len(found.only(classes.parents).above(thresholds)) if classes.parents else None
        db.execute(outcomes.insert().values(photo_id=photo, run_id=self.run, strings=strings))
        earlier = db.execute(
            sightings.select().where(
                sightings.c.photo_id == photo, sightings.c.finding_id.is_not(None)
            )
        ).all()
        for box, score, label in found.ranked():
            finding = None
            if label in classes.defects and score >= thresholds[label]:
                alike = [row for row in earlier if row.label == label]
                boxes = np.array([[row.x1, row.y1, row.x2, row.y2] for row in alike]).reshape(-1, 4)
                overlap = iou(np.array([box]), boxes)[0]
                if (overlap >= SAME_FINDING).any():
                    finding = alike[overlap.argmax()].finding_id
                    earlier = [row for row in earlier if row.finding_id != finding]
                else:
                    finding = db.scalar(findings.insert().returning(findings.c.id))
            edges = dict(zip(("x1", "y1", "x2", "y2"), box, strict=True))
            db.execute(
                sightings.insert().values(
                    photo_id=photo,
                    run_id=self.run,
                    label=label,
                    score=score,
                    finding_id=finding,
                    **edges,
                )
            )


def _unread(item: Found) -> dict[str, object]:
    return {"path": item.path, "problem": item.problem or NOT_REACHED, "skipped": item.skipped}
