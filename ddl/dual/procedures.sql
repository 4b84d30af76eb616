-- The old side of the dual run's example: a script for the mysql client, after legacy.sql.
-- These procedures are generated, in the legacy system's style, as the real ones are not public.
-- README.md gives each one's rule in words.

SET NAMES utf8mb4;
USE finance_bk;

CREATE TABLE t_setting (
  name varchar(32) NOT NULL PRIMARY KEY,
  val  decimal(10,4) NOT NULL
) DEFAULT CHARSET=utf8mb3;

INSERT INTO t_setting VALUES
  ('divide_rate_1', 0.10), ('divide_rate_2', 0.05), ('divide_rate_3', 0.025),
  ('withdraw_min', 10), ('withdraw_fee_rate', 0.006);

CREATE TABLE t_audit (
  id          int NOT NULL AUTO_INCREMENT PRIMARY KEY,
  userid      int NOT NULL,
  requestid   varchar(32) NOT NULL,
  status      tinyint NOT NULL,
  create_time datetime NOT NULL
) DEFAULT CHARSET=utf8mb3;

DELIMITER $$

CREATE FUNCTION fn_cents(x DOUBLE) RETURNS DECIMAL(20,2) DETERMINISTIC NO SQL
RETURN ROUND(CAST(IFNULL(x, 0) AS DECIMAL(20,3)), 2)$$

-- A sum that changes sign starts from whole cents, or its half cent would round the other way.
CREATE FUNCTION fn_add(x DOUBLE, delta DOUBLE) RETURNS DOUBLE DETERMINISTIC NO SQL
RETURN IF(x * (x + delta) < 0, fn_cents(x), IFNULL(x, 0)) + delta$$

-- p_code: 0 done, 1 bad amount.
CREATE PROCEDURE sp_recharge(p_user INT, p_school INT, p_campus INT, p_money FLOAT, OUT p_code INT)
body: BEGIN
  IF fn_cents(p_money) <= 0 THEN SET p_code = 1; LEAVE body; END IF;
  IF NOT EXISTS (SELECT 1 FROM t_user_expense WHERE userid = p_user) THEN
    INSERT INTO t_user_expense (userid, create_time) VALUES (p_user, NOW());
  END IF;
  IF NOT EXISTS (SELECT 1 FROM t_user_expense_school
                 WHERE userid = p_user AND schoolid = p_school AND campusid = p_campus) THEN
    INSERT INTO t_user_expense_school (userid, schoolid, campusid, create_time)
    VALUES (p_user, p_school, p_campus, NOW());
  END IF;
  UPDATE t_user_expense SET balance = fn_add(balance, p_money),
    total_income = fn_add(total_income, p_money), update_time = NOW()
  WHERE userid = p_user;
  UPDATE t_user_expense_school SET balance = fn_add(balance, p_money),
    total_income = fn_add(total_income, p_money), update_time = NOW()
  WHERE userid = p_user AND schoolid = p_school AND campusid = p_campus;
  INSERT INTO t_user_expense_log (userid, schoolid, type, money, remark, create_userid, create_time)
  VALUES (p_user, p_school, 1, p_money, '账户充值', p_user, NOW());
  SET p_code = 0;
END$$

CREATE PROCEDURE sp_spend(p_user INT, p_school INT, p_money FLOAT, OUT p_logid INT)
BEGIN
  DECLARE v_balance DECIMAL(20,2);
  IF fn_cents(p_money) <= 0 THEN SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = '金额无效'; END IF;
  START TRANSACTION;
  SELECT fn_cents(MAX(balance)) INTO v_balance FROM t_user_expense WHERE userid = p_user FOR UPDATE;
  IF v_balance < fn_cents(p_money) THEN
    SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = '余额不足';
  END IF;
  UPDATE t_user_expense SET balance = fn_add(balance, -p_money), spend = fn_add(spend, p_money),
    update_time = NOW()
  WHERE userid = p_user;
  INSERT INTO t_user_expense_log (userid, schoolid, type, money, remark, create_userid, create_time)
  VALUES (p_user, p_school, 2, -p_money, '消费', p_user, NOW());
  SET p_logid = LAST_INSERT_ID();
  COMMIT;
