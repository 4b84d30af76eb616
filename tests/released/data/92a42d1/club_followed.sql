SET foreign_key_checks = 0;
CREATE TABLE `ac15_follow` (
  `id` tinyint NOT NULL,
  `record` longtext NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COMMENT='ac15 follow position, format 1';
INSERT INTO ac15_follow VALUES
('1', '{\"source\":\"cb1ace53-04b5-11f2-8890-02fc00000001/finance_bk\",\"file\":\"binlog.000001\",\"offset\":14941,\"birth\":1798678924,\"sections\":{\"entry\":{\"binding\":\"780354b4410d3228a66d99ce1b1a17ffd94a23598621fb4a502758dae5610e32\",\"whole_pass_at\":\"2026-12-31 01:02:05\",\"waiting\":[[\"row\",\"3\"]]},\"wallet\":{\"binding\":\"dfca8a7bded91f241699072206af0e2af3d681d3a4e3d6fe72caade0b9ff341b\",\"whole_pass_at\":\"2026-12-31 01:02:05\",\"waiting\":[]}}}');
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
('1', X'4131', '0', NULL, '1:all', X'7be99554b538a8d50385', NULL),
('1', X'4132', '0', NULL, '1:all', X'52e6fd20a79ee7a2e391', NULL),
('1', X'4134', '0', NULL, '1:all', X'41a1fb445165c68ac569', NULL),
('2', X'30313962373664612d613830302d373233362d396132342d376238376333333332366261', '0', '1', '1:all', X'77fcdefbbd21b236698c4924', NULL),
('2', X'30313962373664612d613830302d373662392d623265312d623335303131363839363036', '0', '2', '1:all', X'e2c46cced3ee5f1b5dd6d13c', NULL),
('2', X'30313962373664612d613830302d376335322d383764622d313266643434653432646362', '0', '4', '1:all', X'd61bd7cd593ec18c120fd7a3', NULL),
('2', X'6973737565642d33', '0', '3', '1:all', X'bdd9fd26d968a5dcaa2eb978', NULL),
('3', X'4131', '0', NULL, '1:all', X'07bed48ce35c61190385971c2d8bb13c3b8d0af6', NULL),
('3', X'4132', '0', NULL, '1:all', X'c25cb1463907c6e30385971cb3f3d393253b120f', NULL),
('3', X'4134', '0', NULL, '1:all', X'8eb934b0631430fcd877f7da2d8bb13c935e120f', NULL),
('3', X'4135', '0', NULL, '1:all', X'c1742990d24c8b5ec569e7fb2d8bd393f7e1120f', NULL);
CREATE TABLE `ac15_scopes` (
  `id` smallint unsigned NOT NULL,
  `book` longtext COLLATE utf8mb4_bin NOT NULL COMMENT 'JSON: a table, its key, layouts and scopes',
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin ROW_FORMAT=DYNAMIC COMMENT='ac15 journal, format 2';
INSERT INTO ac15_scopes VALUES
('1', '{\"table\":\"member_id\",\"key\":[\"old_id\"],\"key_types\":[\"int\"],\"has_integer_key\":true,\"layouts\":[{\"section\":\"\",\"columns\":[\"old_id\",\"new_id\"]}],\"scopes\":[]}'),
('2', '{\"table\":\"wallet\",\"key\":[\"owner\"],\"key_types\":[\"varchar(36)\"],\"has_integer_key\":false,\"layouts\":[{\"section\":\"\",\"columns\":[\"owner\",\"name\",\"balance\"]}],\"scopes\":[{\"section\":\"\",\"legacy_key\":[\"uid\"],\"batch\":1,\"owners\":null,\"identity_tables\":[\"member_id\"],\"looked_up_tables\":[],\"is_brought\":false,\"file\":\"club.toml\",\"source\":\"member\"}]}'),
('3', '{\"table\":\"entry\",\"key\":[\"id\"],\"key_types\":[\"bigint\"],\"has_integer_key\":true,\"layouts\":[{\"section\":\"\",\"columns\":[\"id\",\"owner\",\"wallet_id\",\"kind\",\"currency\",\"minor\",\"paid_at\"]}],\"scopes\":[{\"section\":\"\",\"legacy_key\":[\"id\"],\"batch\":1,\"owners\":null,\"identity_tables\":[\"member_id\"],\"looked_up_tables\":[],\"is_brought\":false,\"file\":\"club.toml\",\"source\":\"payment\"}]}');
CREATE TABLE `entry` (
  `id` bigint NOT NULL,
  `owner` varchar(36) NOT NULL,
  `wallet_id` bigint NOT NULL,
  `kind` varchar(9) NOT NULL,
  `currency` char(3) NOT NULL,
  `minor` bigint NOT NULL,
  `paid_at` datetime DEFAULT NULL,
  `note` varchar(20) DEFAULT NULL,
  `state` int DEFAULT '0',
  `created_at` timestamp NOT NULL DEFAULT CURRENT_TIMESTAMP,
  `updated_at` timestamp NULL DEFAULT NULL ON UPDATE CURRENT_TIMESTAMP,
  PRIMARY KEY (`id`),
  KEY `wallet_id` (`wallet_id`),
  CONSTRAINT `entry_ibfk_1` FOREIGN KEY (`wallet_id`) REFERENCES `wallet` (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4;
INSERT INTO entry VALUES
('1', '019b76da-a800-7236-9a24-7b87c33326ba', '72', 'fee', 'EUR', '1012', '2020-07-01 10:00:00', NULL, '0', '2026-12-31 01:02:05', NULL),
('2', '019b76da-a800-7236-9a24-7b87c33326ba', '72', 'refund', 'JPY', '-300', NULL, NULL, '0', '2026-12-31 01:02:05', NULL),
('4', 'issued-3', '74', 'fee', 'EUR', '800', NULL, NULL, '0', '2026-12-31 01:02:05', NULL),
('5', '019b76da-a800-7c52-87db-12fd44e42dcb', '75', 'fee', 'JPY', '2', NULL, NULL, '0', '2026-12-31 01:02:05', NULL),
('6', 'issued-5', '71', 'fee', 'EUR', '900', NULL, NULL, '0', '2003-03-03 00:00:00', '2004-04-04 00:00:00');
CREATE TABLE `member_id` (
  `old_id` int NOT NULL,
  `new_id` varchar(36) NOT NULL,
  PRIMARY KEY (`old_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4;
INSERT INTO member_id VALUES
('1', '019b76da-a800-7236-9a24-7b87c33326ba'),
('2', '019b76da-a800-76b9-b2e1-b35011689606'),
('3', 'issued-3'),
('4', '019b76da-a800-7c52-87db-12fd44e42dcb'),
('5', 'issued-5');
CREATE TABLE `wallet` (
  `id` bigint NOT NULL AUTO_INCREMENT,
  `owner` varchar(36) NOT NULL,
  `name` varchar(20) DEFAULT NULL,
  `balance` decimal(12,2) NOT NULL,
  `note` varchar(20) DEFAULT NULL,
  `state` varchar(9) NOT NULL DEFAULT 'open',
  `created_at` datetime(6) NOT NULL DEFAULT CURRENT_TIMESTAMP(6),
  `updated_at` datetime(6) NOT NULL DEFAULT CURRENT_TIMESTAMP(6) ON UPDATE CURRENT_TIMESTAMP(6),
  PRIMARY KEY (`id`),
  UNIQUE KEY `owner` (`owner`)
) ENGINE=InnoDB AUTO_INCREMENT=76 DEFAULT CHARSET=utf8mb4;
INSERT INTO wallet VALUES
('71', 'issued-5', 'Eve', '5.00', NULL, 'open', '2003-03-03 00:00:00.000000', '2004-04-04 00:00:00.000000'),
('72', '019b76da-a800-7236-9a24-7b87c33326ba', 'Zoë', '3326.36', NULL, 'open', '2026-12-31 01:02:05.249654', '2026-12-31 01:02:05.249654'),
('73', '019b76da-a800-76b9-b2e1-b35011689606', '李雷', '50.00', NULL, 'open', '2026-12-31 01:02:05.249654', '2026-12-31 01:02:05.249654'),
('74', 'issued-3', 'Cy', '-0.13', NULL, 'open', '2026-12-31 01:02:05.249654', '2026-12-31 01:02:05.249654'),
('75', '019b76da-a800-7c52-87db-12fd44e42dcb', NULL, '0.00', NULL, 'open', '2026-12-31 01:02:05.249654', '2026-12-31 01:02:05.249654');
SET foreign_key_checks = 1;
