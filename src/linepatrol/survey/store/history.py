"""The tables of a defect's life: its repairs, and what an earlier survey has handed on."""

from typing import Any

import sqlalchemy as sa

from linepatrol.survey.store.schema import (
    PLACE,
    REJECTED,
    FilePath,
    is_shown,
    metadata,
    spots,
    towers,
)

CARRIED = 1_000_000
"""Carried defects are numbered from above this, so that none has a finding's number."""

# Rows are only ever added, and a defect's last one stands.
repairs = sa.Table(
    "repairs",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("defect", sa.Integer, nullable=False, index=True),  # a spot, or a carried defect
    sa.Column("repaired_on", sa.Date),  # null takes a repair back
    *(sa.Column(name, sa.Text, nullable=False) for name in ("note", "who", "at")),
)

# Earlier surveys' towers, as they were there. `at_line` and `at_name` name each one's counterpart
# here; not by its id, which a deleted tower leaves to another.
carried_towers = sa.Table(
    "carried_towers",
    metadata,
    sa.Column("key", sa.Text, primary_key=True),
    *(sa.Column(name, sa.Text, nullable=False) for name in ("line", "name", "source")),
    sa.Column("latitude", sa.Float),
    sa.Column("longitude", sa.Float),
    sa.Column("counted", sa.Integer),  # its strings
    sa.Column("at_line", sa.Text),
    sa.Column("at_name", sa.Text),
)

# Their strings in space, by which a later flight's are recognised, and the names that they had.
carried_strings = sa.Table(
    "carried_strings",
    metadata,
    sa.Column("batch", sa.Text, primary_key=True),
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("tower", sa.ForeignKey("carried_towers.key"), nullable=False),
    *(sa.Column(name, sa.Float) for name in ("latitude", "longitude", "height")),
    sa.Column("reach", sa.JSON, nullable=False),
    *(sa.Column(name, sa.Text, nullable=False) for name in PLACE),
)

carried_defects = sa.Table(
    "carried_defects",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("key", sa.Text, nullable=False, unique=True),  # the same in every later survey
    sa.Column("tower", sa.ForeignKey("carried_towers.key"), nullable=False),
    sa.Column("string", sa.Integer, nullable=False),  # shared by a work order's defects
    *(sa.Column(name, sa.Text, nullable=False) for name in ("survey", "label", "severity", *PLACE)),
    sa.Column("disc", sa.Integer),
    sa.Column("discs", sa.Integer),
    sa.Column("first_seen", sa.Date, nullable=False),
    sa.Column("due", sa.Date),
    sa.Column("photo", FilePath, nullable=False),
    sa.Column("facts", sa.JSON, nullable=False),  # the rest of the finding, which is only shown
    sa.Column("spot_id", sa.Integer),  # where this survey sees it again
)

carried_here = carried_defects.join(carried_towers).outerjoin(
    towers,
    (towers.c.line == carried_towers.c.at_line) & (towers.c.name == carried_towers.c.at_name),
)
"""Carried defects with their towers in this survey."""


def is_seen_again() -> sa.Exists:
    """Whether a finding of this survey stands for a carried defect."""
    same = spots.c.id == carried_defects.c.spot_id
    seen = sa.exists().where(same, is_shown, spots.c.status != REJECTED)
    return seen.correlate(carried_defects)


def repair_of(defect: sa.ColumnElement[int], column: str = "repaired_on") -> sa.ScalarSelect[Any]:
    """A column of the defect's standing row in `repairs`."""
    own = sa.select(repairs.c[column]).where(repairs.c.defect == defect)
    return own.order_by(repairs.c.id.desc()).limit(1).scalar_subquery()
