CREATE TABLE batches (batch TEXT NOT NULL, strings TEXT NOT NULL, PRIMARY KEY (batch));
CREATE TABLE concluded (setting TEXT NOT NULL, PRIMARY KEY (setting));
CREATE TABLE finding_states (
    id INTEGER NOT NULL, photo_id INTEGER NOT NULL, tower_id INTEGER, work_order TEXT NOT NULL,
    status TEXT NOT NULL, label TEXT NOT NULL, severity TEXT NOT NULL, work TEXT NOT NULL,
    is_carried BOOLEAN NOT NULL, is_listed BOOLEAN NOT NULL, likelihood FLOAT, rank FLOAT, version
    INTEGER NOT NULL, body TEXT NOT NULL, PRIMARY KEY (id)
);
CREATE INDEX ix_finding_states_photo_id ON finding_states (photo_id);
CREATE INDEX ix_finding_states_queue ON finding_states (rank, is_carried, status, label, severity,
    tower_id, likelihood, version);
CREATE INDEX ix_finding_states_tower_id ON finding_states (tower_id);
CREATE INDEX ix_finding_states_work_order ON finding_states (work_order);
CREATE TABLE flights (
    "key" TEXT NOT NULL, name TEXT NOT NULL, profile TEXT NOT NULL, PRIMARY KEY ("key")
);
CREATE TABLE links (
    is_defect BOOLEAN NOT NULL, a TEXT NOT NULL, b TEXT NOT NULL, photo_a TEXT NOT NULL, photo_b
    TEXT NOT NULL, PRIMARY KEY (is_defect, a, b)
);
CREATE INDEX ix_links_photo_a ON links (photo_a);
CREATE INDEX ix_links_photo_b ON links (photo_b);
CREATE TABLE lookalikes (
    "key" TEXT NOT NULL, photo TEXT NOT NULL, label TEXT NOT NULL, scores JSON NOT NULL, replaces
    JSON NOT NULL, PRIMARY KEY ("key")
);
CREATE INDEX ix_lookalikes_photo ON lookalikes (photo);
CREATE TABLE looks (
    photo TEXT NOT NULL, run TEXT NOT NULL, strings INTEGER, flaw TEXT, boxes TEXT NOT NULL, PRIMARY
    KEY (photo, run)
);
CREATE INDEX ix_looks_strings ON looks (photo, run, strings, flaw);
CREATE TABLE photo_states (
    id INTEGER NOT NULL, tower_id INTEGER, structure INTEGER, given INTEGER, is_own BOOLEAN NOT
    NULL, is_removed BOOLEAN NOT NULL, is_moved BOOLEAN NOT NULL, checked BOOLEAN NOT NULL,
    has_finding BOOLEAN NOT NULL, fully_checked BOOLEAN NOT NULL, doubt TEXT, judgeable BOOLEAN,
    flaw TEXT, version INTEGER, PRIMARY KEY (id)
);
CREATE INDEX ix_photo_states_structure ON photo_states (structure);
CREATE TABLE photos (
    id INTEGER NOT NULL, digest TEXT NOT NULL, flight TEXT NOT NULL, width INTEGER NOT NULL, height
    INTEGER NOT NULL, day DATE NOT NULL, taken DATETIME, latitude FLOAT, longitude FLOAT, yaw FLOAT,
    pitch FLOAT, target_latitude FLOAT, target_longitude FLOAT, run TEXT NOT NULL, looked_at TEXT
    NOT NULL, batch TEXT, matched_at TEXT, matched_with TEXT, optics JSON,
    folder_tower INTEGER, tower_id INTEGER, visit INTEGER, doubt TEXT, rival INTEGER, zoom_id
    INTEGER, place TEXT, path BLOB, PRIMARY KEY (id), UNIQUE (digest)
);
CREATE INDEX ix_photos_tower_id ON photos (tower_id);
CREATE TABLE places ("key" TEXT NOT NULL, tower_id INTEGER, PRIMARY KEY ("key"));
CREATE INDEX ix_places_tower_id ON places (tower_id);
CREATE TABLE placings (
    photo TEXT NOT NULL, batch TEXT NOT NULL, body TEXT NOT NULL, PRIMARY KEY (photo, batch)
);
CREATE TABLE removed_files ("key" TEXT NOT NULL, PRIMARY KEY ("key"));
CREATE TABLE searches (
    label TEXT NOT NULL, at TEXT NOT NULL, examples INTEGER NOT NULL, photos INTEGER NOT NULL,
    models JSON NOT NULL, PRIMARY KEY (label, at)
);
CREATE TABLE spot_states (
    id INTEGER NOT NULL, photo_id INTEGER NOT NULL, work_order TEXT NOT NULL, finding INTEGER,
    is_reported BOOLEAN NOT NULL, label TEXT NOT NULL, status TEXT NOT NULL, box JSON NOT NULL,
    PRIMARY KEY (id)
);
CREATE INDEX ix_spot_states_finding ON spot_states (finding);
CREATE INDEX ix_spot_states_photo_id ON spot_states (photo_id);
CREATE INDEX ix_spot_states_work_order ON spot_states (work_order);
CREATE TABLE spots (
    id INTEGER NOT NULL, "key" TEXT NOT NULL, photo TEXT NOT NULL, label TEXT NOT NULL, box JSON NOT
    NULL, observed TEXT NOT NULL, name TEXT NOT NULL, numbered INTEGER, PRIMARY KEY (id), UNIQUE
    ("key")
);
CREATE INDEX ix_spots_name ON spots (name);
CREATE INDEX ix_spots_photo ON spots (photo);
CREATE TABLE statements (
    id TEXT NOT NULL, step INTEGER NOT NULL, kind TEXT NOT NULL, at TEXT NOT NULL, flight TEXT NOT
    NULL, place TEXT, name TEXT, body TEXT NOT NULL, PRIMARY KEY (id)
);
CREATE INDEX ix_statements_at ON statements (at);
CREATE INDEX ix_statements_name ON statements (name);
CREATE INDEX ix_statements_place ON statements (place);
CREATE INDEX ix_statements_step ON statements (step);
CREATE TABLE subjects (
    photo TEXT NOT NULL, statement TEXT NOT NULL, PRIMARY KEY (photo, statement)
);
CREATE INDEX ix_subjects_statement ON subjects (statement);
CREATE TABLE tower_states (
    id INTEGER NOT NULL, given INTEGER NOT NULL, version INTEGER NOT NULL, is_listed BOOLEAN NOT
    NULL, unknowns TEXT NOT NULL, body TEXT NOT NULL, evidence TEXT NOT NULL, PRIMARY KEY (id)
);
CREATE TABLE towers (
    id INTEGER NOT NULL, line TEXT NOT NULL, name TEXT NOT NULL, source TEXT NOT NULL, rank INTEGER
    NOT NULL, latitude FLOAT, longitude FLOAT, expected INTEGER, expected_before INTEGER, extra JSON
    NOT NULL, structure INTEGER, PRIMARY KEY (id), UNIQUE (line, name)
);
CREATE TABLE files (
    id INTEGER NOT NULL, path BLOB NOT NULL, stamp TEXT, head TEXT, photo_id INTEGER, problem TEXT,
    reason TEXT, skipped BOOLEAN NOT NULL, replaced BOOLEAN NOT NULL, "key" TEXT, latitude FLOAT,
    longitude FLOAT, taken DATETIME, folder_tower INTEGER, twin_id INTEGER, PRIMARY KEY (id),
    FOREIGN KEY(photo_id) REFERENCES photos (id)
);
CREATE INDEX ix_files_path ON files (path);
CREATE INDEX ix_files_photo_id ON files (photo_id);
CREATE INDEX ix_files_twin_id ON files (twin_id);
