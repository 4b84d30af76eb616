"""Each rule's Python half and its SQL twin give the same value, or refuse for the same reason."""

import json
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from sites import HEADER, LEGACY, TARGET, Database

from fixture import Settings
from fixture.binding.opening import bind_sections
from fixture.cases import Case, Severity
from fixture.commands.idem.trials import upsert
from fixture.db.columns import Column
from fixture.db.sessions import Sessions
from fixture.db.sql import literal
from fixture.extract.reader import read_legacy_rows
from fixture.load.mapper import Mapper
from fixture.load.row_sender import RowSender
from fixture.mapping.bound import Lookup
from fixture.mapping.file import MappingFile, Mint
from fixture.rules import ids
from fixture.rules.basics import UnfitValue
from fixture.twins import ids as twin_ids
from fixture.twins.basics import BAD_DATA_WARNINGS
from fixture.twins.dispatch import twin

pytestmark = pytest.mark.servers


def decimals(digits, places):
    units = st.integers(-(10**digits) + 1, 10**digits - 1) | st.integers(-2000, 2000)
    return units.map(lambda n: f"{n}e-{places}")


def floats(limit, width):
    near_ties = st.integers(-(10**8), 10**8).map(lambda n: float(f"{n}5e-3") / 100)
    return st.floats(-limit, limit, width=width, allow_subnormal=False) | near_ties


def integers(bits):
    return st.integers(-(2 ** (bits - 1)), 2 ** (bits - 1) - 1) | st.integers(-300, 300)


