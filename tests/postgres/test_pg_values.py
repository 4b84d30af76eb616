"""PostgreSQL rounds and cuts without a warning. No such loss is written, and none passes."""

import random
import struct

import pytest
from postgres_sites import ANY_CASE, HAS_ICU
from small_tables import cannot_run, fails, migrates, one_table

pytestmark = pytest.mark.engines

ID = "id int PRIMARY KEY"
ALL = "--all"
MONEY, JSON = 'rule = "money"', 'rule = "json"'


def column(site, legacy, target, *values, rule=""):
    rows = ", ".join(f"({number}, {value})" for number, value in enumerate(values, 1))
    one_table(site, f"{ID}, v {legacy}", f"{ID}, v {target}", rows, v=rule)


def stored(site):
    return [text for (text,) in site.target("SELECT v::text FROM t ORDER BY id")]


def round_trips(site):
    """It maps and verifies, a rerun writes nothing, and `clean` finds each row as it was left."""
    migrates(site, ALL)
    texts = stored(site)
    assert site.passes("map", ALL, "--json").tables("inserted", "updated")["t"] == (0, 0)
    site.passes("clean", ALL)
    assert site.target.contents() == {}
    return texts


@pytest.fixture
def types(pg, request):
    if "any_case" in str(getattr(request.node, "callspec", None) and request.node.callspec.params):
        if not HAS_ICU:
            pytest.skip("this server has no ICU")
        pg.target(ANY_CASE)
    pg.target("""CREATE DOMAIN amount AS numeric(12,2); CREATE DOMAIN price AS amount NOT NULL;
        CREATE TYPE side AS ENUM ('debit', 'credit')""")
    pg.target.as_superuser("CREATE SCHEMA extras; CREATE EXTENSION citext SCHEMA extras")
    pg.target.as_superuser("GRANT USAGE ON SCHEMA extras TO PUBLIC")
    return pg


@pytest.mark.parametrize(
    ("legacy", "target", "value", "case"),
    [
        ("decimal(9,3)", "numeric(12,2)", "1.005", "too_precise"),
        ("decimal(9,3)", "price", "1.005", "too_precise"),
        ("decimal(9,2)", "price", "NULL", "null_refused"),
        ("decimal(20,2)", "numeric(12,2)", "1e10", "out_of_range"),
        ("bigint unsigned", "bigint", 2**64 - 1, "out_of_range"),
        ("int", "boolean", 2, "out_of_range"),
        ("datetime(1)", "timestamp(0)", "'2024-12-31 23:59:59.5'", "too_precise"),
        ("datetime", "date", "'2024-12-31 00:00:01'", "too_precise"),
        ("datetime", "timestamptz", "'0000-00-00'", "bad_date"),
        ("date", "date", "'0000-01-01'", "bad_date"),
        ("date", "date", "'2023-02-29'", "bad_date"),
        ("time", "time", "'838:59:59'", "out_of_range"),
        ("time", "time", "'-00:00:01'", "out_of_range"),
        ("time", "time", "'24:00:00'", "out_of_range"),
        ("varchar(9)", "varchar(3)", "'abc   '", "too_long"),
        ("varchar(9)", "char(5)", "'ab '", "trailing_space"),
        ("varchar(9)", "text", r"'a\0'", "forbidden_character"),
        ("text", "text", r"'\0'", "forbidden_character"),
        ("varchar(9)", "side", "'Debit'", "unlisted"),
        ("varchar(9)", "side", "''", "unlisted"),
        ("varchar(40)", "uuid", "'0189ABCD-0000-7000-8000-000000000000'", "bad_uuid"),
        ("varchar(40)", "uuid", "'{0189abcd-0000-7000-8000-000000000000}'", "bad_uuid"),
    ],
)
def test_a_value_that_would_change_is_refused_before_any_write(types, legacy, target, value, case):
    column(types, legacy, target, value)
    assert types.refuses(1, "map", ALL, "--json").findings == [("t", "v", case, 1)]
    assert fails(types, "plan", ALL) == [("v", case, 1)]
    assert ("v", case, 1) in fails(types, "verify", ALL)


