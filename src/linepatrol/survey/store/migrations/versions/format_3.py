"""Survey format 3: strings in space, their verdicts, decisions on towers, drops and repairs."""

import json
import re

import sqlalchemy as sa
from alembic import op

revision = "3"
down_revision = "2"

# Format 2 judged only a photo's largest string, and not for glare or haze. So its photos count as
# not yet read in full: they clear no tower until they are inspected again.
STATEMENTS = """
ALTER TABLE towers DROP unread;
ALTER TABLE towers ADD counted INTEGER;
ALTER TABLE towers ADD signed JSON;
ALTER TABLE towers ADD structure INTEGER;

ALTER TABLE photos DROP repeats;
ALTER TABLE photos ADD rival INTEGER;
ALTER TABLE photos ADD pose JSON;
ALTER TABLE photos ADD posed_with TEXT;
ALTER TABLE photos ADD matched_with TEXT;
UPDATE photos SET tagged = 0;

ALTER TABLE files ADD latitude FLOAT;
ALTER TABLE files ADD longitude FLOAT;
ALTER TABLE files ADD taken DATETIME;
ALTER TABLE files ADD folder_tower INTEGER;
ALTER TABLE files ADD twin_id INTEGER;
ALTER TABLE files ADD reason TEXT;
CREATE INDEX ix_files_twin_id ON files (twin_id);

CREATE TABLE other_files (path BLOB NOT NULL PRIMARY KEY);
CREATE TABLE drops (
    id INTEGER NOT NULL PRIMARY KEY, name TEXT NOT NULL, size INTEGER NOT NULL,
    modified INTEGER NOT NULL, path TEXT NOT NULL, arrived BOOLEAN NOT NULL
);

CREATE TABLE strings (
    id INTEGER NOT NULL PRIMARY KEY, batch TEXT NOT NULL, counted BOOLEAN NOT NULL, discs INTEGER,
    latitude FLOAT, longitude FLOAT, height FLOAT, bearing FLOAT, reach JSON
);

ALTER TABLE sightings ADD axis JSON;
ALTER TABLE sightings ADD width FLOAT;
ALTER TABLE sightings ADD discs INTEGER;
ALTER TABLE sightings ADD disc INTEGER;
ALTER TABLE sightings ADD flaw TEXT;
ALTER TABLE sightings ADD certain BOOLEAN;
ALTER TABLE sightings ADD string_id INTEGER;
ALTER TABLE sightings ADD stray BOOLEAN NOT NULL DEFAULT 0;

ALTER TABLE spots ADD disc TEXT NOT NULL DEFAULT '';
ALTER TABLE spots ADD apart BOOLEAN NOT NULL DEFAULT 0;
ALTER TABLE spots ADD located_on INTEGER;
ALTER TABLE spots ADD located_disc INTEGER;
ALTER TABLE spots ADD along FLOAT;
ALTER TABLE spots ADD views INTEGER;
ALTER TABLE spots ADD parted INTEGER;
UPDATE spots SET apart = 1 WHERE id IN (SELECT spot_id FROM decisions WHERE action = 'split');

ALTER TABLE decisions RENAME TO earlier;
CREATE TABLE decisions (
    id INTEGER NOT NULL PRIMARY KEY, step INTEGER NOT NULL, at TEXT NOT NULL, who TEXT NOT NULL,
    action TEXT NOT NULL, photo_id INTEGER REFERENCES photos (id),
    spot_id INTEGER REFERENCES spots (id), anchor JSON, before JSON NOT NULL, after JSON NOT NULL,
    tower_id INTEGER
);
INSERT INTO decisions SELECT *, NULL FROM earlier;
DROP TABLE earlier;
CREATE INDEX ix_decisions_step ON decisions (step);
CREATE INDEX ix_decisions_photo_id ON decisions (photo_id);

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
MOST_USED = """
SELECT card FROM runs JOIN photos ON run_id = runs.id
GROUP BY runs.id ORDER BY count(*) DESC, runs.id DESC LIMIT 1
"""
# Earlier formats kept a file's problem only as a sentence.
CODES = """
UPDATE files SET reason = problem, problem = CASE
    WHEN problem LIKE 'the inspection has not reached it%' THEN 'waiting'
    WHEN problem = 'it could not be read, and is no longer there' THEN 'lost'
    WHEN problem LIKE 'a thermal frame%' THEN 'thermal'
    WHEN problem LIKE 'a copy with boxes drawn on it%' THEN 'marked copy'
    WHEN skipped THEN 'stood for'
    ELSE 'unreadable' END
WHERE problem IS NOT NULL
"""
PROMISE = re.compile(r"for a recall of at least ([\d.]+)% with ([\d.]+)% confidence")


def upgrade() -> None:
    for statement in (*STATEMENTS.split(";"), CODES):
        op.execute(statement)
    if not (stored := op.get_bind().scalar(sa.text(MOST_USED))):
        return
    # Format 2 kept the recall that was asked for only in the sentence that promises it.
    card = json.loads(stored)
    promise = PROMISE.search(" ".join(card["limits"]))
    recall, confidence = (float(x) / 100 for x in promise.groups()) if promise else (None, None)
    choice = {"places": card.get("places", []), "recall": recall, "confidence": confidence}
    insert = sa.text("INSERT INTO settings VALUES ('model', :choice)")
    op.get_bind().execute(insert, {"choice": json.dumps(choice)})
