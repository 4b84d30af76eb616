"""The rules' Python halves, against literal values. `make mutation` runs this file alone."""

from dataclasses import replace
from datetime import UTC, datetime

import pytest
from pydantic import TypeAdapter

from fixture.cases import Case
from fixture.db.columns import Column
from fixture.db.schema import Table
from fixture.errors import Ac15Error
from fixture.mapping.bound import BoundColumn, Destination, Lookup
from fixture.mapping.custom import CustomRule
from fixture.mapping.declarations import WrittenRule
from fixture.rules import copies, dispatch, ids, inputs, times
from fixture.rules.basics import Unfit

RULE = TypeAdapter(WrittenRule)


def typed(kind):
    kind, _, collation = kind.partition(" in ")
    is_text = kind.startswith(("char", "varchar", "enum")) or kind.endswith("text")
    return Column("c", kind, collation=collation or ("utf8mb4_bin" if is_text else None))


def bound(source, target, rule, lookup=None, **options):
    declared = RULE.validate_python({"rule": rule, "from": "c", **options})
    return BoundColumn(typed(target), declared, (typed(source),), lookup)


def outcome(function, *arguments):
    try:
        return function(*arguments)
    except Unfit as unfit:
        return unfit.case


def check(column, expected):
    converter = dispatch.converter(column)
    assert {given: outcome(converter, given) for given in expected} == expected


def test_float_amounts_go_through_three_places():
    check(
        bound("float(10,3)", "decimal(12,2)", "money", via_scale=3),
        {
            "204527.046875": "204527.05",
            "74570.187500": "74570.19",
            "10274.366211": "10274.37",
            "3326.354980": "3326.36",
            "3326.354499": "3326.35",
            "-3326.3545": "-3326.36",
            "-0.0044": "0.00",
            "1": "1.00",
        },
    )


def test_money_rounds_once_half_away_from_zero():
    check(
        bound("double", "decimal(6,2)", "money"),
        {
            "3326.354980": "3326.35",
            "0.125": "0.13",
            "-0.125": "-0.13",
            "-0.004": "0.00",
            "-0.005": "-0.01",
            "+2160.49": "2160.49",
            "007.5": "7.50",
            "9999.994": "9999.99",
            "-9999.994": "-9999.99",
            "9999.995": Case.OUT_OF_RANGE,
            "-9999.995": Case.OUT_OF_RANGE,
        },
    )


def test_money_takes_the_scale_of_its_column():
    check(bound("double", "decimal(9,0)", "money"), {"2.5": "3", "-0.4": "0"})
    check(
        bound("double", "decimal(9,1)", "money", via_scale=4), {"0.04995": "0.1", "0.0499": "0.0"}
    )
    check(bound("double", "decimal(9,4)", "money"), {"0.00005": "0.0001", "12": "12.0000"})
    check(bound("double", "bigint", "money", scale=2), {"-21.605": "-2161", "0.004": "0"})


@pytest.mark.parametrize("given", ["1,250.00", "", " 1", "1\n", "1e41", ".5", "5.", "١", "--1"])
def test_only_plain_decimal_text_is_money(given):
    check(bound("text", "decimal(9,2)", "money"), {given: Case.NOT_A_NUMBER})


def test_numbers_are_copied_exactly_or_refused():
    check(
        bound("text", "tinyint", "integer"),
        {
            "0001": "1",
            "-128": "-128",
            "2.00": "2",
            "2.5": Case.TOO_PRECISE,
            "128": Case.OUT_OF_RANGE,
        },
    )
    check(bound("text", "decimal(5,2)", "integer"), {"2": "2.00", "2.5": Case.TOO_PRECISE})
    check(
        bound("decimal(9,3)", "decimal(5,2)", "copy"),
        {"1.250": "1.25", "-1.2": "-1.20", "1.251": Case.TOO_PRECISE},
    )


def test_a_boolean_is_0_or_1():
    out = Case.OUT_OF_RANGE
    check(bound("int", "tinyint", "boolean"), {"0": "0", "1": "1", "2": out, "-1": out})


def test_text_is_cut_by_characters_only_when_asked():
    cut = bound("text", "varchar(3)", "text", overflow="truncate")
    check(cut, {"中文字符": "中文字", "": "", "a ": "a "})
    check(bound("text", "varchar(3)", "text"), {"中文字": "中文字", "中文字符": Case.TOO_LONG})
    check(bound("text", "varchar(0)", "copy"), {"": "", "a": Case.TOO_LONG})


def test_text_must_fit_its_column_as_it_is():
    check(bound("text", "tinytext", "copy"), {"中" * 85: "中" * 85, "中" * 86: Case.TOO_LONG})
    check(bound("text", "tinytext in latin1_bin", "copy"), {"é" * 255: "é" * 255})
    check(bound("text", "char(3)", "copy"), {" a": " a", "a ": Case.TRAILING_SPACE})
    check(bound("text", "enum('a','b')", "copy"), {"a": "a", "A": Case.UNLISTED})


