"""The survey's tables. A change here needs a migration in `migrations/versions`."""

import os
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from linepatrol.boxes import Box


class FilePath(sa.TypeDecorator[Path]):
    """A path as the file system's bytes, since not every name is valid text."""

    impl = sa.LargeBinary
    cache_ok = True

    def process_bind_param(self, value: Path | None, dialect: sa.Dialect) -> bytes | None:
        return None if value is None else os.fsencode(value)

    def process_result_value(self, value: bytes | None, dialect: sa.Dialect) -> Path | None:
        return None if value is None else Path(os.fsdecode(value))


metadata = sa.MetaData()
EDGES = ("x1", "y1", "x2", "y2")
UNREVIEWED, CONFIRMED, REJECTED = "unreviewed", "confirmed", "rejected"

settings = sa.Table(
    "settings",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("value", sa.JSON, nullable=False),
)

towers = sa.Table(
    "towers",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("line", sa.Text, nullable=False),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("source", sa.Text, nullable=False),  # list, former (list), folder, cluster, person
    sa.Column("rank", sa.Integer, nullable=False),  # its place in reports
    sa.Column("latitude", sa.Float),  # unless it is from a list, the mean of the cameras'
    sa.Column("longitude", sa.Float),
    sa.Column("expected", sa.Integer),  # strings
    sa.Column("extra", sa.JSON, nullable=False),  # the list's other columns
    sa.Column("unread", sa.Integer, nullable=False),  # uninspected files among its photos
    sa.UniqueConstraint("line", "name"),
)

runs = sa.Table(
    "runs",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("model", sa.Text, nullable=False, unique=True),  # Model.digest
    sa.Column("card", sa.JSON, nullable=False),  # the model's name, classes and limits
    sa.Column("started", sa.Text, nullable=False),
)

photos = sa.Table(
    "photos",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("digest", sa.Text, nullable=False, unique=True),
    sa.Column("width", sa.Integer, nullable=False),
    sa.Column("height", sa.Integer, nullable=False),
    sa.Column("latitude", sa.Float),
    sa.Column("longitude", sa.Float),
    sa.Column("run_id", sa.ForeignKey("runs.id"), nullable=False),  # whose outcome stands
    sa.Column("tagged", sa.Boolean, nullable=False),  # format 1 read only the position
    sa.Column("taken", sa.DateTime),
    sa.Column("yaw", sa.Float),
    sa.Column("pitch", sa.Float),
    sa.Column("target_latitude", sa.Float),
    sa.Column("target_longitude", sa.Float),
    sa.Column("tower_id", sa.ForeignKey("towers.id"), index=True),
    sa.Column("placed_by", sa.Text),  # folder or person; else its position decides
    sa.Column("visit", sa.Integer),  # the lowest id among the visit's photos
    sa.Column("doubt", sa.Text),  # why the tower may be wrong
    sa.Column("repeats", sa.Integer),  # strings that earlier photos show; null until matched
    sa.Column("checked", sa.Boolean, nullable=False),  # a person has searched all of it
    sa.Column("judgeable", sa.Boolean),  # a person's word on whether it is good enough
    sa.Column("zoom_id", sa.ForeignKey("photos.id")),  # of a wide frame: its twin, if that is good
)

files = sa.Table(
    "files",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("path", FilePath, nullable=False, index=True),
    sa.Column("stamp", sa.Text),  # size and times
    sa.Column("head", sa.Text),  # a hash of its first bytes
    sa.Column("photo_id", sa.ForeignKey("photos.id"), index=True),
    sa.Column("problem", sa.Text),  # why it is not inspected
    sa.Column("skipped", sa.Boolean, nullable=False),
    sa.Column("replaced", sa.Boolean, nullable=False),  # another file has taken its path
)

outcomes = sa.Table(
    "outcomes",
    metadata,
    sa.Column("photo_id", sa.ForeignKey("photos.id"), primary_key=True),
    sa.Column("run_id", sa.ForeignKey("runs.id"), primary_key=True),
    sa.Column("strings", sa.Integer),  # null if the model has no class for strings
    sa.Column("flaw", sa.Text),  # dark, distant or blurred
)

# A spot is a place in one photo that stays the same from model to model. Once a person has decided
# on it, no model changes its label or box.
spots = sa.Table(
    "spots",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("photo_id", sa.ForeignKey("photos.id"), nullable=False, index=True),
    sa.Column("finding", sa.Integer, nullable=False, index=True),  # the id of one of its spots
    sa.Column("string", sa.Integer, nullable=False, index=True),  # shared by a work order's spots
    sa.Column("label", sa.Text, nullable=False),
    sa.Column("score", sa.Float),
    *(sa.Column(edge, sa.Float, nullable=False) for edge in EDGES),
    sa.Column("standing", sa.Boolean, nullable=False),  # the photo's standing run reports it
    sa.Column("drawn", sa.Boolean, nullable=False),
    *(
        sa.Column(name, sa.Text, nullable=False)
        for name in ("status", "severity", "note", "circuit", "phase", "position")
    ),
    sa.Column("decided_by", sa.Text),
    sa.Column("decided_at", sa.Text),
)

sightings = sa.Table(
    "sightings",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("photo_id", sa.ForeignKey("photos.id"), nullable=False, index=True),
    sa.Column("run_id", sa.ForeignKey("runs.id"), nullable=False),
    sa.Column("label", sa.Text, nullable=False),
    sa.Column("score", sa.Float, nullable=False),
    *(sa.Column(edge, sa.Float, nullable=False) for edge in EDGES),
    sa.Column("spot_id", sa.ForeignKey("spots.id")),
)

# Rows are only ever added. Those of one step were decided together, and are undone together.
decisions = sa.Table(
    "decisions",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("step", sa.Integer, nullable=False, index=True),
    *(sa.Column(name, sa.Text, nullable=False) for name in ("at", "who", "action")),
    sa.Column("photo_id", sa.ForeignKey("photos.id"), nullable=False, index=True),
    sa.Column("spot_id", sa.ForeignKey("spots.id")),  # null if it is about the whole photo
    sa.Column("anchor", sa.JSON),  # the spot's label and box at the time
    sa.Column("before", sa.JSON, nullable=False),
    sa.Column("after", sa.JSON, nullable=False),
)

is_shown = spots.c.standing | spots.c.decided_by.is_not(None)
"""Other spots were reported only by a model used earlier, and return with it."""
with_outcomes = photos.join(
    outcomes, (outcomes.c.photo_id == photos.c.id) & (outcomes.c.run_id == photos.c.run_id)
)
NO_STRING, UNFIT, WIDE = "no string", "marked unfit", "its zoom twin stands for it"
flaw = sa.case(
    (photos.c.judgeable.is_(True), None),
    (photos.c.judgeable.is_(False), UNFIT),
    (photos.c.zoom_id.is_not(None), WIDE),
    (outcomes.c.flaw.is_not(None), outcomes.c.flaw),
    (outcomes.c.strings == 0, NO_STRING),
)
"""Why a photo can't be judged, or null."""
is_fully_checked = photos.c.checked & ~sa.exists().where(
    spots.c.photo_id == photos.c.id, is_shown, spots.c.status == UNREVIEWED
).correlate(photos)


def box_of(row: sa.Row[Any]) -> Box:
    return row.x1, row.y1, row.x2, row.y2
