"""Writing an inspection into the survey: a transaction a photo."""

import numpy as np

from linepatrol.core.boxes import Detections
from linepatrol.model.loading import Model
from linepatrol.photos.files import PhotoFile
from linepatrol.survey.pipeline.looking import Seen
from linepatrol.survey.pipeline.quality import judged
from linepatrol.survey.record.observations import FAINT, Look, Spot, as_boxes, spots_for
from linepatrol.survey.store import concluding, observations
from linepatrol.survey.store.database import Db, Engine, writing
from linepatrol.survey.store.ledger import enter_outcome


class Recorder:
    """One model's run. Inspecting again with the same model goes on with the same run."""

    def __init__(self, engine: Engine, model: Model) -> None:
        self.engine, self.model, self.run = engine, model, model.digest
        card = model.card.model_dump(mode="json", include={"name", "classes"})
        card |= {"limits": model.card.all_limits, "places": model.places}
        with writing(engine) as db:
            self.started, self.digests = observations.add_run(db, self.run, card)
            concluding.settle(db)

    def record(self, result: Seen | PhotoFile) -> None:
        with writing(self.engine) as db:
            if isinstance(result, PhotoFile):
                enter_outcome(db, result)
                return
            photo = observations.add_photo(db, result.digest, result.size, result.tags, self.run)
            if result.detections is not None and result.digest not in self.digests:
                self._add_look(db, result.detections, result)
            enter_outcome(db, PhotoFile(result.path), photo)
            concluding.refresh(db, [photo])
        self.digests.add(result.digest)

    def _add_look(self, db: Db, detections: Detections, seen: Seen) -> None:
        classes, thresholds = self.model.classes, self.model.card.thresholds
        is_reported = detections.scores >= [
            thresholds[label] for label in detections.labels.tolist()
        ]
        of_strings, of_defects = (
            np.flatnonzero(is_reported & detections.among(names)).tolist()
            for names in (classes.parents, classes.defects)
        )
        boxes = as_boxes(detections)
        # The model did not search these for defects, but they help to locate the others.
        for i in np.flatnonzero(~is_reported & detections.among(classes.parents)).tolist():
            boxes[i] = boxes[i]._replace(flaw=FAINT, certain=False)
        strings = judged(detections[of_strings], seen.flaws, seen.size, self.model)
        for i, string in zip(of_strings, strings, strict=True):
            boxes[i] = string
        if of_defects:
            known = observations.spots_in(db, [seen.digest])
            keys, spots = spots_for(seen.digest, detections[of_defects], known), []
            for i, key in zip(of_defects, keys, strict=True):
                boxes[i] = boxes[i]._replace(spot=key)
                spots.append(Spot(0, key, seen.digest, boxes[i].label, boxes[i].box, self.started))
            observations.add_spots(db, spots)
        count = len(of_strings) if classes.parents else None
        observations.add_look(db, seen.digest, self.run, Look(count, seen.flaw, boxes))
