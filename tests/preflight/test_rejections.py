"""What the target would reject is found before the first write, by `plan` too."""

import pytest
from small_tables import edit_mapping, fails, migrates, one_table, section

pytestmark = pytest.mark.servers

PAIR = "id INT PRIMARY KEY, a VARCHAR(9), b INT"


def refusals(site, *scope):
    found = fails(site, "plan", *scope)
    assert fails(site, "map", *scope) == found
    assert not any(table.startswith("ac15") for table in site.target.contents())
    return found


def test_orphans_are_found_under_the_targets_collation_and_the_parents_where(any_blank):
    site, parent = any_blank, "a VARCHAR(9), b INT, PRIMARY KEY (a, b)"
    more = 'where = "b < 9"'
    text = section(site, parent, rows="('x', 1), ('y', 9)", name="p", key=["a", "b"], more=more)
    rows = "(1, 'X', 1), (2, 'y', 9), (3, 'x', 2), (4, 'z', NULL), (5, 'theirs', 5)"
    target = f"{PAIR}, FOREIGN KEY (a, b) REFERENCES p (a, b)"
    site.use_mapping(text + section(site, PAIR, target, rows))
    site.target("INSERT INTO p VALUES ('theirs', 5)")
    assert refusals(site, "--all") == [("a, b", "orphan", 2)]
    shown = site.run("map", "--all").out
    assert "id='2': a 'y', b '9'" in shown and "id='3': a 'x', b '2'" in shown
    site.legacy("DELETE FROM t WHERE id IN (2, 3)")
    site.passes("map", "--all")


@pytest.mark.parametrize(
    ("more", "options", "columns"),
    [
        ("CHECK (b < 100)", "", "b"),
        ("CHECK (a <> '中''' OR b IS NULL)", "", "a, b"),
        ("c INT AS (b * 2) STORED, CHECK (c < 200)", "", "c"),
        ("KEY (b)", "PARTITION BY LIST (id DIV 3) (PARTITION p VALUES IN (0, NULL))", "id"),
        ("c INT DEFAULT 100, CHECK (b < c)", "", "b, c"),
        ("KEY (b)", "PARTITION BY RANGE (id) (PARTITION p VALUES LESS THAN (3))", "id"),
        ("KEY (b)", "PARTITION BY LIST COLUMNS (id) (PARTITION p VALUES IN (1, 2))", "id"),
    ],
)
def test_a_row_that_breaks_a_check_is_named(blank, more, options, columns):
    rows = "(1, 'a', 1), (2, '中''', NULL), (3, '中''', 100)"
    generated = 'generated = "c"' if more.startswith("c ") else ""
    one_table(blank, PAIR, f"{PAIR}, {more}", rows, more=generated, c=None)
    blank.target(f"ALTER TABLE t {options}")
    assert refusals(blank, "--all") == [(columns, "check", 1)]
    assert "id='3'" in blank.run("plan", "--all").out
    blank.legacy("DELETE FROM t WHERE id = 3")
    migrates(blank, "--all")


def test_a_check_sees_the_value_as_it_will_be_stored(any_blank):
    one_table(
        any_blank,
        "id INT PRIMARY KEY, v DOUBLE, s VARCHAR(9) COLLATE utf8mb4_bin",
        "id INT PRIMARY KEY, v DECIMAL(5,2), s VARCHAR(9), CHECK (v > 0), CHECK (s IN ('ok'))",
        "(1, 0.004, 'OK'), (2, 0.006, 'ok')",
        v='rule = "money"',
    )
    assert refusals(any_blank) == [("v", "check", 1)]


def test_plan_finds_an_orphan_outside_the_sample(blank):
    node, more = "id INT PRIMARY KEY, up INT", 'sample = { column = "id", param = "user" }'
    target = f"{node}, FOREIGN KEY (up) REFERENCES t (id)"
    text = section(blank, node, target, "(1, 2), (2, NULL), (3, 77)", more=more)
    blank.use_mapping(f"[params]\nuser = [1]\n{text}")
    assert fails(blank, "plan") == [("up", "orphan", 1)]
    migrates(blank)


def test_a_generated_column_that_nothing_generates_is_named(blank):
    target = "id INT PRIMARY KEY, made DATETIME NOT NULL"
    one_table(blank, "id INT PRIMARY KEY", target, "(1)", more='generated = "made"', made=None)
    assert refusals(blank, "--all") == [("made", "null_refused", 1)]
    blank.target("CREATE TRIGGER fills BEFORE INSERT ON t FOR EACH ROW SET NEW.made = NOW()")
    blank.passes("plan", "--all")


def test_a_stored_row_that_holds_a_unique_value_is_named_unless_it_is_pruned(any_blank):
    site = any_blank
    one_table(site, f"{PAIR}, UNIQUE (a)", rows="(1, 'x', 0)")
    site.target("INSERT INTO t VALUES (9, 'X', 0)")
    assert refusals(site, "--all") == [(None, "rejected", 0)]
    assert fails(site, "map", "--all", "--prune") == [(None, "rejected", 0)]
    site.target("DELETE FROM t")
    site.passes("map", "--all")
    site.legacy("UPDATE t SET a = 'y'; INSERT INTO t VALUES (2, 'x', 0)")
    migrates(site, "--all")
    site.legacy("UPDATE t SET id = 3 WHERE id = 2")
    assert fails(site, "plan", "--all") == [(None, "rejected", 0)]
    site.passes("map", "--all", "--prune")
    site.passes("verify", "--all")


