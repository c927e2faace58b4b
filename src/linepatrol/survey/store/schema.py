"""The survey's tables. A change here needs a migration in `migrations/versions`.

Observations and statements name photos by digest, and spots by key, so any two surveys' can be
put together. Ids are for one survey's page and reports.
"""

import os
from pathlib import Path

import sqlalchemy as sa


class FilePath(sa.TypeDecorator[Path]):
    """A path as the file system's bytes, since not every name is valid text."""

    impl = sa.LargeBinary
    cache_ok = True

    def process_bind_param(self, value: Path | None, dialect: sa.Dialect) -> bytes | None:
        return None if value is None else os.fsencode(value)

    def process_result_value(self, value: bytes | None, dialect: sa.Dialect) -> Path | None:
        return None if value is None else Path(os.fsdecode(value))


def _text(name: str, **options: bool) -> sa.Column[str]:
    return sa.Column(name, sa.Text, nullable=False, **options)  # type: ignore[arg-type]


def _flags(*names: str) -> list[sa.Column[bool]]:
    return [sa.Column(name, sa.Boolean, nullable=False, default=False) for name in names]


def _floats(*names: str) -> list[sa.Column[float]]:
    return [sa.Column(name, sa.Float) for name in names]


def _id() -> sa.Column[int]:
    return sa.Column("id", sa.Integer, primary_key=True)


metadata = sa.MetaData()
CARRIED = 1_000_000
"""Earlier flights' spots are numbered from above this, so that a survey's own start at 1."""

# What the survey was given.

settings = sa.Table(
    "settings",
    metadata,
    _text("name", primary_key=True),
    sa.Column("value", sa.JSON, nullable=False),
)

towers = sa.Table(
    "towers",
    metadata,
    _id(),
    *map(_text, ("line", "name", "source")),
    sa.Column("rank", sa.Integer, nullable=False),  # its place in reports
    *_floats("latitude", "longitude"),  # unless it is from a list, the mean of the cameras'
    sa.Column("expected", sa.Integer),
    sa.Column("expected_before", sa.Integer),
    sa.Column("extra", sa.JSON, nullable=False),  # the list's other columns
    sa.Column("structure", sa.Integer),
    sa.UniqueConstraint("line", "name"),
)

files = sa.Table(
    "files",
    metadata,
    _id(),
    sa.Column("path", FilePath, nullable=False, index=True),
    sa.Column("stamp", sa.Text),  # size and times
    sa.Column("head", sa.Text),  # a hash of its first bytes
    sa.Column("photo_id", sa.ForeignKey("photos.id"), index=True),
    sa.Column("problem", sa.Text),  # why it is not inspected, as a `Problem`
    sa.Column("reason", sa.Text),  # the same, for a person
    *_flags("skipped", "replaced"),  # the second: another file has taken its path
    # What can be known of a file that is not inspected. Statements name it by its key.
    sa.Column("key", sa.Text),
    *_floats("latitude", "longitude"),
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
    _id(),
    _text("name"),  # as it was dropped, with its folders
    sa.Column("size", sa.Integer, nullable=False),
    sa.Column("modified", sa.Integer, nullable=False),  # milliseconds since 1970
    _text("path"),  # of its copy, below the survey's `dropped`
    *_flags("arrived"),
)

# Observations.

flights = sa.Table(
    "flights", metadata, _text("key", primary_key=True), _text("name"), _text("profile")
)

runs = sa.Table(
    "runs",
    metadata,
    _id(),
    _text("model", unique=True),  # Model.digest
    sa.Column("card", sa.JSON, nullable=False),  # the model's name, classes and limits
    _text("started"),
)

photos = sa.Table(
    "photos",
    metadata,
    _id(),
    _text("digest", unique=True),
    _text("flight"),
    sa.Column("width", sa.Integer, nullable=False),
    sa.Column("height", sa.Integer, nullable=False),
    sa.Column("day", sa.Date, nullable=False),
    sa.Column("taken", sa.DateTime),
    *_floats("latitude", "longitude", "yaw", "pitch", "target_latitude", "target_longitude"),
    # Which of its looks and placings stand: the latest.
    _text("run"),
    _text("looked_at"),
    sa.Column("batch", sa.Text),
    sa.Column("matched_at", sa.Text),
    sa.Column("matched_with", sa.Text),  # a hash of the photos and boxes; null until it is matched
    sa.Column("optics", sa.JSON(none_as_null=True)),  # read when it is first matched
    # What placing proposes.
    sa.Column("folder_tower", sa.Integer),
    sa.Column("tower_id", sa.Integer, index=True),
    sa.Column("visit", sa.Integer),
    sa.Column("doubt", sa.Text),
    sa.Column("rival", sa.Integer),
    sa.Column("zoom_id", sa.Integer),  # of a wide frame: its twin, if that is good
    # In place of those and of a file, an earlier flight's photo has these.
    sa.Column("place", sa.Text),
    sa.Column("path", FilePath),
)

looks = sa.Table(
    "looks",
    metadata,
    _text("photo", primary_key=True),
    _text("run", primary_key=True),
    sa.Column("strings", sa.Integer),
    sa.Column("flaw", sa.Text),
    _text("boxes"),
    sa.Index("ix_looks_strings", "photo", "run", "strings", "flaw"),
)