def test_such_values_can_be_set_aside(pg):
    one_table(
        pg,
        f"{ID}, s varchar(9), d date, t time",
        f"{ID}, s text UNIQUE, d date UNIQUE, t time",
        r"(1, 'a\0', '2024-01-01', 0), (2, 'b', 0, 0), (3, 'c', '2024-01-03', '25:00'), "
        "(4, 'a', '2024-02-29', '23:59:59')",
        more="set_aside = { forbidden_character = 1, bad_date = 1, out_of_range = 1 }",
    )
    migrates(pg, ALL)
    assert pg.target("TABLE t") == [("4", "a", "2024-02-29", "23:59:59")]


def test_a_legacy_key_with_a_nul_is_refused_even_if_no_rule_reads_it(pg):
    legacy = "k varchar(9) PRIMARY KEY, id int"
    one_table(pg, legacy, ID, r"('a\0', 1)", more='ignore = ["k"]')
    assert pg.refuses(1, "map", ALL, "--json").findings == [("t", "k", "unreadable", 1)]


@pytest.mark.parametrize(
    "target", ["money", "interval", "int[]", "numeric(5,-2)", "bit(3)", "name", '"char"', "timetz"]
)
def test_a_type_that_changes_values_is_refused_by_name(pg, target):
    column(pg, "int", target, 1)
    assert "which ac15 cannot write exactly" in cannot_run(pg, "map", ALL)


def test_such_a_type_may_stand_in_a_column_that_we_do_not_write(pg):
    target = f"{ID}, tags text[] DEFAULT '{{a}}', span interval DEFAULT '1 month'"
    one_table(pg, ID, target, "(1)", more='generated = ["tags", "span"]', tags=None, span=None)
    migrates(pg, ALL)
    pg.target("UPDATE t SET span = '30 days'")  # equal, to `=`
    assert fails(pg, "clean", ALL) == [(None, "changed", 1)]


def test_no_float_takes_money(pg):
    column(pg, "float", "real", 1, rule=MONEY)
    assert "the rule 'money' cannot write a column of type real" in cannot_run(pg, "map", ALL)


@pytest.mark.parametrize(
    ("legacy", "target", "value", "rule", "damage"),
    [
        ("decimal(9,2)", "numeric", "1.5", "", "1.500"),
        ("decimal(9,2)", "numeric(12,2)", "1.5", "", "'NaN'"),
        ("float", "real", "204527.05", "", "204527.1"),
        ("double", "float8", "0.3", "", "0.1::float8 + 0.2::float8"),
        ("datetime", "timestamptz", "'2024-06-01 12:00'", "", "'2024-06-01 12:00+08'"),
        ("datetime", "timestamp", "'2024-06-01'", "", "'2024-06-01 BC'"),
        ("datetime", "timestamp", "'2024-06-01'", "", "'infinity'"),
        ("date", "date", "'2024-06-01'", "", "'2024-06-01 BC'"),
        ("time", "time", "'00:00'", "", "'24:00'"),
        ("text", "extras.citext", "'Abc'", "", "'abc'"),
        ("text", "text COLLATE any_case", "'Abc'", "", "'abc'"),
        ("text", "text COLLATE any_case", "'Abc'", "", r"E'A\u200Bbc'"),
        ("text", "jsonb", "'[1.0]'", JSON, "'[1.00]'"),
        ("text", "json", "'[1, 2]'", JSON, "'[1,2]'"),
        ("blob", "bytea", "X'DEADBEEF'", "", "'DEADBEEF'"),
        ("bit(1)", "boolean", "0", "", "TRUE"),
        ("int", "boolean", "NULL", "", "FALSE"),
        ("text", "side", "'debit'", "", "'credit'"),
    ],
)
def test_a_value_that_equality_would_let_pass_differs(types, legacy, target, value, rule, damage):
    column(types, legacy, target, value, rule=rule)
    migrates(types, ALL)
    types.target(f"UPDATE t SET v = {damage}")
    damaged = stored(types)
    assert fails(types, "verify", ALL) == [("v", "differing", 1)]
    assert fails(types, "clean", ALL) == [(None, "changed", 1)]

    types.target("DROP TABLE ac15_journal, ac15_scopes")  # now it is someone else's row
    types.passes("map", ALL, "--overwrite")
    types.passes("verify", ALL)
    types.passes("clean", ALL)
    assert stored(types) == damaged


def test_a_total_that_is_no_number_is_a_difference(pg):
    column(pg, "decimal(9,2)", "numeric(12,2)", 1, 2, rule=MONEY)
    migrates(pg, ALL)
    pg.target("UPDATE t SET v = 'NaN' WHERE id = 2")
    assert fails(pg, "verify", ALL) == [("v", "differing", 1)]