def test_json_that_the_server_cannot_read_exactly_is_named(blank):
    deep = "[" * 150 + "]" * 150
    rows = f"""(1, '{{"a": 1.0E2, "b": "{deep}"}}'), (2, '{{"a": 1, "b": {deep}}}')"""
    rule = 'rule = "money", path = "$.a"'
    legacy, target = "id INT PRIMARY KEY, v TEXT", "id INT PRIMARY KEY, v DECIMAL(30,2)"
    one_table(blank, legacy, target, rows, more='where = "id > 1"', v=rule)
    assert refusals(blank) == [("v", "bad_json", 1)]
    assert ("v", "bad_json", 1) in fails(blank, "verify")
    if "MariaDB" not in blank.legacy.value("SELECT VERSION()"):  # which keeps the digits as text
        blank.legacy("""UPDATE t SET v = '{"a": 1.00499999999999999999}' WHERE id = 2""")
        assert refusals(blank) == [("v", "too_precise", 1)]
        edit_mapping(blank, "id > 1", "id = 1")
        migrates(blank)
        assert blank.target("SELECT v FROM t") == [("100.00",)]


def test_a_bad_boolean_and_a_clash_get_specific_messages(blank):
    legacy = "id VARCHAR(2) COLLATE utf8mb4_bin PRIMARY KEY, b INT"
    target = "id VARCHAR(2) PRIMARY KEY, b INT"
    one_table(blank, legacy, target, "('xq', 2), ('XQ', 1)", b='rule = "boolean"')
    shown = blank.refuses(1, "map").out
    assert "the value is not 0 or 1" in shown and "id = XQ and xq" in shown


def test_a_row_does_not_conflict_with_its_own_stored_copy(blank):
    columns = "id TIME, v VARCHAR(4), PRIMARY KEY (id, v)"
    one_table(blank, columns, rows="('01:00:00', '1')", key=["id", "v"])
    blank.passes("map")
    assert blank.passes("map", "--json").tables("unchanged") == {"t": (1,)}


@pytest.mark.parametrize("computed", ["TINYINT AS (b * 2)", "ENUM('1') AS (CONCAT(b))"])
def test_a_row_whose_computed_column_does_not_fit_is_named(blank, computed):
    rows = "(1, 'a', 1), (2, 'a', 1), (3, 'a', 100), (4, 'a', 1)"
    one_table(blank, PAIR, f"{PAIR}, c {computed} STORED", rows, c=None)
    assert refusals(blank, "--all") == [("c", "check", 0)]
    assert "id='3'" in blank.run("plan", "--all").out


@pytest.mark.parametrize(
    ("legacy", "value", "target"),
    [
        ("INT UNSIGNED", "5", "INT, CHECK (v - 10 < 0)"),
        ("VARCHAR(3)", "'USD'", "VARCHAR(3), CHECK (v = UPPER(v) COLLATE utf8mb4_bin)"),
        ("VARCHAR(1)", "'b'", "ENUM('a', 'b'), CHECK (v > 1)"),
        ("VARCHAR(1)", "'😀'", "VARCHAR(1), CHECK (v IN ('😀'))"),
        ("TIME", "'09:00'", "TIME, CHECK (v BETWEEN '8:00' AND '17:00')"),
        ("INT", "3", "INT, c INT AS (v * 0.4) STORED, CHECK (c = 1)"),
    ],
)
def test_a_row_that_the_target_takes_is_not_refused(blank, legacy, value, target):
    sides = (f"id INT PRIMARY KEY, v {sql_type}" for sql_type in (legacy, target))
    one_table(blank, *sides, f"(1, {value})", c=None)
    assert migrates(blank)["tables"][0]["target_rows"] == 1


def test_rows_of_two_sections_that_share_a_unique_value_are_named(blank):
    first = section(blank, PAIR, rows="(1, 'x', 1), (2, 'x', 2)", more='where = "b = 1"')
    first = first.replace("where =", 'target_where = "b = 1"\nwhere =')
    second = first.replace("tables.t", "tables.u").replace("b = 1", "b = 2")
    blank.use_mapping(first + second.replace("key =", 'into = "t"\nkey ='))
    blank.target("ALTER TABLE t ADD UNIQUE (a)")
    assert refusals(blank, "--all") == [("a", "clash", 2)]
    assert "t 1 and u 2" in blank.run("plan", "--all").out


def test_an_id_that_the_column_cannot_hold_is_named(blank):
    blank.target("CREATE TABLE ids (old INT PRIMARY KEY, new CHAR(26))")
    identity = '[identities.u]\ntable = "ids"\nlegacy_id = "old"\ncanonical_id = "new"\n'
    identity += 'mint = { namespace = "u", at = 2026-01-01T00:00:00Z }\n'
    text = section(blank, PAIR, PAIR, "(1, 'x', 1)", a=None, more='ignore = "a"')
    blank.use_mapping(f'{identity}{text}a = {{ rule = "identity", from = "b", of = "u" }}')
    assert refusals(blank, "--all") == [("a", "too_long", 1)]
