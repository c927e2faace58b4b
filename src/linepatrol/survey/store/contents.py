"""Reading a whole survey."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from datetime import date
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from linepatrol.calibration.recall import CONFIDENCE
from linepatrol.core.boxes import Detections
from linepatrol.photos.files import Problem
from linepatrol.survey.record.observations import FAINT, as_detections
from linepatrol.survey.record.profile import Profile
from linepatrol.survey.record.statements import REJECTED
from linepatrol.survey.record.survey import Inspected, Survey, Unread, defect_labels
from linepatrol.survey.store import concluding, schema, unfinished
from linepatrol.survey.store.audit import read_audit
from linepatrol.survey.store.conclusions import read_findings, read_towers
from linepatrol.survey.store.database import Db
from linepatrol.survey.store.details import read_details
from linepatrol.survey.store.observations import homes, read_photos
from linepatrol.survey.store.opening import open_database, reading
from linepatrol.survey.store.schema import files, finding_states, looks, photo_states, photos, spots
from linepatrol.survey.store.searches import read_searches
from linepatrol.survey.store.settings import setting, standing_models, store_setting, stored_profile
from linepatrol.survey.store.sheets import AT_ONCE, StringView, sheets
from linepatrol.survey.store.thermal import read_thermal
from linepatrol.survey.store.towers import tower_rows

_REPLACED = "another file took its place before it could be inspected"


def read_survey(folder: Path, profile: Profile | None = None) -> Survey:
    """A `profile` stands in for the survey's own."""
    with reading(folder, scratch=bool(profile)) as db:
        if profile:
            use_profile(db, profile)
        return contents(db, folder)


def use_profile(db: Db, profile: Profile) -> None:
    store_setting(db, "profile", profile.model_dump())
    concluding.settle(db)


def contents(db: Db, folder: Path) -> Survey:
    troubled = files.c.problem.is_not(None) | files.c.replaced
    query = files.select().add_columns(schema.is_kept.label("is_kept")).where(troubled)
    entries = sorted(db.execute(query), key=lambda file: file.path)

    def unread(skipped: bool) -> list[Unread]:
        return [
            Unread(file.path, _REPLACED if file.replaced else file.reason, Problem(file.problem))
            for file in entries
            if file.problem and file.skipped == skipped and file.is_kept
        ]

    paths, towers, models = homes(db), read_towers(db), standing_models(db)
    read = Counter(db.scalars(sa.select(files.c.photo_id).where(files.c.problem.is_(None))))
    outcomes = [photo for photo in _photos(db, paths) if photo.id in read]
    is_own, is_rejected = ~finding_states.c.is_carried, finding_states.c.status == REJECTED
    by_id = {tower.id: tower for tower in towers}
    defects = read_findings(db, finding_states.c.is_listed, ~is_rejected, by_id=by_id, files=paths)
    out = sa.select(photo_states.c.id).where(photo_states.c.is_own, photo_states.c.is_removed)
    removed = [paths[photo][0] for photo in db.scalars(out)]
    choice = setting(db, "model", {})
    return Survey(
        folder,
        findings=[defect for defect in defects if not defect.is_carried],
        carried=sorted((d for d in defects if d.is_carried), key=lambda defect: defect.id),
        rejected=db.execute(sa.select(sa.func.count()).where(is_own, is_rejected)).scalar_one(),
        towers=towers,
        outcomes=sorted(outcomes, key=lambda photo: photo.path.parts),
        not_inspected=unread(skipped=False),
        skipped=unread(skipped=True),
        thermal=read_thermal(db),
        copies=sum(read[photo.id] - 1 for photo in outcomes),
        reused={file.path for file in entries if file.replaced},
        superseded=_superseded(db),
        models=models,
        profile=stored_profile(db),
        notice=setting(db, "notice", ""),
        audit=read_audit(db, defect_labels(models)),
        details=read_details(db),
        promise=(choice["recall"], choice.get("confidence") or CONFIDENCE)
        if choice.get("recall")
        else None,
        changed=_last_change(db),
        is_unfinished=bool(unfinished.read(db, folder)),
        removed=sorted({*removed, *(file.path for file in entries if not file.is_kept)}),
        searches=read_searches(db),
    )


def strings_in(folder: Path, ids: Collection[int]) -> dict[int, tuple[Detections, Detections]]:
    """By photo: the strings that the standing model reports, and those under its threshold."""
    with reading(folder) as db:
        seen = read_photos(db, ids)
    return {
        photo.id: (
            as_detections([box for box in photo.look.boxes if box.is_reported_string]),
            as_detections([box for box in photo.look.boxes if box.flaw == FAINT]),
        )
        for photo in seen
    }


def read_sheets(
    folder: Path, towers: Iterable[int]
) -> Iterator[tuple[list[int], list[StringView]]]:
    """For each structure, the ids of those of these `towers` that it is, and its strings.

    A whole line takes a while, so a reviewer's decision can be saved between two batches.
    """
    with open_database(folder, to_read=True) as engine:
        wanted, structures = set(towers), defaultdict(list)
        with engine.begin() as db:
            for row in (row for row in tower_rows(db, wanted) if row.id in wanted):
                structures[row.first].append(row.id)
        firsts = list(structures)
        for start in range(0, len(firsts), AT_ONCE):
            with engine.begin() as db:
                some = list(sheets(db, firsts[start : start + AT_ONCE]))
            yield from ((structures[first], strings) for first, strings in some)


def _photos(db: Db, paths: Mapping[int, tuple[Path, bool]]) -> Iterator[Inspected]:
    query = sa.select(
        *(photos.c.id, photos.c.digest, photo_states.c.tower_id, photos.c.visit, photos.c.taken),
        sa.func.coalesce(photos.c.zoom_id, photos.c.id),
        photo_states.c.doubt.is_not(None) | photo_states.c.tower_id.is_(None),
        *(looks.c.strings, photo_states.c.flaw, photo_states.c.fully_checked),
    )
    flown = query.select_from(schema.with_states.join(looks, schema.is_standing))
    rows: Iterable[Any] = db.execute(flown.where(schema.is_flown))
    return (Inspected(photo, paths[photo][0], *rest) for photo, *rest in rows)


def _superseded(db: Db) -> int:
    """Findings that only a model used earlier made. A drawing that was undone is none."""
    states = schema.spot_states
    hidden = sa.select(spots.c.key, photos.c.id).select_from(schema.with_states)
    hidden = hidden.join(states, states.c.photo_id == photos.c.id).join(
        spots, spots.c.id == states.c.id
    )
    rows = db.execute(
        hidden.where(states.c.finding.is_(None), ~states.c.is_reported, schema.is_flown)
    ).all()
    seen = read_photos(db, {row.id for row in rows})
    modelled = {box.spot for photo in seen for look in photo.looks.values() for box in look.boxes}
    return sum(row.key in modelled for row in rows)


def _last_change(db: Db) -> date:
    """Reports bear this date and not today's, so that the same survey gives the same file."""
    columns = (schema.runs.c.started, schema.statements.c.at, schema.searches.c.at)
    times = [time for column in columns if (time := db.scalar(sa.select(sa.func.max(column))))]
    return date.fromisoformat(max(times)[:10]) if times else date.today()
