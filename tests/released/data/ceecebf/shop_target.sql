SET foreign_key_checks = 0;
CREATE TABLE `ac15_journal` (
  `table_name` varbinary(256) NOT NULL,
  `row_key` varbinary(2800) NOT NULL,
  `section` varchar(1000) COLLATE utf8mb4_bin NOT NULL,
  `legacy_key` text COLLATE utf8mb4_bin NOT NULL,
  `digest` binary(32) NOT NULL COMMENT 'of our last write',
  `scopes` mediumtext COLLATE utf8mb4_bin NOT NULL,
  `before_values` longtext COLLATE utf8mb4_bin COMMENT 'JSON; NULL if we inserted the row',
  PRIMARY KEY (`table_name`,`row_key`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin ROW_FORMAT=DYNAMIC COMMENT='ac15 journal, format 1';
INSERT INTO ac15_journal VALUES
('account', '00000000000000000042', '', '00000000000000000042', 'c525872bf9db3b075c9f0945e0b3aa7f', '1:owner=1', NULL),
('account', '42', '', '42', '600df7e5bb1901e5a133b69e2e2c4409', '1:owner=2', NULL),
('account', 'Zoë\'s \"b\\c\"', '', 'Zoë\'s \"b\\c\"', 'e3061f446a5c446d9ab068ce6d0aba42', '1:owner=3', '{\"number\": \"Zoë\'s \\\"b\\\\c\\\"\", \"owner_id\": \"issued-elsewhere\", \"branch_id\": \"\", \"currency\": null, \"balance\": \"77.70\", \"active\": \"0\", \"rate_bp\": null, \"id\": \"70\"}'),
('currency', 'CNY', '', 'CNY', 'cd98e33b6a5edb26efcaf2741757c719', '1:owner=2 1:owner=1', NULL),
('id_map', '[\"1\", \"person\"]', '', '1', 'd33ada8bae9460b1176035fb70fa06fa', '1:owner=1', NULL),
('id_map', '[\"2\", \"person\"]', '', '2', '3a7e219447ac6f973aefb4d9b9d7dfbb', '1:owner=2', NULL),
('id_map', '[\"9\", \"person\"]', '', '9', 'db99abbda39307a3dde9458259e9f380', '1:owner=1 1:owner=2', NULL),
('movement', '000000000000000000000000000000e1', 'refunds/1dbf64a8', '[\"000000000000000000000000000000f1\", \"000000000000000000000000000000e1\"]', '24d3b2f561d5774edaa96692030c6820', '2:all 2:', NULL),
('movement', '000000000000000000000000000000f1', 'fees/fa0c766a', '000000000000000000000000000000f1', '88f4dd20e8c0567a83b211e538f0e634', '2:all 2:', NULL),
('movement', '000000000000000000000000000000f2', 'fees/fa0c766a', '000000000000000000000000000000f2', '268a482cce9a3199f36e4f3ab7a64df0', '2:all 2:', NULL),
('person', '01KDVDNA004KD761RC6QPTHFH2', '', '01KDVDNA004KD761RC6QPTHFH2', '24c695d6cd06f07f655d95807a7b1cab', '1:owner=1 1:owner=2', NULL),
('person', '01KDVDNA00EJQ19T9M7HZWED46', '', '01KDVDNA00EJQ19T9M7HZWED46', '5433c425673672f99ebc48d8a21a2d55', '1:owner=1', NULL),
('person', '01KDVDNA00WDQE0CYXET3MPD94', '', '01KDVDNA00WDQE0CYXET3MPD94', 'a4f5438eaa3f5ef41e8b339f66c9bd7e', '1:owner=2', NULL),
('posting', '-0000000000000000001', '', '-1', '7741011888a63b415bc794a1e68601a5', '1:owner=2', NULL),
('posting', '-0000000000000000007', '', '-7', '0ff9cbe0276c719added3dfbd522a64a', '1:owner=1', NULL),
('posting', '00000000000000000005', '', '5', 'de189e1f12464ab398e026b930fdcec9', '1:owner=2', NULL),
('posting', '00000000000000000012', '', '12', '53f5386d0fb6296af07e8c6d501b73c1', '1:owner=3', NULL),
('rate', '[\"north\", \"-1\"]', '', '[\"north\", \"-1\"]', '4e2032f623f3deadf4c75656309eb1ed', '2:all 2:region=north', NULL),
('rate', '[\"north\", \"2\"]', '', '[\"north\", \"2\"]', '1805e1deb6e740f4f01604e48badd405', '2:all 2:region=north', '{\"region\": \"north\", \"tier\": \"2\", \"note\": \"theirs\", \"since\": null, \"seen\": \"2001-02-03 04:05:06.789\"}'),
('rate', '[\"南 \\\"x\\\"\", \"1\"]', '', '[\"南 \\\"x\\\"\", \"1\"]', '8c55ffee69d911ef28e33bd272f1c825', '2:all', NULL);
CREATE TABLE `ac15_scopes` (
  `id` bigint NOT NULL AUTO_INCREMENT,
  `section` text COLLATE utf8mb4_bin NOT NULL,
  `table_name` text COLLATE utf8mb4_bin NOT NULL,
  `key_columns` text COLLATE utf8mb4_bin NOT NULL,
  `legacy_key_columns` text COLLATE utf8mb4_bin NOT NULL,
  `batch` bigint NOT NULL,
  `owners` mediumtext COLLATE utf8mb4_bin NOT NULL COMMENT 'JSON; null for all rows',
  PRIMARY KEY (`id`)
) ENGINE=InnoDB AUTO_INCREMENT=31 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin ROW_FORMAT=DYNAMIC COMMENT='ac15 journal, format 1';
INSERT INTO ac15_scopes VALUES
('19', '', 'currency', '[\"code\"]', '[\"code\"]', '1', '{\"owner\": [\"1\", \"2\"]}'),
('20', '', 'account', '[\"number\"]', '[\"number\"]', '1', '{\"owner\": [\"1\", \"2\"]}'),
('21', '', 'posting', '[\"id\"]', '[\"id\"]', '1', '{\"owner\": [\"1\", \"2\"]}'),
('22', '', 'currency', '[\"code\"]', '[\"code\"]', '1', '{\"owner\": [\"2\", \"3\"]}'),
('23', '', 'account', '[\"number\"]', '[\"number\"]', '1', '{\"owner\": [\"2\", \"3\"]}'),
('24', '', 'posting', '[\"id\"]', '[\"id\"]', '1', '{\"owner\": [\"2\", \"3\"]}'),
('25', '', 'rate', '[\"region\", \"tier\"]', '[\"region\", \"tier\"]', '2', 'null'),
('26', 'fees/fa0c766a', 'movement', '[\"biz_no\"]', '[\"id\"]', '2', 'null'),
('27', 'refunds/1dbf64a8', 'movement', '[\"biz_no\"]', '[\"fee\", \"id\"]', '2', 'null'),
('28', '', 'rate', '[\"region\", \"tier\"]', '[\"region\", \"tier\"]', '2', '{\"region\": [\"north\"]}'),
('29', 'fees/fa0c766a', 'movement', '[\"biz_no\"]', '[\"id\"]', '2', '{\"region\": [\"north\"]}'),
('30', 'refunds/1dbf64a8', 'movement', '[\"biz_no\"]', '[\"fee\", \"id\"]', '2', '{\"region\": [\"north\"]}');
CREATE TABLE `account` (
  `id` bigint NOT NULL AUTO_INCREMENT,
  `number` varchar(20) NOT NULL,
  `owner_id` varchar(26) NOT NULL,
  `branch_id` varchar(26) DEFAULT NULL,
  `currency` varchar(3) DEFAULT NULL,
  `balance` decimal(12,2) NOT NULL,
  `active` tinyint DEFAULT NULL,
  `rate_bp` int DEFAULT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `number` (`number`),
  KEY `currency` (`currency`),
  CONSTRAINT `account_ibfk_1` FOREIGN KEY (`currency`) REFERENCES `currency` (`code`)
) ENGINE=InnoDB AUTO_INCREMENT=74 DEFAULT CHARSET=utf8mb4;
INSERT INTO account VALUES
('70', 'Zoë\'s \"b\\c\"', 'issued-elsewhere', NULL, 'EUR', '-0.13', '1', '300'),
('71', '00000000000000000042', '01KDVDNA00EJQ19T9M7HZWED46', 'B1', 'CNY', '3326.36', '1', '1200'),
('72', '42', '01KDVDNA00WDQE0CYXET3MPD94', NULL, 'CNY', '0.00', '0', NULL);
CREATE TABLE `currency` (
  `code` varchar(3) NOT NULL,
  `name` varchar(30) DEFAULT NULL,
  PRIMARY KEY (`code`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4;
INSERT INTO currency VALUES
('CNY', '元'),
('EUR', 'euro');
CREATE TABLE `id_map` (
  `kind` varchar(10) NOT NULL,
  `old_id` varchar(20) NOT NULL,
  `new_id` varchar(26) NOT NULL,
  `origin` varchar(10) DEFAULT NULL,
  PRIMARY KEY (`kind`,`old_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4;
INSERT INTO id_map VALUES
('branch', 'hq', 'B1', NULL),
('person', '1', '01KDVDNA00EJQ19T9M7HZWED46', 'minted'),
('person', '2', '01KDVDNA00WDQE0CYXET3MPD94', 'minted'),
('person', '3', 'issued-elsewhere', NULL),
('person', '9', '01KDVDNA004KD761RC6QPTHFH2', 'minted');
CREATE TABLE `movement` (
  `biz_no` varchar(32) NOT NULL,
  `kind` varchar(10) NOT NULL,
  `amount` decimal(12,2) DEFAULT NULL,
  `fee_no` varchar(32) DEFAULT NULL,
  PRIMARY KEY (`biz_no`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4;
INSERT INTO movement VALUES
('000000000000000000000000000000e1', 'refund', '-1.01', '000000000000000000000000000000f1'),
('000000000000000000000000000000f1', 'fee', '1.01', NULL),
('000000000000000000000000000000f2', 'fee', '20.00', NULL),
('manual', 'other', '5.00', NULL);
CREATE TABLE `person` (
  `id` varchar(26) NOT NULL,
  `joined` datetime NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4;
INSERT INTO person VALUES
('01KDVDNA004KD761RC6QPTHFH2', '1970-01-01 00:00:00'),
('01KDVDNA00EJQ19T9M7HZWED46', '1970-01-01 00:00:00'),
('01KDVDNA00WDQE0CYXET3MPD94', '1970-01-01 00:00:00'),
('issued-elsewhere', '2019-01-01 00:00:00');
CREATE TABLE `posting` (
  `id` bigint NOT NULL,
  `account_id` bigint NOT NULL,
  `clerk_id` varchar(26) DEFAULT NULL,
  `cents` bigint NOT NULL,
  `direction` varchar(3) DEFAULT NULL,
  `memo` varchar(5) DEFAULT NULL,
  `booked_at` datetime DEFAULT NULL,
  PRIMARY KEY (`id`),
  KEY `account_id` (`account_id`),
  CONSTRAINT `posting_ibfk_1` FOREIGN KEY (`account_id`) REFERENCES `account` (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4;
INSERT INTO posting VALUES
('-7', '71', '01KDVDNA004KD761RC6QPTHFH2', '1235', 'in', '午餐🍜 a', '2020-01-01 01:00:00'),
('-1', '72', '01KDVDNA004KD761RC6QPTHFH2', '0', 'out', 'title', NULL),
('5', '72', NULL, '-300', 'out', '', '2021-06-30 16:59:59'),
('12', '70', NULL, '0', 'in', NULL, NULL);
CREATE TABLE `rate` (
  `region` varchar(10) NOT NULL,
  `tier` int NOT NULL,
  `note` varchar(20) DEFAULT NULL,
  `since` datetime DEFAULT NULL,
  `seen` datetime(3) DEFAULT NULL,
  PRIMARY KEY (`region`,`tier`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4;
INSERT INTO rate VALUES
('north', '-1', X'611f621e', '1970-01-02 00:00:00', '1970-01-01 00:00:01.500'),
('north', '2', NULL, '2020-09-13 12:26:40', NULL),
('南 \"x\"', '1', 'space ', NULL, '2020-09-13 12:26:40.123');
SET foreign_key_checks = 1;
