"""Writing an inspection into the survey: a transaction a photo."""

from datetime import UTC, datetime

import numpy as np
import sqlalchemy as sa
from sqlalchemy.dialects.sqlite import insert

from linepatrol.core.boxes import Detections
from linepatrol.model.loading import Model
from linepatrol.photos.files import PhotoFile
from linepatrol.survey.pipeline.looking import Seen
from linepatrol.survey.pipeline.quality import FAINT, certain
from linepatrol.survey.store.database import writing
from linepatrol.survey.store.ledger import problem_columns
from linepatrol.survey.store.schema import files, outcomes, photos, runs, sightings
from linepatrol.survey.store.spots import as_rows, follow_run, spots_for


class Recorder:
    """One model's run. Inspecting again with the same model goes on with the same run."""

    def __init__(self, engine: sa.Engine, model: Model) -> None:
        self.engine, self.model = engine, model
        card = model.card.model_dump(mode="json", include={"name", "classes"})
        card |= {"limits": model.card.all_limits, "places": model.places}
        now = datetime.now(UTC).isoformat(timespec="seconds")
        with writing(engine) as db:
            new = insert(runs).values(model=model.digest, card=card, started=now)
            kept = new.on_conflict_do_update(["model"], set_={"card": card})
            self.run: int = db.execute(kept.returning(runs.c.id)).scalar_one()
            done = sa.select(photos.c.digest).join(outcomes)
            self.digests = set(
                db.scalars(done.where(outcomes.c.run_id == self.run, photos.c.tagged))
            )

    def record(self, result: Seen | PhotoFile) -> None:
        with writing(self.engine) as db:
            values: dict[str, object]
            if isinstance(result, PhotoFile):
                values = problem_columns(result)
            else:
                values = problem_columns(PhotoFile(result.path)) | {
                    "photo_id": self._photo(db, result)
                }
            db.execute(files.update().where(files.c.path == result.path, ~files.c.replaced), values)
        if isinstance(result, Seen):
            self.digests.add(result.digest)

    def _photo(self, db: sa.Connection, seen: Seen) -> int:
        tags, nowhere = seen.tags, (None, None)
        names = ("width", "height", "latitude", "longitude", "target_latitude", "target_longitude")
        numbers = (*seen.size, *(tags.position or nowhere), *(tags.target or nowhere))
        values: dict[str, object] = dict(zip(names, numbers, strict=True))
        values |= {"taken": tags.taken, "yaw": tags.yaw, "pitch": tags.pitch, "tagged": True}
        values |= {"run_id": self.run, "matched_with": None}
        # Other runs that an earlier format stored judged no string, so they must look again too.
        older = sa.select(photos.c.id).where(photos.c.digest == seen.digest, ~photos.c.tagged)
        db.execute(outcomes.delete().where(outcomes.c.photo_id.in_(older)))
        upsert = insert(photos).values(digest=seen.digest, **values)
        photo: int = db.execute(
            upsert.on_conflict_do_update(["digest"], set_=values).returning(photos.c.id)
        ).scalar_one()
        if seen.detections is not None and seen.digest not in self.digests:
            self._outcome(db, photo, seen.detections, seen)
        follow_run(db, photo, self.run)
        return photo

    def _outcome(self, db: sa.Connection, photo: int, detections: Detections, seen: Seen) -> None:
        """It replaces what an earlier format stored of this run's look."""
        classes, thresholds = self.model.classes, self.model.card.thresholds
        is_reported = detections.scores >= [
            thresholds[label] for label in detections.labels.tolist()
        ]
        of_strings, of_defects = (
            np.flatnonzero(is_reported & detections.among(names)).tolist()
            for names in (classes.parents, classes.defects)
        )
        strings, key = detections[of_strings], {"photo_id": photo, "run_id": self.run}
        chosen = spots_for(db, photo, detections[of_defects], strings) if of_defects else []
        db.execute(sightings.delete().filter_by(**key))
        count = len(strings) if classes.parents else None
        db.execute(outcomes.insert(), key | {"strings": count, "flaw": seen.flaw})
        rows = [row | dict.fromkeys(("spot_id", "flaw", "certain")) for row in as_rows(detections)]
        for i, spot in zip(of_defects, chosen, strict=True):
            rows[i]["spot_id"] = spot
        # The model did not search these for defects, but they help to locate the others.
        for i in np.flatnonzero(~is_reported & detections.among(classes.parents)).tolist():
            rows[i] |= {"flaw": FAINT, "certain": False}
        for i, flaw, is_certain in zip(of_strings, seen.flaws, certain(strings), strict=True):
            rows[i] |= {"flaw": flaw, "certain": is_certain}
        if rows:
            db.execute(sightings.insert().values(key), rows)
