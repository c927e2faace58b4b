"""Survey format 1: runs, photos, files, outcomes, findings and sightings."""

import sqlalchemy as sa
from alembic import op

revision = "1"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "runs",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("model", sa.Text, nullable=False, unique=True),
        sa.Column("card", sa.JSON, nullable=False),
        sa.Column("started", sa.Text, nullable=False),
    )
    op.create_table(
        "photos",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("digest", sa.Text, nullable=False, unique=True),
        sa.Column("width", sa.Integer, nullable=False),
        sa.Column("height", sa.Integer, nullable=False),
        sa.Column("latitude", sa.Float),
        sa.Column("longitude", sa.Float),
        sa.Column("run_id", sa.Integer, sa.ForeignKey("runs.id"), nullable=False),
    )
    op.create_table(
        "files",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("path", sa.LargeBinary, nullable=False, index=True),
        sa.Column("stamp", sa.Text),
        sa.Column("head", sa.Text),
        sa.Column("photo_id", sa.Integer, sa.ForeignKey("photos.id"), index=True),
        sa.Column("problem", sa.Text),
        sa.Column("skipped", sa.Boolean, nullable=False),
        sa.Column("replaced", sa.Boolean, nullable=False),
    )
    op.create_table(
        "outcomes",
        sa.Column("photo_id", sa.Integer, sa.ForeignKey("photos.id"), primary_key=True),
        sa.Column("run_id", sa.Integer, sa.ForeignKey("runs.id"), primary_key=True),
        sa.Column("strings", sa.Integer),
    )
    op.create_table("findings", sa.Column("id", sa.Integer, primary_key=True))
    op.create_table(
        "sightings",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("photo_id", sa.Integer, sa.ForeignKey("photos.id"), nullable=False, index=True),
        sa.Column("run_id", sa.Integer, sa.ForeignKey("runs.id"), nullable=False),
        sa.Column("label", sa.Text, nullable=False),
        sa.Column("score", sa.Float, nullable=False),
        *(sa.Column(edge, sa.Float, nullable=False) for edge in ("x1", "y1", "x2", "y2")),
        sa.Column("finding_id", sa.Integer, sa.ForeignKey("findings.id"), index=True),
    )
