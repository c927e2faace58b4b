"""What the page asks about a survey."""

from collections import defaultdict
from dataclasses import asdict
from datetime import date
from pathlib import Path
from typing import Annotated, Any

import sqlalchemy as sa
from fastapi import APIRouter, Depends, Query

from linepatrol.pages.tables import encodable
from linepatrol.survey.exports.statements import scope
from linepatrol.survey.results.audit import audit_queue, read_audit
from linepatrol.survey.results.contents import defect_labels, standing_models
from linepatrol.survey.results.findings import homes, read_findings
from linepatrol.survey.review.edits import known_labels
from linepatrol.survey.review.queues import FindingFilter, PhotoKind, finding_queue, photo_queue
from linepatrol.survey.store import schema
from linepatrol.survey.store.database import setting
from linepatrol.survey.store.profile import stored_profile
from linepatrol.survey.store.schema import box_of, decisions, files, is_shown, photos, spots, towers
from linepatrol.survey.store.spots import strings_in
from linepatrol.survey.store.thermal import read_thermal
from linepatrol.survey.towers.register import title
from linepatrol.survey.towers.states import NO_TOWER, bare_towers, read_towers
from linepatrol.web.workspace import Work

routes = APIRouter(prefix="/api")
Ids = Annotated[list[int], Query(alias="id", max_length=200)]
Json = dict[str, Any]
HISTORY = 6


@routes.get("/status")
def status(work: Work) -> Json:
    about = {"who": work.who, "tiles": work.tiles, "job": work.job and work.job.state}
    if not work.opened:
        return about | {
            "survey": None,
            "suggested": _text(Path(f"survey-{date.today()}").absolute()),
        }
    with work.engine.begin() as db:
        by_status = sa.select(spots.c.status, sa.func.count(spots.c.finding.distinct()))
        unread = sa.select(sa.func.count()).where(files.c.problem.is_not(None), ~files.c.skipped)
        return about | {
            "survey": _text(work.folder.name),
            "folder": _text(work.folder),
            "findings": dict(db.execute(by_status.where(is_shown).group_by(spots.c.status)).all()),
            "photos": db.scalar(sa.select(sa.func.count()).select_from(photos)),
            "not_inspected": db.scalar(unread),
            "labels": known_labels(db),
            "severities": stored_profile(db).severities,
            "notice": setting(db, "notice", ""),
            "scope": scope(standing_models(db)),
        }


@routes.get("/queue/findings")
def queue_of_findings(work: Work, only: Annotated[FindingFilter, Depends()]) -> list[int]:
    with work.engine.begin() as db:
        return finding_queue(db, only)


@routes.get("/queue/photos")
def queue_of_photos(work: Work, kind: PhotoKind, tower: int | None = None) -> list[int]:
    with work.engine.begin() as db:
        return photo_queue(db, kind, tower)


@routes.get("/findings")
def findings(work: Work, ids: Ids) -> list[Json]:
    with work.engine.begin() as db:
        own = db.execute(spots.select().where(spots.c.finding.in_(ids))).all()
        notes, seen_in = {row.finding: row.note for row in own}, {row.photo_id for row in own}
        at = towers.c.id.in_(sa.select(photos.c.tower_id).where(photos.c.id.in_(seen_in)))
        some = read_findings(db, bare_towers(db, at), homes(db, seen_in), ids)
        shown = _photos(db, seen_in)
        keys = ("id", "label", "score", "status", "circuit", "phase", "position", "severity")
        discs = {row.finding: row.disc for row in own}
        return [
            {key: getattr(one, key) for key in keys}
            | {
                "note": notes[one.id],
                "disc": discs[one.id],
                "seen": one.seen,
                "whereabouts": one.whereabouts,
                "tower": one.tower.title,
                "sightings": [
                    {"spot": s.spot, "box": s.box, "score": s.score, "photo": shown[s.photo_id]}
                    for s in one.sightings
                ],
                "history": _history(db, one.sightings[0].photo_id, one.sightings[0].spot),
            }
            for one in some
        ]


@routes.get("/photos")
def some_photos(work: Work, ids: Ids) -> list[Json]:
    with work.engine.begin() as db:
        return [
            one
            | {"strings": strings_in(db, key).boxes.tolist(), "history": _history(db, key, None)}
            for key, one in _photos(db, set(ids)).items()
        ]