spots = sa.Table(
    "spots",
    metadata,
    _id(),
    _text("key", unique=True),
    _text("photo", index=True),
    _text("label"),
    sa.Column("box", sa.JSON, nullable=False),
    _text("observed"),
    _text("name", index=True),  # that it can give a work order
    sa.Column("numbered", sa.Integer),  # its id in the survey that it was carried from
)

placings = sa.Table(
    "placings",
    metadata,
    _text("photo", primary_key=True),
    _text("batch", primary_key=True),
    _text("body"),
)

batches = sa.Table("batches", metadata, _text("batch", primary_key=True), _text("strings"))

links = sa.Table(
    "links",
    metadata,
    sa.Column("is_defect", sa.Boolean, primary_key=True),
    _text("a", primary_key=True),
    _text("b", primary_key=True),
    _text("photo_a", index=True),
    _text("photo_b", index=True),
)

lookalikes = sa.Table(
    "lookalikes",
    metadata,
    _text("key", primary_key=True),
    _text("photo", index=True),
    _text("label"),
    *(sa.Column(name, sa.JSON, nullable=False) for name in ("scores", "replaces")),
)

searches = sa.Table(
    "searches",
    metadata,
    _text("label", primary_key=True),
    _text("at", primary_key=True),
    *(sa.Column(name, sa.Integer, nullable=False) for name in ("examples", "photos")),
    sa.Column("models", sa.JSON, nullable=False),
)

# Statements. Those of one step were made together, and are undone together.

statements = sa.Table(
    "statements",
    metadata,
    _text("id", primary_key=True),
    sa.Column("step", sa.Integer, nullable=False, index=True),
    _text("kind"),
    _text("at", index=True),
    _text("flight"),
    sa.Column("place", sa.Text, index=True),  # its tower
    sa.Column("name", sa.Text, index=True),  # the start of the name that it gives
    _text("body"),
)

subjects = sa.Table(
    "subjects",
    metadata,
    _text("photo", primary_key=True),
    _text("statement", primary_key=True, index=True),
)

# Conclusions. They can be deleted.

concluded = sa.Table("concluded", metadata, _text("setting", primary_key=True))

# Which tower each reference to one means.
places = sa.Table(
    "places",
    metadata,
    _text("key", primary_key=True),
    sa.Column("tower_id", sa.Integer, index=True),
)

photo_states = sa.Table(
    "photo_states",
    metadata,
    _id(),
    sa.Column("tower_id", sa.Integer),
    sa.Column("structure", sa.Integer, index=True),
    sa.Column("given", sa.Integer),  # a checksum of the proposals that it was concluded from
    *_flags("is_own", "is_removed", "is_moved", "checked", "has_finding", "fully_checked"),
    sa.Column("doubt", sa.Text),
    sa.Column("judgeable", sa.Boolean),
    sa.Column("flaw", sa.Text),
    sa.Column("version", sa.Integer),
)

spot_states = sa.Table(
    "spot_states",
    metadata,
    _id(),
    sa.Column("photo_id", sa.Integer, nullable=False, index=True),
    _text("work_order", index=True),
    sa.Column("finding", sa.Integer, index=True),
    *_flags("is_reported"),
    *map(_text, ("label", "status")),
    sa.Column("box", sa.JSON, nullable=False),
)

finding_states = sa.Table(
    "finding_states",
    metadata,
    _id(),
    sa.Column("photo_id", sa.Integer, nullable=False, index=True),
    sa.Column("tower_id", sa.Integer, index=True),
    _text("work_order", index=True),
    *map(_text, ("status", "label", "severity", "work")),
    *_flags("is_carried", "is_listed"),
    *_floats("likelihood", "rank"),
    sa.Column("version", sa.Integer, nullable=False),
    _text("body"),
    sa.Index(
        "ix_finding_states_queue",
        *("rank", "is_carried", "status", "label", "severity", "tower_id", "likelihood", "version"),
    ),
)

tower_states = sa.Table(
    "tower_states",
    metadata,
    _id(),
    sa.Column("given", sa.Integer, nullable=False),
    sa.Column("version", sa.Integer, nullable=False),
    *_flags("is_listed"),
    *map(_text, ("unknowns", "body", "evidence")),
)

removed_files = sa.Table("removed_files", metadata, _text("key", primary_key=True))

CACHE = concluded, places, photo_states, spot_states, finding_states, tower_states, removed_files

with_states = photos.join(photo_states, photo_states.c.id == photos.c.id)
is_standing = (looks.c.photo == photos.c.digest) & (looks.c.run == photos.c.run)
is_flown = photo_states.c.is_own & ~photo_states.c.is_removed
"""Of a photo: this survey has inspected it, and no one has taken it out."""
is_kept = files.c.problem.is_(None) | files.c.key.not_in(sa.select(removed_files.c.key))
"""Of a file: no one has taken it out while it was not inspected."""
is_unread = files.c.problem.is_not(None) & ~files.c.skipped & is_kept
