"""A small bank whose one operation runs whatever SQL a step gives each side."""

from sites import HEADER, LEGACY, TARGET, Database

from fixture import Migration, Scope, Settings

LEGACY_SQL = """
CREATE TABLE account (uid int PRIMARY KEY, balance float(10,3) NOT NULL, debt decimal(12,2),
  touched datetime, flag int);
CREATE TABLE orders (id int AUTO_INCREMENT PRIMARY KEY, no char(32) NOT NULL UNIQUE,
  uid int NOT NULL, price decimal(12,2) NOT NULL, closed int NOT NULL DEFAULT 0);
CREATE TABLE line (id int AUTO_INCREMENT PRIMARY KEY, order_id int NOT NULL, price decimal(12,2),
  FOREIGN KEY (order_id) REFERENCES orders (id) ON DELETE CASCADE);
CREATE TABLE rate (name varchar(9) PRIMARY KEY, percent int);
CREATE TABLE audit (n int AUTO_INCREMENT PRIMARY KEY, what varchar(20));
CREATE TABLE other (n int, name varchar(9) CHARSET latin1, secret binary(2));
INSERT INTO account VALUES (1, 100, 5, NULL, 0), (2, 50, 7, NULL, 0), (3, 204527.05, 0, NULL, 0);
INSERT INTO orders VALUES (7, REPEAT('a', 32), 1, 10, 0), (8, REPEAT('b', 32), 2, 20, 0),
  (9, REPEAT('c', 32), 2, 30, 1);
INSERT INTO line VALUES (1, 7, 4), (2, 7, 6), (3, 8, 20);
INSERT INTO rate VALUES ('fee', 2);
CREATE TRIGGER audited AFTER INSERT ON orders FOR EACH ROW
  INSERT INTO audit (what) VALUES ('order');
CREATE PROCEDURE run_all(script text) WHILE script <> '' DO
  SET @next = SUBSTRING_INDEX(script, ';', 1);
  SET script = TRIM(SUBSTRING(script, CHAR_LENGTH(@next) + 2));
  PREPARE next FROM @next; EXECUTE next;
END WHILE;
CREATE PROCEDURE refuse() SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = 'refused';
CREATE PROCEDURE pay_then_refuse(OUT paid int) BEGIN
  START TRANSACTION; UPDATE finance_bk.account SET debt = debt + 1 WHERE uid = 1; CALL refuse();
END;
CREATE PROCEDURE answer_then_refuse() BEGIN SELECT 1; CALL refuse(); END;
CREATE PROCEDURE pay(who int, amount decimal(12,2), OUT remaining decimal(12,2)) BEGIN
  IF amount > (SELECT debt FROM account WHERE uid = who) THEN CALL refuse(); END IF;
  UPDATE finance_bk.account SET debt = debt - amount WHERE uid = who;
  SET remaining = (SELECT debt FROM account WHERE uid = who);
END;
CREATE FUNCTION fee() RETURNS int READS SQL DATA RETURN (SELECT percent FROM rate)
"""
TARGET_SQL = """
CREATE TABLE ids (old int PRIMARY KEY, new char(26) NOT NULL);
CREATE TABLE wallet (owner char(26) PRIMARY KEY, cents bigint NOT NULL, debt decimal(12,2),
  touched datetime(3), origin varchar(9));
CREATE TABLE purchase (id bigint AUTO_INCREMENT PRIMARY KEY, legacy_id int UNIQUE,
  no char(32) NOT NULL, owner char(26) NOT NULL, price decimal(12,2) NOT NULL,
  closed int NOT NULL DEFAULT 0) AUTO_INCREMENT = 500;
CREATE TABLE item (id bigint AUTO_INCREMENT PRIMARY KEY, purchase_id bigint NOT NULL,
  price decimal(12,2), FOREIGN KEY (purchase_id) REFERENCES purchase (id) ON DELETE CASCADE);
CREATE TABLE points (n int, secret binary(2));
"""
MAPPING = """
[identities.user]
table = "ids"
legacy_id = "old"
canonical_id = "new"
mint = { namespace = "bank", at = 2026-01-01T00:00:00Z }

[tables.wallet]
from = "account"
key = ["owner"]
ignore = ["flag"]
columns.owner = { rule = "identity", from = "uid", of = "user" }
columns.cents = { rule = "money", from = "balance", via_scale = 3, scale = 2 }
columns.debt = { rule = "money", from = "debt" }
columns.touched = { rule = "datetime", from = "touched", to_offset = "+02:00" }
columns.origin = { rule = "constant", value = "legacy" }

[tables.purchase]
from = "orders"
key = ["legacy_id"]
where = "closed = 0"
target_where = "closed = 0"
generated = ["id", "closed"]
ignore = ["closed"]
columns.legacy_id = "id"
columns.no = { rule = "biz_no", from = "no" }
columns.owner = { rule = "identity", from = "uid", of = "user" }
columns.price = { rule = "money", from = "price" }

[tables.item]
from = "line"
key = ["id"]
columns.id = "id"
columns.purchase_id = { rule = "reference", from = "order_id", of = "purchase" }
columns.price = { rule = "money", from = "price" }
"""
TOP = 'format = 1\nsample = "sample"\nmapping = "mapping.toml"\n'
NEW_SIDE = """
import os

import pymysql
from sqlalchemy import make_url

url = make_url(os.environ["AC15_DUAL_URL"])


def run_all(new, old=None):
    with pymysql.connect(
        host=url.host, port=url.port, user=url.username, password=url.password, autocommit=True,
        database=url.database, ssl_disabled=True,
    ) as connection, connection.cursor() as cursor:
        for sql in filter(None, map(str.strip, new.split(";"))):
            cursor.execute(sql)
        return {"value": (cursor.fetchone() or [None])[0] if cursor.description else None}
"""
ANY_SQL = """
old = { sql = "CALL run_all(:old)", returns = { value = "@value" } }
new = { python = "new.py:run_all", returns = { value = "$.value" } }
inputs = { old = { choice = [""] }, new = { choice = [""] } }
outcomes.refused = { old.message = "refused", new.message = "'refused'" }
"""
REFUSE = "SELECT refused"


def owner(uid):
    return f"(SELECT new FROM ids WHERE old = {uid})"


def step(old, new, expect="ok", do="any", **more):
    return {"do": do, "with": {"old": old, "new": new}, "expect": expect, **more}


def differences(report):
    return [(d.subject, d.kind) for d in report.scenarios[0].steps[-1].differences]


def verdicts(report):
    return [played.verdict for played in report.scenarios[0].steps]


def save_bank(server, folder, legacy_sql=LEGACY_SQL, target_sql=TARGET_SQL, mapping=MAPPING):
    """Saves the bank's sample, and returns the legacy database that the sample came from."""
    legacy, target = Database(server.endpoint, LEGACY), Database(server.endpoint, TARGET)
    legacy(legacy_sql)
    with target.connection:
        target(target_sql)
    for file, text in {
        "mapping.toml": HEADER + mapping,
        "target.sql": target_sql,
        "new.py": NEW_SIDE,
    }.items():
        (folder / file).write_text(text, encoding="utf-8")
    migration = Migration(folder / "mapping.toml", Settings(server.endpoint, server.endpoint))
    assert migration.save(folder / "sample", Scope(all=True), unmasked=True).passed
    return legacy
