-- The operations of ddl/dual/README.md as procedures on the target, for bench/dual.py.
-- A refusal is a SIGNAL with the reason that ddl/dual/service.py gives. The caller commits.
DELIMITER //

CREATE FUNCTION local_now() RETURNS datetime(3) NO SQL
  RETURN UTC_TIMESTAMP(3) + INTERVAL 8 HOUR //

CREATE FUNCTION with_fee(money decimal(12,2)) RETURNS decimal(13,2) DETERMINISTIC
  RETURN money + ROUND(money * 0.006, 2) //

CREATE FUNCTION balance_of(who varchar(26)) RETURNS decimal(12,2) READS SQL DATA
  RETURN COALESCE((SELECT balance FROM t_user_expense WHERE user_id = who FOR UPDATE), 0) //

CREATE PROCEDURE refuse_if(refused bool, reason varchar(64))
  IF refused THEN SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = reason; END IF //

CREATE PROCEDURE write_ledger(
    who varchar(26), school bigint, kind tinyint, money decimal(12,2), note text, author varchar(26))
  INSERT INTO t_user_expense_log
    (user_id, institution_id, type, amount, balance_after, remark, create_user_id, created_at)
  VALUES (who, school, kind, money, balance_of(who), note, author, local_now()) //

CREATE PROCEDURE credit_campus(
    who varchar(26), school bigint, campus bigint, money decimal(12,2), income decimal(12,2))
  INSERT INTO t_user_expense_school
  VALUES (NULL, who, school, campus, money, 0, income, 0, local_now(), local_now())
  ON DUPLICATE KEY UPDATE
    balance = balance + money, total_income = total_income + income, updated_at = local_now() //

CREATE PROCEDURE new_recharge(who varchar(26), school bigint, campus bigint, money decimal(12,2))
BEGIN
  CALL refuse_if(money <= 0, 'invalid_amount');
  INSERT INTO t_user_expense VALUES (who, money, 0, money, 0, local_now(), local_now())
  ON DUPLICATE KEY UPDATE
    balance = balance + money, total_income = total_income + money, updated_at = local_now();
  CALL credit_campus(who, school, campus, money, money);
  CALL write_ledger(who, school, 1, money, '账户充值', who);
END //

CREATE PROCEDURE new_spend(who varchar(26), school bigint, money decimal(12,2))
BEGIN
  CALL refuse_if(money <= 0, 'invalid_amount');
  CALL refuse_if(balance_of(who) < money, 'insufficient_funds');
  UPDATE t_user_expense SET balance = balance - money, spend = spend + money,
    updated_at = local_now() WHERE user_id = who;
  CALL write_ledger(who, school, 2, -money, '消费', who);
  SELECT LAST_INSERT_ID() AS id;
END //

CREATE PROCEDURE new_refund(entry bigint, operator varchar(26))
BEGIN
  DECLARE who varchar(26);
  DECLARE school, kind bigint;
  DECLARE money decimal(12,2);
  SELECT user_id, institution_id, type, -amount INTO who, school, kind, money
  FROM t_user_expense_log WHERE id = entry FOR UPDATE;
  CALL refuse_if(kind = 7, 'already_refunded');
  CALL refuse_if(who IS NULL OR kind <> 2 OR money <= 0, 'not_a_spend');
  UPDATE t_user_expense_log SET type = 7 WHERE id = entry;
  UPDATE t_user_expense SET balance = balance + money, spend = spend - money,
    updated_at = local_now() WHERE user_id = who;
  CALL write_ledger(who, school, 3, money, '退款', operator);
END //

CREATE PROCEDURE new_transfer(
    who varchar(26), school bigint, origin bigint, destination bigint, money decimal(12,2))
BEGIN
  CALL refuse_if(money <= 0, 'invalid_amount');
  CALL refuse_if(origin = destination, 'same_campus');
  UPDATE t_user_expense_school SET balance = balance - money, updated_at = local_now()
  WHERE user_id = who AND institution_id = school AND campus_id = origin AND balance >= money;
  CALL refuse_if(ROW_COUNT() = 0, 'insufficient_funds');
  CALL credit_campus(who, school, destination, money, 0);
  CALL write_ledger(who, school, 4, -money, CONCAT('转出至校区', destination), who);
  CALL write_ledger(who, school, 5, money, CONCAT('转入自校区', origin), who);
END //

CREATE PROCEDURE new_commission(who varchar(26), order_no varchar(32), money decimal(12,2))
BEGIN
  DECLARE depth, paid int DEFAULT 0;
  DECLARE part, total decimal(12,2) DEFAULT 0;
  CALL refuse_if(money <= 0, 'invalid_amount');
  CALL refuse_if(NOT EXISTS (SELECT 1 FROM t_user_divide_into WHERE user_id = who), 'not_a_member');
  WHILE depth < 3 DO
    SET depth = depth + 1;
    SET who = (SELECT parent_user_id FROM t_user_divide_into WHERE user_id = who);
    SET part = ROUND(money * CASE depth WHEN 1 THEN 0.10 WHEN 2 THEN 0.05 ELSE 0.025 END, 2);
    IF who IS NOT NULL AND part > 0 THEN
      UPDATE t_user_divide_into SET balance = balance + part WHERE user_id = who;
      INSERT INTO t_user_divide_into_log (user_id, order_id, type, amount, remark, created_at)
      VALUES (who, order_no, 1, part, CONCAT(depth, '级分成'), local_now());
      SET paid = paid + 1, total = total + part;
    END IF;
  END WHILE;
  SELECT paid, total;
