"""Ways in which a MySQL value or row could be misread. Each must arrive unchanged."""

import pytest
from small_tables import fails, migrates, one_table, section, small_chunks

from fixture.db.mysql.session import MySQLSession

pytestmark = pytest.mark.servers


def test_floats_are_rounded_from_all_their_digits_and_away_from_zero(any_blank):
    one_table(
        any_blank,
        "id INT PRIMARY KEY, single FLOAT, wide DOUBLE",
        "id INT PRIMARY KEY, single DECIMAL(12,2), wide DECIMAL(12,2)",
        "(1, 123456.78, 123456.78), (2, 0.125, 0.125), (3, -0.625, -2.675), (4, -0.001, -0.001)",
        single='rule = "money"',
        wide='rule = "money"',
    )
    migrates(any_blank)
    assert any_blank.target("SELECT single, wide FROM t ORDER BY id") == [
        ("123456.78", "123456.78"),
        ("0.13", "0.13"),
        ("-0.63", "-2.68"),
        ("0.00", "0.00"),
    ]


def test_a_copied_float_keeps_every_bit(any_blank):
    one_table(
        any_blank,
        "id INT PRIMARY KEY, single FLOAT, wide DOUBLE, fixed FLOAT(9,3)",
        rows="(1, 123456.78, 0.1234567890123456, 1234.567), (2, 3.402823466e38, 5e-324, -0.001), "
        "(3, 1e-45, 1.7976931348623157e308, 999999.9)",
    )
    migrates(any_blank)
    any_blank.passes("idem")
    exact = "SELECT single + 0e0, wide, fixed + 0e0 FROM t ORDER BY id"
    assert any_blank.target(exact) == any_blank.legacy(exact)
    any_blank.target("UPDATE t SET single = 123456.79 WHERE id = 1")
    assert fails(any_blank, "verify") == [("single", "differing", 1)]


DATES = "id INT PRIMARY KEY, day DATE NOT NULL, moment DATETIME NOT NULL, stamp TIMESTAMP NULL"
BAD_DATES = (
    "(1, '0000-00-00', '0000-00-00', '0000-00-00'), (2, '2020-05-00', '2020-05-00', NULL), "
    "(3, '2021-02-30', '2021-02-30', NULL), (4, '2020-02-29', '2020-02-29', '2020-02-29')"
)


def test_zero_and_impossible_dates_are_refused_and_never_verified(blank):
    one_table(blank, DATES, rows=BAD_DATES)
    refusals = [("day", "bad_date", 3), ("moment", "bad_date", 3), ("stamp", "bad_date", 1)]
    assert fails(blank, "map") == refusals
    blank.target(f"INSERT INTO t VALUES {BAD_DATES}")
    assert set(refusals) <= set(fails(blank, "verify"))


def test_bad_dates_become_what_the_mapping_says(any_blank):
    rule = 'rule = "datetime", null_if = ["0000-00-00 00:00:00", "2020-05-00", "2021-02-30"]'
    one_table(
        any_blank,
        DATES,
        "id INT PRIMARY KEY, day DATE, moment DATETIME NOT NULL, stamp DATETIME",
        BAD_DATES,
        day=rule,
        moment=f"{rule}, if_null = 1970-01-01T00:00:00",
        stamp=rule,
    )
    migrates(any_blank)
    assert any_blank.target("SELECT day, moment, stamp FROM t ORDER BY id") == [
        *[(None, "1970-01-01 00:00:00", None)] * 3,
        ("2020-02-29", "2020-02-29 00:00:00", "2020-02-29 00:00:00"),
    ]
    any_blank.target("UPDATE t SET day = '0000-00-00', moment = '0000-00-00' WHERE id = 1")
    assert fails(any_blank, "verify") == [("day", "differing", 1), ("moment", "differing", 1)]


def test_a_zero_date_that_was_overwritten_is_restored(blank):
    one_table(blank, DATES, rows="(1, '2020-01-01', '2020-01-01', NULL)")
    blank.target("INSERT INTO t VALUES (1, '2021-02-30', '0000-00-00', '0000-00-00')")
    blank.passes("map", "--overwrite")
    blank.passes("clean")
    assert blank.target("SELECT * FROM t") == [
        ("1", "2021-02-30", "0000-00-00 00:00:00", "0000-00-00 00:00:00")
    ]