END$$

-- p_code: 0 done, 1 not a spend, 2 already refunded.
CREATE PROCEDURE sp_refund(p_logid INT, p_operator INT, OUT p_code INT)
body: BEGIN
  DECLARE v_user, v_school, v_type INT;
  DECLARE v_money DECIMAL(20,2);
  SELECT MAX(userid), MAX(schoolid), MAX(type), -fn_cents(MAX(money))
  INTO v_user, v_school, v_type, v_money FROM t_user_expense_log WHERE id = p_logid;
  IF v_type = 7 THEN SET p_code = 2; LEAVE body; END IF;
  IF v_money <= 0 OR v_type <> 2 THEN SET p_code = 1; LEAVE body; END IF;
  UPDATE t_user_expense_log SET type = 7 WHERE id = p_logid;
  UPDATE t_user_expense SET balance = fn_add(balance, v_money), spend = fn_add(spend, -v_money),
    update_time = NOW()
  WHERE userid = v_user;
  INSERT INTO t_user_expense_log (userid, schoolid, type, money, remark, create_userid, create_time)
  VALUES (v_user, v_school, 3, v_money, '退款', p_operator, NOW());
  SET p_code = 0;
END$$

-- p_code: 0 done, 1 bad amount, 2 same campus, 3 not enough money.
CREATE PROCEDURE sp_transfer(
  p_user INT, p_school INT, p_from INT, p_to INT, p_money FLOAT, OUT p_code INT)
body: BEGIN
  IF fn_cents(p_money) <= 0 THEN SET p_code = 1; LEAVE body; END IF;
  IF p_from = p_to THEN SET p_code = 2; LEAVE body; END IF;
  IF fn_cents(p_money) > fn_cents((SELECT balance FROM finance_bk.t_user_expense_school
      WHERE userid = p_user AND schoolid = p_school AND campusid = p_from)) THEN
    SET p_code = 3; LEAVE body;
  END IF;
  IF NOT EXISTS (SELECT 1 FROM finance_bk.t_user_expense_school
                 WHERE userid = p_user AND schoolid = p_school AND campusid = p_to) THEN
    INSERT INTO finance_bk.t_user_expense_school (userid, schoolid, campusid, create_time)
    VALUES (p_user, p_school, p_to, NOW());
  END IF;
  UPDATE finance_bk.t_user_expense_school
  SET balance = fn_add(balance, IF(campusid = p_to, p_money, -p_money)), update_time = NOW()
  WHERE userid = p_user AND schoolid = p_school AND campusid IN (p_from, p_to);
  INSERT INTO finance_bk.t_user_expense_log
    (userid, schoolid, type, money, remark, create_userid, create_time)
  VALUES (p_user, p_school, 4, -p_money, CONCAT('转出至校区', p_to), p_user, NOW()),
         (p_user, p_school, 5, p_money, CONCAT('转入自校区', p_from), p_user, NOW());
  SET p_code = 0;
END$$

CREATE PROCEDURE sp_commission(p_user INT, p_order VARCHAR(32), p_money FLOAT)
BEGIN
  DECLARE v_user INT;
  DECLARE v_level, v_paid INT DEFAULT 0;
  DECLARE v_share, v_total DECIMAL(20,2) DEFAULT 0;
  IF fn_cents(p_money) <= 0 THEN SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = '金额无效'; END IF;
  SET v_user = (SELECT parent_userid FROM t_user_divide_into WHERE userid = p_user);
  IF v_user IS NULL THEN SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = '用户未加入分成'; END IF;
  WHILE v_user <> 0 AND v_level < 3 DO
    SET v_level = v_level + 1;
    SET v_share = ROUND(fn_cents(p_money)
      * (SELECT val FROM t_setting WHERE name = CONCAT('divide_rate_', v_level)), 2);
    IF v_share > 0 THEN
      UPDATE t_user_divide_into SET balance = fn_add(balance, v_share) WHERE userid = v_user;
      INSERT INTO t_user_divide_into_log
        (userid, orderid, type, money, remark, create_userid, create_time)
      VALUES (v_user, p_order, 1, v_share, CONCAT(v_level, '级分成'), 0, NOW());
      SET v_paid = v_paid + 1, v_total = v_total + v_share;
    END IF;
    SET v_user = (SELECT parent_userid FROM t_user_divide_into WHERE userid = v_user);
  END WHILE;
  SELECT v_paid AS paid, v_total AS total;
