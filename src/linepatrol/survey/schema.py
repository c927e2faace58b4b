"""The survey's tables. A change here needs a migration in `migrations/versions`."""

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


metadata = sa.MetaData()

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
)

findings = sa.Table("findings", metadata, sa.Column("id", sa.Integer, primary_key=True))

sightings = sa.Table(
    "sightings",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("photo_id", sa.ForeignKey("photos.id"), nullable=False, index=True),
    sa.Column("run_id", sa.ForeignKey("runs.id"), nullable=False),
    sa.Column("label", sa.Text, nullable=False),
    sa.Column("score", sa.Float, nullable=False),
    *(sa.Column(edge, sa.Float, nullable=False) for edge in ("x1", "y1", "x2", "y2")),
    sa.Column("finding_id", sa.ForeignKey("findings.id"), index=True),
)
