CREATE TABLE person (id VARCHAR(26) PRIMARY KEY, joined DATETIME NOT NULL);
INSERT INTO person VALUES ('issued-elsewhere', '2019-01-01');

CREATE TABLE id_map (
  kind VARCHAR(10), old_id VARCHAR(20), new_id VARCHAR(26) NOT NULL, origin VARCHAR(10),
  PRIMARY KEY (kind, old_id)
);
INSERT INTO id_map VALUES ('branch', 'hq', 'B1', NULL), ('person', '3', 'issued-elsewhere', NULL);

-- EUR is already as legacy has it.
CREATE TABLE currency (code VARCHAR(3) PRIMARY KEY, name VARCHAR(30));
INSERT INTO currency VALUES ('EUR', 'euro');

CREATE TABLE account (
  id BIGINT AUTO_INCREMENT PRIMARY KEY, number VARCHAR(20) NOT NULL UNIQUE,
  owner_id VARCHAR(26) NOT NULL, branch_id VARCHAR(26), currency VARCHAR(3),
  balance DECIMAL(12,2) NOT NULL, active TINYINT, rate_bp INT,
  FOREIGN KEY (currency) REFERENCES currency (code)
);
-- This row is overwritten.
INSERT INTO account VALUES (70, 'Zoë''s "b\\c"', 'issued-elsewhere', '', NULL, 77.70, 0, NULL);

CREATE TABLE posting (
  id BIGINT PRIMARY KEY, account_id BIGINT NOT NULL, clerk_id VARCHAR(26), cents BIGINT NOT NULL,
  direction VARCHAR(3), memo VARCHAR(5), booked_at DATETIME,
  FOREIGN KEY (account_id) REFERENCES account (id)
);

CREATE TABLE rate (
  region VARCHAR(10), tier INT, note VARCHAR(20), since DATETIME, seen DATETIME(3),
  PRIMARY KEY (region, tier)
);
-- And so is this one.
INSERT INTO rate VALUES ('north', 2, 'theirs', NULL, '2001-02-03 04:05:06.789');

CREATE TABLE movement (
  biz_no VARCHAR(32) PRIMARY KEY, kind VARCHAR(10) NOT NULL, amount DECIMAL(12,2), fee_no VARCHAR(32)
);
INSERT INTO movement VALUES ('manual', 'other', 5.00, NULL);
