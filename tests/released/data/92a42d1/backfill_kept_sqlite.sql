CREATE TABLE ac15_backfill_9dd81bc27527547d(
  ac15_key_0,
  ac15_key_1,
  ac15_before_0,
  ac15_before_1,
  ac15_before_2,
  ac15_after_0,
  ac15_after_1,
  ac15_after_2
);
INSERT INTO "ac15_backfill_9dd81bc27527547d" VALUES(7,'eu',1999,'late','Zoë''s',2249,'charged','fee added');
CREATE TABLE ac15_backfills (
	name VARCHAR(100) NOT NULL,
	format INTEGER NOT NULL,
	applied_at DATETIME NOT NULL,
	entry TEXT NOT NULL,
	PRIMARY KEY (name)
);
INSERT INTO "ac15_backfills" VALUES('late-fee',2,'2026-12-31 01:02:07','{"table": "invoice", "where": "state = ''late''", "set": {"cents": "cents + 250", "state": "''charged''", "note": "''fee added''"}, "key": ["id", "region"], "stamps": [], "rows_table": "ac15_backfill_9dd81bc27527547d", "rows": 1, "partly_undone": true}');
CREATE TABLE invoice (
  id INT, region VARCHAR(10), cents BIGINT, state VARCHAR(10), note VARCHAR(20),
  PRIMARY KEY (id, region)
);
INSERT INTO "invoice" VALUES(-1,'eu',1000,'late',NULL);
INSERT INTO "invoice" VALUES(7,'eu',2249,'charged','fee added');
INSERT INTO "invoice" VALUES(7,'us',5,'late','');
INSERT INTO "invoice" VALUES(8,'us',300,'paid','thanks');
