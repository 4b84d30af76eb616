SET foreign_key_checks = 0;
CREATE TABLE `ac15_backfill_efc4c9f04eb8d7b0` (
  `ac15_row` bigint NOT NULL AUTO_INCREMENT,
  `ac15_key_0` int NOT NULL,
  `ac15_key_1` varchar(10) NOT NULL,
  `ac15_before_0` bigint DEFAULT NULL,
  `ac15_before_1` varchar(10) DEFAULT NULL,
  `ac15_before_2` varchar(20) DEFAULT NULL,
  `ac15_after_0` bigint DEFAULT NULL,
  `ac15_after_1` varchar(10) DEFAULT NULL,
  `ac15_after_2` varchar(20) DEFAULT NULL,
  PRIMARY KEY (`ac15_row`),
  KEY `ac15_key_0` (`ac15_key_0`,`ac15_key_1`)
) ENGINE=InnoDB AUTO_INCREMENT=4 DEFAULT CHARSET=utf8mb4 ROW_FORMAT=DYNAMIC;
INSERT INTO ac15_backfill_efc4c9f04eb8d7b0 VALUES
('1', '-1', 'eu', '1000', 'late', NULL, '1250', 'charged', 'fee added'),
('2', '7', 'eu', '1999', 'late', 'Zoë\'s', '2249', 'charged', 'fee added'),
('3', '7', 'us', '5', 'late', '', '255', 'charged', 'fee added');
CREATE TABLE `ac15_backfills` (
  `name` varchar(100) COLLATE ascii_bin NOT NULL,
  `format` int NOT NULL,
  `applied_at` datetime NOT NULL,
  `entry` text COLLATE ascii_bin NOT NULL,
  PRIMARY KEY (`name`)
) ENGINE=InnoDB DEFAULT CHARSET=ascii COLLATE=ascii_bin;
INSERT INTO ac15_backfills VALUES
('late-fee', '2', '2026-12-31 01:02:07', '{\"table\": \"invoice\", \"where\": \"state = \'late\'\", \"set\": {\"cents\": \"cents + 250\", \"state\": \"\'charged\'\", \"note\": \"\'fee added\'\"}, \"key\": [\"id\", \"region\"], \"stamps\": [], \"rows_table\": \"ac15_backfill_efc4c9f04eb8d7b0\", \"rows\": 3, \"partly_undone\": false}');
CREATE TABLE `invoice` (
  `id` int NOT NULL,
  `region` varchar(10) NOT NULL,
  `cents` bigint DEFAULT NULL,
  `state` varchar(10) DEFAULT NULL,
  `note` varchar(20) DEFAULT NULL,
  PRIMARY KEY (`id`,`region`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4;
INSERT INTO invoice VALUES
('-1', 'eu', '1250', 'charged', 'fee added'),
('7', 'eu', '2249', 'charged', 'fee added'),
('7', 'us', '255', 'charged', 'fee added'),
('8', 'us', '300', 'paid', 'thanks');
SET foreign_key_checks = 1;