def test_what_the_target_s_own_types_have_rounded_or_cut_does_not_pass(pg):
    """In a table LIKE the target, the expected row would be changed in the same way."""
    row = "(1, 1.005, 'abc  ', 'ab ', '2024-12-31 23:59:59.5', '2024-01-01 10:00')"
    one_table(
        pg,
        f"{ID}, n decimal(9,3), s varchar(9), c varchar(9), at datetime(1), day datetime",
        f"{ID}, n numeric(12,2), s varchar(3), c char(5), at timestamp(0), day date",
        row,
    )
    pg.target(f"INSERT INTO t VALUES {row}")
    assert {column for column, *_ in fails(pg, "verify", ALL)} == {"n", "s", "c", "at", "day"}


@pytest.mark.parametrize(
    ("legacy", "target", "rule", "values", "texts"),
    [
        ("decimal(9,3)", "numeric", "", ["1.5", "-0.001"], ["1.500", "-0.001"]),
        ("int", "numeric", f"{MONEY}, from_scale = 2", [150], ["1.50"]),
        ("float(10,3)", "price", f"{MONEY}, via_scale = 3", ["204527.05"], ["204527.05"]),
        ("bigint unsigned", "numeric(20)", "", [2**64 - 1], [str(2**64 - 1)]),
        ("tinyint(1)", "boolean", 'rule = "boolean"', [0, 1, "NULL"], ["false", "true", None]),
        ("float", "real", "", ["204527.05", "1e-7"], ["204527.05", "1e-07"]),
        (
            "timestamp(3) NULL",
            "timestamptz",
            "",
            ["'2024-06-01 12:00:00.1'"],
            ["2024-06-01 12:00:00.1+00"],
        ),
        (
            "datetime",
            "timestamptz(0)",
            "",
            ["'0001-01-01'", "'9999-12-31'"],
            ["0001-01-01 00:00:00+00", "9999-12-31 00:00:00+00"],
        ),
        (
            "datetime(1)",
            "timestamp(0)",
            'rule = "datetime", overflow = "truncate"',
            ["'2024-12-31 23:59:59.5'"],
            ["2024-12-31 23:59:59"],
        ),
        ("time", "time", "", ["'00:00'", "'23:59:59'"], ["00:00:00", "23:59:59"]),
        ("time(3)", "time", "", ["'01:02:03.4'"], ["01:02:03.4"]),
        ("time(3)", "time(3)", "", ["'01:02:03.4'"], ["01:02:03.4"]),
        ("char(3)", "char(5)", "", ["'ab'", "''"], ["ab", ""]),
        ("blob", "bytea", "", ["'DE'", "X'005C0A'", "''"], [r"\x4445", r"\x005c0a", r"\x"]),
        (
            "binary(16)",
            "uuid",
            'rule = "uuid"',
            [f"X'{'AB' * 16}'"],
            ["abababab-abab-abab-abab-abababababab"],
        ),
        (
            "text",
            "jsonb",
            JSON,
            ["'[1e2, -0, -0.0, 1.50e1, 0e5, 0.12345678901234567890123]'"],
            ["[100, 0, 0.0, 15.0, 0, 0.12345678901234567890123]"],
        ),
        ("text", "jsonb", JSON, [r"""'{"bb":"\\u00e9\\n","c":1}'"""], [r'{"c": 1, "bb": "é\n"}']),
        ("json", "jsonb", JSON, ["'[1e20, 1.5]'"], ["[100000000000000000000, 1.5]"]),
        ("text", "json", JSON, ['\'{ "b":1,"a":1e2}\''], ['{ "b":1,"a":1e2}']),
    ],
)
def test_each_type_holds_its_values_exactly(types, legacy, target, rule, values, texts):
    column(types, legacy, target, *values, rule=rule)
    assert round_trips(types) == texts


@pytest.mark.parametrize(
    ("document", "case"),
    [
        ('{"a": 1, "a": 2}', "bad_json"),
        (r'["\\u0000"]', "forbidden_character"),
        ("[1e-400]", "too_precise"),
    ],
)
def test_a_document_that_jsonb_would_change_is_refused(pg, document, case):
    column(pg, "text", "jsonb", f"'{document}'", r"""'["\\\\u0000"]'""", rule=JSON)
    assert pg.refuses(1, "map", ALL, "--json").findings == [("t", "v", case, 1)]


