"""The survey's tables. A change here needs a migration in `migrations/versions`."""

import os
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from linepatrol.core.boxes import Box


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
PLACE = ("circuit", "phase", "position")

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
    sa.Column("counted", sa.Integer),  # a person's count of its strings
    sa.Column("signed", sa.JSON(none_as_null=True)),  # who signed it off, on how much evidence
    sa.Column("structure", sa.Integer),  # the first listed tower at its position, if another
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
    sa.Column("tagged", sa.Boolean, nullable=False),  # false if an earlier format read less
    sa.Column("taken", sa.DateTime),
    sa.Column("yaw", sa.Float),
    sa.Column("pitch", sa.Float),
    sa.Column("target_latitude", sa.Float),
    sa.Column("target_longitude", sa.Float),
    sa.Column("tower_id", sa.ForeignKey("towers.id"), index=True),
    sa.Column("placed_by", sa.Text),  # folder or person; else its position decides
    sa.Column("visit", sa.Integer),  # the lowest id among the visit's photos
    sa.Column("doubt", sa.Text),  # why the tower may be wrong
    sa.Column("rival", sa.Integer),  # the tower that it may be of instead
    sa.Column("pose", sa.JSON(none_as_null=True)),
    sa.Column("posed_with", sa.Text),  # a hash of the photos that it was posed among
    sa.Column("matched_with", sa.Text),  # the same, with their boxes; null until it is matched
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
    sa.Column("problem", sa.Text),  # why it is not inspected, as a `Problem`
    sa.Column("reason", sa.Text),  # the same, for a person
    sa.Column("skipped", sa.Boolean, nullable=False),
    sa.Column("replaced", sa.Boolean, nullable=False),  # another file has taken its path
    # What can be known of a file that is not inspected.
    sa.Column("latitude", sa.Float),
    sa.Column("longitude", sa.Float),
    sa.Column("taken", sa.DateTime),
    sa.Column("folder_tower", sa.Integer),  # the tower that its folder names
    sa.Column("twin_id", sa.Integer, index=True),  # of a thermal frame: its capture's photo
)

# What was given beside the photos and is no picture, such as a text file.
other_files = sa.Table("other_files", metadata, sa.Column("path", FilePath, primary_key=True))

# Files dropped on the page. Each is entered before it is copied, so none can go missing unseen.
drops = sa.Table(
    "drops",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("name", sa.Text, nullable=False),  # as it was dropped, with its folders
    sa.Column("size", sa.Integer, nullable=False),
    sa.Column("modified", sa.Integer, nullable=False),  # milliseconds since 1970
    sa.Column("path", sa.Text, nullable=False),  # of its copy, below the survey's `dropped`
    sa.Column("arrived", sa.Boolean, nullable=False),
)

outcomes = sa.Table(
    "outcomes",
    metadata,
    sa.Column("photo_id", sa.ForeignKey("photos.id"), primary_key=True),
    sa.Column("run_id", sa.ForeignKey("runs.id"), primary_key=True),
    sa.Column("strings", sa.Integer),  # null if the model has no class for strings
    sa.Column("flaw", sa.Text),  # null if any of its strings can be judged
)

# The sightings of a string that meet in space. They are made anew whenever a tower is matched.
strings = sa.Table(
    "strings",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("batch", sa.Text, nullable=False),  # only strings of one batch are surely distinct
    sa.Column("counted", sa.Boolean, nullable=False),  # false if it may be another of its batch
    sa.Column("discs", sa.Integer),
    sa.Column("latitude", sa.Float),
    sa.Column("longitude", sa.Float),
    sa.Column("height", sa.Float),  # metres above the take-off point
    sa.Column("bearing", sa.Float),  # from the middle of the tower's strings
    sa.Column("reach", sa.JSON(none_as_null=True)),  # to its line end: metres east, north and up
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
    sa.Column("disc", sa.Text, nullable=False),  # by a person, from 1 at the tower end
    sa.Column("apart", sa.Boolean, nullable=False),  # a person split it, so no matching joins it
    sa.Column("located_on", sa.Integer),  # a string in space
    sa.Column("located_disc", sa.Integer),
    sa.Column("along", sa.Float),  # from 0 at that string's tower end to 1
    sa.Column("views", sa.Integer),  # photos that show its place clearly, with or without it
    sa.Column("parted", sa.Integer),  # shared by a finding's spots that moves put on two towers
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
    sa.Column("axis", sa.JSON(none_as_null=True)),  # a string's path, and its discs' centres
    sa.Column("width", sa.Float),  # of a string's discs, in pixels
    sa.Column("discs", sa.Integer),
    sa.Column("disc", sa.Integer),  # a defect's, from 1 at the first end of its string's axis
    sa.Column("flaw", sa.Text),  # why a string can't be judged
    sa.Column("certain", sa.Boolean),  # of a string only: surely one more than the photo's others
    sa.Column("string_id", sa.Integer),  # the string in space that it shows
    sa.Column("stray", sa.Boolean, nullable=False),  # other views make it a piece, or nothing
)

# Rows are only ever added. Those of one step were decided together, and are undone together.
decisions = sa.Table(
    "decisions",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("step", sa.Integer, nullable=False, index=True),
    *(sa.Column(name, sa.Text, nullable=False) for name in ("at", "who", "action")),
    sa.Column("photo_id", sa.ForeignKey("photos.id"), index=True),
    sa.Column("tower_id", sa.Integer),  # instead, if it is about a tower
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
BLIND = "the model looks for no strings"
flaw = sa.case(
    (photos.c.judgeable.is_(True), None),
    (photos.c.judgeable.is_(False), UNFIT),
    (photos.c.zoom_id.is_not(None), WIDE),
    (outcomes.c.flaw.is_not(None), outcomes.c.flaw),
    (outcomes.c.strings == 0, NO_STRING),
    (outcomes.c.strings.is_(None), BLIND),
)
"""Why a photo can't be judged, or null."""
is_spoilt = sa.func.coalesce(flaw, WIDE).not_in((WIDE, NO_STRING, BLIND))
"""Whether not even a person could judge it."""
is_standing = (sightings.c.photo_id == photos.c.id) & (sightings.c.run_id == photos.c.run_id)
is_judged = sightings.c.certain.is_not(None) & sa.func.coalesce(
    photos.c.judgeable, sightings.c.flaw.is_(None)
)
"""Whether a sighting is of a string that can be judged."""
is_fully_checked = photos.c.checked & ~sa.exists().where(
    spots.c.photo_id == photos.c.id, is_shown, spots.c.status == UNREVIEWED
).correlate(photos)


def box_of(row: sa.Row[Any]) -> Box:
    return row.x1, row.y1, row.x2, row.y2