KEYS = {
    "sparse and negative": (
        "k BIGINT PRIMARY KEY",
        "-9223372036854775808, -7, 0, 1, 9007199254740992, 9007199254740993, 9223372036854775807",
    ),
    "unsigned": (
        "k BIGINT UNSIGNED PRIMARY KEY",
        "0, 1, 2, 9223372036854775808, 18446744073709551613, 18446744073709551614, ~0",
    ),
    "decimal": (
        "k DECIMAL(30,2) PRIMARY KEY",
        "-1.5, -0.01, 0, 0.01, 99999999999999999999.01, 99999999999999999999.02, 1e21",
    ),
    "zerofill": ("k INT(5) ZEROFILL PRIMARY KEY", "0, 7, 8, 9, 10, 99999, 100000"),
    "bit": ("k BIT(8) PRIMARY KEY", "0, 1, 2, 39, 49, 92, 255"),
    "enum": (
        "k ENUM('z', 'b', 'y', 'a', '2', '1', '') PRIMARY KEY",
        "'z', 'b', 'y', 'a', '2', '1', ''",
    ),
    "float": ("k FLOAT PRIMARY KEY", "-0.1, 0, 0.1, 0.2, 0.3, 123456.78, 123456.79"),
    "double": ("k DOUBLE PRIMARY KEY", "-0.1, 0, 0.1, 0.3, 0.30000000000000004, 1e-300, 1e300"),
    "text": (
        "k VARCHAR(9) COLLATE utf8mb4_unicode_ci PRIMARY KEY",
        r"'', 'a', 'B', 'c\t', 'it''s', '\\', '中😀'",
    ),
    "latin1 text": ("k CHAR(9) CHARSET latin1 PRIMARY KEY", "'', 'a', 'Z', 'ä', 'ö', '€', '10'"),
    "prefixed text": ("k TEXT, PRIMARY KEY (k(2))", "'', 'a', 'abz', 'aca', 'B', 'b2', 'é'"),
    "binary": ("k VARBINARY(4) PRIMARY KEY", "'', 0x00, 0x0000, 0x20, 0x27, 0x5c, 0xff"),
    "datetime": (
        "k DATETIME(6) PRIMARY KEY",
        "'1000-01-01', '1969-12-31', '2020-01-01', '2020-01-01 00:00:00.000001', "
        "'2020-01-01 00:00:00.000002', '2038-02-01', '9999-12-31 23:59:59.999999'",
    ),
    "time": (
        "k TIME PRIMARY KEY",
        "'-838:59:59', '-01:00:00', '00:00:00', '06:00:00', '30:00:00', '100:00:00', '838:59:59'",
    ),
    "year": ("k YEAR PRIMARY KEY", "0, 1901, 1970, 1999, 2000, 2069, 2155"),
    "set": ("k SET('z', 'a', '1') PRIMARY KEY", "'', 'z', 'a', '1', 'z,a', 'a,1', 'z,a,1'"),
}


def with_seven_rows(site, kinds, *target, **options):
    """A table for each kind, in which `n` numbers the values of `k`."""
    sections = []
    for kind, (definition, values) in kinds.items():
        table = f"t_{kind.replace(' ', '_')}"
        rows = ", ".join(f"({n}, {k})" for n, k in enumerate(values.split(", "), 1))
        columns = f"n INT, {definition}"
        sections.append(section(site, columns, *target, rows=rows, name=table, **options))
    site.use_mapping("".join(sections))


def reads_each_row_once(site, tables):
    written = site.passes("map", "--all", "--json").json["tables"]
    assert [(table["inserted"], table["unchanged"]) for table in written] == [(7, 0)] * tables
    for table in written:
        stored = site.target.value(f"SELECT GROUP_CONCAT(n ORDER BY n) FROM {table['table']}")
        assert stored == "1,2,3,4,5,6,7", table["table"]
    compared = site.passes("verify", "--all", "--json").json["tables"]
    assert [table["target_rows"] for table in compared] == [7] * tables


