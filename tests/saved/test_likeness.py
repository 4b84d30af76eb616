"""A saved copy behaves as legacy does, or `save` names the difference."""

from pathlib import Path

import pytest
from saving import loaded
from sites import LEGACY
from small_tables import one_table

from fixture.commands.save.zones import convert_tz_zones
from fixture.sandbox.mysql import mysql_server
from fixture.saved.dump import definitions_in_dump
from fixture.saved.mysql_baseline import MySQLBaseline


def differences(site):
    report = site.passes("save", "sample", "--all", "--unmasked", "--json").json
    named = (warning for warning in report["warnings"] if warning["kind"] == "copy_differs")
    return {(warning["table"], warning["column"]): warning["message"] for warning in named}


@pytest.mark.servers
@pytest.mark.long
def test_what_show_create_misprints_is_the_same_in_the_copy(blank):
    columns = (
        "id INT PRIMARY KEY, rate FLOAT NOT NULL DEFAULT 1234567, mark VARCHAR(4) DEFAULT '😀', "
        "label VARCHAR(9) AS (CONCAT('𠮷', id)) STORED"
    )
    one_table(blank, columns, "id INT PRIMARY KEY", more='ignore = ["rate", "mark", "label"]')
    blank.legacy(
        "INSERT INTO t (id) VALUES (1);"
        "CREATE VIEW letters AS SELECT _latin1 0xE9 AS l, _gbk 0x955C AS g, '😀' AS u;"
        "CREATE FUNCTION is_ann(a VARCHAR(9)) RETURNS INT DETERMINISTIC RETURN a = 'ANN';"
        "ALTER DATABASE COLLATE utf8mb4_bin"
    )
    blank.legacy("SET NAMES gbk")
    blank.legacy.connection.query(
        "CREATE TABLE g (id INT, f FLOAT DEFAULT 7654321, raw VARBINARY(2) DEFAULT 0xE9FF, "
        "p VARCHAR(9) AS (CONCAT('中文', id))) CHARSET gbk".encode("gbk")
    )
    blank.legacy("SET NAMES utf8mb4")
    assert differences(blank) == {}
    with loaded(blank) as copy:
        copy("INSERT INTO t (id) VALUES (2); INSERT INTO g (id) VALUES (3)")
        assert copy("SELECT rate * 1e0, mark, label FROM t WHERE id = 2") == [
            ("1234567", "😀", "𠮷2")
        ]
        assert copy("SELECT f * 1e0, raw, p FROM g") == [("7654321", b"\xe9\xff", "中文3")]
        assert copy("SELECT * FROM letters") == [("é", "昞", "😀")]
        assert copy("SELECT is_ann('ann'), @@collation_database") == [("1", "utf8mb4_bin")]


@pytest.mark.long
def test_each_difference_that_the_copy_cannot_avoid_gets_a_warning(blank):
    columns = "id INT PRIMARY KEY, at TIMESTAMP NULL, day DATE AS (DATE(at)) STORED"
    one_table(blank, columns, "id INT PRIMARY KEY", more='ignore = ["at", "day"]')
    blank.legacy(
        "SET time_zone = '+08:00'; INSERT INTO t (id, at) VALUES (1, '2024-01-01 01:00:00');"
        "CREATE TABLE e (mood ENUM('😀'), rate FLOAT NOT NULL DEFAULT 1234567, "
        "plain FLOAT NOT NULL DEFAULT 0.1); CREATE TABLE m (n INT) ENGINE = MEMORY;"
        "CREATE FUNCTION own_port() RETURNS INT NO SQL RETURN @@port;"
        "CREATE VIEW here AS SELECT own_port() AS n; CREATE VIEW clock AS SELECT NOW(6) AS n;"
        "CREATE VIEW ids AS SELECT id FROM t; CREATE VIEW part AS SELECT n FROM m;"
        "CREATE FUNCTION at_home(z TEXT) RETURNS TEXT NO SQL RETURN CONVERT_TZ(NOW(), 'UTC', z);"
        "CREATE EVENT interest ON SCHEDULE AT '2037-01-01' DO DO 0; INSERT INTO m VALUES (1)"
    )
    assert differences(blank).keys() == {
        *(("e", "mood"), ("m", None), ("t", "day")),
        *(("here", None), ("at_home", None), ("interest", None)),
    }


@pytest.mark.long
def test_the_copy_has_legacys_variables_and_the_summer_time_of_its_machine(make_site, monkeypatch):
    options = ["--div-precision-increment=8", "--lc-time-names=de_DE", "--group-concat-max-len=4"]
    options += ["--auto-increment-increment=10", "--ft-min-word-len=2"]
    monkeypatch.setenv("TZ", "Europe/Berlin")
    with mysql_server("8.4", options) as first:
        monkeypatch.setenv("TZ", "UTC")
        site = make_site(first)
        one_table(site, "id INT AUTO_INCREMENT PRIMARY KEY", rows="(1)")
        site.legacy(
            "SET restrict_fk_on_non_standard_key = OFF; CREATE TABLE p (n INT, KEY (n));"
            "CREATE TABLE q (n INT, FOREIGN KEY (n) REFERENCES p (n))"
        )
        assert differences(site) == {
            ("", None): "ft_min_word_len is '4' in the copy, but not in legacy."
        }
    assert 'time_zone = "Europe/Berlin"' in Path("sample/sample.toml").read_text()
    with loaded(site) as copy:
        copy("SET time_zone = DEFAULT; INSERT INTO t VALUES ()")
        assert copy(
            "SELECT 1 / 3, MONTHNAME('2024-03-01'), GROUP_CONCAT('abc'), MAX(id), "
            "FROM_UNIXTIME(1704067200), FROM_UNIXTIME(1719792000) FROM t"
        ) == [("0.33333333", "März", "abc,", "11", "2024-01-01 01:00:00", "2024-07-01 02:00:00")]


def test_a_reset_keeps_the_true_default_of_an_empty_table(blank):
    blank.legacy("CREATE TABLE t (rate FLOAT NOT NULL DEFAULT 1234567)")
    baseline = MySQLBaseline(blank.legacy_server.endpoint, LEGACY)
    blank.legacy("DROP TABLE t")
    baseline.reset()
    blank.legacy(f"USE {LEGACY}; INSERT INTO t VALUES ()")
    assert blank.legacy("SELECT rate * 1e0 FROM t") == [("1234567",)]


def test_a_dump_tells_the_collation_that_a_routine_was_made_under():
    dump = (
        "ALTER DATABASE `d` CHARACTER SET latin1 COLLATE latin1_bin ;\nCREATE PROCEDURE p() DO 0;"
    )
    routines = definitions_in_dump(dump, "")
    assert [routine.database_collation for routine in routines] == ["latin1_bin"]


@pytest.mark.parametrize(
    ("sql", "zones"),
    [
        ("convert_tz(IFNULL(a, b),_utf8mb4'utc','+08:00')", {"utc", "+08:00"}),
        ("CONVERT_TZ(a, @@session.time_zone, IF(b, 'CET', c))", {None}),
        ("SELECT 'CONVERT_TZ(a, b, c)'", set()),
    ],
)
def test_the_zones_of_convert_tz_are_found(sql, zones):
    assert convert_tz_zones(sql) == zones