def times(first=1):
    real = st.datetimes(datetime(first, 1, 1))
    return (real | real.map(lambda t: t.replace(microsecond=t.microsecond // 1000 * 1000))).map(str)


TEXT = st.text(max_size=8) | st.text("aA é中😀'\\\n\0", max_size=8)
NUMBER_TEXT = st.from_regex(r"[-+]?[0-9]{1,12}(\.[0-9]{1,6})?", fullmatch=True) | TEXT
NUMBER_EDGES = [
    "1,250.00",
    "",
    " 1",
    "1\n",
    "1e3",
    "1.0E-5",
    "-1.005e+2",
    "5.551115123125783E-17",
    "9e34",
    "1e40",
    "1e41",
    "1e",
    ".5",
    "5.",
    "007",
    "-0",
    "-0.004",
    "١",
    "+1.005",
]
FLOAT_EDGES = [204527.05, 74570.19, 10274.366, 3326.355, -0.004, 1.005, 0.125, -0.125, 2.5]
BAD_DATES = ["0000-00-00 00:00:00", "2020-05-00 01:00:00", "2021-02-30 00:00:00", "2020-00-01"]
TIME_EDGES = [*BAD_DATES, "1900-02-29", "2000-02-29", "9999-12-31 23:59:59", "0001-01-01"]
JSON_LEAVES = st.none() | st.booleans() | st.integers(-(10**15), 10**15) | TEXT | st.just([1])
JSON_TEXT = JSON_LEAVES.map(lambda leaf: json.dumps({"a": {"b c": leaf}}))
JSON_EDGES = ["", "{", "null", "[1]", '{"a": 1}', '{"a": {"b c": 1.10}}', '{"a": {"b c": NaN}}']
PATH = """path = '$.a."b c"'"""
MOJIBAKE = TEXT.map(lambda text: text.encode().decode("cp1252", "ignore"))
EXPONENTS = st.from_regex(r"-?[0-9](\.[0-9]{1,16})?[eE][-+]?0?[0-2]?[0-9]", fullmatch=True)
HALF_EVEN, TIES = 'rule = "money", rounding = "half_even"', ["0.005", "0.015", "-0.025", "-0.035"]
ISO = st.builds(
    lambda time, form, zone: form.format(time).rjust(len(form.format(datetime.max)), "0") + zone,
    st.datetimes(),
    st.sampled_from(
        ["{:%Y-%m-%dT%H:%M:%S}", "{:%Y-%m-%d %H:%M}", "{:%Y%m%d%H%M%S}", "{:%Y%m%dT%H%M%S,%f}"]
    ),
    st.sampled_from(["", "", "Z", "+02:00", "-0330", " +14", "-00:30", "+24", "z"]),
)
ISO_EDGES = [
    *("20180406034959", "20180406", "2018-04-06T03:49:59.1230000Z", "2018-04-06Z", "201804060349"),
    *("2018-04-06T03:49:59.0000001", "2018-04-06T24:00:00", "20180230000000", "00000000000000"),
    *("9999-12-31T23:59:59-01:00", "0001-01-01T00:00+01", "2021-10-31T02:30:00", "2018-0406"),
    *("2021-10-31T02:30:00+01:00", "2021-03-28 02:30", "2018-04-06T03:49.5", "2018-04-06T03"),
]
CLOCK_CHANGES = st.builds(
    lambda day, seconds: str(datetime.fromisoformat(day) + timedelta(seconds=seconds)),
    st.sampled_from(["2021-03-28", "2021-10-31", "1893-04-01", "2999-10-27", "9998-03-29"]),
    st.integers(0, 16).map(lambda quarters: quarters * 900) | st.integers(-100, 15_000),
)
BERLIN = 'rule = "datetime", from_zone = "Europe/Berlin"'
UUIDS = st.uuids().flatmap(lambda u: st.sampled_from([str(u), u.hex, str(u).upper(), u.hex[1:]]))
UUID_EDGES = ["-" * 36, "0" * 36, "a" * 32 + "\n", "{" + "a" * 32 + "}", "a" * 31 + "-", "g" * 32]
BLOBS = TEXT.map(str.encode) | st.binary(max_size=4)
NOT_UTF8 = [b"\xed\xa0\x80", b"\xc0\x80", b"\xf4\x90\x80\x80", b"a\xe4\xb8", b""]
MARKED = st.from_regex(r"[-+]?[0-9]{1,4}([., ][0-9]{2,4}){0,3}", fullmatch=True) | TEXT
MARKED_EDGES = ["4.250,75", "2.300", "2.30", "1234.567,8", "0.100", "1,", ",5", "1 000.5", "1e3"]
AC15_MONEY = 'rule = "money", via_scale = 3, if_null = "0.00"'

# Legacy type, target type, rule, generated values, values that are always tried.
RULES = [
    ("float(10,3)", "decimal(12,2) NOT NULL", AC15_MONEY, floats(9_999_998, 32), FLOAT_EDGES),
    ("float", "decimal(8,2)", 'rule = "money"', floats(2.0**110, 32), FLOAT_EDGES),
    ("double", "decimal(20,2)", 'rule = "money"', floats(9e34, 64), [*FLOAT_EDGES, 1e-40]),
    ("double", "decimal(20,0)", 'rule = "money", via_scale = 1', floats(1e21, 64), [0.45, -2.5]),
    ("double", "decimal(20,4)", 'rule = "money", null_if = [0, -1]', floats(1e9, 64), [0, -1]),
    ("double", "bigint", 'rule = "money", scale = 2', floats(1e18, 64), FLOAT_EDGES),
    ("decimal(10,3)", "decimal(12,2) NOT NULL", AC15_MONEY, decimals(10, 3), ["-0.004", "0.005"]),
    ("decimal(10,3)", "decimal(6,2) NOT NULL", 'rule = "money"', decimals(7, 3), ["9999.995"]),
    ("decimal(10,3)", "decimal(8,1) unsigned", 'rule = "money"', decimals(10, 3), ["-0.04"]),
    ("decimal(10,3)", "int", 'rule = "money", scale = 3, if_null = 0', decimals(10, 3), []),
    ("int", "decimal(12,3)", 'rule = "money"', integers(32), []),
    ("varchar(40)", "decimal(12,2)", 'rule = "money"', NUMBER_TEXT, NUMBER_EDGES),
    ("varchar(40)", "bigint", 'rule = "money", scale = 0, null_if = ""', NUMBER_TEXT, [""]),
    ("text", "decimal(20,2)", f'rule = "money", {PATH}', JSON_TEXT, JSON_EDGES),
    ("tinyint(4) unsigned zerofill", "tinyint", 'rule = "integer"', st.integers(0, 255), []),
    ("bigint unsigned", "bigint", 'rule = "copy"', st.integers(0, 2**64 - 1), [2**63]),
    ("bigint", "int unsigned", 'rule = "integer", null_if = [0]', integers(64), [0, -1]),
    ("varchar(40)", "smallint", 'rule = "integer"', NUMBER_TEXT, NUMBER_EDGES),
    ("double", "decimal(9,2)", 'rule = "integer"', floats(1e8, 64), [2.0, 2.5, -0.0]),
    ("decimal(10,3)", "decimal(8,2)", 'rule = "copy"', decimals(10, 3), ["1.250", "1.255"]),
    ("bit(8)", "bit(4)", 'rule = "copy"', st.integers(0, 255), [1, 15, 16]),
    ("bit(2)", "tinyint(1)", 'rule = "boolean"', st.integers(0, 3), [0, 1, 2]),
    ("int", "bit(1) NOT NULL", 'rule = "boolean", if_null = false', integers(8), [0, 1]),
    ("float", "float", 'rule = "copy"', floats(2.0**100, 32), [123456.78]),
    ("float(10,3)", "double", 'rule = "copy"', floats(9_999_998, 32), FLOAT_EDGES),
    ("text", "varchar(5)", 'rule = "text", overflow = "truncate"', TEXT, ["中" * 6, "abcd  "]),
    ("text", "varchar(5) NOT NULL", 'rule = "text", null_if = ["", "a"]', TEXT, ["", "A", "a "]),
    ("text", "char(4)", 'rule = "text", overflow = "truncate"', TEXT, ["abc d", "a "]),
    ("text", "tinytext", 'rule = "copy"', TEXT, ["中" * 85, "中" * 86]),
    ("text", "varchar(9) CHARSET utf8mb3", 'rule = "copy"', TEXT, ["😀", "?"]),
    ("text", "varchar(9) CHARSET latin1", 'rule = "copy"', TEXT, ["é€", "中"]),
    ("varchar(9)", "enum('2','1','a''b')", 'rule = "copy"', TEXT, ["1", "2", "3", "a'b", "A'B"]),
    ("int(6) zerofill", "varchar(4)", 'rule = "text"', st.integers(0, 99_999), []),
    ("decimal(10,3)", "varchar(20)", 'rule = "text"', decimals(10, 3), []),
    ("text", "text", 'rule = "text", repair = "latin1"', MOJIBAKE | TEXT, ["ä¸\xad", "é", "中"]),
    ("text", "varchar(20)", f'rule = "text", {PATH}', JSON_TEXT, JSON_EDGES),
    ("varbinary(9)", "binary(2)", 'rule = "copy"', st.binary(max_size=3), []),
    ("blob", "varbinary(4)", 'rule = "copy"', st.binary(max_size=6), []),
    ("time", "time", 'rule = "copy"', st.integers(-838, 838).map("{}:00:01".format), []),
    (
        "varchar(40)",
        "varchar(32) NOT NULL",
        'rule = "biz_no"',
        st.text("0123456789abcdef", min_size=31, max_size=33) | TEXT,
        ["a" * 32, "A" * 32, "a" * 32 + "\n", "a" * 31 + " ", "a" * 31 + "ä", "a" * 31 + "\n"],
    ),
    (
        "varchar(9)",
        "varchar(9)",
        'rule = "code", codes = { "入库" = "inbound", a = "x", "" = "none" }',
        TEXT,
        ["入库", "入库 ", "a", "A", ""],
    ),
    ("int", "tinyint", 'rule = "code", codes = { 1 = 10, -2 = 20 }', integers(3), [1, -2]),
    ("datetime", "datetime(3)", 'rule = "datetime"', times().map(lambda t: t[:19]), TIME_EDGES),
    ("datetime(6)", "datetime(3)", 'rule = "copy"', times(), TIME_EDGES),
    ("datetime(6)", "datetime", 'rule = "datetime", overflow = "truncate"', times(), TIME_EDGES),
    ("datetime(6)", "date", 'rule = "datetime"', times(), [*TIME_EDGES, "2020-01-01 0:0:0.1"]),
    ("date", "timestamp NULL", 'rule = "copy"', st.dates().map(str), ["1970-01-01", "2038-01-19"]),
    (
        "datetime NOT NULL",
        "datetime(3) NOT NULL",
        'rule = "datetime", null_if = "0000-00-00", if_null = 1970-01-01T00:00:00',
        times().map(lambda t: t[:19]),
        TIME_EDGES,
    ),
    (
        "datetime(6)",
        "datetime(6)",
        'rule = "datetime", from_offset = "+08:00", to_offset = "-03:30"',
        times(),
        TIME_EDGES,
    ),
    (
        "varchar(40)",
        "datetime(3)",
        'rule = "datetime"',
        times() | TEXT,
        [*TIME_EDGES, "2020-01-01 24:00:00", "2020-01-01 00:00:60", "2020-1-1", "2020-01-01\n"],
    ),
    ("bigint", "datetime", 'rule = "datetime", unit = "seconds"', integers(40), [0, 2**62]),
    (
        "bigint",
        "datetime(3)",
        'rule = "datetime", unit = "milliseconds", to_offset = "+08:00"',
        integers(49),
        [-1, 253402300799999, 1700000000123],
    ),
    ("varchar(40)", "decimal(30,4)", 'rule = "money"', EXPONENTS, NUMBER_EDGES),
    ("decimal(10,3)", "decimal(9,2)", HALF_EVEN, decimals(10, 3), TIES),
    ("double", "bigint", f"{HALF_EVEN}, via_scale = 3, scale = 2", floats(1e17, 64), [0.0145]),
    ("bigint", "decimal(12,2)", 'rule = "money", from_scale = 2', integers(64), [1999]),
    ("double", "int", f"{HALF_EVEN}, from_scale = 3, scale = 2", floats(1e11, 64), [25, 35, 25.1]),
    (
        "bigint unsigned",
        "bigint",
        'rule = "money", scale = 0, negate = true',
        st.integers(0, 2**64 - 1),
        [2**63, 2**63 + 1],
    ),
    ("double", "decimal(9,2) unsigned", 'rule = "money", side = "negative"', floats(1e8, 64), TIES),
    ("int", "int", 'rule = "money", scale = 1, side = "positive", negate = true', integers(32), []),
    ("varchar(40)", "datetime(3)", 'rule = "datetime", from_offset = "+01:00"', ISO, ISO_EDGES),
    ("text", "timestamp NULL", f'{BERLIN}, overflow = "truncate"', ISO | CLOCK_CHANGES, ISO_EDGES),
    (
        "varchar(40)",
        "date",
        f'{BERLIN}, to_zone = "Asia/Tokyo", overflow = "truncate"',
        ISO,
        ISO_EDGES,
    ),
    ("blob", "datetime", 'rule = "datetime"', BLOBS, [b"20180406034959", b"\xff"]),
    ("bigint", "datetime", 'rule = "datetime", unit = "digits"', integers(48), [20180406034959]),
    ("datetime", "datetime", BERLIN, CLOCK_CHANGES, TIME_EDGES),
    (
        "datetime(6)",
        "datetime(6)",
        f'{BERLIN}, ambiguous = "later", nonexistent = "forward"',
        CLOCK_CHANGES | times(),
        TIME_EDGES,
    ),
    (
        "datetime",
        "datetime(1)",
        f'{BERLIN}, ambiguous = "earlier", to_zone = "America/New_York"',
        CLOCK_CHANGES,
        TIME_EDGES,
    ),
    (
        "bigint",
        "datetime",
        'rule = "datetime", unit = "seconds", to_zone = "Pacific/Apia"',
        integers(39),
        [253402300799, -62135596800],
    ),
    *(
        ("varchar(40)", "decimal(12,2)", f'rule = "money", {marks}', MARKED, MARKED_EDGES)
        for marks in (
            'decimal_mark = ","',
            'thousands_mark = ".", decimal_mark = ","',
            'thousands_mark = " "',
        )
    ),
    ("datetime(6)", "date", 'rule = "datetime", floor = "month"', times(), TIME_EDGES),
    ("datetime", "timestamp NULL", f'floor = "day", {BERLIN}', CLOCK_CHANGES, TIME_EDGES),
    ("varchar(40)", "binary(16)", 'rule = "uuid"', UUIDS, UUID_EDGES),
    ("varchar(40)", "char(32)", 'rule = "uuid", swapped = true', UUIDS, UUID_EDGES),
    (
        "varbinary(17)",
        "char(36)",
        f'rule = "uuid", swapped = true, null_if = "{"00" * 16}"',
        st.binary(min_size=15, max_size=17),
        [bytes(16)],
    ),
    ("blob", "varchar(5)", 'rule = "text", null_if = ""', BLOBS, NOT_UTF8),
    (
        "text",
        "text",
        'rule = "text", repair = "latin1_if_valid"',
        MOJIBAKE | TEXT,
        ["Ã©", "é", "í\xa0€", "Ã©中"],
    ),
]


@pytest.fixture(scope="module")
def bench(server, tmp_path_factory):
    legacy, target = Database(server.endpoint, LEGACY), Database(server.endpoint, TARGET)
    return legacy, target, tmp_path_factory.mktemp("twins") / "mapping.toml"


def python_half(legacy, section):
    """For each row, its value or the case that refuses it."""
    outcomes = {}
    for block in read_legacy_rows(legacy, section, "TRUE"):
        for key, value in zip(block.legacy_key[0], block.sources["v"][0], strict=True):
            try:
                (outcomes[key],) = Mapper().map_column(section.columns["v"], [[value]], 1, None)
            except UnfitValue as error:
                outcomes[key] = error.case
    return outcomes


@pytest.mark.parametrize(
    ("source", "stored", "rule", "values", "edges"),
    RULES,
    ids=[f"{source} to {stored} by {rule[8:30]}" for source, stored, rule, *_ in RULES],
)
def test_both_halves_agree(server, bench, source, stored, rule, values, edges):
    legacy, target, path = bench
    legacy(f"DROP TABLE IF EXISTS t; CREATE TABLE t (id int PRIMARY KEY, v {source})")
    target(f"DROP TABLE IF EXISTS t; CREATE TABLE t (id int PRIMARY KEY, out_v int, v {stored})")
    section = '[tables.t]\nfrom = "t"\nkey = "id"\ngenerated = "out_v"\ncolumns.id = "id"\n'
    path.write_text(f'{HEADER}{section}columns.v = {{ from = "v", {rule} }}', encoding="utf-8")
    file = MappingFile.read(path)
    with Sessions(file.access(Settings(server.endpoint, server.endpoint))) as sessions:
        section = bind_sections(file, sessions, ["t"])["t"]
        column, writer = section.columns["v"], sessions.writer
        sender, expected = RowSender(writer, section.destination), twin(column)
        fatal = {c: sql for c, sql in expected.cases.items() if c.severity is Severity.FATAL}

        @settings(max_examples=6)
        @given(st.lists(values, min_size=25, max_size=25))
        @example(edges + [None] * ("NOT NULL" not in source))
        def agree(given_values):
            rows = ", ".join(f"({number}, %s)" for number in range(len(given_values)))
            legacy(f"DELETE FROM t; INSERT INTO t VALUES {rows}", *given_values)
            sessions.legacy.rollback()
            outcomes, fitting = python_half(sessions.legacy, section), []
            fired = "".join(f", {condition}" for condition in fatal.values())
            for key, *flags in sessions.legacy.rows(f"SELECT id{fired} FROM t", BAD_DATA_WARNINGS):
                met = {case for case, flag in zip(fatal, flags, strict=True) if flag == "1"}
                outcome, what = outcomes[key], repr(given_values[int(key)])
                if isinstance(outcome, Case):
                    # Python reads no number of over 35 digits; the twin knows that it is one.
                    huge = outcome is Case.NOT_A_NUMBER and Case.OUT_OF_RANGE in met
                    assert outcome in met or huge, what
                elif Case.BAD_CHARACTER not in met:  # only the twin tests for that case
                    assert not met, what
                    fitting.append((key, outcome))
            upsert(sender, ["id", "v"], fitting)
            read_back = writer.rows(
                f"SELECT id, {column.target.as_text('v')}, {column.target.identical('v', 'e')}, e "
                f"FROM t JOIN (SELECT id, {expected.value} AS e FROM {LEGACY}.t) e USING (id) "
                "ORDER BY id",
                BAD_DATA_WARNINGS,
            )
            writer.rollback()
            assert [row[:3] for row in read_back] == [(*row, "1") for row in fitting], read_back

        try:
            agree()
        finally:
            sessions.legacy.rollback()


@pytest.mark.parametrize(
    ("form", "stored"),
    [
        *(("ulid", stored) for stored in ("char(26)", "binary(16)")),
        *(("uuid7", stored) for stored in ("char(36)", "char(32)", "binary(16)")),
    ],
)
@settings(max_examples=40)
@given(TEXT, st.datetimes(datetime(1970, 1, 1), timezones=st.just(UTC)), TEXT | integers(64))
def test_the_server_derives_the_same_id(bench, form, stored, namespace, at, legacy_id):
    found, mint = Column("id", stored), Mint(namespace=namespace, at=at, format=form)
    lookup = Lookup("user", None, found, found, True, mint)
    derived = bench[0].value(
        f"SELECT {found.as_text(twin_ids.mint_id_sql(lookup, literal(legacy_id)))}"
    )
    assert derived == ids.mint_id(lookup, str(legacy_id))