END$$

-- The request is first stored as a draft, status 9. A refusal leaves that row behind.
CREATE PROCEDURE sp_withdraw(p_user INT, p_money FLOAT, OUT p_id VARCHAR(32))
BEGIN
  DECLARE v_money DECIMAL(20,2) DEFAULT fn_cents(p_money);
  DECLARE v_fee DECIMAL(20,2);
  IF v_money < (SELECT val FROM t_setting WHERE name = 'withdraw_min') THEN
    SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = '低于最低提现金额';
  END IF;
  SET p_id = REPLACE(UUID(), '-', '');
  INSERT INTO t_user_balance_request (id, userid, type, status, money, remark, request_time)
  VALUES (p_id, p_user, 1, 9, p_money, '提现申请', NOW());
  COMMIT;
  SET v_fee = ROUND(v_money * (SELECT val FROM t_setting WHERE name = 'withdraw_fee_rate'), 2);
  IF v_money + v_fee > fn_cents((SELECT balance FROM t_user_expense WHERE userid = p_user)) THEN
    SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = '余额不足';
  END IF;
  UPDATE t_user_balance_request SET status = 0 WHERE id = p_id;
  COMMIT;
END$$

CREATE PROCEDURE sp_review(p_id VARCHAR(32), p_operator INT, p_approve TINYINT)
BEGIN
  DECLARE v_user, v_status INT;
  DECLARE v_money, v_due DECIMAL(20,2);
  SELECT MAX(userid), MAX(status), fn_cents(MAX(money)) INTO v_user, v_status, v_money
  FROM t_user_balance_request WHERE id = p_id AND status <> 9;
  IF v_money <= 0 THEN SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = '申请不存在'; END IF;
  IF v_status <> 0 THEN SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = '申请已处理'; END IF;
  IF p_approve THEN
    SET v_due = v_money
      + ROUND(v_money * (SELECT val FROM t_setting WHERE name = 'withdraw_fee_rate'), 2);
    IF v_due > fn_cents((SELECT balance FROM t_user_expense WHERE userid = v_user)) THEN
      SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = '余额不足';
    END IF;
    UPDATE t_user_expense SET balance = fn_add(balance, -v_due),
      total_expenditure = fn_add(total_expenditure, v_due), update_time = NOW()
    WHERE userid = v_user;
    INSERT INTO t_user_expense_log
      (userid, schoolid, type, money, remark, create_userid, create_time)
    VALUES (v_user, 0, 6, -v_due, '提现', p_operator, NOW());
  END IF;
  SET v_status = IF(p_approve, 2, 3);
  UPDATE t_user_balance_request SET status = v_status, response_userid = p_operator,
    response_msg = IF(p_approve, '同意', '驳回'), response_time = NOW(),
    transfer_accounts_time = IF(p_approve, NOW(), NULL)
  WHERE id = p_id;
  INSERT INTO t_audit (userid, requestid, status, create_time)
  VALUES (p_operator, p_id, v_status, NOW());
END$$

-- p_code: 0 done, 1 bad amount, 2 unknown kind.
CREATE PROCEDURE sp_expenditure(
  p_user INT, p_kind INT, p_year INT, p_money FLOAT, OUT p_code INT, OUT p_id VARCHAR(32))
