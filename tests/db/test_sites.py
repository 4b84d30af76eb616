"""Servers and tables as ordinary sites have them."""

import pytest
from small_tables import edit_mapping, fails, migrates, one_table

from fixture.sandbox.mysql import mysql_server

TEXT_KEYED = "id VARCHAR(9) PRIMARY KEY, v INT"


@pytest.fixture(scope="module")
def managed_server():
    options = ["--sql-require-primary-key=ON", "--lower-case-table-names=1", "--log-bin=log"]
    with mysql_server("8.4", options) as running:
        yield running


@pytest.fixture
def managed(make_site, managed_server):
    return make_site(managed_server)


def whole_flow(site):
    for command in ("check", "plan", "map", "verify", "idem", "count", "clean"):
        site.passes(command)
    assert site.target.contents() == {}


def test_a_server_may_require_primary_keys_and_lower_its_names(managed):
    one_table(managed, TEXT_KEYED, rows="('a', 1), ('b', 2)")
    edit_mapping(managed, "tables.t", "tables.T")
    edit_mapping(managed, 'from = "t"', 'from = "T"')
    edit_mapping(managed, managed.target.name, managed.target.name.upper())
    managed.use_account("ALL")
    whole_flow(managed)
    managed.passes("map")
    managed.target(
        "CREATE TABLE C (id VARCHAR(9) PRIMARY KEY, FOREIGN KEY (id) REFERENCES T (ID) "
        "ON DELETE CASCADE); INSERT INTO C VALUES ('a')"
    )
    assert fails(managed, "clean") == [(None, "in_use", 1)]


def test_statement_logging_is_named_before_any_write(managed):
    one_table(managed, TEXT_KEYED, rows="('a', 1)")
    managed.target("SET GLOBAL binlog_format = STATEMENT")
    try:
        for command in ("check", "plan", "map"):
            outcome = managed.refuses(2, command)
            assert "binlog_format = STATEMENT" in outcome.out + outcome.err
    finally:
        managed.target("SET GLOBAL binlog_format = ROW")


def test_a_table_may_name_its_tablespace(managed):
    one_table(managed, TEXT_KEYED, rows="('a', 1)")
    managed.target("ALTER TABLE t TABLESPACE innodb_system")
    whole_flow(managed)


@pytest.mark.servers
def test_an_enum_may_have_members_outside_the_basic_plane(blank):
    legacy = "id INT PRIMARY KEY, v VARCHAR(1)"
    one_table(blank, legacy, "id INT PRIMARY KEY, v ENUM('a', '😀')", "(1, '😀'), (2, '?')")
    assert fails(blank, "map") == [("v", "unlisted", 1)]
    blank.legacy("DELETE FROM t WHERE id = 2")
    migrates(blank)
    assert blank.target("SELECT v FROM t") == [("😀",)]


@pytest.mark.servers
def test_a_column_may_have_a_default_that_is_not_utf8(blank):
    columns = "id INT PRIMARY KEY, v VARBINARY(4) DEFAULT X'FF'"
    one_table(blank, columns, rows="(1, X'FE'), (2, DEFAULT)")
    migrates(blank)
    assert blank.target("SELECT v FROM t ORDER BY id") == [(b"\xfe",), (b"\xff",)]
    whole_flow(blank)