@routes.get("/towers")
def every_tower(work: Work) -> list[Json]:
    derived = ("title", "state", "coverage", "remarks", "position_of", "needs_flying")
    counts = ("judged", "doubtful", "strings")
    with work.engine.begin() as db:
        return [
            vars(one)
            | {key: getattr(one, key) for key in (*derived, *counts)}
            | {"id": one.id or 0, "covered": None, "signed_by": one.covered.signed_by}
            for one in read_towers(db)
        ]


@routes.get("/towers/names")
def tower_names(work: Work) -> list[tuple[int, str]]:
    with work.engine.begin() as db:
        return [(key or 0, one.title) for key, one in bare_towers(db).items()]


@routes.get("/towers/{tower}/visits")
def visits(work: Work, tower: int) -> list[Json]:
    groups = defaultdict(list)
    with work.engine.begin() as db:
        there = photos.select().where(photos.c.tower_id == (tower or None))
        for row in db.execute(there.order_by(photos.c.taken, photos.c.id)):
            groups[row.visit].append(row)
        paths = homes(db, [some[0].id for some in groups.values()])
    return [
        {
            "photos": [row.id for row in some],
            "first": _short(paths[some[0].id].path),
            "taken": some[0].taken,
            "doubt": next((row.doubt for row in some if row.doubt), None),
            "cameras": [(r.latitude, r.longitude, r.yaw) for r in some if r.latitude is not None],
        }
        for some in groups.values()
    ]


@routes.get("/audit")
def audit(work: Work) -> Json:
    with work.engine.begin() as db:
        result = read_audit(db, labels := defect_labels(standing_models(db)))
        waiting = {"next": db.scalar(audit_queue(labels).where(~photos.c.checked).limit(1))}
    return waiting | (asdict(result) | {"text": str(result)} if result else {"sample": 0})


@routes.get("/not-inspected")
def not_inspected(work: Work) -> list[tuple[str, str]]:
    unread = files.select().where(files.c.problem.is_not(None), ~files.c.skipped)
    with work.engine.begin() as db:
        return [(_text(row.path), row.reason) for row in db.execute(unread.limit(200))]


def _photos(db: sa.Connection, ids: set[int]) -> dict[int, Json]:
    marks, paths = defaultdict(list), homes(db, ids)
    for row in db.execute(spots.select().where(spots.c.photo_id.in_(ids), is_shown)):
        mark = {key: getattr(row, key) for key in ("finding", "label", "status")}
        marks[row.photo_id].append(mark | {"spot": row.id, "box": box_of(row)})
    # A wide frame's capture is its zoom twin's.
    captures = sa.select(photos.c.zoom_id).where(photos.c.id.in_(ids)).correlate(None)
    frames = read_thermal(db, files.c.twin_id.in_(ids) | files.c.twin_id.in_(captures))
    thermal = {frame.twin: frame.id for frame in frames}
    query = sa.select(photos, schema.flaw.label("why"), towers.c.line, towers.c.name)
    query = query.select_from(schema.with_outcomes.outerjoin(towers)).where(photos.c.id.in_(ids))
    return {
        row.id: {
            key: getattr(row, key) for key in ("id", "width", "height", "checked", "doubt", "taken")
        }
        | {"name": _short(paths[row.id].path), "path": _text(paths[row.id].path), "flaw": row.why}
        | {"tower": title(row.line, row.name) if row.name else NO_TOWER, "marks": marks[row.id]}
        | {"thermal": thermal.get(row.id) or thermal.get(row.zoom_id)}
        for row in db.execute(query)
    }


def _history(db: sa.Connection, photo: int, spot: int | None) -> list[Json]:
    lines = (
        decisions.select().filter_by(photo_id=photo, spot_id=spot).order_by(decisions.c.id.desc())
    )
    return [
        {"at": r.at, "who": r.who, "action": r.action} for r in db.execute(lines.limit(HISTORY))
    ]


def _short(path: Path) -> str:
    return _text(f"{path.parent.name}/{path.name}")


def _text(name: object) -> str:
    return encodable(str(name))
