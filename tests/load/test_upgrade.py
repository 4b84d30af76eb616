"""A journal of format 1 opens whole, wherever its move to format 3 is killed."""

from itertools import count

import pytest
from killing import is_killed, nth
from sites import LEAST_PRIVILEGES
from small_tables import cannot_run, edit_mapping, fails, migrates, one_table

from fixture.load.journal import v1

pytestmark = pytest.mark.servers

COLUMNS = "id INT PRIMARY KEY, amount DECIMAL(9,2)"
FORMAT_1 = """
CREATE TABLE ac15_journal (
  table_name VARBINARY(256), row_key VARBINARY(2800), section VARCHAR(1000) NOT NULL,
  legacy_key TEXT NOT NULL, digest BINARY(32) NOT NULL, scopes MEDIUMTEXT NOT NULL,
  before_values LONGTEXT, PRIMARY KEY (table_name, row_key)
) COLLATE utf8mb4_bin COMMENT 'ac15 journal, format 1';
CREATE TABLE ac15_scopes (
  id BIGINT AUTO_INCREMENT PRIMARY KEY, section TEXT, table_name TEXT, key_columns TEXT,
  legacy_key_columns TEXT, batch BIGINT, owners MEDIUMTEXT
) COLLATE utf8mb4_bin COMMENT 'ac15 journal, format 1';
INSERT INTO ac15_scopes VALUES (1, '', 't', '["id"]', '["id"]', 1, 'null');
INSERT INTO ac15_journal SELECT 't', LPAD(id, 20, 0), '', id,
  LEFT(SHA2(CONCAT(id, X'1F', amount), 256), 32), '1:all',
  IF(id = 2, '{"id": "2", "amount": "-1.00"}', NULL) FROM t
"""
THEIRS = {"t": [("2", "-1.00")]}


def as_first_released(site, rows):
    """Ids from 1 up, of which 2 was overwritten. tests/released has what the release wrote."""
    one_table(site, f"{COLUMNS}, more INT", COLUMNS, "(1, 0.25, 7)", more='ignore = ["more"]')
    for doubling in range((rows - 1).bit_length()):
        step = 2**doubling
        site.legacy(f"INSERT INTO t SELECT id + {step}, id, 7 FROM t WHERE id + {step} <= {rows}")
    site.target(f"INSERT INTO t SELECT id, amount FROM {site.legacy.name}.t; {FORMAT_1}")


def marks(site):
    return site.target(
        "SELECT table_name, table_comment FROM information_schema.tables "
        "WHERE table_schema = DATABASE() AND table_name LIKE 'ac15%' ORDER BY 1"
    )


@pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")
@pytest.mark.sweep
def test_a_kill_after_any_statement_of_the_move_loses_nothing(blank, monkeypatch):
    monkeypatch.setattr(v1, "PAGE_ROWS", 2)
    steps = ("CREATE TABLE", "INSERT", "DELETE", "COMMIT", "DROP TABLE", "RENAME")
    for point in count(1):
        as_first_released(blank, 5)
        killed = is_killed(nth(point, *steps))
        assert blank.passes("count", "--all", "--json").tables("ours") == {"t": (5,)}
        blank.passes("clean", "--all")
        assert blank.target.contents() == THEIRS
        assert [table for table, _ in marks(blank)] == ["ac15_journal", "ac15_scopes"]
        if not killed:
            break
    assert point > 15


@pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")
@pytest.mark.parametrize("rows", [10, pytest.param(100_000, marks=pytest.mark.sweep)])
def test_a_move_that_is_killed_half_way_is_finished_by_clean(blank, monkeypatch, rows):
    monkeypatch.setattr(v1, "PAGE_ROWS", rows // 10)
    as_first_released(blank, rows)
    assert is_killed(nth(6, "INSERT INTO ac15_journal_2"))
    assert blank.target.value("SELECT COUNT(*) FROM ac15_journal_2") == str(rows // 2)
    cleaned = blank.passes("clean", "--all", "--json")
    assert cleaned.tables("deleted", "restored") == {"t": (rows - 1, 1)}
    assert blank.target.contents() == THEIRS
    assert marks(blank) == [(t, "ac15 journal, format 3") for t in ("ac15_journal", "ac15_scopes")]


def test_an_account_that_may_not_drop_tables_keeps_the_journal_beside(blank):
    as_first_released(blank, 3)
    blank.use_account(LEAST_PRIVILEGES)
    blank.legacy("UPDATE t SET amount = 5 WHERE id = 3")
    assert blank.passes("map", "--all", "--json").tables("updated") == {"t": (1,)}
    assert set(blank.target.contents()) == {"t", "ac15_journal_2", "ac15_scopes_2"}
    blank.passes("clean", "--all")
    assert blank.target.contents() == THEIRS


@pytest.mark.parametrize("alter", ["ADD more INT", "MODIFY amount DECIMAL(12,4)"])
def test_a_change_made_before_the_move_is_followed(blank, alter):
    as_first_released(blank, 3)
    blank.target(f"ALTER TABLE t {alter}; UPDATE t SET amount = 0.26 WHERE id = 1")
    if "more" in alter:
        edit_mapping(blank, 'ignore = ["more"]', 'columns.more = "more"')
        edit_mapping(blank, '[tables.t.columns]\nid = "id"\n', 'columns.id = "id"\ncolumns.')
    assert fails(blank, "clean", "--all") == [(None, "changed", 1)]
    blank.target("UPDATE t SET amount = 0.25 WHERE id = 1")
    migrates(blank, "--all")
    blank.passes("clean", "--all")
    assert blank.target("SELECT id, amount = -1 FROM t") == [("2", "1")]


def test_a_key_that_became_text_before_the_move_is_refused(blank):
    as_first_released(blank, 3)
    blank.target("ALTER TABLE t MODIFY id VARCHAR(36)")
    assert "was mapped with an integer key" in cannot_run(blank, "clean", "--all")
    blank.target("ALTER TABLE t MODIFY id INT")
    blank.passes("clean", "--all")
    assert blank.target.contents() == THEIRS


def test_a_later_format_is_refused(blank):
    as_first_released(blank, 1)
    blank.target("ALTER TABLE ac15_journal COMMENT 'ac15 journal, format 4'")
    assert "this release reads 'ac15 journal, format 3'" in blank.refuses(2, "clean").err
