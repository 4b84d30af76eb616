SET foreign_key_checks = 0;
CREATE TABLE `t_expenditure` (
  `id` int NOT NULL AUTO_INCREMENT,
  `parentid` int NOT NULL,
  `name` varchar(100) NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB AUTO_INCREMENT=13 DEFAULT CHARSET=utf8mb3 COMMENT='Generated sample data';
INSERT INTO t_expenditure VALUES
('1', '0', '办公费用'),
('2', '0', 'Teaching Materials'),
('3', '0', '人员工资'),
('4', '1', '房租'),
('5', '1', '水电费 '),
('6', '2', 'Teacher\'s \"kit\" \\ misc'),
('7', '3', '外聘教师课时费及交通补贴外聘教师课时费及交通补贴外聘教师课时费及交通补贴外聘教师课时费及交通补贴外聘教师课时费及交通补贴'),
('8', '3', ''),
('9', '12', '打印纸'),
('12', '1', 'Office Supplies');
CREATE TABLE `t_expenditure_log` (
  `id` varchar(32) NOT NULL,
  `userid` int NOT NULL,
  `expenditureid` int NOT NULL,
  `cost` float(10,3) DEFAULT NULL,
  `year` int NOT NULL,
  `remark` varchar(255) DEFAULT NULL,
  `create_userid` int DEFAULT NULL,
  `create_time` datetime NOT NULL,
  PRIMARY KEY (`id`),
  KEY `idx_userid` (`userid`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb3 COMMENT='Generated sample data';
INSERT INTO t_expenditure_log VALUES
('1995edc01d9d2cbb670fed11292beb93', '395', '3', '10274.366', '2022', NULL, '0', '2022-05-22 12:09:24'),
('19a8b71b3de6c25b5b4094929d922e8f', '395', '4', '-6936.330', '2022', 'Monthly Settlement', '7102', '2022-11-13 17:53:30');
CREATE TABLE `t_user_balance_request` (
  `id` varchar(32) NOT NULL,
  `userid` int NOT NULL,
  `type` tinyint(4) unsigned zerofill NOT NULL,
  `status` tinyint NOT NULL,
  `money` decimal(10,3) DEFAULT NULL,
  `item` text,
  `imgs` text,
  `remark` varchar(255) DEFAULT NULL,
  `request_time` datetime NOT NULL,
  `response_userid` int DEFAULT NULL,
  `response_msg` varchar(255) DEFAULT NULL,
  `response_time` datetime DEFAULT NULL,
  `transfer_accounts_time` datetime DEFAULT NULL,
  PRIMARY KEY (`id`),
  KEY `idx_userid` (`userid`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb3 COMMENT='Generated sample data';
INSERT INTO t_user_balance_request VALUES
('211a82eebbde8033c1268171e064b2eb', '31348', '0001', '0', '-2677.840', '{\"toSchoolId\": 63317, \"toCampusId\": 12, \"note\": \"转账 \\\"A\\\"\"}', 'img/Receipt-1.png,img/receipt-2.png', '账户充值', '2023-05-01 13:41:23', NULL, NULL, NULL, NULL),
('31493cc2c9fa8d111eb46d5b289780c1', '31348', '0002', '0', '4281.600', '[]', NULL, 'Course Fee', '2023-08-25 09:43:34', '0', NULL, NULL, NULL);
CREATE TABLE `t_user_divide_into` (
  `userid` int NOT NULL,
  `parent_userid` int NOT NULL,
  `root_userid` int NOT NULL,
  `balance` float(10,3) DEFAULT NULL,
  PRIMARY KEY (`userid`),
  KEY `idx_root_userid` (`root_userid`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb3 COMMENT='Generated sample data';
INSERT INTO t_user_divide_into VALUES
('400', '0', '400', '893.890'),
('4001', '400', '400', '7390.420'),
('4002', '4001', '400', '5995.730');
CREATE TABLE `t_user_divide_into_log` (
  `id` int NOT NULL AUTO_INCREMENT,
  `userid` int NOT NULL,
  `orderid` varchar(32) DEFAULT NULL,
  `type` tinyint(4) unsigned zerofill NOT NULL,
  `money` decimal(10,3) DEFAULT NULL,
  `remark` varchar(255) DEFAULT NULL,
  `create_userid` int DEFAULT NULL,
  `create_time` datetime NOT NULL,
  PRIMARY KEY (`id`),
  KEY `idx_userid` (`userid`)
) ENGINE=InnoDB AUTO_INCREMENT=474 DEFAULT CHARSET=utf8mb3 COMMENT='Generated sample data';
INSERT INTO t_user_divide_into_log VALUES
('257', '400', '199c3a95ee0210cbfe78fe115964eb3f', '0001', '378.570', 'Course Fee', '7101', '2023-03-01 04:26:53'),
('259', '4001', '10d9cdf14df019d9c50482b7c5b11536', '0003', '5729.590', '教材费', '7103', '2023-08-20 10:24:21');
CREATE TABLE `t_user_expense` (
  `userid` int NOT NULL,
  `balance` float(10,3) DEFAULT NULL,
  `spend` float(10,3) DEFAULT NULL,
  `total_income` float(10,3) DEFAULT NULL,
  `total_expenditure` float(10,3) DEFAULT NULL,
  `create_time` datetime NOT NULL,
  `update_time` datetime DEFAULT NULL,
  PRIMARY KEY (`userid`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb3 COMMENT='Generated sample data';
INSERT INTO t_user_expense VALUES
('53691', '204527.047', '74570.188', '10274.366', '3326.355', '2021-09-16 15:45:52', '2024-09-20 03:35:25'),
('53692', '0.125', '-2.625', NULL, '0.000', '2021-07-24 17:33:47', NULL);
CREATE TABLE `t_user_expense_log` (
  `id` int NOT NULL AUTO_INCREMENT,
  `userid` int NOT NULL,
  `schoolid` int NOT NULL,
  `type` tinyint(4) unsigned zerofill NOT NULL,
  `money` decimal(10,3) DEFAULT NULL,
  `remark` text,
  `create_userid` int DEFAULT NULL,
  `create_time` datetime NOT NULL,
  PRIMARY KEY (`id`),
  KEY `idx_userid` (`userid`)
) ENGINE=InnoDB AUTO_INCREMENT=255 DEFAULT CHARSET=utf8mb4 COMMENT='Generated sample data';
INSERT INTO t_user_expense_log VALUES
('101', '53691', '63317', '0002', '0.125', 'Tuition Fee', '7001', '2023-01-03 11:46:57'),
('104', '53691', '63317', '0005', '-2.625', '', '7002', '2023-07-03 18:05:34'),
('107', '53691', '63317', '0001', NULL, NULL, '7003', '2023-04-13 15:56:28'),
('110', '53691', '63317', '0003', '0.000', 'trailing space ', '7004', '2023-11-11 21:02:25'),
('221', '53692', '63317', '0002', '5409.080', '账户充值', '7001', '2023-11-01 00:18:40'),
('224', '53692', '63317', '0002', '3484.420', 'Course Fee', '7005', '2023-05-14 16:41:10'),
('227', '53692', '63317', '0006', '4488.380', '账户充值', '7001', '2023-09-12 14:54:11');
CREATE TABLE `t_user_expense_school` (
  `id` int NOT NULL AUTO_INCREMENT,
  `userid` int NOT NULL,
  `schoolid` int NOT NULL,
  `campusid` int NOT NULL,
  `balance` decimal(10,3) DEFAULT NULL,
  `spend` decimal(10,3) DEFAULT NULL,
  `total_income` decimal(10,3) DEFAULT NULL,
  `total_expenditure` decimal(10,3) DEFAULT NULL,
  `create_time` datetime NOT NULL,
  `update_time` datetime DEFAULT NULL,
  PRIMARY KEY (`id`),
  KEY `idx_userid` (`userid`)
) ENGINE=InnoDB AUTO_INCREMENT=704 DEFAULT CHARSET=utf8mb3 COMMENT='Generated sample data';
INSERT INTO t_user_expense_school VALUES
('501', '53691', '63317', '11', '1520.125', '-2160.490', '88.885', '12.300', '2023-02-23 13:24:14', NULL),
('502', '53691', '63317', '12', NULL, '0.000', '-0.004', '640.500', '2023-08-15 18:21:44', '2024-07-17 12:20:18'),
('503', '53692', '63317', '11', '5246.560', '7370.680', '7850.610', '3508.960', '2023-03-05 15:39:41', '2024-02-11 11:09:23');
SET foreign_key_checks = 1;
