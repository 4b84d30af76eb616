"""Ways in which a comparison in MySQL passes wrong data, and `verify` does not."""

import pytest
from small_tables import cannot_run, fails, migrates, one_table, section, small_chunks

from fixture.workers import Pool

pytestmark = pytest.mark.servers

AMOUNTS = "id INT PRIMARY KEY, amount DECIMAL(6,2)"


def test_a_clamped_or_half_read_amount_does_not_pass(any_blank):
    one_table(
        any_blank,
        "id INT PRIMARY KEY, clamped DECIMAL(9,2), floating DOUBLE, written VARCHAR(20)",
        "id INT PRIMARY KEY, clamped DECIMAL(6,2), floating DECIMAL(6,2), written DECIMAL(6,2)",
        "(1, 123456.78, 1e300, '1,250.00'), (2, -123456.78, 9999.996, '')",
        **dict.fromkeys(["clamped", "floating", "written"], 'rule = "money"'),
    )
    refusals = [
        ("clamped", "out_of_range", 2),
        ("floating", "out_of_range", 2),
        ("written", "not_a_number", 2),
    ]
    assert fails(any_blank, "map") == refusals
    for rows in (
        "(1, 9999.99, 9999.99, 1), (2, -9999.99, 9999.99, 0)",
        "(1, NULL, NULL, NULL), (2, NULL, NULL, NULL)",
    ):
        any_blank.target(f"REPLACE INTO t VALUES {rows}")
        assert set(refusals) <= set(fails(any_blank, "verify"))


def test_a_warning_while_reading_is_not_a_pass(any_blank):
    columns = "id INT PRIMARY KEY, amount VARCHAR(20)"
    rows = "(1, '5'), (2, '1,250.00')"
    one_table(any_blank, columns, rows=rows, more='where = "CAST(amount AS DECIMAL) > 2"')
    any_blank.target("INSERT INTO t VALUES (1, '5')")
    for command in ("verify", "map"):
        assert "1,250.00" in cannot_run(any_blank, command)


LOOKALIKES = [
    ("Fee", "fee"),
    ("é", "e"),
    ("é", "e\u0301"),
    ("007", "7"),
    ("a", "a "),
    ("a", "a\0"),
    ("😀", "😁"),
    ("", " "),
    ("", None),
    ("NULL", None),
]


def test_texts_that_a_collation_holds_equal_still_differ(any_blank):
    one_table(
        any_blank,
        "id INT PRIMARY KEY, note VARCHAR(9) COLLATE utf8mb4_unicode_ci",
        "id INT PRIMARY KEY, note VARCHAR(9) COLLATE utf8mb4_general_ci",
    )
    for number, (right, wrong) in enumerate(LOOKALIKES):
        any_blank.legacy("INSERT INTO t VALUES (%s, %s)", number, right)
        any_blank.target("INSERT INTO t VALUES (%s, %s)", number, wrong)
    assert fails(any_blank, "verify") == [("note", "differing", 10)]


def test_a_number_turned_into_text_must_match_digit_for_digit(blank):
    legacy, target = "id INT PRIMARY KEY, n INT", "id VARCHAR(9) PRIMARY KEY, n VARCHAR(9)"
    one_table(blank, legacy, target, "(7, 7), (8, 8)", id='rule = "text"', n='rule = "text"')
    blank.target("INSERT INTO t VALUES ('7', '007'), ('008', '8')")
    assert fails(blank, "verify") == [
        ("n", "differing", 1),
        (None, "extra", 1),
        (None, "missing", 1),
    ]


def test_large_integers_that_round_to_the_same_double_differ(any_blank):
    one_table(
        any_blank,
        "id VARCHAR(30) PRIMARY KEY, n VARCHAR(30)",
        "id BIGINT UNSIGNED PRIMARY KEY, n BIGINT",
        "('18446744073709551614', '9007199254740993'), ('18446744073709551615', '1')",
        id='rule = "integer"',
        n='rule = "integer"',
    )
    migrates(any_blank)
    any_blank.target("UPDATE t SET n = 9007199254740992 WHERE n > 1")
    assert fails(any_blank, "verify") == [("n", "differing", 1)]


@pytest.mark.parametrize(
    ("legacy", "target"),
    [("utf8mb4_unicode_ci", "utf8mb4_general_ci"), ("latin1_swedish_ci", "utf8mb3_general_ci")],
)
def test_keys_join_across_collations_and_then_by_their_bytes(any_blank, legacy, target):
    columns = "id VARCHAR(9) COLLATE {} PRIMARY KEY, amount INT"
    rows = "('Fee', 1), ('é', 2), ('a', 3), ('ü', 4)"
    one_table(any_blank, columns.format(legacy), columns.format(target), rows)
    migrates(any_blank, "--all")
    any_blank.target("DELETE FROM t WHERE amount < 4")
    any_blank.target("INSERT INTO t VALUES ('fee', 1), ('e', 2), ('a ', 3)")
    assert fails(any_blank, "verify", "--all") == [(None, "extra", 3), (None, "missing", 3)]


