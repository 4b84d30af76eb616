SET foreign_key_checks = 0;
CREATE TABLE `ac15_journal` (
  `book` smallint unsigned NOT NULL,
  `row_key` varbinary(2800) NOT NULL,
  `layout` smallint unsigned NOT NULL,
  `legacy_key` text COLLATE utf8mb4_bin COMMENT 'NULL if it is the key of the row',
  `scopes` mediumtext COLLATE utf8mb4_bin NOT NULL,
  `digest` blob NOT NULL COMMENT 'of our last write',
  `before_values` longtext COLLATE utf8mb4_bin COMMENT 'JSON; NULL if we inserted the row',
  PRIMARY KEY (`book`,`row_key`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin ROW_FORMAT=DYNAMIC COMMENT='ac15 journal, format 2';
INSERT INTO ac15_journal VALUES
('1', X'434e59', '0', NULL, '1:owner=1 1:owner=2', X'cd98e33b6a5edb26c2db', NULL),
('2', X'30314b4456444e413030344b4437363152433651505448464832', '0', NULL, '1:owner=1 1:owner=2', X'2421411aab34782207f8', NULL),
('2', X'30314b4456444e413030454a51313954394d37485a5745443436', '0', NULL, '1:owner=1', X'681c75f0bde6deb307f8', NULL),
('2', X'30314b4456444e41303057445145304359584554334d50443934', '0', NULL, '1:owner=2', X'd825d1ad1b4582c407f8', NULL),
('3', X'5b2231222c2022706572736f6e225d', '0', '1', '1:owner=1', X'd33ada8bae9460b1f96f8956', NULL),
('3', X'5b2232222c2022706572736f6e225d', '0', '2', '1:owner=2', X'3a7e219447ac6f97fab38956', NULL),
('3', X'5b2239222c2022706572736f6e225d', '0', '9', '1:owner=1 1:owner=2', X'db99abbda39307a3079d8956', NULL),
('4', X'3030303030303030303030303030303030303432', '0', NULL, '1:owner=1', X'c525872bf9db3b07f96f50d36d7e4924c782469e', NULL),
('4', X'3432', '0', NULL, '1:owner=2', X'bce0f471752b075dfab3120f6d7ed7a3d7a3120f', NULL),
('4', X'5a6fc3ab27732022625c6322', '0', NULL, '1:owner=3', X'e3061f446a5c446dbba0120fb13cb978c78263af', '{\"number\": \"Zoë\'s \\\"b\\\\c\\\"\", \"owner_id\": \"issued-elsewhere\", \"branch_id\": \"\", \"currency\": null, \"balance\": \"77.70\", \"active\": \"0\", \"rate_bp\": null, \"id\": \"70\"}'),
('5', X'4135', '0', NULL, '1:owner=2', X'de189e1f12464ab3971c120f253bb279ffffefd7', NULL),
('5', X'422d31', '0', NULL, '1:owner=2', X'7741011888a63b41971c079dd7a3b27959a5120f', NULL),
('5', X'422d37', '0', NULL, '1:owner=1', X'0ff9cbe0276c719aa77f079d436821d54e497a2f', NULL),
('5', X'423132', '0', NULL, '1:owner=3', X'53f5386d0fb6296ab75e120fd7a321d5120f120f', NULL),
('6', X'5b226e6f727468222c20222d31225d', '0', NULL, '2:all 2:region=north', X'045aabd98c94fca36623379bdd22', NULL),
('6', X'5b226e6f727468222c202232225d', '0', NULL, '2:all 2:region=north', X'1805e1deb6e740f4120f4739120f', '{\"region\": \"north\", \"tier\": \"2\", \"note\": \"theirs\", \"since\": null, \"seen\": \"2001-02-03 04:05:06.789\"}'),
('6', X'5b22e58d97205c22785c22222c202231225d', '0', NULL, '2:all', X'8c55ffee69d911efa50a120f66c3', NULL),
('7', X'3030303030303030303030303030303030303030303030303030303030306531', '1', '[\"000000000000000000000000000000f1\", \"000000000000000000000000000000e1\"]', '2:all 2:', X'24d3b2f561d5774eb3f3dcbf3964', NULL),
('7', X'3030303030303030303030303030303030303030303030303030303030306631', '0', NULL, '2:all 2:', X'88f4dd20e8c0567a2d8b60bd120f', NULL),
('7', X'3030303030303030303030303030303030303030303030303030303030306632', '0', NULL, '2:all 2:', X'7be3949bbf6be7262d8b48ab120f', NULL);
CREATE TABLE `ac15_scopes` (
  `id` smallint unsigned NOT NULL,
  `book` longtext COLLATE utf8mb4_bin NOT NULL COMMENT 'JSON: a table, its key, layouts and scopes',
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin ROW_FORMAT=DYNAMIC COMMENT='ac15 journal, format 2';
INSERT INTO ac15_scopes VALUES
('1', '{\"table\":\"currency\",\"key\":[\"code\"],\"key_types\":[\"varchar(3)\"],\"has_integer_key\":false,\"layouts\":[{\"section\":\"\",\"columns\":[\"code\",\"name\"]}],\"scopes\":[{\"section\":\"\",\"legacy_key\":[\"code\"],\"batch\":1,\"owners\":{\"owner\":[\"1\",\"2\"]},\"identity_tables\":[],\"looked_up_tables\":[],\"is_brought\":false,\"file\":\"shop.toml\",\"source\":\"old_currency\"},{\"section\":\"\",\"legacy_key\":[\"code\"],\"batch\":1,\"owners\":{\"owner\":[\"2\",\"3\"]},\"identity_tables\":[],\"looked_up_tables\":[],\"is_brought\":false,\"file\":\"shop.toml\",\"source\":\"old_currency\"}]}'),
('2', '{\"table\":\"person\",\"key\":[\"id\"],\"key_types\":[\"varchar(26)\"],\"has_integer_key\":false,\"layouts\":[{\"section\":\"\",\"columns\":[\"id\",\"joined\"]}],\"scopes\":[]}'),
('3', '{\"table\":\"id_map\",\"key\":[\"old_id\",\"kind\"],\"key_types\":[\"varchar(20)\",\"varchar(10)\"],\"has_integer_key\":false,\"layouts\":[{\"section\":\"\",\"columns\":[\"old_id\",\"new_id\",\"kind\",\"origin\"]}],\"scopes\":[]}'),
('4', '{\"table\":\"account\",\"key\":[\"number\"],\"key_types\":[\"varchar(20)\"],\"has_integer_key\":false,\"layouts\":[{\"section\":\"\",\"columns\":[\"number\",\"owner_id\",\"branch_id\",\"currency\",\"balance\",\"active\",\"rate_bp\"]}],\"scopes\":[{\"section\":\"\",\"legacy_key\":[\"number\"],\"batch\":1,\"owners\":{\"owner\":[\"1\",\"2\"]},\"identity_tables\":[\"id_map\",\"person\",\"id_map\"],\"looked_up_tables\":[\"id_map\"],\"is_brought\":false,\"file\":\"shop.toml\",\"source\":\"old_account\"},{\"section\":\"\",\"legacy_key\":[\"number\"],\"batch\":1,\"owners\":{\"owner\":[\"2\",\"3\"]},\"identity_tables\":[\"id_map\",\"person\",\"id_map\"],\"looked_up_tables\":[\"id_map\"],\"is_brought\":false,\"file\":\"shop.toml\",\"source\":\"old_account\"}]}'),
('5', '{\"table\":\"posting\",\"key\":[\"id\"],\"key_types\":[\"bigint\"],\"has_integer_key\":true,\"layouts\":[{\"section\":\"\",\"columns\":[\"id\",\"account_id\",\"clerk_id\",\"cents\",\"direction\",\"memo\",\"booked_at\"]}],\"scopes\":[{\"section\":\"\",\"legacy_key\":[\"id\"],\"batch\":1,\"owners\":{\"owner\":[\"1\",\"2\"]},\"identity_tables\":[\"person\",\"id_map\"],\"looked_up_tables\":[],\"is_brought\":false,\"file\":\"shop.toml\",\"source\":\"old_posting\"},{\"section\":\"\",\"legacy_key\":[\"id\"],\"batch\":1,\"owners\":{\"owner\":[\"2\",\"3\"]},\"identity_tables\":[\"person\",\"id_map\"],\"looked_up_tables\":[],\"is_brought\":false,\"file\":\"shop.toml\",\"source\":\"old_posting\"}]}'),
('6', '{\"table\":\"rate\",\"key\":[\"region\",\"tier\"],\"key_types\":[\"varchar(10)\",\"int\"],\"has_integer_key\":false,\"layouts\":[{\"section\":\"\",\"columns\":[\"region\",\"tier\",\"note\",\"since\",\"seen\"]}],\"scopes\":[{\"section\":\"\",\"legacy_key\":[\"region\",\"tier\"],\"batch\":2,\"owners\":null,\"identity_tables\":[],\"looked_up_tables\":[],\"is_brought\":false,\"file\":\"shop.toml\",\"source\":\"old_rate\"},{\"section\":\"\",\"legacy_key\":[\"region\",\"tier\"],\"batch\":2,\"owners\":{\"region\":[\"north\"]},\"identity_tables\":[],\"looked_up_tables\":[],\"is_brought\":false,\"file\":\"shop.toml\",\"source\":\"old_rate\"}]}'),
('7', '{\"table\":\"movement\",\"key\":[\"biz_no\"],\"key_types\":[\"varchar(32)\"],\"has_integer_key\":false,\"layouts\":[{\"section\":\"fees/fa0c766a\",\"columns\":[\"biz_no\",\"kind\",\"amount\",\"fee_no\"]},{\"section\":\"refunds/1dbf64a8\",\"columns\":[\"biz_no\",\"kind\",\"amount\",\"fee_no\"]}],\"scopes\":[{\"section\":\"fees/fa0c766a\",\"legacy_key\":[\"id\"],\"batch\":2,\"owners\":null,\"identity_tables\":[],\"looked_up_tables\":[],\"is_brought\":false,\"file\":\"shop.toml\",\"source\":\"old_fee\"},{\"section\":\"refunds/1dbf64a8\",\"legacy_key\":[\"fee\",\"id\"],\"batch\":2,\"owners\":null,\"identity_tables\":[],\"looked_up_tables\":[],\"is_brought\":false,\"file\":\"shop.toml\",\"source\":null},{\"section\":\"fees/fa0c766a\",\"legacy_key\":[\"id\"],\"batch\":2,\"owners\":{\"region\":[\"north\"]},\"identity_tables\":[],\"looked_up_tables\":[],\"is_brought\":false,\"file\":\"shop.toml\",\"source\":\"old_fee\"},{\"section\":\"refunds/1dbf64a8\",\"legacy_key\":[\"fee\",\"id\"],\"batch\":2,\"owners\":{\"region\":[\"north\"]},\"identity_tables\":[],\"looked_up_tables\":[],\"is_brought\":false,\"file\":\"shop.toml\",\"source\":null}]}');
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
) ENGINE=InnoDB AUTO_INCREMENT=73 DEFAULT CHARSET=utf8mb4;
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