def test_a_key_of_any_type_is_paged_matched_and_undone(any_blank, monkeypatch):
    small_chunks(monkeypatch, 3)
    with_seven_rows(any_blank, KEYS, key=["k"])
    reads_each_row_once(any_blank, 16)
    for (table,) in any_blank.legacy("SHOW TABLES"):
        any_blank.legacy(f"UPDATE {table} SET n = -n")
    assert fails(any_blank, "verify", "--all") == [("n", "differing", 7)] * 16
    written = any_blank.passes("map", "--all", "--json").json["tables"]
    assert [table["updated"] for table in written] == [7] * 16
    any_blank.passes("clean", "--all")
    assert any_blank.target.contents() == {}


SOURCES = {
    "nullable": ("k INT UNIQUE", "NULL, NULL, NULL, -1, 0, 1, 2"),
    "no key": ("k INT", "1, 1, 1, NULL, 2, 2, 0"),
    "bad dates": (
        "k DATE PRIMARY KEY",
        "'0000-00-00', '2020-00-00', '2020-05-00', '2020-05-01', '2021-02-30', '2021-02-31', "
        "'2021-03-01'",
    ),
    "composite": ("k VARCHAR(9), PRIMARY KEY (k, n)", "'b', 'a', 'B', 'A', 'a', '', 'b'"),
    "descending": ("k INT, PRIMARY KEY (k DESC, n)", "3, 3, 3, -1, -1, 0, 3"),
}


def test_every_row_is_read_once_whatever_legacy_is_indexed_on(blank, monkeypatch):
    small_chunks(monkeypatch)
    with_seven_rows(blank, SOURCES, "n INT PRIMARY KEY", key=["n"], more='ignore = "k"')
    reads_each_row_once(blank, 5)


def test_every_row_of_a_view_or_select_is_read_once(any_blank, monkeypatch):
    small_chunks(monkeypatch)
    sources = {
        "a": 'from = "v"',
        "b": 'select = "SELECT 8 - id AS id, id AS n FROM b ORDER BY id -- backwards"',
        "c": 'select = "SELECT id, MAX(n) AS n '
        'FROM (SELECT * FROM a UNION ALL SELECT * FROM c) u GROUP BY id;"',
    }
    rows, text = ", ".join(f"({n}, {n})" for n in range(1, 8)), ""
    for table, source in sources.items():
        plain = section(any_blank, "id INT PRIMARY KEY, n INT", rows=rows, name=table)
        text += plain.replace(f'from = "{table}"', source)
    any_blank.legacy("CREATE VIEW v AS SELECT -id AS id, n FROM a")
    any_blank.use_mapping(text)
    reads_each_row_once(any_blank, 3)


def test_paging_a_composite_key_does_not_rescan_the_index(blank, monkeypatch):
    monkeypatch.setattr("fixture.load.schedule.CHUNK_ROWS", 100)
    rows = ", ".join(f"({n // 1000}, {n})" for n in range(2000))
    one_table(blank, "a INT, b INT, PRIMARY KEY (a, b)", rows=rows, key=["a", "b"])

    def rows_read():
        counters = dict(blank.legacy("SHOW GLOBAL STATUS LIKE 'Handler_read_%next'"))
        return sum(map(int, counters.values()))

    blank.passes("count", "--all")
    before = rows_read()
    blank.passes("map", "--all")
    assert rows_read() - before < 15_000  # rescanning reads over 40,000


def test_a_query_during_a_stream_is_an_error_and_not_a_short_result(blank, monkeypatch):
    small_chunks(monkeypatch)
    one_table(blank, "id INT PRIMARY KEY", rows="(1), (2), (3), (4), (5)")
    with MySQLSession("legacy", blank.server.endpoint, blank.legacy.name) as session:
        blocks = session.stream("SELECT id FROM t ORDER BY id")
        assert next(blocks) == [("1",), ("2",)]
        with pytest.raises(RuntimeError, match="while it streams"):
            session.rows("SELECT 1")
        assert list(blocks) == [[("3",), ("4",)], [("5",)]]


def test_values_that_driver_types_would_change_are_copied_exactly(any_blank):
    one_table(
        any_blank,
        "id INT PRIMARY KEY, span TIME(3), doc JSON, flags SET('a', 'b'), raw BLOB, "
        "fixed BINARY(3), y YEAR, huge DECIMAL(65,30), spot POINT",
        rows=f"""(1, '30:00:00', '{{"a":1, "b": [1.50, "中😀", null]}}', 'a,b', 0x00ff275c, 'a',
            0, {"9" * 35}.{"9" * 30}, POINT(1.5, -2)),
            (2, '-838:59:58.999', 'null', '', '', 0x000000, 2155, -0.{"0" * 29}1, NULL)""",
    )
    migrates(any_blank)
    any_blank.passes("idem")
    everything = "SELECT * FROM t ORDER BY id"
    assert any_blank.target("SELECT span, raw FROM t WHERE id = 1") == [
        ("30:00:00.000", b"\x00\xff'\\")
    ]
    if any_blank.target("SELECT @@version") == any_blank.legacy("SELECT @@version"):
        assert any_blank.target(everything) == any_blank.legacy(everything)
    any_blank.passes("clean")


