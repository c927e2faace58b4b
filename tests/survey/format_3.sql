-- A survey as format 3 stored it. Never change this file.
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
CREATE TABLE carried_strings (
    batch TEXT NOT NULL, id INTEGER NOT NULL, tower TEXT NOT NULL REFERENCES carried_towers ("key"),
    latitude FLOAT, longitude FLOAT, height FLOAT, reach JSON NOT NULL,
    circuit TEXT NOT NULL, phase TEXT NOT NULL, position TEXT NOT NULL, PRIMARY KEY (batch, id)
);
CREATE TABLE carried_towers (
    "key" TEXT NOT NULL PRIMARY KEY, line TEXT NOT NULL, name TEXT NOT NULL, source TEXT NOT NULL,
    latitude FLOAT, longitude FLOAT, counted INTEGER, at_line TEXT, at_name TEXT
);
CREATE TABLE decisions (
    id INTEGER NOT NULL PRIMARY KEY, step INTEGER NOT NULL, at TEXT NOT NULL, who TEXT NOT NULL,
    action TEXT NOT NULL, photo_id INTEGER REFERENCES photos (id),
    spot_id INTEGER REFERENCES spots (id), anchor JSON, before JSON NOT NULL, after JSON NOT NULL,
    tower_id INTEGER
);
INSERT INTO "decisions" VALUES(1,1,'2027-01-04T21:28:51+00:00','ann','decide',1,1,'{"label": "broken", "box": [300.0, 240.0, 340.0, 280.0]}','{"status": "unreviewed", "severity": "", "note": "", "circuit": "", "phase": "", "position": "", "disc": "", "decided_by": null, "decided_at": null}','{"status": "confirmed", "severity": "critical", "note": "cracked", "circuit": "1", "phase": "L1", "position": "left", "disc": "3", "decided_by": "ann", "decided_at": "2027-01-04T21:28:51+00:00"}',NULL);
INSERT INTO "decisions" VALUES(2,1,'2027-01-04T21:28:51+00:00','ann','decide',2,3,'{"label": "broken", "box": [300.0, 240.0, 340.0, 280.0]}','{"status": "unreviewed", "severity": "", "note": "", "circuit": "", "phase": "", "position": "", "disc": "", "decided_by": null, "decided_at": null}','{"status": "confirmed", "severity": "critical", "note": "cracked", "circuit": "1", "phase": "L1", "position": "left", "disc": "3", "decided_by": "ann", "decided_at": "2027-01-04T21:28:51+00:00"}',NULL);
INSERT INTO "decisions" VALUES(3,1,'2027-01-04T21:28:51+00:00','ann','decide',1,2,'{"label": "flashover", "box": [500.0, 240.0, 540.0, 280.0]}','{"circuit": "", "phase": "", "position": ""}','{"circuit": "1", "phase": "L1", "position": "left"}',NULL);
INSERT INTO "decisions" VALUES(4,2,'2027-01-04T21:28:51+00:00','ann','box',2,3,'{"label": "broken", "box": [300.0, 240.0, 340.0, 280.0]}','{"x1": 300.0, "y1": 240.0, "x2": 340.0, "y2": 280.0, "decided_by": "ann", "decided_at": "2027-01-04T21:28:51+00:00"}','{"x1": 200.0, "y1": 230.0, "x2": 260.0, "y2": 290.0, "decided_by": "ann", "decided_at": "2027-01-04T21:28:51+00:00"}',NULL);
INSERT INTO "decisions" VALUES(5,3,'2027-01-04T21:28:51+00:00','ann','decide',1,2,'{"label": "flashover", "box": [500.0, 240.0, 540.0, 280.0]}','{"status": "unreviewed", "decided_by": null, "decided_at": null}','{"status": "confirmed", "decided_by": "ann", "decided_at": "2027-01-04T21:28:51+00:00"}',NULL);
INSERT INTO "decisions" VALUES(6,4,'2027-01-04T21:28:51+00:00','ann','decide',3,4,'{"label": "broken", "box": [300.0, 240.0, 340.0, 280.0]}','{"status": "unreviewed", "severity": "", "decided_by": null, "decided_at": null}','{"status": "confirmed", "severity": "low", "decided_by": "ann", "decided_at": "2027-01-04T21:28:51+00:00"}',NULL);
INSERT INTO "decisions" VALUES(7,5,'2027-01-04T21:28:51+00:00','ann','join',3,4,'{"label": "broken", "box": [300.0, 240.0, 340.0, 280.0]}','{"circuit": "", "phase": "", "position": "", "string": 3}','{"circuit": "", "phase": "", "position": "", "string": 3}',NULL);
INSERT INTO "decisions" VALUES(8,5,'2027-01-04T21:28:51+00:00','ann','join',3,5,'{"label": "flashover", "box": [500.0, 240.0, 540.0, 280.0]}','{"circuit": "", "phase": "", "position": "", "string": 3}','{"circuit": "", "phase": "", "position": "", "string": 3}',NULL);
INSERT INTO "decisions" VALUES(9,5,'2027-01-04T21:28:51+00:00','ann','join',4,6,'{"label": "broken", "box": [300.0, 240.0, 340.0, 280.0]}','{"circuit": "", "phase": "", "position": "", "string": 4}','{"circuit": "", "phase": "", "position": "", "string": 3}',NULL);
INSERT INTO "decisions" VALUES(10,5,'2027-01-04T21:28:51+00:00','ann','join',3,4,'{"label": "broken", "box": [300.0, 240.0, 340.0, 280.0]}','{"status": "confirmed", "severity": "low", "note": "", "label": "broken", "disc": "", "finding": 4, "apart": false, "decided_by": "ann", "decided_at": "2027-01-04T21:28:51+00:00"}','{"status": "confirmed", "severity": "low", "note": "", "label": "broken", "disc": "", "finding": 4, "apart": false, "decided_by": "ann", "decided_at": "2027-01-04T21:28:51+00:00"}',NULL);
INSERT INTO "decisions" VALUES(11,5,'2027-01-04T21:28:51+00:00','ann','join',4,6,'{"label": "broken", "box": [300.0, 240.0, 340.0, 280.0]}','{"status": "unreviewed", "severity": "", "note": "", "label": "broken", "disc": "", "finding": 6, "apart": false, "decided_by": null, "decided_at": null}','{"status": "confirmed", "severity": "low", "note": "", "label": "broken", "disc": "", "finding": 4, "apart": false, "decided_by": "ann", "decided_at": "2027-01-04T21:28:51+00:00"}',NULL);
INSERT INTO "decisions" VALUES(12,6,'2027-01-04T21:28:51+00:00','ann','decide',3,5,'{"label": "flashover", "box": [500.0, 240.0, 540.0, 280.0]}','{"status": "unreviewed", "decided_by": null, "decided_at": null}','{"status": "rejected", "decided_by": "ann", "decided_at": "2027-01-04T21:28:51+00:00"}',NULL);
INSERT INTO "decisions" VALUES(13,7,'2027-01-04T21:28:51+00:00','ann','undo',3,5,'{"label": "flashover", "box": [500.0, 240.0, 540.0, 280.0]}','{"status": "rejected", "decided_by": "ann", "decided_at": "2027-01-04T21:28:51+00:00"}','{"status": "unreviewed", "decided_by": null, "decided_at": null}',NULL);
INSERT INTO "decisions" VALUES(14,8,'2027-01-04T21:28:51+00:00','ann','decide',3,5,'{"label": "flashover", "box": [500.0, 240.0, 540.0, 280.0]}','{"status": "unreviewed", "severity": "", "decided_by": null, "decided_at": null}','{"status": "confirmed", "severity": "medium", "decided_by": "ann", "decided_at": "2027-01-04T21:28:51+00:00"}',NULL);
INSERT INTO "decisions" VALUES(15,9,'2027-01-04T21:28:51+00:00','ann','decide',6,7,'{"label": "flashover", "box": [500.0, 240.0, 540.0, 280.0]}','{"status": "unreviewed", "note": "", "decided_by": null, "decided_at": null}','{"status": "rejected", "note": "glare", "decided_by": "ann", "decided_at": "2027-01-04T21:28:51+00:00"}',NULL);
INSERT INTO "decisions" VALUES(16,10,'2027-01-04T21:28:51+00:00','ann','draw',5,9,'{"label": "nest", "box": [10.0, 10.0, 60.0, 60.0]}','{"status": "unreviewed", "decided_by": null, "decided_at": null}','{"status": "confirmed", "decided_by": "ann", "decided_at": "2027-01-04T21:28:51+00:00"}',NULL);
INSERT INTO "decisions" VALUES(17,11,'2027-01-04T21:28:51+00:00','ann','draw',3,10,'{"label": "corrosion", "box": [150.0, 210.0, 190.0, 250.0]}','{"status": "unreviewed", "decided_by": null, "decided_at": null}','{"status": "confirmed", "decided_by": "ann", "decided_at": "2027-01-04T21:28:51+00:00"}',NULL);
INSERT INTO "decisions" VALUES(18,12,'2027-01-04T21:28:51+00:00','ann','draw',5,11,'{"label": "nest", "box": [700.0, 10.0, 760.0, 60.0]}','{"status": "unreviewed", "decided_by": null, "decided_at": null}','{"status": "confirmed", "decided_by": "ann", "decided_at": "2027-01-04T21:28:51+00:00"}',NULL);
INSERT INTO "decisions" VALUES(19,13,'2027-01-04T21:28:51+00:00','ann','undo',5,11,'{"label": "nest", "box": [700.0, 10.0, 760.0, 60.0]}','{"status": "confirmed", "decided_by": "ann", "decided_at": "2027-01-04T21:28:51+00:00"}','{"status": "unreviewed", "decided_by": null, "decided_at": null}',NULL);
INSERT INTO "decisions" VALUES(20,14,'2027-01-04T21:28:51+00:00','ann','mark',1,NULL,'null','{"checked": false}','{"checked": true}',NULL);
INSERT INTO "decisions" VALUES(21,15,'2027-01-04T21:28:51+00:00','ann','mark',2,NULL,'null','{"judgeable": null}','{"judgeable": false}',NULL);
INSERT INTO "decisions" VALUES(22,16,'2027-01-04T21:28:52+00:00','ann','move',5,NULL,'null','{"tower_id": 3, "placed_by": null, "doubt": null, "rival": null}','{"tower_id": 4, "placed_by": "person", "doubt": null, "rival": null}',NULL);
INSERT INTO "decisions" VALUES(23,17,'2027-01-04T21:28:52+00:00','ann','undo',5,NULL,'null','{"tower_id": 4, "placed_by": "person", "doubt": null, "rival": null}','{"tower_id": 3, "placed_by": null, "doubt": null, "rival": null}',NULL);
INSERT INTO "decisions" VALUES(24,18,'2027-01-04T21:28:52+00:00','ann','count',NULL,NULL,'null','{"counted": null}','{"counted": 3}',2);
INSERT INTO "decisions" VALUES(25,19,'2027-01-04T21:28:52+00:00','ann','sign off',NULL,NULL,'null','{"signed": null}','{"signed": {"who": "ann", "photos": 1, "unknowns": 0, "unfit": 0}}',3);
INSERT INTO "decisions" VALUES(26,20,'2027-01-04T21:28:52+00:00','ann','sign off',NULL,NULL,'null','{"signed": null}','{"signed": {"who": "ann", "photos": 1, "unknowns": 0, "unfit": 0}}',5);
INSERT INTO "decisions" VALUES(27,21,'2027-01-04T21:28:52+00:00','linepatrol','matched',6,7,'{"label": "flashover", "box": [500.0, 240.0, 540.0, 280.0]}','{"status": "rejected", "severity": "", "note": "glare", "label": "flashover", "disc": "", "finding": 7, "decided_by": "ann", "decided_at": "2027-01-04T21:28:51+00:00"}','{"status": "rejected", "severity": "", "note": "glare", "label": "flashover", "disc": "", "finding": 7, "decided_by": "ann", "decided_at": "2027-01-04T21:28:51+00:00"}',NULL);
INSERT INTO "decisions" VALUES(28,21,'2027-01-04T21:28:52+00:00','linepatrol','matched',7,8,'{"label": "flashover", "box": [500.0, 240.0, 540.0, 280.0]}','{"status": "unreviewed", "severity": "", "note": "", "label": "flashover", "disc": "", "finding": 8, "decided_by": null, "decided_at": null}','{"status": "rejected", "severity": "", "note": "glare", "label": "flashover", "disc": "", "finding": 7, "decided_by": "ann", "decided_at": "2027-01-04T21:28:51+00:00"}',NULL);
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
INSERT INTO "files" VALUES(1,X'2F666C696768742F302F61312E6A7067','19801 1799098126102684959 1799098126102684959','bc5243e57af23eb8',1,NULL,0,0,-33.50010819,-70.25,'2025-06-01 00:00:00.000000',NULL,NULL,NULL);
INSERT INTO "files" VALUES(2,X'2F666C696768742F302F61322E6A7067','19337 1799098126122684960 1799098126122684960','e3f2a360884d4960',2,NULL,0,0,-33.50010819,-70.24997848,'2025-06-01 00:00:05.000000',NULL,NULL,NULL);
INSERT INTO "files" VALUES(3,X'2F666C696768742F302F62312E6A7067','19801 1799098126128639095 1799098126128639095','551d22b4a5f97db3',3,NULL,0,0,-3.35001081388888906071e+01,-70.2467715,'2025-06-01 00:01:40.000000',NULL,NULL,NULL);
INSERT INTO "files" VALUES(4,X'2F666C696768742F302F62322E6A7067','19337 1799098126142684961 1799098126142684961','e40e582eb5b3dd8d',4,NULL,0,0,-33.50010815,-70.24674998,'2025-06-01 00:01:45.000000',NULL,NULL,NULL);
INSERT INTO "files" VALUES(5,X'2F666C696768742F302F632E6A7067','18896 1799098126162684962 1799098126162684962','268ed28a9bb2acfa',5,NULL,0,0,-33.50010802,-70.243543,'2025-06-01 00:03:20.000000',NULL,NULL,NULL);
INSERT INTO "files" VALUES(6,X'2F666C696768742F302F64312E6A7067','19362 1799098126242684965 1799098126242684965','5ee1506dc50e0662',6,NULL,0,0,-33.50010781,-70.2403145,'2025-06-01 00:05:00.000000',NULL,NULL,NULL);
INSERT INTO "files" VALUES(7,X'2F666C696768742F302F64322E6A7067','19362 1799098126262684966 1799098126262684966','443ef533c2b85769',7,NULL,0,0,-33.50010781,-70.24029298,'2025-06-01 00:05:05.000000',NULL,NULL,NULL);
INSERT INTO "files" VALUES(8,X'2F666C696768742F302F652E6A7067','18896 1799098126268291605 1799098126268291605','5f7b003371811ba3',8,NULL,0,0,-3.35001075277777786713e+01,-70.237086,'2025-06-01 00:06:40.000000',NULL,NULL,NULL);
INSERT INTO "files" VALUES(9,X'2F666C696768742F302F65322E6A7067','18896 1799098126278684967 1799098133018685278','30a83e52bd6990c8',9,NULL,0,0,-3.35001075277777786713e+01,-7.02370644722222152705e+01,'2025-06-01 00:06:45.000000',NULL,NULL,NULL);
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
INSERT INTO "outcomes" VALUES(7,1,1,NULL);
INSERT INTO "outcomes" VALUES(8,1,1,NULL);
INSERT INTO "outcomes" VALUES(9,1,1,NULL);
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
INSERT INTO "photos" VALUES(1,'7448787a3695770970add98bd5d6ced03c24927d83a26d4555888627c56b0c9a',800,600,-33.50010819,-70.25,1,1,'2025-06-01 00:00:00.000000',0.0,-20.0,NULL,NULL,1,NULL,1,NULL,1,NULL,NULL,NULL,NULL,NULL,'3ef3d4cbc3117d0c');
INSERT INTO "photos" VALUES(2,'78ef9d793fe66b12d544ece52ebc9b264da9d54b767aaeae9c238db9b6d89eaa',800,600,-33.50010819,-70.24997848,1,1,'2025-06-01 00:00:05.000000',0.0,-20.0,NULL,NULL,1,NULL,1,NULL,0,0,NULL,NULL,NULL,NULL,'3ef3d4cbc3117d0c');
INSERT INTO "photos" VALUES(3,'13c603ca34dd82800a109b313030e30d8ff0bffcbced80f662dec57e2cfbb9f1',800,600,-3.35001081388888906071e+01,-70.2467715,1,1,'2025-06-01 00:01:40.000000',0.0,-20.0,NULL,NULL,2,NULL,3,NULL,0,NULL,NULL,NULL,NULL,NULL,'e2a4ac16be83424a');
INSERT INTO "photos" VALUES(4,'de063c0d58eebc5eab27f7c179f25aef6c6bd0deac40722ef8526e4b05ab8d77',800,600,-33.50010815,-70.24674998,1,1,'2025-06-01 00:01:45.000000',0.0,-20.0,NULL,NULL,2,NULL,3,NULL,0,NULL,NULL,NULL,NULL,NULL,'e2a4ac16be83424a');
INSERT INTO "photos" VALUES(5,'305da2fa3876dcc804b35063192ceedf54c91c3f6021b491f9c5b883f858ea1c',800,600,-33.50010802,-70.243543,1,1,'2025-06-01 00:03:20.000000',0.0,-20.0,NULL,NULL,3,NULL,5,NULL,0,NULL,NULL,NULL,NULL,NULL,'28e3bc1b86914ace');
INSERT INTO "photos" VALUES(6,'1bc5c7aae1f07f35156e6792f422bd88463c4ca106f8e75d396f0e37e4fda3de',800,600,-33.50010781,-70.2403145,1,1,'2025-06-01 00:05:00.000000',0.0,-20.0,NULL,NULL,4,NULL,6,NULL,0,NULL,NULL,NULL,NULL,NULL,'53b16843b688785b');
INSERT INTO "photos" VALUES(7,'bd4d17825cff1351921d3d79646ae70348ae59e9756b24d56ecf771605006de7',800,600,-33.50010781,-70.24029298,1,1,'2025-06-01 00:05:05.000000',0.0,-20.0,NULL,NULL,4,NULL,6,NULL,0,NULL,NULL,NULL,NULL,NULL,'53b16843b688785b');
INSERT INTO "photos" VALUES(8,'f36fbc6346c0234dbd81d17303ceda36e9c524f19912d1b4a5a5fba385c294ad',800,600,-3.35001075277777786713e+01,-70.237086,1,1,'2025-06-01 00:06:40.000000',0.0,-20.0,NULL,NULL,5,NULL,8,NULL,0,NULL,NULL,NULL,NULL,NULL,'466df1cada732372');
INSERT INTO "photos" VALUES(9,'4fb53b60ce4be4ebf544ce54d868e02a1a5646f2ed4d394fe328f3900c6a3f5f',800,600,-3.35001075277777786713e+01,-7.02370644722222152705e+01,1,1,'2025-06-01 00:06:45.000000',0.0,-20.0,NULL,NULL,5,NULL,8,NULL,0,NULL,NULL,NULL,NULL,NULL,'466df1cada732372');
CREATE TABLE repairs (
    id INTEGER NOT NULL PRIMARY KEY, defect INTEGER NOT NULL, repaired_on DATE,
    note TEXT NOT NULL, who TEXT NOT NULL, at TEXT NOT NULL
);
INSERT INTO "repairs" VALUES(1,9,'2025-07-01','taken down','ann','2027-01-04T21:28:55+00:00');
CREATE TABLE runs (
	id INTEGER NOT NULL,
	model TEXT NOT NULL,
	card JSON NOT NULL,
	started TEXT NOT NULL,
	PRIMARY KEY (id),
	UNIQUE (model)
);
INSERT INTO "runs" VALUES(1,'e8f5d908c0f503530fee0b19c70fbcd5d6b9709aef435cc7729a0be8b6fd9a98','{"name":"example","classes":{"insulator":{"role":"component","part_of":null,"aliases":["string","insulator string","insulators"],"threshold":0.38},"broken":{"role":"defect","part_of":"insulator","aliases":["defect"],"threshold":0.29},"flashover":{"role":"defect","part_of":"insulator","aliases":["flashover damage"],"threshold":0.38}},"limits":[],"places":["default"]}','2027-01-04T21:28:49+00:00');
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
INSERT INTO "sightings" VALUES(7,3,1,'broken',0.87,300.0,240.0,340.0,280.0,4,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0);
INSERT INTO "sightings" VALUES(8,3,1,'flashover',0.86,500.0,240.0,540.0,280.0,5,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0);
INSERT INTO "sightings" VALUES(9,4,1,'insulator',0.9,100.0,200.0,700.0,330.0,NULL,NULL,NULL,NULL,NULL,NULL,1,NULL,0);
INSERT INTO "sightings" VALUES(10,4,1,'broken',0.89,300.0,240.0,340.0,280.0,6,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0);
INSERT INTO "sightings" VALUES(11,5,1,'insulator',0.9,100.0,200.0,700.0,330.0,NULL,NULL,NULL,NULL,NULL,NULL,1,NULL,0);
INSERT INTO "sightings" VALUES(12,6,1,'insulator',0.88,100.0,200.0,700.0,330.0,NULL,NULL,NULL,NULL,NULL,NULL,1,NULL,0);
INSERT INTO "sightings" VALUES(13,6,1,'flashover',0.87,500.0,240.0,540.0,280.0,7,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0);
INSERT INTO "sightings" VALUES(14,7,1,'insulator',0.9,100.0,200.0,700.0,330.0,NULL,NULL,NULL,NULL,NULL,NULL,1,NULL,0);
INSERT INTO "sightings" VALUES(15,7,1,'flashover',0.89,500.0,240.0,540.0,280.0,8,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0);
INSERT INTO "sightings" VALUES(16,8,1,'insulator',0.9,100.0,200.0,700.0,330.0,NULL,NULL,NULL,NULL,NULL,NULL,1,NULL,0);
INSERT INTO "sightings" VALUES(17,9,1,'insulator',0.9,100.0,200.0,700.0,330.0,NULL,NULL,NULL,NULL,NULL,NULL,1,NULL,0);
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
INSERT INTO "spots" VALUES(1,1,1,1,'broken',0.87,300.0,240.0,340.0,280.0,1,0,'confirmed','critical','cracked','1','L1','left','ann','2027-01-04T21:28:51+00:00','3',0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "spots" VALUES(2,1,2,1,'flashover',0.86,500.0,240.0,540.0,280.0,1,0,'confirmed','','','1','L1','left','ann','2027-01-04T21:28:51+00:00','',0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "spots" VALUES(3,2,1,1,'broken',0.89,200.0,230.0,260.0,290.0,1,0,'confirmed','critical','cracked','1','L1','left','ann','2027-01-04T21:28:51+00:00','3',0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "spots" VALUES(4,3,4,3,'broken',0.87,300.0,240.0,340.0,280.0,1,0,'confirmed','low','','','','','ann','2027-01-04T21:28:51+00:00','',0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "spots" VALUES(5,3,5,3,'flashover',0.86,500.0,240.0,540.0,280.0,1,0,'confirmed','medium','','','','','ann','2027-01-04T21:28:51+00:00','',0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "spots" VALUES(6,4,4,3,'broken',0.89,300.0,240.0,340.0,280.0,1,0,'confirmed','low','','','','','ann','2027-01-04T21:28:51+00:00','',0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "spots" VALUES(7,6,7,5,'flashover',0.87,500.0,240.0,540.0,280.0,1,0,'rejected','','glare','','','','ann','2027-01-04T21:28:51+00:00','',0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "spots" VALUES(8,7,7,5,'flashover',0.89,500.0,240.0,540.0,280.0,1,0,'rejected','','glare','','','','ann','2027-01-04T21:28:51+00:00','',0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "spots" VALUES(9,5,9,7,'nest',NULL,10.0,10.0,60.0,60.0,0,1,'confirmed','','','','','','ann','2027-01-04T21:28:51+00:00','',0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "spots" VALUES(10,3,10,3,'corrosion',NULL,150.0,210.0,190.0,250.0,0,1,'confirmed','','','','','','ann','2027-01-04T21:28:51+00:00','',0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "spots" VALUES(11,5,11,8,'nest',NULL,700.0,10.0,760.0,60.0,0,1,'unreviewed','','','','','',NULL,NULL,'',0,NULL,NULL,NULL,NULL,NULL);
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
INSERT INTO "towers" VALUES(3,'','C','list',3,-3.34999998317580391935e+01,-7.02435430093147914485e+01,2,'{}',NULL,'{"who": "ann", "photos": 1, "unknowns": 0, "unfit": 0}',NULL);
INSERT INTO "towers" VALUES(4,'','D','list',4,-33.4999996214556,-70.2403145139878,2,'{}',NULL,NULL,NULL);
INSERT INTO "towers" VALUES(5,'','E','list',5,-3.34999993270321780878e+01,-7.02370860186795482622e+01,2,'{}',NULL,'{"who": "ann", "photos": 1, "unknowns": 0, "unfit": 0}',NULL);
CREATE INDEX ix_files_path ON files (path);
CREATE INDEX ix_files_photo_id ON files (photo_id);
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
