CREATE TABLE ac15_backfill_f5ef1799d1400feb (
  ac15_key_0 INTEGER,
  ac15_key_1 VARCHAR(10),
  ac15_before_0 BIGINT,
  ac15_before_1 VARCHAR(10),
  ac15_before_2 VARCHAR(20),
  ac15_after_0 BIGINT,
  ac15_after_1 VARCHAR(10),
  ac15_after_2 VARCHAR(20)
);
INSERT INTO ac15_backfill_f5ef1799d1400feb VALUES
('7', 'eu', '1999', 'late', 'Zoë''s', '2249', 'charged', 'fee added');
CREATE TABLE ac15_backfills (
  name VARCHAR(100) NOT NULL,
  format INTEGER NOT NULL,
  applied_at TIMESTAMP WITH TIME ZONE NOT NULL,
  entry TEXT NOT NULL,
  CONSTRAINT ac15_backfills_pkey PRIMARY KEY (name)
);
INSERT INTO ac15_backfills VALUES
('late-fee', '2', '2026-12-31 01:02:07.505470+00:00', '{"table": "invoice", "where": "state = ''late''", "set": {"cents": "cents + 250", "state": "''charged''", "note": "''fee added''"}, "key": ["id", "region"], "stamps": [], "rows_table": "ac15_backfill_f5ef1799d1400feb", "rows": 1, "partly_undone": true}');
CREATE TABLE invoice (
  id INTEGER NOT NULL,
  region VARCHAR(10) NOT NULL,
  cents BIGINT,
  state VARCHAR(10),
  note VARCHAR(20),
  CONSTRAINT invoice_pkey PRIMARY KEY (id, region)
);
INSERT INTO invoice VALUES
('8', 'us', '300', 'paid', 'thanks'),
('7', 'eu', '2249', 'charged', 'fee added'),
('-1', 'eu', '1000', 'late', NULL),
('7', 'us', '5', 'late', '');
