CREATE TABLE old_currency (code VARCHAR(3) PRIMARY KEY, name VARCHAR(30) CHARSET latin1);
INSERT INTO old_currency VALUES ('CNY', X'E58583'), ('EUR', 'euro'), ('USD', 'dollar');

CREATE TABLE old_account (
  number VARCHAR(20) PRIMARY KEY, owner INT NOT NULL, branch VARCHAR(8), currency VARCHAR(3),
  balance FLOAT(10,3), active BIT(1), rate INT, deleted TINYINT NOT NULL
);
INSERT INTO old_account VALUES
('00000000000000000042', 1, 'hq', 'CNY', 3326.355, 1, 12, 0),
('42', 2, 'gone', 'CNY', NULL, 0, NULL, 0),
('Zoë''s "b\\c"', 3, '-', 'EUR', -0.125, 1, 3, 0),
('closed', 1, 'hq', 'USD', 9, 0, 0, 1);

CREATE TABLE old_posting (
  id INT PRIMARY KEY, account VARCHAR(20), clerk INT, detail TEXT, direction VARCHAR(2),
  memo VARCHAR(40), title VARCHAR(40), booked DATETIME(3)
);
INSERT INTO old_posting VALUES
(-7, '00000000000000000042', 9, '{"fee": {"net amount": 12.345}}', '入库', '午餐🍜 and more', NULL, '2020-01-01 08:00:00.750'),
(-1, '42', 9, '{}', '出库', NULL, 'title', '0000-00-00 00:00:00'),
(5, '42', 0, '{"fee": {"net amount": "-3"}}', '出库', '', NULL, '2021-06-30 23:59:59'),
(12, 'Zoë''s "b\\c"', NULL, NULL, '入库', NULL, NULL, NULL);

CREATE TABLE old_rate (
  region VARCHAR(10), tier INT, note VARCHAR(20), since INT, seen BIGINT, PRIMARY KEY (region, tier)
);
INSERT INTO old_rate VALUES
('north', -1, CONCAT('a', CHAR(31 USING utf8mb4), 'b', CHAR(30 USING utf8mb4)), 86400, 1500),
('north', 2, NULL, 1600000000, NULL),
('南 "x"', 1, 'space ', NULL, 1600000000123);

CREATE TABLE old_fee (id VARCHAR(32) PRIMARY KEY, amount DECIMAL(10,3));
INSERT INTO old_fee VALUES
('000000000000000000000000000000f1', 1.005), ('000000000000000000000000000000f2', 20);

CREATE TABLE old_refund (id VARCHAR(32) PRIMARY KEY, fee VARCHAR(32) NOT NULL);
INSERT INTO old_refund VALUES
('000000000000000000000000000000e1', '000000000000000000000000000000f1');