def test_money_needs_a_scale_to_round_to(pg):
    column(pg, "double", "numeric", 1, rule=MONEY)
    assert "v has no scale to round to" in cannot_run(pg, "map", ALL)


def test_texts_that_mean_something_to_copy_or_sql_arrive_as_they_are(pg):
    pieces = ["\\", "\\.", "\\N", "\n", "\r", "\t", "'", '"', "%s", "$1", ".", " ", "é", "😀", "N"]
    chance = random.Random(18)
    texts = [*pieces, "\n\\.\n", "C:\\new", "", "it's"]
    texts += ("".join(chance.choices(pieces, k=5)) for _ in range(300))
    column(pg, "text", "text", *map(pg.legacy.connection.escape, texts))
    assert round_trips(pg) == texts

    pg.passes("map", ALL)
    pg.legacy("UPDATE t SET v = REVERSE(v)")
    migrates(pg, ALL)
    assert stored(pg) == [text[::-1] for text in texts]


def test_doubles_that_the_servers_spell_differently_are_one_value(pg):
    chance = random.Random(7)
    doubles = [struct.unpack("d", chance.randbytes(8))[0] for _ in range(300)]
    doubles = [1e23, 1e15, 5e-324, *(x for x in doubles if abs(x) < 1e308)]
    column(pg, "double", "float8", *(f"{x:.17e}" for x in doubles))
    assert list(map(float, round_trips(pg))) == doubles


@pytest.mark.parametrize("key", ["extras.citext", "text COLLATE any_case"])
def test_keys_that_only_the_index_holds_equal_clash_and_do_not_match(types, key):
    one_table(
        types,
        "id varchar(9) COLLATE utf8mb4_bin PRIMARY KEY",
        f"id {key} PRIMARY KEY",
        "('a'), ('A')",
    )
    assert types.refuses(1, "map", ALL, "--json").findings == [("t", "id", "clash", 2)]
    types.legacy("DELETE FROM t WHERE id = 'A'")
    types.target("INSERT INTO t VALUES ('A')")
    assert fails(types, "verify", ALL) == [(None, "extra", 1), (None, "missing", 1)]
    assert types.refuses(1, "map", ALL, "--overwrite", "--json").findings == [
        ("t", None, "rejected", 0)
    ]


@pytest.mark.parametrize(
    ("canonical", "minted"), [("uuid", "019b76da-a800"), ("text", "01KDVDNA00")]
)
def test_ids_are_minted_into_uuid_and_text(pg, canonical, minted):
    pg.target(f"CREATE TABLE ids (old bigint PRIMARY KEY, new {canonical} NOT NULL)")
    column(pg, "int", canonical, 7, 8, 7, rule='rule = "identity", of = "user"')
    identity = '[identities.user]\ntable = "ids"\nlegacy_id = "old"\ncanonical_id = "new"\n'
    identity += 'mint = { namespace = "n", at = 2026-01-01T00:00:00Z }\n'
    pg.use_mapping((pg.folder / "mapping.toml").read_text() + identity)
    first, second, third = round_trips(pg)
    assert first == third != second and first.startswith(minted)
    pg.passes("mutate", ALL)


def test_a_stored_id_that_legacy_s_collation_holds_equal_is_not_minted_again(pg):
    pg.target("CREATE TABLE ids (old text PRIMARY KEY, new text NOT NULL)")
    pg.target("INSERT INTO ids SELECT 'firm' || n, n FROM generate_series(1, 120) n")
    column(pg, "varchar(9)", "text", "'FIRM77'", rule='rule = "identity", of = "firm"')
    identity = '[identities.firm]\ntable = "ids"\nlegacy_id = "old"\ncanonical_id = "new"\n'
    identity += 'mint = { namespace = "n", at = 2026-01-01T00:00:00Z }\n'
    mapping = (pg.folder / "mapping.toml").read_text() + identity
    pg.use_mapping(mapping)
    assert pg.refuses(1, "map", ALL, "--json").findings == [("t", "v", "equal_ids", 1)]
    pg.use_mapping(mapping + 'equal_ids = "one"')
    migrates(pg, ALL)
    assert stored(pg) == ["77"]
