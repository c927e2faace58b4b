"""How far a survey has come, and what became of each file that it was given."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

import sqlalchemy as sa

from linepatrol.photos.files import Problem
from linepatrol.survey.record.audit import Audit
from linepatrol.survey.record.coverage import NO_STRING
from linepatrol.survey.record.statements import CONFIRMED, REJECTED, UNREVIEWED
from linepatrol.survey.record.survey import defect_labels, scope
from linepatrol.survey.store import drops, schema, unfinished
from linepatrol.survey.store.audit import audit_queue, is_spoilt, read_audit
from linepatrol.survey.store.database import Db
from linepatrol.survey.store.saying import last_step
from linepatrol.survey.store.schema import files, finding_states, other_files, photo_states, towers
from linepatrol.survey.store.settings import known_labels, setting, standing_models, stored_profile
from linepatrol.survey.towers.register import LIST


@dataclass(frozen=True)
class EntryView:
    """A defect that a finding can be, as the catalogue has it."""

    label: str
    component: str
    fault: str
    code: str
    title: str


@dataclass(frozen=True)
class Overview:
    """Counts of findings and photos, and the words that the survey's profile offers.

    `severities` gives each code its action, gravest first. `last_step` grows with each decision.
    It `has_earlier` photos if something was carried over. `entries` are those of its `labels`, and
    `of_strings` is the component that strings are.
    """

    name: str
    folder: Path
    unreviewed: int
    confirmed: int
    rejected: int
    inspected: int
    not_inspected: int
    can_resume: bool
    has_tower_list: bool
    has_earlier: bool
    labels: list[str]
    entries: list[EntryView]
    of_strings: str
    severities: list[tuple[str, str]]
    notice: str
    scope: list[str]
    last_step: int


@dataclass(frozen=True)
class AuditProgress:
    """`next` is the photo to search now. There is no `result` until the first is checked."""

    next: int | None
    result: Audit | None


class Outcome(StrEnum):
    """What became of a file. Those that need attention come first."""

    NOT_COPIED = "not copied"
    WAITING = "waiting"
    UNREADABLE = "unreadable"
    TOO_POOR = "too poor"
    NO_STRING = "no string"
    FINDINGS = "findings"
    NOTHING_SEEN = "nothing seen"
    COPY = "copy"
    THERMAL = "thermal"
    SKIPPED = "skipped"
    REMOVED = "taken out"
    NOT_A_PHOTO = "not a photo"


@dataclass(frozen=True)
class FileOutcome:
    """`reason` says more, where there is more to say. `photo` is its id, if it was inspected."""

    path: Path
    outcome: Outcome
    reason: str | None
    photo: int | None


def read_overview(db: Db, folder: Path) -> Overview:
    by_status = sa.select(finding_states.c.status, sa.func.count()).group_by(
        finding_states.c.status
    )
    findings = dict(db.execute(by_status.where(~finding_states.c.is_carried)).all())
    is_read = photo_states.c.id.in_(sa.select(files.c.photo_id).where(files.c.problem.is_(None)))
    read = sa.select(sa.func.count()).where(schema.is_flown, is_read)
    unread = sa.select(sa.func.count()).where(schema.is_unread)
    profile, labels = stored_profile(db), known_labels(db)
    entries = zip(labels, map(profile.entry, labels), strict=True)
    return Overview(
        folder.name,
        folder,
        unreviewed=findings.get(UNREVIEWED, 0),
        confirmed=findings.get(CONFIRMED, 0),
        rejected=findings.get(REJECTED, 0),
        inspected=db.execute(read).scalar_one(),
        not_inspected=db.execute(unread).scalar_one(),
        can_resume=bool(to_resume(db, folder)),
        has_tower_list=bool(db.scalar(sa.select(sa.exists().where(towers.c.source == LIST)))),
        has_earlier=bool(db.scalar(sa.select(sa.exists().where(~photo_states.c.is_own)))),
        labels=labels,
        entries=[EntryView(own, e.component, e.fault, e.code, e.title) for own, e in entries],
        of_strings=profile.of_strings,
        severities=[(level.code, level.action) for level in profile.severities],
        notice=setting(db, "notice", ""),
        scope=scope(standing_models(db)),
        last_step=last_step(db),
    )


def to_resume(db: Db, folder: Path) -> dict[Path, bool]:
    """What is left to inspect, and for each whether its folders name the towers."""
    return dict.fromkeys(drops.waiting_folders(db, folder), False) | unfinished.read(db, folder)


def audit_progress(db: Db) -> AuditProgress:
    labels = defect_labels(standing_models(db))
    waiting = db.scalar(audit_queue(labels).where(~photo_states.c.checked).limit(1))
    return AuditProgress(waiting, read_audit(db, labels))


def count_outcomes(db: Db) -> dict[Outcome, int]:
    """Only those that any file has."""
    every = _outcomes()
    rows = db.execute(sa.select(every.c.outcome, sa.func.count()).group_by(every.c.outcome))
    counts = dict(rows.all())
    return {outcome: counts[outcome] for outcome in Outcome if outcome in counts}


def file_outcomes(db: Db, only: Outcome | None, start: int, count: int | None) -> list[FileOutcome]:
    every = _outcomes()
    rank = sa.case({outcome.value: i for i, outcome in enumerate(Outcome)}, value=every.c.outcome)
    query = sa.select(every).where(every.c.outcome == only if only else sa.true())
    rows = db.execute(query.order_by(rank, every.c.path).offset(start).limit(count))
    return [FileOutcome(row.path, Outcome(row.outcome), row.reason, row.photo) for row in rows]


def _outcomes() -> sa.Subquery:
    twin, waits = files.alias(), files.c.problem == Problem.WAITING
    is_copy = sa.exists().where(
        twin.c.photo_id == files.c.photo_id, twin.c.id < files.c.id, twin.c.problem.is_(None)
    )
    outcome = sa.case(
        (photo_states.c.is_removed | ~schema.is_kept, Outcome.REMOVED.value),
        (waits & files.c.stamp.is_(None), Outcome.NOT_COPIED.value),
        (waits & ~files.c.replaced, Outcome.WAITING.value),
        (files.c.problem == Problem.THERMAL, Outcome.THERMAL.value),
        (files.c.skipped, Outcome.SKIPPED.value),
        (files.c.problem.is_not(None), Outcome.UNREADABLE.value),
        (is_copy.correlate(files), Outcome.COPY.value),
        (photo_states.c.has_finding, Outcome.FINDINGS.value),
        (is_spoilt, Outcome.TOO_POOR.value),
        (photo_states.c.flaw == NO_STRING, Outcome.NO_STRING.value),
        else_=Outcome.NOTHING_SEEN.value,
    )
    reason = sa.func.coalesce(files.c.reason, sa.func.nullif(photo_states.c.flaw, NO_STRING))
    pictures = sa.select(
        files.c.path,
        outcome.label("outcome"),
        reason.label("reason"),
        files.c.photo_id.label("photo"),
    ).select_from(files.outerjoin(photo_states, files.c.photo_id == photo_states.c.id))
    others = sa.select(
        other_files.c.path, sa.literal(Outcome.NOT_A_PHOTO.value), sa.null(), sa.null()
    )
    return sa.union_all(pictures, others).subquery()