def test_colons_percents_and_question_marks_in_users_sql_are_not_parameters(blank):
    odd = """note <> '{"a":1}' AND note NOT LIKE '%s :user ?%' AND id % 2 = 1 /* :x ? */"""
    sample = f"id = :user AND {odd} -- :y"
    blank.use_mapping(
        "[params]\nuser = [1, 3]\n"
        f"[[checks]]\nname = 'odd'\non = 'target'\ntables = 't'\n"
        f"sql = '''SELECT id FROM t WHERE NOT ({odd})'''\n"
        + section(
            blank,
            "id INT PRIMARY KEY, note TEXT",
            rows="""(1, '%(a)s :1 ?'), (2, ''), (3, '%s'), (5, '{"a":1}'), (7, 's :user ?')""",
            more=f"where = '''{odd}'''\ntarget_where = '''{odd}'''\n"
            f"sample = {{ legacy = '''{sample}''', target = '''{sample}''' }}",
        )
    )
    for scope in ((), ("--all",)):
        migrates(blank, *scope)
        assert blank.target("SELECT * FROM t") == [("1", "%(a)s :1 ?"), ("3", "%s")]


def test_values_are_converted_by_their_meaning_and_not_their_written_form(any_blank):
    one_table(
        any_blank,
        "id INT PRIMARY KEY, padded INT(5) ZEROFILL, cents DECIMAL(6,2) ZEROFILL, to_bit INT, "
        "to_enum INT, from_bit BIT(8), from_enum ENUM('2', '1'), to_padded INT",
        "id INT PRIMARY KEY, padded VARCHAR(9), cents VARCHAR(9), to_bit BIT(8), "
        "to_enum ENUM('2', '1'), from_bit INT, from_enum INT, to_padded INT(5) ZEROFILL",
        "(1, 42, 1.5, 1, 1, b'10', '1', 42)",
        **dict.fromkeys(["padded", "cents", "to_enum"], 'rule = "text"'),
        from_enum='rule = "integer"',
    )
    migrates(any_blank)
    any_blank.passes("idem")
    assert any_blank.target("SELECT * FROM t") == [
        ("1", "42", "1.50", b"\x01", "1", "2", "1", "00042")
    ]


def test_utf8_in_a_latin1_column_is_repaired_only_where_the_mapping_asks(blank):
    stored = "CONVERT(CAST('é中😀' AS BINARY) USING latin1)"
    one_table(
        blank,
        "id INT PRIMARY KEY, kept TEXT CHARSET latin1, repaired TEXT CHARSET latin1, emoji TEXT",
        "id INT PRIMARY KEY, kept TEXT, repaired TEXT, emoji TEXT",
        f"(1, {stored}, {stored}, '😀')",
        repaired='rule = "text", repair = "latin1"',
    )
    migrates(blank)
    assert blank.target("SELECT * FROM t") == [("1", "Ã©ä¸\xadðŸ˜€", "é中😀", "😀")]
    blank.legacy("UPDATE t SET repaired = 'é'")
    assert fails(blank, "map") == [("repaired", "not_mojibake", 1)]


def test_a_character_that_the_target_would_turn_into_a_question_mark_is_refused(any_blank):
    one_table(
        any_blank,
        "id INT PRIMARY KEY, a TEXT, b TEXT",
        "id INT PRIMARY KEY, a TEXT CHARSET utf8mb3, b TEXT CHARSET latin1",
        "(1, '😀', '中'), (2, '中', 'é')",
    )
    refusals = [("a", "bad_character", 1), ("b", "bad_character", 1)]
    assert fails(any_blank, "map") == refusals
    any_blank.target("INSERT INTO t VALUES (1, '?', '?'), (2, '中', 'é')")
    assert set(refusals) <= set(fails(any_blank, "verify"))