def test_bytes_are_neither_cut_nor_padded():
    check(bound("blob", "varbinary(2)", "copy"), {"": "", "00FF": "00FF", "000000": Case.TOO_LONG})
    check(bound("blob", "binary(2)", "copy"), {"00FF": "00FF", "00": Case.OUT_OF_RANGE})
    check(bound("point", "point", "copy"), {"00FF": "00FF"})
    check(bound("time", "time", "copy"), {"30:00:00": "30:00:00"})


def test_utf8_stored_as_latin1_is_repaired():
    bad = Case.NOT_MOJIBAKE
    check(
        bound("text", "varchar(2)", "text", repair="latin1", overflow="truncate"),
        {"å…¥åº“!": "入库", "Ã\x81": "Á", "é": bad, "中": bad},
    )


def test_a_biz_no_is_never_mended():
    good, bad = "0123456789abcdef" * 2, Case.BAD_BIZ_NO
    check(
        bound("text", "varchar(32)", "biz_no"),
        {good: good, good.upper(): bad, good[1:]: bad, good + "\n": bad, good + "0": bad},
    )
    check(bound("text", "varchar(31)", "biz_no"), {good: Case.TOO_LONG})


def test_a_code_must_be_listed():
    column = bound("text", "decimal(3,1)", "code", codes={"入库": 1})
    check(column, {"入库": "1.0", "入库 ": Case.UNLISTED})


@pytest.mark.parametrize("source", ["datetime", "timestamp", "datetime(1)", "text"])
def test_a_time_keeps_its_second(source):
    bad = dict.fromkeys(["0000-00-00 00:00:00", "2021-02-30 00:00:00"], Case.BAD_DATE)
    second = "2020-02-29 23:59:59"
    check(bound(source, "datetime(3)", "datetime"), {second: f"{second}.000", **bad})
    check(bound(source, "datetime(1)", "datetime"), {second: f"{second}.0"})
    check(bound(source, "datetime", "datetime"), {second: second})
    check(bound(source, "date", "datetime"), {second: Case.TOO_PRECISE})


def test_a_time_loses_digits_only_when_asked():
    fine = "2020-01-01 23:59:59.9996"
    for rule in ("datetime", "copy"):
        check(
            bound("datetime(4)", "datetime(3)", rule),
            {fine: Case.TOO_PRECISE, "2020-01-01 23:59:59.9990": "2020-01-01 23:59:59.999"},
        )
    check(bound("datetime(4)", "datetime(3)", "datetime", overflow="truncate"), {fine: fine[:-1]})
    check(bound("datetime(4)", "date", "datetime", overflow="truncate"), {fine: "2020-01-01"})
    check(bound("date", "datetime", "copy"), {"2020-01-01": "2020-01-01 00:00:00"})
    check(bound("text", "datetime", "datetime"), {"2020011": Case.BAD_DATE})


def test_a_timestamp_column_has_its_range():
    first, last = "1970-01-01 00:00:01.000000", "2038-01-19 03:14:07.999999"
    check(
        bound("datetime(6)", "timestamp(6)", "datetime"),
        {
            first: first,
            last: last,
            "1970-01-01": Case.OUT_OF_RANGE,
            "2038-01-20": Case.OUT_OF_RANGE,
        },
    )


def test_offsets_and_unix_times():
    check(
        bound("datetime", "datetime", "datetime", from_offset="+10:15", to_offset="-03:30"),
        {"2020-01-01 00:00:00": "2019-12-31 10:15:00", "0001-01-01 00:00:00": Case.OUT_OF_RANGE},
    )
    check(
        bound("bigint", "datetime", "datetime", unit="seconds", to_offset="+08:00"),
        {"1700000000": "2023-11-15 06:13:20", "9" * 18: Case.OUT_OF_RANGE},
    )
    check(
        bound("bigint", "datetime(3)", "datetime", unit="milliseconds"),
        {"-1": "1969-12-31 23:59:59.999"},
    )


@pytest.mark.parametrize(
    ("given", "as_text", "as_money"),
    [
        ('{"a": {"b c": "Fee"}}', "Fee", "Fee"),
        ('{"a": {"b c": -7}}', "-7", "-7"),
        ('{"a": {"b c": true}}', "true", "true"),
        ('{"a": {"b c": 1.10}}', Case.BAD_JSON, "1.10"),
        ('{"a": {"b c": 1.0E7}}', Case.BAD_JSON, "10000000"),
        ('{"a": {"b c": 1e65}}', Case.BAD_JSON, "1" + "0" * 65),
        ('{"a": {"b c": 1e-66}}', Case.BAD_JSON, Case.BAD_JSON),
        ('{"a": {"b c": null}}', None, None),
        ('{"a": [1]}', None, None),
        ('{"a": {"b c": [1]}}', Case.BAD_JSON, Case.BAD_JSON),
        ('{"x": NaN}', Case.BAD_JSON, Case.BAD_JSON),
        ("", Case.BAD_JSON, Case.BAD_JSON),
    ],
)
def test_json_gives_a_plain_value(given, as_text, as_money):
    found = [outcome(inputs.json_value, given, '$.a."b c"', money) for money in (False, True)]
    assert found == [as_text, as_money]


