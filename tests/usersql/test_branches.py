"""Probes find every branch of a routine, fire on real servers, and change nothing that it does."""

import re

import pymysql
import pytest
from sites import Database

from fixture import Ac15Error
from fixture.sandbox.mysql import mysql_server
from fixture.usersql.branches import add_probes, probe_variable

TABLES = """CREATE TABLE t (id int AUTO_INCREMENT PRIMARY KEY, n int, `end` int);
INSERT INTO t (n) VALUES (1), (2), (3)"""
# Each routine has calls, and each call the branches that it reaches, as "line kind".
ROUTINES = {
    """CREATE PROCEDURE signs(x int) BEGIN
    IF x > 0 THEN SELECT 'plus';
    ELSEIF x < CASE WHEN x IS NULL THEN 1 ELSE 0 END THEN SELECT 'IF; END IF';
    END IF; -- ELSE
    END""": {
        "CALL signs(1)": "1 called, 2 true",
        "CALL signs(-1)": "1 called, 3 true",
        "CALL signs(NULL)": "1 called, 3 false",
    },
    """CREATE PROCEDURE counts(x int) BEGIN
    UPDATE t SET n = n + 1 WHERE id <= x;
    IF x THEN SELECT ROW_COUNT(); END IF;
    INSERT INTO t (n) VALUES (7), (8);
    IF x > 9 THEN BEGIN END; END IF;
    SELECT ROW_COUNT(), LAST_INSERT_ID();
    SELECT id FROM t ORDER BY id LIMIT 3;
    CASE x WHEN 2 THEN SELECT FOUND_ROWS();
    ELSE SELECT IF(x, t.end, 0) FROM t; END CASE;
    END""": {
        "CALL counts(2)": "1 called, 3 true, 5 false, 8 true",
        "CALL counts(0)": "1 called, 3 false, 5 false, 9 taken",
    },
    """CREATE PROCEDURE handled(x int) COMMENT 'BEGIN' MODIFIES SQL DATA body: BEGIN
    DECLARE why text; DECLARE done int DEFAULT 0;
    DECLARE EXIT HANDLER FOR SQLSTATE '23000', 1048 BEGIN
    GET DIAGNOSTICS CONDITION 1 why = MESSAGE_TEXT; ROLLBACK; SELECT LEFT(why, 19); END;
    DECLARE CONTINUE HANDLER FOR NOT FOUND SET done = 1;
    DECLARE EXIT HANDLER FOR SQLSTATE '45000' RESIGNAL;
    START TRANSACTION; SELECT n INTO why FROM t WHERE id = x;
    IF x = 50 THEN SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = 'fifty'; END IF;
    INSERT INTO t (id) VALUES (x); COMMIT; SELECT done;
    END body""": {
        "CALL handled(1)": "1 called, 3 taken, 8 false",
        "CALL handled(40)": "1 called, 5 taken, 8 false",
        "CALL handled(50)": "1 called, 5 taken, 6 taken, 8 true",
    },
    """CREATE FUNCTION loops(x int) RETURNS varchar(9) CHARSET latin1 DETERMINISTIC BEGIN
    again: WHILE x > 5 DO SET x = x - 5; ITERATE again; END WHILE again;
    REPEAT SET x = x + 1; UNTIL x > 3 END REPEAT;
    l: LOOP /*!50001 IF x THEN LEAVE l; END IF */; END LOOP;
    RETURN REPEAT('x', x);
    END""": {
        "SELECT loops(1)": "1 called, 4 true",
        "SELECT loops(id + 8) FROM t ORDER BY id LIMIT 2": "1 called, 2 true, 4 true",
    },
    "CREATE FUNCTION twice(x int) RETURNS int NO SQL RETURN 2 * x": {"SELECT twice(4)": "1 called"},
    """CREATE TRIGGER guard BEFORE DELETE ON t FOR EACH ROW
    IF OLD.id = 1 THEN SIGNAL SQLSTATE '45000'; END IF""": {
        "DELETE FROM t WHERE id = 1": "1 called, 2 true",
        "DELETE FROM t WHERE id = 2": "1 called, 2 false",
    },
}


def probed(sql):
    return add_probes(sql, sql.split()[1], "", 1)


def answer(database, sql):
    """All that a caller can see: every result, the count of rows, and any error."""
    seen = []
    try:
        with database.connection.cursor() as cursor:
            cursor.execute(sql)
            while seen.append((cursor.rowcount, cursor.fetchall())) or cursor.nextset():
                pass
    except pymysql.Error as error:
        seen.append(error.args)
    return seen


def assert_probes_fire_and_change_nothing(server):
    plain, measured = Database(server.endpoint, "plain"), Database(server.endpoint, "measured")
    with plain.connection, measured.connection:
        plain(TABLES), measured(TABLES)
        for sql, calls in ROUTINES.items():
            with_probes, branches = probed(sql)
            plain(sql), measured(with_probes)
            variables = [probe_variable(branch.number) for branch in branches]
            for call, expected in calls.items():
                measured("SET " + ", ".join(f"{variable} = NULL" for variable in variables))
                assert answer(measured, call) == answer(plain, call), call
                (fired,) = measured(f"SELECT {', '.join(variables)}")
                reached = [b for b, number in zip(branches, fired, strict=True) if number]
                assert ", ".join(f"{b.line} {b.kind}" for b in reached) == expected, call
                assert measured.contents() == plain.contents(), call
        assert answer(measured, "CALL handled(1)")[0] == (1, (("Duplicate entry '1'",),))
        assert answer(measured, "CALL counts(1)")[0] == (1, (("1",),))
        plain("DROP DATABASE plain; DROP DATABASE measured")


@pytest.mark.servers
def test_probes_fire_and_change_nothing(server):
    assert_probes_fire_and_change_nothing(server)


@pytest.mark.sweep
def test_probes_fire_and_change_nothing_on_mysql_5_7():
    with mysql_server("5.7") as server:
        assert_probes_fire_and_change_nothing(server)


@pytest.mark.quick
@pytest.mark.parametrize(("sql", "branches"), [*zip(ROUTINES, [4, 7, 6, 4, 1, 3], strict=True)])
def test_every_branch_is_counted_and_no_line_moves(sql, branches):
    result = probed(sql)
    assert len(result.branches) == branches
    for before, after in zip(sql.split("\n"), result.sql.split("\n"), strict=True):
        assert re.search(".*".join(map(re.escape, before.split())), after)


@pytest.mark.quick
@pytest.mark.parametrize("body", ["BEGIN\nIF x THEN DO 1; END", "AS BEGIN\nDO 1; END; DO 2"])
def test_sql_that_cannot_be_followed_is_refused(body):
    with pytest.raises(Ac15Error, match="cannot follow its line 2"):
        probed(f"CREATE PROCEDURE p() {body}")
