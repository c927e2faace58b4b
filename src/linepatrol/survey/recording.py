"""Writing an inspection into the survey: a transaction a photo."""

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

SAME_FINDING = 0.3
"""The IoU at which another model's box keeps a finding's number."""


@dataclass(frozen=True)
class Seen:
    """A file that was read. `found` is None if this run has already inspected its photo."""

    path: Path
    digest: str
    size: Size
    position: Position | None
    found: Detections | None


class Recorder:
    """One model's run. Inspecting again with the same model goes on with the same run."""

    def __init__(self, engine: sa.Engine, model: Model) -> None:
        self.engine, self.model = engine, model
        card = model.card.model_dump(mode="json", include={"name", "classes", "limits"})
        now = datetime.now(UTC).isoformat(timespec="seconds")
        with engine.begin() as db:
            new = insert(runs).values(model=model.digest, card=card, started=now)
            db.execute(new.on_conflict_do_nothing())
            mine = sa.select(runs.c.id).where(runs.c.model == model.digest)
            self.run: int = db.execute(mine).scalar_one()
            inspected = (
                sa.select(photos.c.digest).join(outcomes).where(outcomes.c.run_id == self.run)
            )
            self.digests = set(db.scalars(inspected))

    def record(self, result: Seen | Found) -> None:
        with self.engine.begin() as db:
            values: dict[str, object]
            if isinstance(result, Found):
                values = {"problem": result.problem, "skipped": result.skipped}
            else:
                values = {"problem": None, "photo_id": self._photo(db, result)}
            db.execute(files.update().where(files.c.path == result.path, ~files.c.replaced), values)
        if isinstance(result, Seen):
            self.digests.add(result.digest)

    def _photo(self, db: sa.Connection, seen: Seen) -> int:
        (width, height), (latitude, longitude) = seen.size, seen.position or (None, None)
        current = {"run_id": self.run}
        upsert = insert(photos).values(
            digest=seen.digest,
            width=width,
            height=height,
            latitude=latitude,
            longitude=longitude,
            **current,
        )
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