def test_sentinels_match_by_meaning():
    def cleared(values, kind, *null_if):
        return inputs.without_sentinels(values, typed(kind), null_if)

    assert cleared(["0.000", "1.000", None], "decimal(9,3)", "0") == [None, "1.000", None]
    assert cleared(["0", "00", "0 ", "0"], "text", "0") == [None, "00", "0 ", None]
    moments = ["0000-00-00 00:00:00.000", "0000-00-00 00:00:01.000"]
    assert cleared(moments, "datetime(3)", "0000-00-00") == [None, moments[1]]
    assert cleared(["0"], "int") == ["0"]


def test_the_first_value_that_is_not_null_is_taken():
    columns = [["", None, None, None], ["x", "b", None, None], ["x", "x", "c", None]]
    assert inputs.first_not_null(columns) == ["", "b", "c", None]


def test_conversion_is_skipped_only_where_the_types_prove_it_idle():
    found = typed("varchar(26)")
    lookup = Lookup("u", Destination(Table("t", {}), (), ()), typed("int"), found, True)
    idle = [
        bound("int", "int", "copy"),
        bound("int unsigned", "bigint", "integer"),
        bound("varchar(9)", "varchar(9)", "copy"),
        bound("int", "varchar(26)", "identity", lookup, of="u"),
    ]
    needed = [
        bound("int", "bigint unsigned", "copy"),
        bound("int unsigned", "int", "copy"),
        bound("int", "decimal(20,2)", "copy"),
        bound("int", "int", "boolean"),
        bound("varchar(9)", "varchar(8)", "copy"),
        bound("varchar(9)", "varchar(9) in latin1_bin", "copy"),
        bound("datetime", "datetime", "copy"),
        bound("int", "varchar(25)", "identity", lookup, of="u"),
    ]
    assert [dispatch.changes_nothing(each) for each in idle + needed] == [True] * 4 + [False] * 8


def test_only_whole_seconds_take_the_short_way():
    def short(source, target, **options):
        column = bound(source, target, "datetime", **options)
        return times.only_gains_zeros(column.input, column.rule, column.target)

    assert short("datetime", "datetime(3)") and short("timestamp", "datetime")
    assert not short("datetime(1)", "datetime(3)") and not short("datetime", "timestamp")
    assert not short("datetime", "datetime", to_offset="+01:00")


def test_a_value_from_the_file_is_spelled_for_its_column():
    constant = RULE.validate_python({"rule": "constant", "value": 1})
    check(BoundColumn(typed("decimal(5,2)"), constant), {"1": "1.00"})
    assert copies.fit("-1.5", typed("decimal(5,2)")) == "-1.50"
    check(BoundColumn(typed("int"), RULE.validate_python({"rule": "null"})), {"01": "1"})
    for rule in ("identity", "reference"):
        check(bound("int", "varchar(2)", rule, of="u"), {"ab": "ab", "abc": Case.TOO_LONG})


def test_a_custom_rule_gives_text_that_fits_or_is_refused(tmp_path):
    path = tmp_path / "own.py"
    path.write_text(
        "class Own:\n"
        "    def sql(self, column): return column\n"
        "    def convert(self, text):\n"
        "        return {'a': '1.5', 'b': None, 'c': 7, 'e': chr(0xDC00)}[text]\n"
    )
    column = bound("text", "decimal(3,2)", "custom", use="own.py:Own")
    column = replace(column, custom=CustomRule(path, "Own", {}))
    check(column, {"a": "1.50", "b": Case.REJECTED, "e": Case.BAD_CHARACTER})
    for given, problem in (
        ("c", "must return text, not 7."),
        ("d", "failed on 'd': KeyError('d')"),
    ):
        with pytest.raises(Ac15Error) as raised:
            dispatch.converter(column)(given)
        assert str(raised.value) == f"The rule for c {problem}"


def test_ulids_are_derived_from_the_legacy_id():
    at = datetime(2026, 1, 1, tzinfo=UTC)
    assert ids.mint_ulid("ac15-fixture:user", at, "53691") == "01KDVDNA008SF7TZETHE0JKCCY"
    assert ids.mint_ulid("ac15-fixture:user", at, "395") == "01KDVDNA0099SPM0BTMQ2TWGSX"


def test_a_spelling_gives_way_to_the_chosen_one():
    assert ids.respelled(["acme", "ACME", None], {"acme": "ACME"}) == ["ACME", "ACME", None]
