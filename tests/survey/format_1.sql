-- A survey as format 1 stored it. Never change this file.
BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL,
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('1');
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
INSERT INTO "files" VALUES(1,X'2F666C696768742F312E6A7067','18511 1798735557278629164 1798735557278629164','3fe0cccde7f2a69e',1,NULL,0,0);
INSERT INTO "files" VALUES(2,X'2F666C696768742F322E6A7067','13752 1798735557286629164 1798735557286629164','3fe0cccde7f2a69e',2,NULL,0,0);
INSERT INTO "files" VALUES(3,X'2F666C696768742F332E6A7067','0 1798735557286629164 1798735557286629164',NULL,NULL,'the file is empty',0,0);
CREATE TABLE findings (
	id INTEGER NOT NULL,
	PRIMARY KEY (id)
);
INSERT INTO "findings" VALUES(1);
CREATE TABLE outcomes (
	photo_id INTEGER NOT NULL,
	run_id INTEGER NOT NULL,
	strings INTEGER,
	PRIMARY KEY (photo_id, run_id),
	FOREIGN KEY(photo_id) REFERENCES photos (id),
	FOREIGN KEY(run_id) REFERENCES runs (id)
);
INSERT INTO "outcomes" VALUES(1,1,1);
INSERT INTO "outcomes" VALUES(2,1,0);
CREATE TABLE photos (
	id INTEGER NOT NULL,
	digest TEXT NOT NULL,
	width INTEGER NOT NULL,
	height INTEGER NOT NULL,
	latitude FLOAT,
	longitude FLOAT,
	run_id INTEGER NOT NULL,
	PRIMARY KEY (id),
	UNIQUE (digest),
	FOREIGN KEY(run_id) REFERENCES runs (id)
);
INSERT INTO "photos" VALUES(1,'aa26622041cfa5732a5ac11f838a76f325157a13811816b5f446c1d8b54103c0',800,600,-33.5,-70.25,1);
INSERT INTO "photos" VALUES(2,'fb20ca160ec44c912e6673c03f6fb4fa9dc9017316b2bea2aed3e1a35891fddf',800,600,NULL,NULL,1);
CREATE TABLE runs (
	id INTEGER NOT NULL,
	model TEXT NOT NULL,
	card JSON NOT NULL,
	started TEXT NOT NULL,
	PRIMARY KEY (id),
	UNIQUE (model)
);
INSERT INTO "runs" VALUES(1,'1cd5fea3037888380b147fd96b7e7728d5bb43f63c44d13d6ccf6c6a1bdf784c','{"name": "example", "classes": {"insulator": {"role": "component", "part_of": null, "aliases": ["string", "insulator string", "insulators"], "threshold": 0.36}, "broken": {"role": "defect", "part_of": "insulator", "aliases": ["defect"], "threshold": 0.05}, "flashover": {"role": "defect", "part_of": "insulator", "aliases": ["flashover damage"], "threshold": 0.13}}, "limits": []}','2026-12-31T16:45:58+00:00');
CREATE TABLE sightings (
	id INTEGER NOT NULL,
	photo_id INTEGER NOT NULL,
	run_id INTEGER NOT NULL,
	label TEXT NOT NULL,
	score FLOAT NOT NULL,
	x1 FLOAT NOT NULL,
	y1 FLOAT NOT NULL,
	x2 FLOAT NOT NULL,
	y2 FLOAT NOT NULL,
	finding_id INTEGER,
	PRIMARY KEY (id),
	FOREIGN KEY(photo_id) REFERENCES photos (id),
	FOREIGN KEY(run_id) REFERENCES runs (id),
	FOREIGN KEY(finding_id) REFERENCES findings (id)
);
INSERT INTO "sightings" VALUES(1,1,1,'insulator',0.9,100.0,200.625,700.0,330.0,NULL);
INSERT INTO "sightings" VALUES(2,1,1,'broken',0.9,3.00474330357142889631e+02,2.40621512276785750835e+02,3.40284598214285779246e+02,2.79607282366071444815e+02,1);
CREATE INDEX ix_files_photo_id ON files (photo_id);
CREATE INDEX ix_files_path ON files (path);
CREATE INDEX ix_sightings_finding_id ON sightings (finding_id);
CREATE INDEX ix_sightings_photo_id ON sightings (photo_id);
COMMIT;