END //

CREATE PROCEDURE new_withdraw(who varchar(26), money decimal(12,2))
BEGIN
  DECLARE made varchar(32) DEFAULT LOWER(HEX(RANDOM_BYTES(16)));
  CALL refuse_if(money < 10, 'below_minimum');
  CALL refuse_if(balance_of(who) < with_fee(money), 'insufficient_funds');
  INSERT INTO t_user_balance_request
    (biz_no, user_id, type, status, amount, remark, request_time, created_at, updated_at)
  VALUES (made, who, 1, 0, money, '提现申请', local_now(), local_now(), local_now());
  SELECT made AS id;
END //

CREATE PROCEDURE new_review(request varchar(32), operator varchar(26), decision varchar(8))
BEGIN
  DECLARE who varchar(26);
  DECLARE state tinyint;
  DECLARE due decimal(13,2);
  DECLARE approved bool DEFAULT decision = 'approve';
  SELECT user_id, status, with_fee(amount) INTO who, state, due
  FROM t_user_balance_request WHERE biz_no = request AND amount > 0 AND status <> 9 FOR UPDATE;
  CALL refuse_if(who IS NULL, 'no_such_request');
  CALL refuse_if(state <> 0, 'already_reviewed');
  IF approved THEN
    CALL refuse_if(balance_of(who) < due, 'insufficient_funds');
    UPDATE t_user_expense SET balance = balance - due, total_expenditure = total_expenditure + due,
      updated_at = local_now() WHERE user_id = who;
    CALL write_ledger(who, 0, 6, -due, '提现', operator);
  END IF;
  UPDATE t_user_balance_request SET status = IF(approved, 2, 3), response_user_id = operator,
    response_msg = IF(approved, '同意', '驳回'), response_time = local_now(),
    transfer_accounts_time = IF(approved, local_now(), NULL), updated_at = local_now()
  WHERE biz_no = request;
END //

CREATE PROCEDURE new_expenditure(who varchar(26), kind bigint, of_year int, money decimal(12,2))
BEGIN
  DECLARE made varchar(32) DEFAULT LOWER(HEX(RANDOM_BYTES(16)));
  CALL refuse_if(money <= 0, 'invalid_amount');
  CALL refuse_if(NOT EXISTS (SELECT 1 FROM t_expenditure WHERE id = kind), 'unknown_kind');
  INSERT INTO t_expenditure_log
    (biz_no, user_id, expenditure_id, cost, year, create_user_id, created_at, updated_at)
  VALUES (made, who, kind, money, of_year, who, local_now(), local_now());
  UPDATE t_user_expense SET total_expenditure = total_expenditure + money,
    updated_at = local_now() WHERE user_id = who;
  SELECT made AS id;
END //

CREATE PROCEDURE new_subscribe(who varchar(26), price decimal(12,2))
BEGIN
  DECLARE today date DEFAULT local_now();
  DECLARE days int DEFAULT DAY(LAST_DAY(today));
  DECLARE due decimal(12,2)
    DEFAULT IF(price = 88.88, price, ROUND(price * (days - DAY(today) + 1) / days, 2));
  CALL refuse_if(price <= 0, 'invalid_amount');
  CALL refuse_if(balance_of(who) < due, 'insufficient_funds');
  CALL book(who, 5, YEAR(today + INTERVAL 1 DAY), due, NULL);
  UPDATE t_user_expense SET balance = balance - due, total_expenditure = total_expenditure + due,
    updated_at = local_now() WHERE user_id = who;
  SELECT due AS cost;
END //

CREATE PROCEDURE book(who varchar(26), kind bigint, of_year int, money decimal(12,2), note text)
  INSERT INTO t_expenditure_log
    (biz_no, user_id, expenditure_id, cost, year, remark, create_user_id, created_at, updated_at)
  VALUES (LOWER(HEX(RANDOM_BYTES(16))), who, kind, money, of_year, note, who, local_now(), local_now()) //

CREATE PROCEDURE new_invoice(who varchar(26), dated date, note text, items json)
BEGIN
  DECLARE position int DEFAULT 0;
  DECLARE kind bigint;
  DECLARE money, total decimal(12,2) DEFAULT 0;
  WHILE position < JSON_LENGTH(items) DO
    SET kind = JSON_EXTRACT(items, CONCAT('$[', position, '].kind'));
    SET money = JSON_UNQUOTE(JSON_EXTRACT(items, CONCAT('$[', position, '].amount')));
    CALL refuse_if(money <= 0, 'invalid_amount');
    CALL refuse_if(NOT EXISTS (SELECT 1 FROM t_expenditure WHERE id = kind), 'unknown_kind');
    CALL book(who, kind, YEAR(dated), money, note);
    SET position = position + 1, total = total + money;
  END WHILE;
  UPDATE t_user_expense SET total_expenditure = total_expenditure + total, updated_at = local_now()
  WHERE user_id = who;
END //

CREATE PROCEDURE new_statement(who varchar(26), since date)
  SELECT id, type, amount, created_at FROM t_user_expense_log
  WHERE user_id = who AND created_at >= since ORDER BY id DESC LIMIT 5 //
