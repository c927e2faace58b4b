-- A survey as format 2 stored it. Never change this file.
BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('2');
CREATE TABLE decisions (
    id INTEGER NOT NULL PRIMARY KEY, step INTEGER NOT NULL, at TEXT NOT NULL, who TEXT NOT NULL,
    action TEXT NOT NULL, photo_id INTEGER NOT NULL REFERENCES photos (id),
    spot_id INTEGER REFERENCES spots (id), anchor JSON, before JSON NOT NULL, after JSON NOT NULL
);
INSERT INTO "decisions" VALUES(1,1,'2027-01-01T05:06:29+00:00','reviewer','join',1,1,'{"label": "broken", "box": [300.4743303571429, 240.62151227678575, 340.2845982142858, 279.60728236607144]}','{"circuit": "", "phase": "", "position": "", "string": 1, "decided_by": null, "decided_at": null}','{"circuit": "", "phase": "", "position": "", "string": 1, "decided_by": "reviewer", "decided_at": "2027-01-01T05:06:29+00:00"}');
INSERT INTO "decisions" VALUES(2,1,'2027-01-01T05:06:29+00:00','reviewer','join',1,2,'{"label": "flashover", "box": [499.5256696428572, 240.62151227678575, 540.5068277310925, 279.60728236607144]}','{"circuit": "", "phase": "", "position": "", "string": 1, "decided_by": null, "decided_at": null}','{"circuit": "", "phase": "", "position": "", "string": 1, "decided_by": "reviewer", "decided_at": "2027-01-01T05:06:29+00:00"}');
INSERT INTO "decisions" VALUES(3,1,'2027-01-01T05:06:29+00:00','reviewer','join',2,3,'{"label": "broken", "box": [300.4743303571429, 240.62151227678575, 340.2845982142858, 279.60728236607144]}','{"circuit": "", "phase": "", "position": "", "string": 2, "decided_by": null, "decided_at": null}','{"circuit": "", "phase": "", "position": "", "string": 1, "decided_by": "reviewer", "decided_at": "2027-01-01T05:06:29+00:00"}');
INSERT INTO "decisions" VALUES(4,1,'2027-01-01T05:06:29+00:00','reviewer','join',1,1,'{"label": "broken", "box": [300.4743303571429, 240.62151227678575, 340.2845982142858, 279.60728236607144]}','{"finding": 1, "status": "unreviewed", "severity": "", "note": "", "decided_by": "reviewer", "decided_at": "2027-01-01T05:06:29+00:00"}','{"finding": 1, "status": "unreviewed", "severity": "", "note": "", "decided_by": "reviewer", "decided_at": "2027-01-01T05:06:29+00:00"}');
INSERT INTO "decisions" VALUES(5,1,'2027-01-01T05:06:29+00:00','reviewer','join',2,3,'{"label": "broken", "box": [300.4743303571429, 240.62151227678575, 340.2845982142858, 279.60728236607144]}','{"finding": 3, "status": "unreviewed", "severity": "", "note": "", "decided_by": "reviewer", "decided_at": "2027-01-01T05:06:29+00:00"}','{"finding": 1, "status": "unreviewed", "severity": "", "note": "", "decided_by": "reviewer", "decided_at": "2027-01-01T05:06:29+00:00"}');
INSERT INTO "decisions" VALUES(6,2,'2027-01-01T05:06:29+00:00','reviewer','decide',1,1,'{"label": "broken", "box": [300.4743303571429, 240.62151227678575, 340.2845982142858, 279.60728236607144]}','{"status": "unreviewed", "severity": "", "note": "", "decided_by": "reviewer", "decided_at": "2027-01-01T05:06:29+00:00"}','{"status": "confirmed", "severity": "high", "note": "chipped", "decided_by": "reviewer", "decided_at": "2027-01-01T05:06:29+00:00"}');
INSERT INTO "decisions" VALUES(7,2,'2027-01-01T05:06:29+00:00','reviewer','decide',2,3,'{"label": "broken", "box": [300.4743303571429, 240.62151227678575, 340.2845982142858, 279.60728236607144]}','{"status": "unreviewed", "severity": "", "note": "", "decided_by": "reviewer", "decided_at": "2027-01-01T05:06:29+00:00"}','{"status": "confirmed", "severity": "high", "note": "chipped", "decided_by": "reviewer", "decided_at": "2027-01-01T05:06:29+00:00"}');
INSERT INTO "decisions" VALUES(8,2,'2027-01-01T05:06:29+00:00','reviewer','decide',1,1,'{"label": "broken", "box": [300.4743303571429, 240.62151227678575, 340.2845982142858, 279.60728236607144]}','{"phase": "", "decided_by": "reviewer", "decided_at": "2027-01-01T05:06:29+00:00"}','{"phase": "L1", "decided_by": "reviewer", "decided_at": "2027-01-01T05:06:29+00:00"}');
INSERT INTO "decisions" VALUES(9,2,'2027-01-01T05:06:29+00:00','reviewer','decide',1,2,'{"label": "flashover", "box": [499.5256696428572, 240.62151227678575, 540.5068277310925, 279.60728236607144]}','{"phase": "", "decided_by": "reviewer", "decided_at": "2027-01-01T05:06:29+00:00"}','{"phase": "L1", "decided_by": "reviewer", "decided_at": "2027-01-01T05:06:29+00:00"}');
INSERT INTO "decisions" VALUES(10,2,'2027-01-01T05:06:29+00:00','reviewer','decide',2,3,'{"label": "broken", "box": [300.4743303571429, 240.62151227678575, 340.2845982142858, 279.60728236607144]}','{"phase": "", "decided_by": "reviewer", "decided_at": "2027-01-01T05:06:29+00:00"}','{"phase": "L1", "decided_by": "reviewer", "decided_at": "2027-01-01T05:06:29+00:00"}');
INSERT INTO "decisions" VALUES(11,3,'2027-01-01T05:06:29+00:00','reviewer','decide',1,2,'{"label": "flashover", "box": [499.5256696428572, 240.62151227678575, 540.5068277310925, 279.60728236607144]}','{"status": "unreviewed", "decided_by": "reviewer", "decided_at": "2027-01-01T05:06:29+00:00"}','{"status": "rejected", "decided_by": "reviewer", "decided_at": "2027-01-01T05:06:29+00:00"}');
INSERT INTO "decisions" VALUES(12,4,'2027-01-01T05:06:29+00:00','reviewer','mark',1,NULL,'null','{"checked": false}','{"checked": true}');
CREATE TABLE files (
	id INTEGER NOT NULL, 
	path BLOB NOT NULL, 
	stamp TEXT, 
	head TEXT, 
	photo_id INTEGER, 
	problem TEXT, 
	skipped BOOLEAN NOT NULL, 
	replaced BOOLEAN NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(photo_id) REFERENCES photos (id)
);
INSERT INTO "files" VALUES(1,X'2F666C696768742F312E6A7067','19801 1798779986092302349 1798779986092302349','bc5243e57af23eb8',1,NULL,0,0);
INSERT INTO "files" VALUES(2,X'2F666C696768742F322E6A7067','19337 1798779986108188015 1798779986108188015','e3f2a360884d4960',2,NULL,0,0);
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
CREATE TABLE photos (
	id INTEGER NOT NULL, 
	digest TEXT NOT NULL, 
	width INTEGER NOT NULL, 
	height INTEGER NOT NULL, 
	latitude FLOAT, 
	longitude FLOAT, 
	run_id INTEGER NOT NULL, tagged BOOLEAN NOT NULL DEFAULT 0, taken DATETIME, yaw FLOAT, pitch FLOAT, target_latitude FLOAT, target_longitude FLOAT, tower_id INTEGER REFERENCES towers (id), placed_by TEXT, visit INTEGER, doubt TEXT, repeats INTEGER, checked BOOLEAN NOT NULL DEFAULT 0, judgeable BOOLEAN, zoom_id INTEGER REFERENCES photos (id), 
	PRIMARY KEY (id), 
	UNIQUE (digest), 
	FOREIGN KEY(run_id) REFERENCES runs (id)
);
INSERT INTO "photos" VALUES(1,'7448787a3695770970add98bd5d6ced03c24927d83a26d4555888627c56b0c9a',800,600,-3.35001081944444436535e+01,-70.25,1,1,'2025-06-01 00:00:00.000000',0.0,-20.0,NULL,NULL,1,NULL,1,NULL,0,1,NULL,NULL);
INSERT INTO "photos" VALUES(2,'78ef9d793fe66b12d544ece52ebc9b264da9d54b767aaeae9c238db9b6d89eaa',800,600,-3.35001081944444436535e+01,-7.02499784722222244673e+01,1,1,'2025-06-01 00:00:05.000000',0.0,-20.0,NULL,NULL,1,NULL,1,NULL,0,0,NULL,NULL);
CREATE TABLE runs (
	id INTEGER NOT NULL, 
	model TEXT NOT NULL, 
	card JSON NOT NULL, 
	started TEXT NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (model)
);
INSERT INTO "runs" VALUES(1,'1cf9cdb83e67251b3ac88de5f00112b16baddcc477fa81845bdd1516e48541fe','{"name": "example", "classes": {"insulator": {"role": "component", "part_of": null, "aliases": ["string", "insulator string", "insulators"], "threshold": 0.29}, "broken": {"role": "defect", "part_of": "insulator", "aliases": ["defect"], "threshold": 0.19}, "flashover": {"role": "defect", "part_of": "insulator", "aliases": ["flashover damage"], "threshold": 0.22}}, "limits": [], "places": ["default"]}','2027-01-01T05:06:29+00:00');
CREATE TABLE settings (name TEXT NOT NULL PRIMARY KEY, value JSON NOT NULL);
INSERT INTO "settings" VALUES('profile','{"client": "Example Grid", "logo": "", "labels": ["corrosion", "pollution", "nest", "other"], "severities": [{"code": "critical", "action": "Repair at once"}, {"code": "high", "action": "Repair within a month"}, {"code": "medium", "action": "Repair at the next planned outage"}, {"code": "low", "action": "Look again at the next inspection"}]}');
INSERT INTO "settings" VALUES('reach',100);
CREATE TABLE sightings (
    id INTEGER NOT NULL PRIMARY KEY, photo_id INTEGER NOT NULL REFERENCES photos (id),
    run_id INTEGER NOT NULL REFERENCES runs (id), label TEXT NOT NULL, score FLOAT NOT NULL,
    x1 FLOAT NOT NULL, y1 FLOAT NOT NULL, x2 FLOAT NOT NULL, y2 FLOAT NOT NULL,
    spot_id INTEGER REFERENCES spots (id)
);
INSERT INTO "sightings" VALUES(1,1,1,'insulator',0.9,100.0,200.625,700.0,330.0,NULL);
INSERT INTO "sightings" VALUES(2,1,1,'broken',0.9,3.00474330357142889631e+02,2.40621512276785750835e+02,3.40284598214285779246e+02,2.79607282366071444815e+02,1);
INSERT INTO "sightings" VALUES(3,1,1,'flashover',0.9,4.99525669642857224079e+02,2.40621512276785750835e+02,5.40506827731092471351e+02,2.79607282366071444815e+02,2);
INSERT INTO "sightings" VALUES(4,2,1,'insulator',0.9,100.0,200.625,700.0,330.0,NULL);
INSERT INTO "sightings" VALUES(5,2,1,'broken',0.9,3.00474330357142889631e+02,2.40621512276785750835e+02,3.40284598214285779246e+02,2.79607282366071444815e+02,3);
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
INSERT INTO "spots" VALUES(1,1,1,1,'broken',0.9,3.00474330357142889631e+02,2.40621512276785750835e+02,3.40284598214285779246e+02,2.79607282366071444815e+02,1,0,'confirmed','high','chipped','','L1','','reviewer','2027-01-01T05:06:29+00:00');
INSERT INTO "spots" VALUES(2,1,2,1,'flashover',0.9,4.99525669642857224079e+02,2.40621512276785750835e+02,5.40506827731092471351e+02,2.79607282366071444815e+02,1,0,'rejected','','','','L1','','reviewer','2027-01-01T05:06:29+00:00');
INSERT INTO "spots" VALUES(3,2,1,1,'broken',0.9,3.00474330357142889631e+02,2.40621512276785750835e+02,3.40284598214285779246e+02,2.79607282366071444815e+02,1,0,'confirmed','high','chipped','','L1','','reviewer','2027-01-01T05:06:29+00:00');
CREATE TABLE towers (
    id INTEGER NOT NULL PRIMARY KEY, line TEXT NOT NULL, name TEXT NOT NULL, source TEXT NOT NULL,
    rank INTEGER NOT NULL, latitude FLOAT, longitude FLOAT, expected INTEGER, extra JSON NOT NULL,
    unread INTEGER NOT NULL DEFAULT 0, UNIQUE (line, name)
);
INSERT INTO "towers" VALUES(1,'N','007','list',0,-33.5,-70.25,2,'{"owner": "A"}',0);
INSERT INTO "towers" VALUES(2,'N','008','list',1,-33.4999999579,-70.2467715047,2,'{}',0);
CREATE INDEX ix_files_path ON files (path);
CREATE INDEX ix_files_photo_id ON files (photo_id);
CREATE INDEX ix_photos_tower_id ON photos (tower_id);
CREATE INDEX ix_spots_photo_id ON spots (photo_id);
CREATE INDEX ix_spots_finding ON spots (finding);
CREATE INDEX ix_spots_string ON spots (string);
CREATE INDEX ix_sightings_photo_id ON sightings (photo_id);
CREATE INDEX ix_decisions_step ON decisions (step);
CREATE INDEX ix_decisions_photo_id ON decisions (photo_id)
;
COMMIT;
