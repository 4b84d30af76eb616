"""A club's wallets, whose procedures read the clock, take lists and return rows."""

from bank import TOP, save_bank

LEGACY_SQL = """
CREATE TABLE wallet (id int PRIMARY KEY, cents int NOT NULL, tier varchar(9), touched datetime);
CREATE TABLE entry (id int AUTO_INCREMENT PRIMARY KEY, wallet int NOT NULL, cents int NOT NULL,
  note varchar(20), day date, FOREIGN KEY (wallet) REFERENCES wallet (id));
CREATE TABLE seat (room int, no int, price decimal(8,2), PRIMARY KEY (room, no));
CREATE TABLE till (who int, at datetime, cents int);
CREATE TABLE pot (id int PRIMARY KEY, amount float(10,2) NOT NULL);
INSERT INTO wallet VALUES (1, 100, 'GOLD', NULL), (2, 100, 'PLAIN', NULL);
INSERT INTO entry VALUES (1, 1, 5, 'tea', '2024-01-31'), (2, 1, 7, 'jam', '2024-02-29'),
  (3, 1, 9, NULL, NULL);
INSERT INTO seat VALUES (1, 1, 10), (1, 2, 20), (2, 1, 30);
INSERT INTO till VALUES (1, '2025-01-01', 5);
INSERT INTO pot VALUES (1, 70000);
CREATE PROCEDURE refuse(why text) SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = why;
CREATE PROCEDURE spend(who int, amount int) BEGIN
  DECLARE balance int;
  START TRANSACTION;
  SELECT cents INTO balance FROM wallet WHERE id = who FOR UPDATE;
  IF balance IS NULL OR balance < amount THEN
    ROLLBACK; CALL refuse(CONCAT('Too poor to pay ', amount));
  END IF;
  UPDATE wallet SET cents = cents - amount WHERE id = who;
  INSERT INTO entry (wallet, cents) VALUES (who, amount);
  COMMIT;
END;
CREATE PROCEDURE fee(who int) BEGIN
  IF (SELECT tier FROM wallet WHERE id = who) = 'GOLD' THEN
    UPDATE wallet SET cents = cents - 1, touched = NOW() WHERE id = who;
  ELSE
    UPDATE wallet SET cents = cents - DAY(LAST_DAY(SYSDATE())), touched = NOW() WHERE id = who;
  END IF;
END;
CREATE PROCEDURE history(who int) SELECT id, cents, note, day FROM entry WHERE wallet = who;
CREATE PROCEDURE reprice(IN `the room` int, place int, INOUT price decimal(8,2), OUT rc tinyint)
BEGIN
  UPDATE seat s SET s.price = price WHERE s.room = `the room` AND place = s.no;
  SET rc = 0, price = -price;
  IF price < -5000 THEN SET rc = 2; END IF;
END;
CREATE TRIGGER capped BEFORE INSERT ON entry FOR EACH ROW
  IF NEW.cents = 77 THEN SIGNAL SQLSTATE '45000' SET MYSQL_ERRNO = 5077; END IF
"""
TARGET_SQL = """
CREATE TABLE wallet (id int PRIMARY KEY, cents int NOT NULL, tier varchar(9), touched datetime);
CREATE TABLE entry (id int AUTO_INCREMENT PRIMARY KEY, wallet int NOT NULL, cents int NOT NULL,
  note varchar(20), day date, FOREIGN KEY (wallet) REFERENCES wallet (id));
CREATE TABLE seat (id int AUTO_INCREMENT PRIMARY KEY, hall int, place int, price decimal(8,2),
  UNIQUE (hall, place)) AUTO_INCREMENT = 50;
CREATE TABLE till (who int, n int, at datetime, cents int, PRIMARY KEY (who, n));
CREATE TABLE pot (id int PRIMARY KEY, amount decimal(12,2) NOT NULL);
"""
MAPPING = """
[tables.wallet]
from = "wallet"
key = ["id"]
columns = { id = "id", cents = "cents", tier = "tier", touched = "touched" }
[tables.entry]
from = "entry"
key = ["id"]
columns = { id = "id", wallet = "wallet", cents = "cents", note = "note", day = "day" }
[tables.seat]
from = "seat"
key = ["hall", "place"]
generated = ["id"]
columns = { hall = "room", place = "no", price = { rule = "money", from = "price" } }
[tables.till]
select = "SELECT t.*, ROW_NUMBER() OVER (PARTITION BY who ORDER BY at, cents) AS n FROM till t"
key = ["who", "n"]
columns = { who = "who", n = "n", at = "at", cents = "cents" }
[tables.pot]
from = "pot"
key = ["id"]
columns = { id = "id", amount = { rule = "money", from = "amount" } }
"""
TOO_POOR = 'outcomes.poor = { old.message = "Too poor", new.message = "Too poor" }'


def save_club(server, folder):
    save_bank(server, folder, LEGACY_SQL, TARGET_SQL, MAPPING).connection.close()


def write_files(folder, dual_file, **files):
    """Each keyword is a file's name, with an underscore for the dot."""
    for name, text in {**files, "dual_toml": TOP + dual_file}.items():
        (folder / ".".join(name.rsplit("_", 1))).write_text(text, encoding="utf-8")
    return folder / "dual.toml"


def do(operation, expect="ok", keys=(), **inputs):
    return {"do": operation, "with": inputs, "expect": expect, **dict(keys)}


def kinds(report):
    return [(finding.table, finding.column, finding.kind) for finding in report.findings]