body: BEGIN
  IF fn_cents(p_money) <= 0 THEN SET p_code = 1; LEAVE body; END IF;
  IF NOT EXISTS (SELECT 1 FROM t_expenditure WHERE id = p_kind) THEN
    SET p_code = 2; LEAVE body;
  END IF;
  SET p_id = REPLACE(UUID(), '-', '');
  SET @expenditure_sql = CONCAT(
    'INSERT INTO t_expenditure_log',
    ' (id, userid, expenditureid, cost, year, create_userid, create_time) VALUES (',
    CONCAT_WS(', ', QUOTE(p_id), p_user, p_kind, fn_cents(p_money), p_year, p_user), ', NOW())');
  PREPARE booking FROM @expenditure_sql;
  EXECUTE booking;
  DEALLOCATE PREPARE booking;
  UPDATE t_user_expense
  SET total_expenditure = fn_add(total_expenditure, p_money), update_time = NOW()
  WHERE userid = p_user;
  SET p_code = 0;
END$$

-- A month's subscription, from today to the month's end. The books close on 31 December.
CREATE PROCEDURE sp_subscribe(p_user INT, p_price FLOAT, OUT p_cost DECIMAL(20,2))
BEGIN
  DECLARE v_days INT DEFAULT DAY(LAST_DAY(CURDATE()));
  DECLARE v_year INT DEFAULT YEAR(CURDATE());
  DECLARE v_cost DECIMAL(20,2) DEFAULT fn_cents(p_price);
  IF v_cost <= 0 THEN SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = '金额无效'; END IF;
  IF v_cost <> 88.88 THEN
    SET v_cost = ROUND(v_cost * (v_days - DAY(CURDATE()) + 1) / v_days, 2);
  END IF;
  IF v_cost > fn_cents((SELECT balance FROM t_user_expense WHERE userid = p_user)) THEN
    SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = '余额不足';
  END IF;
  IF DATE_FORMAT(CURDATE(), '%m-%d') = '12-31' THEN SET v_year = v_year + 1; END IF;
  INSERT INTO t_expenditure_log (id, userid, expenditureid, cost, year, create_userid, create_time)
  VALUES (REPLACE(UUID(), '-', ''), p_user, 5, v_cost, v_year, p_user, NOW());
  UPDATE t_user_expense SET balance = fn_add(balance, -v_cost),
    total_expenditure = fn_add(total_expenditure, v_cost), update_time = NOW()
  WHERE userid = p_user;
  SET p_cost = v_cost;
END$$

-- p_lines is JSON, as in [{"kind": 4, "amount": "1.50"}]. p_code is as for sp_expenditure.
-- Unless that is 0, the caller must roll back.
CREATE PROCEDURE sp_invoice(p_user INT, p_day DATE, p_note VARCHAR(255), p_lines TEXT, OUT p_code INT)
body: BEGIN
  DECLARE v_line, v_kind INT DEFAULT 0;
  DECLARE v_money, v_total DECIMAL(20,2) DEFAULT 0;
  WHILE v_line < JSON_LENGTH(p_lines) DO
    SET v_kind = JSON_UNQUOTE(JSON_EXTRACT(p_lines, CONCAT('$[', v_line, '].kind')));
    SET v_money = JSON_UNQUOTE(JSON_EXTRACT(p_lines, CONCAT('$[', v_line, '].amount')));
    CASE
      WHEN v_money <= 0 THEN SET p_code = 1; LEAVE body;
      WHEN NOT EXISTS (SELECT 1 FROM t_expenditure WHERE id = v_kind) THEN
        SET p_code = 2; LEAVE body;
      ELSE
        INSERT INTO t_expenditure_log
          (id, userid, expenditureid, cost, year, remark, create_userid, create_time)
        VALUES (REPLACE(UUID(), '-', ''), p_user, v_kind, v_money, YEAR(p_day), p_note, p_user, NOW());
    END CASE;
    SET v_line = v_line + 1, v_total = v_total + v_money;
  END WHILE;
  UPDATE t_user_expense
  SET total_expenditure = fn_add(total_expenditure, v_total), update_time = NOW()
  WHERE userid = p_user;
  SET p_code = 0;
END$$

CREATE PROCEDURE sp_statement(p_user INT, p_since DATE)
SELECT id, type + 0 AS type, fn_cents(money) AS amount, create_time FROM t_user_expense_log
WHERE userid = p_user AND create_time >= p_since ORDER BY id DESC LIMIT 5$$

DELIMITER ;
