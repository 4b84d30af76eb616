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
('t_expenditure', '00000000000000000001', '', '1', '2757ce892abf5e04148d03f948515927', '2:all', NULL),
('t_expenditure', '00000000000000000002', '', '2', '4834a4273dd9c2a69a617c15c387304e', '2:all', NULL),
('t_expenditure', '00000000000000000003', '', '3', 'b243419917be305d10131a5430e93433', '2:all', NULL),
('t_expenditure', '00000000000000000004', '', '4', '2440a11f4221cbdcf40e6f93dca210ac', '2:all', NULL),
('t_expenditure', '00000000000000000005', '', '5', 'd465c2946c92352c68197a066a75cf60', '2:all', NULL),
('t_expenditure', '00000000000000000006', '', '6', 'cd7088298811194fc5b5b8cf22e6993f', '2:all', NULL),
('t_expenditure', '00000000000000000007', '', '7', '6adf7e0265dfb024a6702ce7ccbe3abc', '2:all', NULL),
('t_expenditure', '00000000000000000008', '', '8', 'f4d0cfa052467c591f8653e6d0c1c1b0', '2:all', NULL),
('t_expenditure', '00000000000000000009', '', '9', 'd902dbe37fda0cd3e1cdd6ec7fa9a820', '2:all', NULL),
('t_expenditure', '00000000000000000012', '', '12', '6f79dbe8e3c2a13b4480e13ac9037c93', '2:all', NULL),
('t_expenditure_log', '1995edc01d9d2cbb670fed11292beb93', '', '1995edc01d9d2cbb670fed11292beb93', '50991e2d7e3e33dcbc5d630a13bdbc16', '2:all', NULL),
('t_expenditure_log', '19a8b71b3de6c25b5b4094929d922e8f', '', '19a8b71b3de6c25b5b4094929d922e8f', '944e5a6ca34e119eab1c4d4a62ac2025', '2:all', NULL),
('t_legacy_mapping', '00000000000000000395', '', '395', 'd13c938e315548e15a822a1daaf8b448', '2:all', NULL),
('t_legacy_mapping', '00000000000000000400', '', '400', '8811125d6176f38f88b8b710929f088a', '2:all', NULL),
('t_legacy_mapping', '00000000000000004001', '', '4001', '216afbdcb6078c308e26722e1af9c774', '2:all', NULL),
('t_legacy_mapping', '00000000000000004002', '', '4002', '43f1a30a5a6d24effed006a89a1ceed7', '2:all', NULL),
('t_legacy_mapping', '00000000000000007001', '', '7001', '9696ae1b1b5becd9900698056ab86d71', '1:user=53691 1:user=53692', NULL),
('t_legacy_mapping', '00000000000000007002', '', '7002', '7e65f49f0e326fa67a6d91e18cd70d21', '1:user=53691', NULL),
('t_legacy_mapping', '00000000000000007003', '', '7003', '9d7850493a14085333cb269fdbe1f92f', '1:user=53691', NULL),
('t_legacy_mapping', '00000000000000007004', '', '7004', '6e695c472e5f4ef7895eb9afaba982f1', '1:user=53691', NULL),
('t_legacy_mapping', '00000000000000007005', '', '7005', '9e2b17d96a786723c75e9221f8a323a7', '1:user=53692', NULL),
('t_legacy_mapping', '00000000000000007101', '', '7101', 'aff9cb0aa13b3a930092373f8737e9be', '2:all', NULL),
('t_legacy_mapping', '00000000000000007102', '', '7102', '2a722ca1e4dd334f67f75874e848c2de', '2:all', NULL),
('t_legacy_mapping', '00000000000000007103', '', '7103', '42915ad27dafd880767b06c002c87410', '2:all', NULL),
('t_legacy_mapping', '00000000000000031348', '', '31348', 'f7d7dab1b8c7ad54abc508db8521fadc', '2:all', NULL),
('t_legacy_mapping', '00000000000000053691', '', '53691', '9904772399b0c208c2fbab8455af5c6f', '1:user=53691', NULL),
('t_legacy_mapping', '00000000000000053692', '', '53692', 'f4894b6b0469b7986811028b31afab1e', '1:user=53692', NULL),
('t_user', '01KDVDNA000NF67HNAGR8R21M2', '', '01KDVDNA000NF67HNAGR8R21M2', '2a57576db05814aaec99e860b1ebdf93', '2:all', NULL),
('t_user', '01KDVDNA001NSHW9R1BDHP82DN', '', '01KDVDNA001NSHW9R1BDHP82DN', 'cd90c1465f6be563bb2a345798c8924d', '2:all', NULL),
('t_user', '01KDVDNA00496N5J2ENGMB6DSA', '', '01KDVDNA00496N5J2ENGMB6DSA', 'dfb776a2680f06c88e4c353fd24464ce', '1:user=53691', NULL),
('t_user', '01KDVDNA006HR9PNECPMXXV5P5', '', '01KDVDNA006HR9PNECPMXXV5P5', 'ef5b0308cb3d2900212638b02202ea78', '1:user=53691', NULL),
('t_user', '01KDVDNA007QGA8PBSNHTNR5D8', '', '01KDVDNA007QGA8PBSNHTNR5D8', 'ac767e037ea30d736ba2ba603860fe9a', '2:all', NULL),
('t_user', '01KDVDNA008SF7TZETHE0JKCCY', '', '01KDVDNA008SF7TZETHE0JKCCY', '3ab55ac9e073fa96c59bc2504a034677', '1:user=53691', NULL),
('t_user', '01KDVDNA0099SPM0BTMQ2TWGSX', '', '01KDVDNA0099SPM0BTMQ2TWGSX', '6c2e1818f7a83f860a6ac28d8b4959fc', '2:all', NULL),
('t_user', '01KDVDNA00KHM2WJRK2GVHYDQ9', '', '01KDVDNA00KHM2WJRK2GVHYDQ9', '35a92bdac4ed474ee441e2a69908f1a3', '2:all', NULL),
('t_user', '01KDVDNA00KQN5HXCFD1MK2HSH', '', '01KDVDNA00KQN5HXCFD1MK2HSH', '6a7c960c272002044c9e349c07485515', '2:all', NULL),
('t_user', '01KDVDNA00M98AQ5MTJ8G2EHGR', '', '01KDVDNA00M98AQ5MTJ8G2EHGR', '79e796c0a1c989be0047dcb31063de49', '1:user=53691 1:user=53692', NULL),
('t_user', '01KDVDNA00MKY7EASGM37PM693', '', '01KDVDNA00MKY7EASGM37PM693', 'd78ff3efb2f29e2a1f00d0227b8a0e60', '1:user=53691', NULL),
('t_user', '01KDVDNA00RM4SBXKWVCJ502T3', '', '01KDVDNA00RM4SBXKWVCJ502T3', '658d3c33fce07bfaa21b96ea69e6cda6', '1:user=53692', NULL),
('t_user', '01KDVDNA00SHMBSBV487NTNS1C', '', '01KDVDNA00SHMBSBV487NTNS1C', '87edbb0a3ab6b7b6ed9bfd9d911f12d7', '2:all', NULL),
('t_user', '01KDVDNA00SRAKAGX5AQWWKD78', '', '01KDVDNA00SRAKAGX5AQWWKD78', '2cb17725d4f3c367aa142ab5f79c6246', '1:user=53692', NULL),
('t_user', '01KDVDNA00XW5Y3CAFJSFVS24C', '', '01KDVDNA00XW5Y3CAFJSFVS24C', '1bfe8f7c4eed6f12201c58f0a217bede', '2:all', NULL),
('t_user_balance_request', '211a82eebbde8033c1268171e064b2eb', '', '211a82eebbde8033c1268171e064b2eb', 'bbd402fb7d53f5cb9d0bc7c8c9faa79c', '2:all', NULL),
('t_user_balance_request', '31493cc2c9fa8d111eb46d5b289780c1', '', '31493cc2c9fa8d111eb46d5b289780c1', 'ace2b8d5eb06453e904a72bc22024605', '2:all', NULL),
('t_user_divide_into', '01KDVDNA000NF67HNAGR8R21M2', '', '4002', 'abd1cce9dd4c4391469b557499828029', '2:all', NULL),
('t_user_divide_into', '01KDVDNA007QGA8PBSNHTNR5D8', '', '4001', 'aaa72cee4c0b15035ca7876462ace46d', '2:all', NULL),
('t_user_divide_into', '01KDVDNA00SHMBSBV487NTNS1C', '', '400', '1ccc4b9a584b6429924e973fea6c56f4', '2:all', NULL),
('t_user_divide_into_log', '00000000000000000257', '', '257', 'e8402456e6cba4ca293f225eed412289', '2:all', NULL),
('t_user_divide_into_log', '00000000000000000259', '', '259', '41561669cfbd1d4a588ad36819348dfb', '2:all', NULL),
('t_user_expense', '01KDVDNA008SF7TZETHE0JKCCY', '', '53691', '30859522fcf5d2d1ce0114d2c0d39526', '1:user=53691', NULL),
('t_user_expense', '01KDVDNA00SRAKAGX5AQWWKD78', '', '53692', 'f5109e7c0b542df2e6adb6ad56fff76e', '1:user=53692', NULL),
('t_user_expense_log', '00000000000000000101', '', '101', '5851c1f0d6cf03c73e9306ac4b50e0db', '1:user=53691', NULL),
('t_user_expense_log', '00000000000000000104', '', '104', '2587554b2e9d19abc6b0c73398e0ee48', '1:user=53691', NULL),
('t_user_expense_log', '00000000000000000107', '', '107', '6f5874b6ebb75c4f86668f406ed803ec', '1:user=53691', NULL),
('t_user_expense_log', '00000000000000000110', '', '110', '925d2594731169acba2a6756a188487a', '1:user=53691', NULL),
('t_user_expense_log', '00000000000000000221', '', '221', '1c66ba2e6fa172b0d296c4d6835f023c', '1:user=53692', NULL),
('t_user_expense_log', '00000000000000000224', '', '224', '41389bacce2ba80fb9d57d45a8e7ae2f', '1:user=53692', NULL),
('t_user_expense_log', '00000000000000000227', '', '227', '9148c75e76bcd6024cb05d31b0455900', '1:user=53692', NULL),
('t_user_expense_school', '[\"01KDVDNA008SF7TZETHE0JKCCY\", \"63317\", \"11\"]', '', '501', '08bb20dc740dbbe3f0bee59ff6f6c31e', '1:user=53691', NULL),
('t_user_expense_school', '[\"01KDVDNA008SF7TZETHE0JKCCY\", \"63317\", \"12\"]', '', '502', '9ae8afb7142eb6f486d1e3e98b711eb1', '1:user=53691', NULL),
('t_user_expense_school', '[\"01KDVDNA00SRAKAGX5AQWWKD78\", \"63317\", \"11\"]', '', '503', 'bf37237ccc7c3e793c773795ab72ace1', '1:user=53692', NULL);
CREATE TABLE `ac15_scopes` (
  `id` bigint NOT NULL AUTO_INCREMENT,
  `section` text COLLATE utf8mb4_bin NOT NULL,
  `table_name` text COLLATE utf8mb4_bin NOT NULL,
  `key_columns` text COLLATE utf8mb4_bin NOT NULL,
  `legacy_key_columns` text COLLATE utf8mb4_bin NOT NULL,
  `batch` bigint NOT NULL,
  `owners` mediumtext COLLATE utf8mb4_bin NOT NULL COMMENT 'JSON; null for all rows',
  PRIMARY KEY (`id`)
) ENGINE=InnoDB AUTO_INCREMENT=21 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin ROW_FORMAT=DYNAMIC COMMENT='ac15 journal, format 1';
INSERT INTO ac15_scopes VALUES
('10', '', 't_user_expense', '[\"user_id\"]', '[\"userid\"]', '1', '{\"user\": [\"53691\"]}'),
('11', '', 't_user_expense_school', '[\"user_id\", \"institution_id\", \"campus_id\"]', '[\"id\"]', '1', '{\"user\": [\"53691\"]}'),
('12', '', 't_user_expense_log', '[\"id\"]', '[\"id\"]', '1', '{\"user\": [\"53691\"]}'),
('13', '', 't_user_expense', '[\"user_id\"]', '[\"userid\"]', '1', '{\"user\": [\"53692\"]}'),
('14', '', 't_user_expense_school', '[\"user_id\", \"institution_id\", \"campus_id\"]', '[\"id\"]', '1', '{\"user\": [\"53692\"]}'),
('15', '', 't_user_expense_log', '[\"id\"]', '[\"id\"]', '1', '{\"user\": [\"53692\"]}'),
('16', '', 't_user_divide_into', '[\"user_id\"]', '[\"userid\"]', '2', 'null'),
('17', '', 't_user_divide_into_log', '[\"id\"]', '[\"id\"]', '2', 'null'),
('18', '', 't_user_balance_request', '[\"biz_no\"]', '[\"id\"]', '2', 'null'),
('19', '', 't_expenditure', '[\"id\"]', '[\"id\"]', '2', 'null'),
('20', '', 't_expenditure_log', '[\"biz_no\"]', '[\"id\"]', '2', 'null');
CREATE TABLE `t_expenditure` (
  `id` bigint NOT NULL AUTO_INCREMENT,
  `parent_id` bigint DEFAULT NULL,
  `name` varchar(100) NOT NULL,
  `created_at` datetime(3) NOT NULL,
  `updated_at` datetime(3) NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB AUTO_INCREMENT=13 DEFAULT CHARSET=utf8mb4;
INSERT INTO t_expenditure VALUES
('1', NULL, '办公费用', '1970-01-01 00:00:00.000', '1970-01-01 00:00:00.000'),
('2', NULL, 'Teaching Materials', '1970-01-01 00:00:00.000', '1970-01-01 00:00:00.000'),
('3', NULL, '人员工资', '1970-01-01 00:00:00.000', '1970-01-01 00:00:00.000'),
('4', '1', '房租', '1970-01-01 00:00:00.000', '1970-01-01 00:00:00.000'),
('5', '1', '水电费 ', '1970-01-01 00:00:00.000', '1970-01-01 00:00:00.000'),
('6', '2', 'Teacher\'s \"kit\" \\ misc', '1970-01-01 00:00:00.000', '1970-01-01 00:00:00.000'),
('7', '3', '外聘教师课时费及交通补贴外聘教师课时费及交通补贴外聘教师课时费及交通补贴外聘教师课时费及交通补贴外聘教师课时费及交通补贴', '1970-01-01 00:00:00.000', '1970-01-01 00:00:00.000'),
('8', '3', '', '1970-01-01 00:00:00.000', '1970-01-01 00:00:00.000'),
('9', '12', '打印纸', '1970-01-01 00:00:00.000', '1970-01-01 00:00:00.000'),
('12', '1', 'Office Supplies', '1970-01-01 00:00:00.000', '1970-01-01 00:00:00.000');
CREATE TABLE `t_expenditure_log` (
  `id` bigint NOT NULL AUTO_INCREMENT,
  `biz_no` varchar(32) NOT NULL,
  `user_id` varchar(26) NOT NULL,
  `expenditure_id` bigint NOT NULL,
  `cost` decimal(12,2) NOT NULL,
  `year` int NOT NULL,
  `remark` varchar(1000) DEFAULT NULL,
  `create_user_id` varchar(26) DEFAULT NULL,
  `created_at` datetime(3) NOT NULL,
  `updated_at` datetime(3) NOT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `uk_biz_no` (`biz_no`)
) ENGINE=InnoDB AUTO_INCREMENT=3 DEFAULT CHARSET=utf8mb4;
INSERT INTO t_expenditure_log VALUES
('1', '1995edc01d9d2cbb670fed11292beb93', '01KDVDNA0099SPM0BTMQ2TWGSX', '3', '10274.37', '2022', NULL, NULL, '2022-05-22 12:09:24.000', '2022-05-22 12:09:24.000'),
('2', '19a8b71b3de6c25b5b4094929d922e8f', '01KDVDNA0099SPM0BTMQ2TWGSX', '4', '-6936.33', '2022', 'Monthly Settlement', '01KDVDNA00XW5Y3CAFJSFVS24C', '2022-11-13 17:53:30.000', '2022-11-13 17:53:30.000');
CREATE TABLE `t_legacy_mapping` (
  `legacy_academic_user_id` int NOT NULL,
  `canonical_user_id` varchar(26) NOT NULL,
  PRIMARY KEY (`legacy_academic_user_id`),
  KEY `idx_canonical_user_id` (`canonical_user_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4;
INSERT INTO t_legacy_mapping VALUES
('4002', '01KDVDNA000NF67HNAGR8R21M2'),
('31348', '01KDVDNA001NSHW9R1BDHP82DN'),
('7002', '01KDVDNA00496N5J2ENGMB6DSA'),
('7003', '01KDVDNA006HR9PNECPMXXV5P5'),
('4001', '01KDVDNA007QGA8PBSNHTNR5D8'),
('53691', '01KDVDNA008SF7TZETHE0JKCCY'),
('395', '01KDVDNA0099SPM0BTMQ2TWGSX'),
('7101', '01KDVDNA00KHM2WJRK2GVHYDQ9'),
('7103', '01KDVDNA00KQN5HXCFD1MK2HSH'),
('7001', '01KDVDNA00M98AQ5MTJ8G2EHGR'),
('7004', '01KDVDNA00MKY7EASGM37PM693'),
('7005', '01KDVDNA00RM4SBXKWVCJ502T3'),
('400', '01KDVDNA00SHMBSBV487NTNS1C'),
('53692', '01KDVDNA00SRAKAGX5AQWWKD78'),
('7102', '01KDVDNA00XW5Y3CAFJSFVS24C');
CREATE TABLE `t_user` (
  `id` varchar(26) NOT NULL,
  `created_at` datetime(3) NOT NULL,
  `updated_at` datetime(3) NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4;
INSERT INTO t_user VALUES
('01KDVDNA000NF67HNAGR8R21M2', '1970-01-01 00:00:00.000', '1970-01-01 00:00:00.000'),
('01KDVDNA001NSHW9R1BDHP82DN', '1970-01-01 00:00:00.000', '1970-01-01 00:00:00.000'),
('01KDVDNA00496N5J2ENGMB6DSA', '1970-01-01 00:00:00.000', '1970-01-01 00:00:00.000'),
('01KDVDNA006HR9PNECPMXXV5P5', '1970-01-01 00:00:00.000', '1970-01-01 00:00:00.000'),
('01KDVDNA007QGA8PBSNHTNR5D8', '1970-01-01 00:00:00.000', '1970-01-01 00:00:00.000'),
('01KDVDNA008SF7TZETHE0JKCCY', '1970-01-01 00:00:00.000', '1970-01-01 00:00:00.000'),
('01KDVDNA0099SPM0BTMQ2TWGSX', '1970-01-01 00:00:00.000', '1970-01-01 00:00:00.000'),
('01KDVDNA00KHM2WJRK2GVHYDQ9', '1970-01-01 00:00:00.000', '1970-01-01 00:00:00.000'),
('01KDVDNA00KQN5HXCFD1MK2HSH', '1970-01-01 00:00:00.000', '1970-01-01 00:00:00.000'),
('01KDVDNA00M98AQ5MTJ8G2EHGR', '1970-01-01 00:00:00.000', '1970-01-01 00:00:00.000'),
('01KDVDNA00MKY7EASGM37PM693', '1970-01-01 00:00:00.000', '1970-01-01 00:00:00.000'),
('01KDVDNA00RM4SBXKWVCJ502T3', '1970-01-01 00:00:00.000', '1970-01-01 00:00:00.000'),
('01KDVDNA00SHMBSBV487NTNS1C', '1970-01-01 00:00:00.000', '1970-01-01 00:00:00.000'),
('01KDVDNA00SRAKAGX5AQWWKD78', '1970-01-01 00:00:00.000', '1970-01-01 00:00:00.000'),
('01KDVDNA00XW5Y3CAFJSFVS24C', '1970-01-01 00:00:00.000', '1970-01-01 00:00:00.000');
CREATE TABLE `t_user_balance_request` (
  `id` bigint NOT NULL AUTO_INCREMENT,
  `biz_no` varchar(32) NOT NULL,
  `user_id` varchar(26) NOT NULL,
  `type` tinyint NOT NULL,
  `status` tinyint NOT NULL,
  `amount` decimal(12,2) NOT NULL,
  `item` text,
  `imgs` text,
  `remark` varchar(1000) DEFAULT NULL,
  `to_institution_id` bigint DEFAULT NULL,
  `to_campus_id` bigint DEFAULT NULL,
  `request_time` datetime(3) NOT NULL,
  `response_user_id` varchar(26) DEFAULT NULL,
  `response_msg` varchar(1000) DEFAULT NULL,
  `response_time` datetime(3) DEFAULT NULL,
  `transfer_accounts_time` datetime(3) DEFAULT NULL,
  `created_at` datetime(3) NOT NULL,
  `updated_at` datetime(3) NOT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `uk_biz_no` (`biz_no`)
) ENGINE=InnoDB AUTO_INCREMENT=3 DEFAULT CHARSET=utf8mb4;
INSERT INTO t_user_balance_request VALUES
('1', '211a82eebbde8033c1268171e064b2eb', '01KDVDNA001NSHW9R1BDHP82DN', '1', '0', '-2677.84', '{\"toSchoolId\": 63317, \"toCampusId\": 12, \"note\": \"转账 \\\"A\\\"\"}', 'img/Receipt-1.png,img/receipt-2.png', '账户充值', NULL, NULL, '2023-05-01 13:41:23.000', NULL, NULL, NULL, NULL, '2023-05-01 13:41:23.000', '2023-05-01 13:41:23.000'),
('2', '31493cc2c9fa8d111eb46d5b289780c1', '01KDVDNA001NSHW9R1BDHP82DN', '2', '0', '4281.60', '[]', NULL, 'Course Fee', NULL, NULL, '2023-08-25 09:43:34.000', NULL, NULL, NULL, NULL, '2023-08-25 09:43:34.000', '2023-08-25 09:43:34.000');
CREATE TABLE `t_user_divide_into` (
  `user_id` varchar(26) NOT NULL,
  `parent_user_id` varchar(26) DEFAULT NULL,
  `root_user_id` varchar(26) NOT NULL,
  `balance` decimal(12,2) NOT NULL,
  `created_at` datetime(3) NOT NULL,
  `updated_at` datetime(3) NOT NULL,
  PRIMARY KEY (`user_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4;
INSERT INTO t_user_divide_into VALUES
('01KDVDNA000NF67HNAGR8R21M2', '01KDVDNA007QGA8PBSNHTNR5D8', '01KDVDNA00SHMBSBV487NTNS1C', '5995.73', '1970-01-01 00:00:00.000', '1970-01-01 00:00:00.000'),
('01KDVDNA007QGA8PBSNHTNR5D8', '01KDVDNA00SHMBSBV487NTNS1C', '01KDVDNA00SHMBSBV487NTNS1C', '7390.42', '1970-01-01 00:00:00.000', '1970-01-01 00:00:00.000'),
('01KDVDNA00SHMBSBV487NTNS1C', NULL, '01KDVDNA00SHMBSBV487NTNS1C', '893.89', '1970-01-01 00:00:00.000', '1970-01-01 00:00:00.000');
CREATE TABLE `t_user_divide_into_log` (
  `id` bigint NOT NULL AUTO_INCREMENT,
  `user_id` varchar(26) NOT NULL,
  `order_id` varchar(32) DEFAULT NULL,
  `type` tinyint NOT NULL,
  `amount` decimal(12,2) NOT NULL,
  `remark` varchar(1000) DEFAULT NULL,
  `create_user_id` varchar(26) DEFAULT NULL,
  `created_at` datetime(3) NOT NULL,
  PRIMARY KEY (`id`),
  KEY `idx_user_id` (`user_id`)
) ENGINE=InnoDB AUTO_INCREMENT=260 DEFAULT CHARSET=utf8mb4;
INSERT INTO t_user_divide_into_log VALUES
('257', '01KDVDNA00SHMBSBV487NTNS1C', '199c3a95ee0210cbfe78fe115964eb3f', '1', '378.57', 'Course Fee', '01KDVDNA00KHM2WJRK2GVHYDQ9', '2023-03-01 04:26:53.000'),
('259', '01KDVDNA007QGA8PBSNHTNR5D8', '10d9cdf14df019d9c50482b7c5b11536', '3', '5729.59', '教材费', '01KDVDNA00KQN5HXCFD1MK2HSH', '2023-08-20 10:24:21.000');
CREATE TABLE `t_user_expense` (
  `user_id` varchar(26) NOT NULL,
  `balance` decimal(12,2) NOT NULL,
  `spend` decimal(12,2) NOT NULL,
  `total_income` decimal(12,2) NOT NULL,
  `total_expenditure` decimal(12,2) NOT NULL,
  `created_at` datetime(3) NOT NULL,
  `updated_at` datetime(3) NOT NULL,
  PRIMARY KEY (`user_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4;
INSERT INTO t_user_expense VALUES
('01KDVDNA008SF7TZETHE0JKCCY', '204527.05', '74570.19', '10274.37', '3326.36', '2021-09-16 15:45:52.000', '2024-09-20 03:35:25.000'),
('01KDVDNA00SRAKAGX5AQWWKD78', '0.13', '-2.63', '0.00', '0.00', '2021-07-24 17:33:47.000', '2021-07-24 17:33:47.000');
CREATE TABLE `t_user_expense_log` (
  `id` bigint NOT NULL AUTO_INCREMENT,
  `user_id` varchar(26) NOT NULL,
  `institution_id` bigint NOT NULL,
  `type` tinyint NOT NULL,
  `amount` decimal(12,2) NOT NULL,
  `balance_after` decimal(12,2) DEFAULT NULL,
  `request_id` varchar(64) DEFAULT NULL,
  `remark` varchar(1000) DEFAULT NULL,
  `create_user_id` varchar(26) DEFAULT NULL,
  `created_at` datetime(3) NOT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `uk_request_type` (`request_id`,`type`),
  KEY `idx_user_id` (`user_id`)
) ENGINE=InnoDB AUTO_INCREMENT=228 DEFAULT CHARSET=utf8mb4;
INSERT INTO t_user_expense_log VALUES
('101', '01KDVDNA008SF7TZETHE0JKCCY', '63317', '2', '0.13', NULL, NULL, 'Tuition Fee', '01KDVDNA00M98AQ5MTJ8G2EHGR', '2023-01-03 11:46:57.000'),
('104', '01KDVDNA008SF7TZETHE0JKCCY', '63317', '5', '-2.63', NULL, NULL, '', '01KDVDNA00496N5J2ENGMB6DSA', '2023-07-03 18:05:34.000'),
('107', '01KDVDNA008SF7TZETHE0JKCCY', '63317', '1', '0.00', NULL, NULL, NULL, '01KDVDNA006HR9PNECPMXXV5P5', '2023-04-13 15:56:28.000'),
('110', '01KDVDNA008SF7TZETHE0JKCCY', '63317', '3', '0.00', NULL, NULL, 'trailing space ', '01KDVDNA00MKY7EASGM37PM693', '2023-11-11 21:02:25.000'),
('221', '01KDVDNA00SRAKAGX5AQWWKD78', '63317', '2', '5409.08', NULL, NULL, '账户充值', '01KDVDNA00M98AQ5MTJ8G2EHGR', '2023-11-01 00:18:40.000'),
('224', '01KDVDNA00SRAKAGX5AQWWKD78', '63317', '2', '3484.42', NULL, NULL, 'Course Fee', '01KDVDNA00RM4SBXKWVCJ502T3', '2023-05-14 16:41:10.000'),
('227', '01KDVDNA00SRAKAGX5AQWWKD78', '63317', '6', '4488.38', NULL, NULL, '账户充值', '01KDVDNA00M98AQ5MTJ8G2EHGR', '2023-09-12 14:54:11.000');
CREATE TABLE `t_user_expense_school` (
  `id` bigint NOT NULL AUTO_INCREMENT,
  `user_id` varchar(26) NOT NULL,
  `institution_id` bigint NOT NULL,
  `campus_id` bigint NOT NULL,
  `balance` decimal(12,2) NOT NULL,
  `spend` decimal(12,2) NOT NULL,
  `total_income` decimal(12,2) NOT NULL,
  `total_expenditure` decimal(12,2) NOT NULL,
  `created_at` datetime(3) NOT NULL,
  `updated_at` datetime(3) NOT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `uk_user_inst_campus` (`user_id`,`institution_id`,`campus_id`)
) ENGINE=InnoDB AUTO_INCREMENT=4 DEFAULT CHARSET=utf8mb4;
INSERT INTO t_user_expense_school VALUES
('1', '01KDVDNA008SF7TZETHE0JKCCY', '63317', '11', '1520.13', '-2160.49', '88.89', '12.30', '2023-02-23 13:24:14.000', '2023-02-23 13:24:14.000'),
('2', '01KDVDNA008SF7TZETHE0JKCCY', '63317', '12', '0.00', '0.00', '0.00', '640.50', '2023-08-15 18:21:44.000', '2024-07-17 12:20:18.000'),
('3', '01KDVDNA00SRAKAGX5AQWWKD78', '63317', '11', '5246.56', '7370.68', '7850.61', '3508.96', '2023-03-05 15:39:41.000', '2024-02-11 11:09:23.000');
SET foreign_key_checks = 1;
