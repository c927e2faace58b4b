"""Survey format 4: repairs, and what an earlier survey has handed on."""

from alembic import op

revision = "4"
down_revision = "3"

STATEMENTS = """
CREATE TABLE repairs (
    id INTEGER NOT NULL PRIMARY KEY, defect INTEGER NOT NULL, repaired_on DATE,
    note TEXT NOT NULL, who TEXT NOT NULL, at TEXT NOT NULL
);
CREATE INDEX ix_repairs_defect ON repairs (defect);

CREATE TABLE carried_towers (
    "key" TEXT NOT NULL PRIMARY KEY, line TEXT NOT NULL, name TEXT NOT NULL, source TEXT NOT NULL,
    latitude FLOAT, longitude FLOAT, counted INTEGER, at_line TEXT, at_name TEXT
);

CREATE TABLE carried_strings (
    batch TEXT NOT NULL, id INTEGER NOT NULL, tower TEXT NOT NULL REFERENCES carried_towers ("key"),
    latitude FLOAT, longitude FLOAT, height FLOAT, reach JSON NOT NULL,
    circuit TEXT NOT NULL, phase TEXT NOT NULL, position TEXT NOT NULL, PRIMARY KEY (batch, id)
);

CREATE TABLE carried_defects (
    id INTEGER NOT NULL PRIMARY KEY, "key" TEXT NOT NULL,
    tower TEXT NOT NULL REFERENCES carried_towers ("key"), string INTEGER NOT NULL,
    survey TEXT NOT NULL, label TEXT NOT NULL, severity TEXT NOT NULL,
    circuit TEXT NOT NULL, phase TEXT NOT NULL, position TEXT NOT NULL, disc INTEGER, discs INTEGER,
    first_seen DATE NOT NULL, due DATE, photo BLOB NOT NULL, facts JSON NOT NULL, spot_id INTEGER,
    UNIQUE ("key")
)
"""


def upgrade() -> None:
    for statement in STATEMENTS.split(";"):
        op.execute(statement)
