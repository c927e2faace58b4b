-- The next flight of format_3.sql, which was carried over into it, as format 3 stored it. Never change this file.
BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL,
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('3');
CREATE TABLE carried_defects (
    id INTEGER NOT NULL PRIMARY KEY, "key" TEXT NOT NULL,
    tower TEXT NOT NULL REFERENCES carried_towers ("key"), string INTEGER NOT NULL,
    survey TEXT NOT NULL, label TEXT NOT NULL, severity TEXT NOT NULL,
    circuit TEXT NOT NULL, phase TEXT NOT NULL, position TEXT NOT NULL, disc INTEGER, discs INTEGER,
    first_seen DATE NOT NULL, due DATE, photo BLOB NOT NULL, facts JSON NOT NULL, spot_id INTEGER,
    UNIQUE ("key")
);
INSERT INTO "carried_defects" VALUES(1000001,'305da2fa3876dcc804b35063192ceedf54c91c3f6021b491f9c5b883f858ea1c 9','["", "C"]',1000001,'2025','nest','','','','',NULL,NULL,'2025-06-01',NULL,X'2F666C696768742F302F632E6A7067','{"score": null, "latitude": -33.49999983175804, "longitude": -70.24354300931479, "position_of": "tower", "decided_by": "ann", "decided_at": "2027-01-04T21:28:51+00:00", "note": "", "suggested": "", "rated_damage": [0, 0], "repaired_on": "2025-07-01", "repair_note": "taken down", "sighting": ["305da2fa3876dcc804b35063192ceedf54c91c3f6021b491f9c5b883f858ea1c", [10.0, 10.0, 60.0, 60.0], null, -33.50010802, -70.243543], "taken": "2025-06-01T00:03:20", "located": null, "is_on_disc": false}',NULL);
INSERT INTO "carried_defects" VALUES(1000002,'13c603ca34dd82800a109b313030e30d8ff0bffcbced80f662dec57e2cfbb9f1 10','["", "B"]',1000002,'2025','corrosion','','','','',NULL,NULL,'2025-06-01',NULL,X'2F666C696768742F302F62312E6A7067','{"score": null, "latitude": -33.49999995793951, "longitude": -70.24677150465428, "position_of": "tower", "decided_by": "ann", "decided_at": "2027-01-04T21:28:51+00:00", "note": "", "suggested": "", "rated_damage": [0, 2], "repaired_on": null, "repair_note": "", "sighting": ["13c603ca34dd82800a109b313030e30d8ff0bffcbced80f662dec57e2cfbb9f1", [150.0, 210.0, 190.0, 250.0], null, -33.50010813888889, -70.2467715], "taken": "2025-06-01T00:01:40", "located": null, "is_on_disc": false}',NULL);
INSERT INTO "carried_defects" VALUES(1000003,'7448787a3695770970add98bd5d6ced03c24927d83a26d4555888627c56b0c9a 1','["", "A"]',1000003,'2025','broken','critical','1','L1','left',3,NULL,'2025-06-01','2025-06-03',X'2F666C696768742F302F61322E6A7067','{"score": 0.89, "latitude": -33.5, "longitude": -70.25, "position_of": "tower", "decided_by": "ann", "decided_at": "2027-01-04T21:28:51+00:00", "note": "cracked", "suggested": "", "rated_damage": [1, 2], "repaired_on": null, "repair_note": "", "sighting": ["78ef9d793fe66b12d544ece52ebc9b264da9d54b767aaeae9c238db9b6d89eaa", [200.0, 230.0, 260.0, 290.0], 0.89, -33.50010819, -70.24997848], "taken": "2025-06-01T00:00:05", "located": null, "is_on_disc": true}',3);
INSERT INTO "carried_defects" VALUES(1000004,'13c603ca34dd82800a109b313030e30d8ff0bffcbced80f662dec57e2cfbb9f1 4','["", "B"]',1000002,'2025','broken','low','','','',NULL,NULL,'2025-06-01','2026-06-01',X'2F666C696768742F302F62322E6A7067','{"score": 0.89, "latitude": -33.49999995793951, "longitude": -70.24677150465428, "position_of": "tower", "decided_by": "ann", "decided_at": "2027-01-04T21:28:51+00:00", "note": "", "suggested": "", "rated_damage": [1, 2], "repaired_on": null, "repair_note": "", "sighting": ["de063c0d58eebc5eab27f7c179f25aef6c6bd0deac40722ef8526e4b05ab8d77", [300.0, 240.0, 340.0, 280.0], 0.89, -33.50010815, -70.24674998], "taken": "2025-06-01T00:01:45", "located": null, "is_on_disc": true}',NULL);
INSERT INTO "carried_defects" VALUES(1000005,'7448787a3695770970add98bd5d6ced03c24927d83a26d4555888627c56b0c9a 2','["", "A"]',1000003,'2025','flashover','','1','L1','left',NULL,NULL,'2025-06-01','2026-06-01',X'2F666C696768742F302F61312E6A7067','{"score": 0.86, "latitude": -33.5, "longitude": -70.25, "position_of": "tower", "decided_by": "ann", "decided_at": "2027-01-04T21:28:51+00:00", "note": "", "suggested": "low", "rated_damage": [1, 2], "repaired_on": null, "repair_note": "", "sighting": ["7448787a3695770970add98bd5d6ced03c24927d83a26d4555888627c56b0c9a", [500.0, 240.0, 540.0, 280.0], 0.86, -33.50010819, -70.25], "taken": "2025-06-01T00:00:00", "located": null, "is_on_disc": true}',NULL);
INSERT INTO "carried_defects" VALUES(1000006,'13c603ca34dd82800a109b313030e30d8ff0bffcbced80f662dec57e2cfbb9f1 5','["", "B"]',1000002,'2025','flashover','medium','','','',NULL,NULL,'2025-06-01','2025-11-28',X'2F666C696768742F302F62312E6A7067','{"score": 0.86, "latitude": -33.49999995793951, "longitude": -70.24677150465428, "position_of": "tower", "decided_by": "ann", "decided_at": "2027-01-04T21:28:51+00:00", "note": "", "suggested": "", "rated_damage": [1, 2], "repaired_on": null, "repair_note": "", "sighting": ["13c603ca34dd82800a109b313030e30d8ff0bffcbced80f662dec57e2cfbb9f1", [500.0, 240.0, 540.0, 280.0], 0.86, -33.50010813888889, -70.2467715], "taken": "2025-06-01T00:01:40", "located": null, "is_on_disc": true}',NULL);
CREATE TABLE carried_strings (
    batch TEXT NOT NULL, id INTEGER NOT NULL, tower TEXT NOT NULL REFERENCES carried_towers ("key"),
    latitude FLOAT, longitude FLOAT, height FLOAT, reach JSON NOT NULL,
    circuit TEXT NOT NULL, phase TEXT NOT NULL, position TEXT NOT NULL, PRIMARY KEY (batch, id)
);
CREATE TABLE carried_towers (
    "key" TEXT NOT NULL PRIMARY KEY, line TEXT NOT NULL, name TEXT NOT NULL, source TEXT NOT NULL,
    latitude FLOAT, longitude FLOAT, counted INTEGER, at_line TEXT, at_name TEXT
);
INSERT INTO "carried_towers" VALUES('["", "A"]','','A','list',-33.5,-70.25,NULL,'','A');
INSERT INTO "carried_towers" VALUES('["", "B"]','','B','list',-3.34999999579395080218e+01,-7.02467715046542764403e+01,3,'','B');
INSERT INTO "carried_towers" VALUES('["", "C"]','','C','list',-3.34999998317580391935e+01,-7.02435430093147914485e+01,NULL,'','C');
CREATE TABLE decisions (
    id INTEGER NOT NULL PRIMARY KEY, step INTEGER NOT NULL, at TEXT NOT NULL, who TEXT NOT NULL,
    action TEXT NOT NULL, photo_id INTEGER REFERENCES photos (id),
    spot_id INTEGER REFERENCES spots (id), anchor JSON, before JSON NOT NULL, after JSON NOT NULL,
    tower_id INTEGER
);
INSERT INTO "decisions" VALUES(1,1,'2027-01-04T21:28:58+00:00','bo','decide',1,1,'{"label": "broken", "box": [300.0, 240.0, 340.0, 280.0]}','{"circuit": "", "phase": "", "position": "", "disc": "", "decided_by": null, "decided_at": null}','{"circuit": "1", "phase": "L1", "position": "left", "disc": "3", "decided_by": "bo", "decided_at": "2027-01-04T21:28:58+00:00"}',NULL);
INSERT INTO "decisions" VALUES(2,1,'2027-01-04T21:28:58+00:00','bo','decide',2,3,'{"label": "broken", "box": [300.0, 240.0, 340.0, 280.0]}','{"circuit": "", "phase": "", "position": "", "disc": "", "decided_by": null, "decided_at": null}','{"circuit": "1", "phase": "L1", "position": "left", "disc": "3", "decided_by": "bo", "decided_at": "2027-01-04T21:28:58+00:00"}',NULL);
INSERT INTO "decisions" VALUES(3,1,'2027-01-04T21:28:58+00:00','bo','decide',1,2,'{"label": "flashover", "box": [500.0, 240.0, 540.0, 280.0]}','{"circuit": "", "phase": "", "position": ""}','{"circuit": "1", "phase": "L1", "position": "left"}',NULL);
INSERT INTO "decisions" VALUES(4,2,'2027-01-04T21:28:59+00:00','bo','decide',1,1,'{"label": "broken", "box": [300.0, 240.0, 340.0, 280.0]}','{"status": "unreviewed", "severity": "", "note": "", "decided_by": "bo", "decided_at": "2027-01-04T21:28:58+00:00"}','{"status": "confirmed", "severity": "high", "note": "no worse", "decided_by": "bo", "decided_at": "2027-01-04T21:28:59+00:00"}',NULL);
INSERT INTO "decisions" VALUES(5,2,'2027-01-04T21:28:59+00:00','bo','decide',2,3,'{"label": "broken", "box": [300.0, 240.0, 340.0, 280.0]}','{"status": "unreviewed", "severity": "", "note": "", "decided_by": "bo", "decided_at": "2027-01-04T21:28:58+00:00"}','{"status": "confirmed", "severity": "high", "note": "no worse", "decided_by": "bo", "decided_at": "2027-01-04T21:28:59+00:00"}',NULL);
INSERT INTO "decisions" VALUES(6,3,'2027-01-04T21:28:59+00:00','bo','decide',6,4,'{"label": "broken", "box": [300.0, 240.0, 340.0, 280.0]}','{"status": "unreviewed", "severity": "", "decided_by": null, "decided_at": null}','{"status": "confirmed", "severity": "low", "decided_by": "bo", "decided_at": "2027-01-04T21:28:59+00:00"}',NULL);
INSERT INTO "decisions" VALUES(7,4,'2027-01-04T21:28:59+00:00','bo','decide',1,2,'{"label": "flashover", "box": [500.0, 240.0, 540.0, 280.0]}','{"status": "unreviewed", "decided_by": null, "decided_at": null}','{"status": "rejected", "decided_by": "bo", "decided_at": "2027-01-04T21:28:59+00:00"}',NULL);
CREATE TABLE drops (
    id INTEGER NOT NULL PRIMARY KEY, name TEXT NOT NULL, size INTEGER NOT NULL,
    modified INTEGER NOT NULL, path TEXT NOT NULL, arrived BOOLEAN NOT NULL
);
CREATE TABLE files (
	id INTEGER NOT NULL,
	path BLOB NOT NULL,
	stamp TEXT,
	head TEXT,
	photo_id INTEGER,
	problem TEXT,
	skipped BOOLEAN NOT NULL,
	replaced BOOLEAN NOT NULL, latitude FLOAT, longitude FLOAT, taken DATETIME, folder_tower INTEGER, twin_id INTEGER, reason TEXT,
	PRIMARY KEY (id),
	FOREIGN KEY(photo_id) REFERENCES photos (id)
);
INSERT INTO "files" VALUES(1,X'2F666C696768742F312F61312E6A7067','19801 1799098126168320910 1799098126168320910','5cf498b18e05b771',1,NULL,0,0,-33.50010819,-70.25,'2025-12-18 00:00:00.000000',NULL,NULL,NULL);
INSERT INTO "files" VALUES(2,X'2F666C696768742F312F61322E6A7067','19337 1799098126182684962 1799098126182684962','2d0c8c485ce70cbc',2,NULL,0,0,-33.50010819,-70.24997848,'2025-12-18 00:00:05.000000',NULL,NULL,NULL);
INSERT INTO "files" VALUES(3,X'2F666C696768742F312F62312E6A7067','18896 1799098126207713944 1799098126207713944','d86d568ade166d9a',3,NULL,0,0,-3.35001081388888906071e+01,-70.2467715,'2025-12-18 00:01:40.000000',NULL,NULL,NULL);
INSERT INTO "files" VALUES(4,X'2F666C696768742F312F62322E6A7067','18896 1799098126222684964 1799098126222684964','ef2c7bfb198b2eb9',4,NULL,0,0,-33.50010815,-70.24674998,'2025-12-18 00:01:45.000000',NULL,NULL,NULL);
INSERT INTO "files" VALUES(5,X'2F666C696768742F312F632E6A7067','18896 1799098126228681487 1799098126228681487','10f22e4dae1fa992',5,NULL,0,0,-33.50010802,-70.243543,'2025-12-18 00:03:20.000000',NULL,NULL,NULL);
INSERT INTO "files" VALUES(6,X'2F666C696768742F312F642E6A7067','19337 1799098126284830212 1799098126284830212','fd551f50ffbf6ee8',6,NULL,0,0,-33.50010781,-70.2403145,'2025-12-18 00:05:00.000000',NULL,NULL,NULL);
CREATE TABLE other_files (path BLOB NOT NULL PRIMARY KEY);
CREATE TABLE outcomes (
	photo_id INTEGER NOT NULL,
	run_id INTEGER NOT NULL,
	strings INTEGER, flaw TEXT,
	PRIMARY KEY (photo_id, run_id),
	FOREIGN KEY(photo_id) REFERENCES photos (id),
	FOREIGN KEY(run_id) REFERENCES runs (id)
);
INSERT INTO "outcomes" VALUES(1,1,1,NULL);
INSERT INTO "outcomes" VALUES(2,1,1,NULL);
INSERT INTO "outcomes" VALUES(3,1,1,NULL);
INSERT INTO "outcomes" VALUES(4,1,1,NULL);
INSERT INTO "outcomes" VALUES(5,1,1,NULL);
INSERT INTO "outcomes" VALUES(6,1,1,NULL);
CREATE TABLE photos (
	id INTEGER NOT NULL,
	digest TEXT NOT NULL,
	width INTEGER NOT NULL,
	height INTEGER NOT NULL,
	latitude FLOAT,
	longitude FLOAT,
	run_id INTEGER NOT NULL, tagged BOOLEAN NOT NULL DEFAULT 0, taken DATETIME, yaw FLOAT, pitch FLOAT, target_latitude FLOAT, target_longitude FLOAT, tower_id INTEGER REFERENCES towers (id), placed_by TEXT, visit INTEGER, doubt TEXT, checked BOOLEAN NOT NULL DEFAULT 0, judgeable BOOLEAN, zoom_id INTEGER REFERENCES photos (id), rival INTEGER, pose JSON, posed_with TEXT, matched_with TEXT,
	PRIMARY KEY (id),
	UNIQUE (digest),
	FOREIGN KEY(run_id) REFERENCES runs (id)
);
INSERT INTO "photos" VALUES(1,'0872c2f26d8be2d47e71f9f6da883c20dcaea30ea747cf3b0666ff99f30820ae',800,600,-33.50010819,-70.25,1,1,'2025-12-18 00:00:00.000000',0.0,-20.0,NULL,NULL,1,NULL,1,NULL,0,NULL,NULL,NULL,NULL,NULL,'d0f9401854e90e3d');
INSERT INTO "photos" VALUES(2,'b782ea0ae6bae67c1925fe4168e66ec0a5ff6e5b737c59da3aa5d383e9912439',800,600,-33.50010819,-70.24997848,1,1,'2025-12-18 00:00:05.000000',0.0,-20.0,NULL,NULL,1,NULL,1,NULL,0,NULL,NULL,NULL,NULL,NULL,'d0f9401854e90e3d');
INSERT INTO "photos" VALUES(3,'ee563db6cb261dffac1ad956fbd9dc6fc31b5268004ecbd60acd812545e85d86',800,600,-3.35001081388888906071e+01,-70.2467715,1,1,'2025-12-18 00:01:40.000000',0.0,-20.0,NULL,NULL,2,NULL,3,NULL,0,NULL,NULL,NULL,NULL,NULL,'a6dfc8d3e3c6d712');
INSERT INTO "photos" VALUES(4,'8a942d801b5264f7bace122a367911997070b6f91b8fb8608102344f20226296',800,600,-33.50010815,-70.24674998,1,1,'2025-12-18 00:01:45.000000',0.0,-20.0,NULL,NULL,2,NULL,3,NULL,0,NULL,NULL,NULL,NULL,NULL,'a6dfc8d3e3c6d712');
INSERT INTO "photos" VALUES(5,'30fa914eff98cbf77d226f1081aa48cbb4ff8436f009416d4af1fa794a2a3c9e',800,600,-33.50010802,-70.243543,1,1,'2025-12-18 00:03:20.000000',0.0,-20.0,NULL,NULL,3,NULL,5,NULL,0,NULL,NULL,NULL,NULL,NULL,'110cc6a419a51585');
INSERT INTO "photos" VALUES(6,'9ed835c492464375559ba05b9d1e9eec928464b6b9b128375d5effa30a6905cb',800,600,-33.50010781,-70.2403145,1,1,'2025-12-18 00:05:00.000000',0.0,-20.0,NULL,NULL,4,NULL,6,NULL,0,NULL,NULL,NULL,NULL,NULL,'55c08f05c5e0356b');
CREATE TABLE repairs (
    id INTEGER NOT NULL PRIMARY KEY, defect INTEGER NOT NULL, repaired_on DATE,
    note TEXT NOT NULL, who TEXT NOT NULL, at TEXT NOT NULL
);
INSERT INTO "repairs" VALUES(1,4,'2026-01-05','','bo','2027-01-04T21:29:00+00:00');
INSERT INTO "repairs" VALUES(2,4,NULL,'','bo','2027-01-04T21:29:01+00:00');
CREATE TABLE runs (
	id INTEGER NOT NULL,
	model TEXT NOT NULL,
	card JSON NOT NULL,
	started TEXT NOT NULL,
	PRIMARY KEY (id),
	UNIQUE (model)
);
INSERT INTO "runs" VALUES(1,'e8f5d908c0f503530fee0b19c70fbcd5d6b9709aef435cc7729a0be8b6fd9a98','{"name":"example","classes":{"insulator":{"role":"component","part_of":null,"aliases":["string","insulator string","insulators"],"threshold":0.38},"broken":{"role":"defect","part_of":"insulator","aliases":["defect"],"threshold":0.29},"flashover":{"role":"defect","part_of":"insulator","aliases":["flashover damage"],"threshold":0.38}},"limits":[],"places":["default"]}','2027-01-04T21:28:57+00:00');
CREATE TABLE settings (name TEXT NOT NULL PRIMARY KEY, value JSON NOT NULL);
INSERT INTO "settings" VALUES('model','{"places": ["default"], "recall": null, "confidence": null}');
INSERT INTO "settings" VALUES('reach',100);
INSERT INTO "settings" VALUES('unfinished','{}');
CREATE TABLE sightings (
    id INTEGER NOT NULL PRIMARY KEY, photo_id INTEGER NOT NULL REFERENCES photos (id),
    run_id INTEGER NOT NULL REFERENCES runs (id), label TEXT NOT NULL, score FLOAT NOT NULL,
    x1 FLOAT NOT NULL, y1 FLOAT NOT NULL, x2 FLOAT NOT NULL, y2 FLOAT NOT NULL,
    spot_id INTEGER REFERENCES spots (id)
, axis JSON, width FLOAT, discs INTEGER, disc INTEGER, flaw TEXT, certain BOOLEAN, string_id INTEGER, stray BOOLEAN NOT NULL DEFAULT 0);
INSERT INTO "sightings" VALUES(1,1,1,'insulator',0.88,100.0,200.0,700.0,330.0,NULL,NULL,NULL,NULL,NULL,NULL,1,NULL,0);
INSERT INTO "sightings" VALUES(2,1,1,'broken',0.87,300.0,240.0,340.0,280.0,1,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0);
INSERT INTO "sightings" VALUES(3,1,1,'flashover',0.86,500.0,240.0,540.0,280.0,2,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0);
INSERT INTO "sightings" VALUES(4,2,1,'insulator',0.9,100.0,200.0,700.0,330.0,NULL,NULL,NULL,NULL,NULL,NULL,1,NULL,0);
INSERT INTO "sightings" VALUES(5,2,1,'broken',0.89,300.0,240.0,340.0,280.0,3,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0);
INSERT INTO "sightings" VALUES(6,3,1,'insulator',0.88,100.0,200.0,700.0,330.0,NULL,NULL,NULL,NULL,NULL,NULL,1,NULL,0);
INSERT INTO "sightings" VALUES(7,4,1,'insulator',0.9,100.0,200.0,700.0,330.0,NULL,NULL,NULL,NULL,NULL,NULL,1,NULL,0);
INSERT INTO "sightings" VALUES(8,5,1,'insulator',0.9,100.0,200.0,700.0,330.0,NULL,NULL,NULL,NULL,NULL,NULL,1,NULL,0);
INSERT INTO "sightings" VALUES(9,6,1,'insulator',0.9,100.0,200.0,700.0,330.0,NULL,NULL,NULL,NULL,NULL,NULL,1,NULL,0);
INSERT INTO "sightings" VALUES(10,6,1,'broken',0.89,300.0,240.0,340.0,280.0,4,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0);
CREATE TABLE spots (
    id INTEGER NOT NULL PRIMARY KEY, photo_id INTEGER NOT NULL REFERENCES photos (id),
    finding INTEGER NOT NULL, string INTEGER NOT NULL, label TEXT NOT NULL, score FLOAT,
    x1 FLOAT NOT NULL, y1 FLOAT NOT NULL, x2 FLOAT NOT NULL, y2 FLOAT NOT NULL,
    standing BOOLEAN NOT NULL, drawn BOOLEAN NOT NULL DEFAULT 0,
    status TEXT NOT NULL DEFAULT 'unreviewed', severity TEXT NOT NULL DEFAULT '',
    note TEXT NOT NULL DEFAULT '', circuit TEXT NOT NULL DEFAULT '',
    phase TEXT NOT NULL DEFAULT '', position TEXT NOT NULL DEFAULT '',
    decided_by TEXT, decided_at TEXT
, disc TEXT NOT NULL DEFAULT '', apart BOOLEAN NOT NULL DEFAULT 0, located_on INTEGER, located_disc INTEGER, along FLOAT, views INTEGER, parted INTEGER);
INSERT INTO "spots" VALUES(1,1,1,1,'broken',0.87,300.0,240.0,340.0,280.0,1,0,'confirmed','high','no worse','1','L1','left','bo','2027-01-04T21:28:59+00:00','3',0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "spots" VALUES(2,1,2,1,'flashover',0.86,500.0,240.0,540.0,280.0,1,0,'rejected','','','1','L1','left','bo','2027-01-04T21:28:59+00:00','',0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "spots" VALUES(3,2,1,1,'broken',0.89,300.0,240.0,340.0,280.0,1,0,'confirmed','high','no worse','1','L1','left','bo','2027-01-04T21:28:59+00:00','3',0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "spots" VALUES(4,6,4,3,'broken',0.89,300.0,240.0,340.0,280.0,1,0,'confirmed','low','','','','','bo','2027-01-04T21:28:59+00:00','',0,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE strings (
    id INTEGER NOT NULL PRIMARY KEY, batch TEXT NOT NULL, counted BOOLEAN NOT NULL, discs INTEGER,
    latitude FLOAT, longitude FLOAT, height FLOAT, bearing FLOAT, reach JSON
);
CREATE TABLE towers (
    id INTEGER NOT NULL PRIMARY KEY, line TEXT NOT NULL, name TEXT NOT NULL, source TEXT NOT NULL,
    rank INTEGER NOT NULL, latitude FLOAT, longitude FLOAT, expected INTEGER, extra JSON NOT NULL, counted INTEGER, signed JSON, structure INTEGER, UNIQUE (line, name)
);
INSERT INTO "towers" VALUES(1,'','A','list',1,-33.5,-70.25,2,'{}',NULL,NULL,NULL);
INSERT INTO "towers" VALUES(2,'','B','list',2,-3.34999999579395080218e+01,-7.02467715046542764403e+01,2,'{}',3,NULL,NULL);
INSERT INTO "towers" VALUES(3,'','C','list',3,-3.34999998317580391935e+01,-7.02435430093147914485e+01,2,'{}',NULL,NULL,NULL);
INSERT INTO "towers" VALUES(4,'','D','list',4,-33.4999996214556,-70.2403145139878,2,'{}',NULL,NULL,NULL);
INSERT INTO "towers" VALUES(5,'','E','list',5,-3.34999993270321780878e+01,-7.02370860186795482622e+01,2,'{}',NULL,NULL,NULL);
CREATE INDEX ix_files_photo_id ON files (photo_id);
CREATE INDEX ix_files_path ON files (path);
CREATE INDEX ix_photos_tower_id ON photos (tower_id);
CREATE INDEX ix_spots_photo_id ON spots (photo_id);
CREATE INDEX ix_spots_finding ON spots (finding);
CREATE INDEX ix_spots_string ON spots (string);
CREATE INDEX ix_sightings_photo_id ON sightings (photo_id);
CREATE INDEX ix_files_twin_id ON files (twin_id);
CREATE INDEX ix_decisions_step ON decisions (step);
CREATE INDEX ix_decisions_photo_id ON decisions (photo_id);
CREATE INDEX ix_repairs_defect ON repairs (defect);
COMMIT;
