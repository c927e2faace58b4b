"""Survey format 2: towers, camera tags, findings that span photos, and decisions."""

from alembic import op

revision = "2"
down_revision = "1"

STATEMENTS = """
CREATE TABLE settings (name TEXT NOT NULL PRIMARY KEY, value JSON NOT NULL);
CREATE TABLE towers (
    id INTEGER NOT NULL PRIMARY KEY, line TEXT NOT NULL, name TEXT NOT NULL, source TEXT NOT NULL,
    rank INTEGER NOT NULL, latitude FLOAT, longitude FLOAT, expected INTEGER, extra JSON NOT NULL,
    unread INTEGER NOT NULL DEFAULT 0, UNIQUE (line, name)
);
ALTER TABLE photos ADD tagged BOOLEAN NOT NULL DEFAULT 0;
ALTER TABLE photos ADD taken DATETIME;
ALTER TABLE photos ADD yaw FLOAT;
ALTER TABLE photos ADD pitch FLOAT;
ALTER TABLE photos ADD target_latitude FLOAT;
ALTER TABLE photos ADD target_longitude FLOAT;
ALTER TABLE photos ADD tower_id INTEGER REFERENCES towers (id);
ALTER TABLE photos ADD placed_by TEXT;
ALTER TABLE photos ADD visit INTEGER;
ALTER TABLE photos ADD doubt TEXT;
ALTER TABLE photos ADD repeats INTEGER;
ALTER TABLE photos ADD checked BOOLEAN NOT NULL DEFAULT 0;
ALTER TABLE photos ADD judgeable BOOLEAN;
ALTER TABLE photos ADD zoom_id INTEGER REFERENCES photos (id);
CREATE INDEX ix_photos_tower_id ON photos (tower_id);
ALTER TABLE outcomes ADD flaw TEXT;

CREATE TABLE spots (
    id INTEGER NOT NULL PRIMARY KEY, photo_id INTEGER NOT NULL REFERENCES photos (id),
    finding INTEGER NOT NULL, string INTEGER NOT NULL, label TEXT NOT NULL, score FLOAT,
    x1 FLOAT NOT NULL, y1 FLOAT NOT NULL, x2 FLOAT NOT NULL, y2 FLOAT NOT NULL,
    standing BOOLEAN NOT NULL, drawn BOOLEAN NOT NULL DEFAULT 0,
    status TEXT NOT NULL DEFAULT 'unreviewed', severity TEXT NOT NULL DEFAULT '',
    note TEXT NOT NULL DEFAULT '', circuit TEXT NOT NULL DEFAULT '',
    phase TEXT NOT NULL DEFAULT '', position TEXT NOT NULL DEFAULT '',
    decided_by TEXT, decided_at TEXT
);
INSERT INTO spots (id, photo_id, finding, string, label, score, x1, y1, x2, y2, standing)
    SELECT finding_id, photo_id, finding_id, finding_id, label, score, x1, y1, x2, y2,
        max(sightings.run_id = photos.run_id)
    FROM sightings JOIN photos ON photos.id = photo_id
    WHERE finding_id IS NOT NULL GROUP BY finding_id;
CREATE INDEX ix_spots_photo_id ON spots (photo_id);
CREATE INDEX ix_spots_finding ON spots (finding);
CREATE INDEX ix_spots_string ON spots (string);

ALTER TABLE sightings RENAME TO earlier;
CREATE TABLE sightings (
    id INTEGER NOT NULL PRIMARY KEY, photo_id INTEGER NOT NULL REFERENCES photos (id),
    run_id INTEGER NOT NULL REFERENCES runs (id), label TEXT NOT NULL, score FLOAT NOT NULL,
    x1 FLOAT NOT NULL, y1 FLOAT NOT NULL, x2 FLOAT NOT NULL, y2 FLOAT NOT NULL,
    spot_id INTEGER REFERENCES spots (id)
);
INSERT INTO sightings SELECT * FROM earlier;
DROP TABLE earlier;
DROP TABLE findings;
CREATE INDEX ix_sightings_photo_id ON sightings (photo_id);

CREATE TABLE decisions (
    id INTEGER NOT NULL PRIMARY KEY, step INTEGER NOT NULL, at TEXT NOT NULL, who TEXT NOT NULL,
    action TEXT NOT NULL, photo_id INTEGER NOT NULL REFERENCES photos (id),
    spot_id INTEGER REFERENCES spots (id), anchor JSON, before JSON NOT NULL, after JSON NOT NULL
);
CREATE INDEX ix_decisions_step ON decisions (step);
CREATE INDEX ix_decisions_photo_id ON decisions (photo_id)
"""


def upgrade() -> None:
    # SQLite takes a group's other columns from the row of its max(): the standing sighting.
    for statement in STATEMENTS.split(";"):
        op.execute(statement)