def test_changes_that_cancel_in_a_checksum_or_a_total_are_found(any_blank):
    one_table(
        any_blank,
        f"{AMOUNTS}, a TEXT, b TEXT, tail LONGTEXT",
        rows="(1, 1.00, 'a|b', 'c', REPEAT('x', 70000)), (2, 2.00, NULL, 'x', '')",
        amount='rule = "money"',
    )
    migrates(any_blank)
    any_blank.target(
        "UPDATE t SET amount = 3 - amount;"
        "UPDATE t SET a = 'a', b = 'b|c', tail = CONCAT(REPEAT('x', 69999), 'y') WHERE id = 1;"
        "UPDATE t SET a = 'x', b = NULL WHERE id = 2"
    )
    assert fails(any_blank, "verify") == [
        ("a", "differing", 2),
        ("amount", "differing", 2),
        ("b", "differing", 2),
        ("tail", "differing", 1),
    ]


def test_text_moved_from_one_column_to_the_next_counts_as_someone_elses_change(blank):
    separators = ["|", ",", "\0", "\x1f", "\t", ""]
    one_table(blank, "id INT PRIMARY KEY, a TEXT, b TEXT", rows="(8, NULL, ''), (9, NULL, 'x')")
    for number, separator in enumerate(separators):
        blank.legacy("INSERT INTO t VALUES (%s, %s, 'c')", number, f"a{separator}b")
    blank.passes("map")
    blank.target("UPDATE t SET b = CONCAT(MID(a, 3), MID(a, 2, 1), b), a = 'a' WHERE id < 8")
    blank.target("UPDATE t SET a = b, b = NULL WHERE id >= 8")
    assert fails(blank, "clean") == [(None, "changed", 8)]


def test_rows_at_and_beyond_both_ends_of_the_ids_are_checked(any_blank, monkeypatch):
    small_chunks(monkeypatch)
    one_table(any_blank, AMOUNTS, rows="(-9, 1), (-1, 1), (0, 1), (1, 1), (5, 1), (900, 1)")
    assert migrates(any_blank, "--all")["tables"][0]["rows"] == 6
    any_blank.target("DELETE FROM t WHERE id <= 0 OR id = 900")
    any_blank.target("INSERT INTO t VALUES (-2147483648, 1), (-5, 1), (450, 1), (2147483647, 1)")
    assert fails(any_blank, "verify", "--all") == [(None, "extra", 4), (None, "missing", 4)]


def test_a_mapper_that_skips_a_chunk_is_caught(blank, monkeypatch):
    small_chunks(monkeypatch)
    monkeypatch.setattr("fixture.load.schedule.chunks", lambda *_: ["id > 0"])
    one_table(blank, AMOUNTS, rows="(-1, 1), (0, 1), (1, 1)")
    assert blank.run("map", "--all").code == 1
    assert fails(blank, "verify", "--all") == [(None, "missing", 2)]


def test_an_empty_or_absent_side_never_passes(blank):
    site = blank
    site.use_mapping(
        section(site, AMOUNTS, rows="(1, 1)") + section(site, AMOUNTS, rows="(1, 1)", name="u")
    )
    assert fails(site, "verify", "--all") == [(None, "missing", 1)] * 2
    site.passes("map", "--all")
    site.legacy("DELETE FROM t")
    assert fails(site, "verify", "--all") == [(None, "extra", 1)]
    site.legacy("DELETE FROM u")
    assert "has no rows" in cannot_run(site, "verify", "--all")
    for database in (site.target, site.legacy):
        database("DROP TABLE u")
        assert f"{database.name} has no table 'u'" in cannot_run(site, "verify", "--all")
    site.legacy(f"DROP DATABASE {site.legacy.name}")
    assert "Unknown database" in cannot_run(site, "verify", "--all")


@pytest.mark.parametrize("side", ["legacy", "target"])
def test_a_connection_that_drops_midway_is_exit_2(any_blank, monkeypatch, side):
    small_chunks(monkeypatch)
    one_table(any_blank, AMOUNTS, rows="(1, 1), (2, 1), (3, 1), (4, 1), (5, 1)")
    database, advance = getattr(any_blank, side), Pool.advance

    def advance_and_drop(pool, rows):
        others = "SELECT id FROM information_schema.processlist WHERE db = DATABASE()"
        for (connection_id,) in database(f"{others} AND id <> CONNECTION_ID()") if rows else ():
            database(f"KILL {connection_id}")
        advance(pool, rows)

    for command in ("map", "verify"):
        with monkeypatch.context() as patch:
            patch.setattr(Pool, "advance", advance_and_drop)
            assert " server (" in cannot_run(any_blank, command, "--all")
        any_blank.passes(command, "--all")


def test_the_next_id_is_read_afresh_and_not_from_the_servers_cache(blank):
    columns = "id INT AUTO_INCREMENT PRIMARY KEY"
    one_table(blank, columns, rows="(5), (900)", more='where = "id < 100"')
    cached = "SELECT auto_increment FROM information_schema.tables WHERE table_schema = DATABASE()"
    blank.target(cached)
    (warning,) = migrates(blank)["warnings"]
    assert warning["message"].endswith("ALTER TABLE `t` AUTO_INCREMENT = 901;")
    blank.target(cached)
    blank.target("ALTER TABLE t AUTO_INCREMENT = 901")
    assert blank.passes("verify", "--json").json["warnings"] == []
