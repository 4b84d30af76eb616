"""A logged statement is classified correctly, whatever comments and prefixes it has."""

import pytest

from fixture.binlog.statements import LoggedStatement


def kind(sql, is_from_mariadb=False):
    statement = LoggedStatement("shop", sql, is_from_mariadb)
    if statement.changes_nothing:
        return "harmless"
    return f"{'definition' if statement.is_ddl else 'change'}: {statement.verb}"


@pytest.mark.parametrize(
    "comment",
    [
        "--\n",
        "--\r\n",
        "--\tit's a note\n",
        "--\n-- Table `a`\n--\n\n",
        "#\n",
        '# a " of its own\n',
        "/**/",
        "/* -- */",
        "/* one\nand two */ -- /*\n",
        "/*+ hint */",
        "/* 99999 UPDATE a SET n = 1, for a later version */",
    ],
)
def test_a_comment_in_front_is_skipped(comment):
    assert kind(f"{comment}ALTER TABLE a ADD n int") == "definition: ALTER"
    assert kind(f"{comment}UPDATE a SET n = 1") == "change: UPDATE"
    assert kind(f"{comment}BEGIN") == kind(comment) == "harmless"


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("/*!40000 ALTER TABLE `a` DISABLE KEYS */", "definition: ALTER"),
        ("/*!TRUNCATE a*/", "definition: TRUNCATE"),
        ("/*!80000DROP /* why */ TABLE a */", "definition: DROP"),
        ("/*!50001 CREATE*/ /*!50001 VIEW v AS SELECT 1 */", "definition: CREATE"),
        ("/*!50000 FLUSH TABLES */", "harmless"),
        ("DROP /*!50000 USER */ clerk", "harmless"),
        ("/*!50000 DELETE FROM a */", "change: DELETE"),
        ("CREATE /*!32302 TEMPORARY */ TABLE b SELECT f()", "change: CREATE"),
        ("CREATE TABLE b /*!50000SELECT f()*/", "change: CREATE"),
        ("CREATE TABLE b (n int DEFAULT (1--1)) SELECT f()", "change: CREATE"),
        ("CREATE TABLE b (c char(2) DEFAULT '/*') SELECT f() /* */", "change: CREATE"),
        ("CREATE TABLE b (`select` int COMMENT 'select one') -- select", "definition: CREATE"),
    ],
)
def test_a_statement_is_classified_by_the_words_that_the_server_ran(sql, expected):
    assert kind(sql) == kind(sql, is_from_mariadb=True) == expected


def test_only_mariadb_runs_its_own_versioned_comments():
    sql = "/*M!100100 ANALYZE */ DELETE FROM a"
    assert (kind(sql), kind(sql, is_from_mariadb=True)) == ("change: DELETE", "change: ANALYZE")


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("SET STATEMENT lock_wait_timeout=5 FOR ALTER TABLE a FORCE", "definition: ALTER"),
        ("set statement a = 1, b = 'x for y'\nfor\nflush logs", "harmless"),
        ("SET STATEMENT a=1 FOR SET STATEMENT b=2 FOR DROP TABLE a", "definition: DROP"),
        ("/*M!100102 SET STATEMENT a=1 FOR */ TRUNCATE a", "definition: TRUNCATE"),
        ("SET STATEMENT a=' FOR BEGIN ' FOR UPDATE a SET n = 1", "change: UPDATE"),
    ],
)
def test_the_settings_of_one_statement_are_skipped(sql, expected):
    assert kind(sql, is_from_mariadb=True) == expected


def test_a_comment_between_words_hides_nothing():
    assert LoggedStatement("", "/*!40000 DROP*/ /* old */ DATABASE shop").is_about_database
    assert LoggedStatement("", "COMMIT /* by the job */").ends_transaction
    assert (
        LoggedStatement("", "XA /**/ COMMIT X'61',X'',1 -- late").xa_id("COMMIT") == "X'61',X'',1"
    )


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("TRUNCATE /*!50000orders*/", True),
        ("ALTER TABLE `a#b` RENAME orders", True),
        ("/* controller: orders */ TRUNCATE carts", False),
        # Under NO_BACKSLASH_ESCAPES, the "#" is in a string.
        (r"ALTER TABLE a COMMENT '\', COMMENT '#', RENAME orders", True),
    ],
)
def test_a_name_counts_unless_it_is_surely_in_a_comment(sql, expected):
    assert LoggedStatement("", sql).may_name("orders") is expected


def test_a_text_that_ends_in_a_backslash_hides_no_select():
    sql = r"CREATE TABLE t (a text COMMENT 'C:\') SELECT f('x') AS a"
    assert kind(sql) == "change: CREATE"
