"""The rules' Python halves, against literal values. `make mutation` runs these, without servers."""

from dataclasses import replace
from datetime import UTC, datetime

import pytest
from literal_values import RULE, bound, check, outcome, typed

from fixture.cases import Case
from fixture.db.postgres.from_mysql import postgres_column
from fixture.db.schema import Table
from fixture.errors import Ac15Error
from fixture.mapping.bound import BoundColumn, Destination, KeyPart, Lookup
from fixture.mapping.custom import CustomRule
from fixture.mapping.file import Mint
from fixture.rules import copies, dispatch, ids, inputs
from fixture.rules.text import concat


def test_numbers_are_copied_exactly_or_refused():
    check(
        bound("text", "tinyint", "integer"),
        {
            "0001": "1",
            "-128": "-128",
            "2.00": "2",
            "2.5": Case.TOO_PRECISE,
            "128": Case.OUT_OF_RANGE,
            "1e1": Case.NOT_A_NUMBER,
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


def test_a_biz_no_is_never_corrected():
    good, bad = "0123456789abcdef" * 2, Case.BAD_BIZ_NO
    check(
        bound("text", "varchar(32)", "biz_no"),
        {good: good, good.upper(): bad, good[1:]: bad, good + "\n": bad, good + "0": bad},
    )
    check(bound("text", "varchar(31)", "biz_no"), {good: Case.TOO_LONG})


def test_a_code_must_be_listed():
    column = bound("text", "decimal(3,1)", "code", codes={"入库": 1})
    check(column, {"入库": "1.0", "入库 ": Case.UNLISTED})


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


def test_sentinels_match_by_value_and_not_by_written_form():
    def cleared(values, kind, *null_if):
        return inputs.without_sentinels(values, typed(kind), null_if)

    assert cleared(["0.000", "1.000", None], "decimal(9,3)", "0") == [None, "1.000", None]
    assert cleared(["0", "00", "0 ", "0"], "text", "0") == [None, "00", "0 ", None]
    moments = ["0000-00-00 00:00:00.000", "0000-00-00 00:00:01.000"]
    assert cleared(moments, "datetime(3)", "0000-00-00") == [None, moments[1]]
    assert cleared(["00FF", "00"], "blob", "00ff") == [None, "00"]
    assert cleared(["a", "A"], "text", "a") == [None, "A"]
    assert cleared(["0"], "int") == ["0"]


def test_the_first_value_that_is_not_null_is_taken():
    columns = [["", None, None, None], ["x", "b", None, None], ["x", "x", "c", None]]
    assert inputs.first_not_null(columns) == ["", "b", "c", None]


def test_conversion_is_skipped_only_where_the_types_prove_it_needless():
    found = typed("varchar(26)")
    lookup = Lookup("u", Destination(Table("t", {}), (), ()), typed("int"), found, True)
    needless = [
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
    skipped = [dispatch.can_skip_conversion(column) for column in needless + needed]
    assert skipped == [True] * 4 + [False] * 8


def test_a_value_from_the_file_is_formatted_for_its_column():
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


@pytest.mark.parametrize(
    ("form", "stored", "minted"),
    [
        ("ulid", "char(36)", "01KDVDNA008SF7TZETHE0JKCCY"),
        ("ulid", "binary(16)", "019B76DAA800465E7D7DDA8B8129B19E"),
        ("uuid7", "binary(16)", "019B76DAA800765EBD7DDA8B8129B19E"),
        ("uuid7", "char(36)", "019b76da-a800-765e-bd7d-da8b8129b19e"),
        ("uuid7", "char(32)", "019b76daa800765ebd7dda8b8129b19e"),
    ],
)
def test_ids_are_derived_from_the_legacy_id(form, stored, minted):
    assert ids.mint_id(minting(form, stored), "53691") == minted


def minting(form, stored):
    mint = Mint(namespace="ac15-fixture:user", at=datetime(2026, 1, 1, tzinfo=UTC), format=form)
    return Lookup("user", None, typed("int"), typed(stored), True, mint)


def test_a_uuid7_is_the_ulid_but_for_six_bits():
    assert ids.mint_id(minting("ulid", "char(26)"), "395") == "01KDVDNA0099SPM0BTMQ2TWGSX"
    marks, marked = 0xF << 76 | 3 << 62, 7 << 76 | 2 << 62
    for legacy_id in map(str, range(20)):
        ulid, uuid = (ids.mint_id(minting(f, "binary(16)"), legacy_id) for f in ("ulid", "uuid7"))
        assert int(uuid, 16) == int(ulid, 16) & ~marks | marked


def test_a_uuid_changes_only_its_form():
    dashed, bad = "6ccd780c-baba-1026-9564-5b8c656024db", Case.BAD_UUID
    digits = dashed.replace("-", "")
    check(
        bound("text", "char(36)", "uuid"),
        {dashed.upper(): dashed, digits: dashed, f"{{{dashed}}}": bad, f"{digits}\n": bad},
    )
    check(bound("text", "binary(16)", "uuid"), {dashed: digits.upper(), digits[1:]: bad})
    swapped = bound("binary(16)", "char(32)", "uuid", swapped=True)
    check(swapped, {"1026BABA6CCD780C95645B8C656024DB": digits})


def test_the_parts_of_a_key_come_back_as_they_were():
    assert ids.join_key_parts(["a,b", "%2C", ""]) == "a%2Cb,%252C,"
    assert ids.split_key_parts("a%2Cb,%252C,") == ["a,b", "%2C", ""]
    assert ids.join_key_parts(["a", None]) is None


def test_a_part_that_the_parent_converts_is_converted_alike():
    given, stored = ["1026BABA6CCD780C95645B8C656024DB", None], typed("char(36)")
    swapped = RULE.validate_python({"rule": "uuid", "from": "x", "swapped": True})
    assert ids.convert_key_part(given, KeyPart(stored, None)) == given
    assert ids.convert_key_part(given, KeyPart(stored, None, swapped)) == [
        "6ccd780c-baba-1026-9564-5b8c656024db",
        None,
    ]


def test_bytes_are_read_as_utf8_or_refused():
    assert inputs.decode_utf8(["E4B8AD", "", None]) == ["中", "", None]
    assert outcome(inputs.decode_utf8, ["41", "E4B8"]) is Case.NOT_UTF8


def test_only_text_that_needs_it_is_repaired():
    column = bound("text", "text", "text", repair="latin1_if_valid")
    check(column, {"å…¥åº“": "入库", "é": "é", "入库": "入库"})


def test_a_document_is_formatted_as_mysql_returns_it():
    bad, long = Case.BAD_JSON, Case.TOO_PRECISE
    check(
        bound("text", "json", "json"),
        {
            '{"é":null,"bb":2,"c":{},"ab":1}': '{"c": {}, "ab": 1, "bb": 2, "é": null}',
            '[true,"\\u4e2d"]': '[true, "中"]',
            "[1.10,-0.0,0e5,2.0,1E2,-1.5e-3]": "[1.1, -0.0, 0.0, 2.0, 100.0, -0.0015]",
            "[1e14,1e15,-1.25e15]": "[100000000000000.0, 1e15, -1.25e15]",
            "[1e-15,1e-16]": "[0.000000000000001, 1e-16]",
            "[1234567890123456.8,1234567890123456.0]": "[1234567890123456.8, 1.234567890123456e15]",
            **{str(limit): str(limit) for limit in (-(2**63), 2**64 - 1)},
            "100000000000000000000": "1e20",
            **dict.fromkeys(
                ["-9223372036854775809", "18446744073709551616", "1.23456789012345678"], long
            ),
            **dict.fromkeys(["", "NaN", '{"a":1,"a":1}', '[1.5,"\\ud800"]', "1e" + "9" * 30], bad),
        },
    )
    as_text = bound("text", "varchar(9)", "json")
    check(as_text, {"[1.10,2]": "[1.10,2]", "[": bad, "[1,2,3,4,5]": Case.TOO_LONG})


def test_an_alias_is_replaced_by_its_main_id():
    assert ids.resolve_aliases(["acme", "ACME", None], {"acme": "ACME"}) == ["ACME", "ACME", None]


def test_a_null_part_makes_a_concat_null_unless_it_is_skipped():
    def joined(**options):
        rule = RULE.validate_python({"rule": "concat", "parts": ["a", "b"], **options})
        rows = [("x", "y"), ("x", None), ("", "y"), (None, None)]
        return [concat(parts, rule) for parts in rows]

    assert joined() == ["xy", None, "y", None]
    assert joined(separator=", ", skip_null=True) == ["x, y", "x", ", y", None]


def in_postgres(mysql_type):
    return postgres_column(typed(mysql_type))


def test_postgresql_s_text_has_no_nul_and_no_half_character():
    check(bound("text", "text", "copy"), {"a\0": "a\0"})
    forbidden, target = Case.FORBIDDEN_CHARACTER, in_postgres("varchar(2)")
    column = bound("varchar(2)", target, "copy")
    check(column, {"😀": "😀", "a\0": forbidden, "\ud800": forbidden, "abc": Case.TOO_LONG})
    assert not dispatch.can_skip_conversion(
        replace(column, target=replace(target, collation="utf8mb4_bin"))
    )


def test_postgresql_s_uuid_time_and_double_have_one_spelling():
    uuid = "0190a1b2-c3d4-7e5f-8a6b-7c8d9e0f1a2b"
    check(bound("text", in_postgres("uuid"), "copy"), {uuid: uuid, uuid.upper(): Case.BAD_UUID})
    out = Case.OUT_OF_RANGE
    times = {"23:59:59": "23:59:59", "24:00:00": out, "-01:00:00": out, "100:00:00": out}
    check(bound("time", in_postgres("time"), "copy"), times)
    fractions = {"09:30:00": "09:30:00.000", "09:30:00.25": "09:30:00.250"}
    check(bound("time", in_postgres("time(3)"), "copy"), fractions)
    check(bound("double", in_postgres("double"), "copy"), {"1e15": "1000000000000000.0"})


def test_jsonb_keeps_every_place_and_has_no_exponent():
    check(
        bound("text", in_postgres("json"), "json"),
        {
            '{"bb": 1.50, "é": [1e2, -0.0, -1.5], "a": null}': (
                '{"a": null, "bb": 1.50, "é": [100, 0.0, -1.5]}'
            ),
            "1e307": "1" + "0" * 307,
            "1e308": Case.TOO_PRECISE,
            "1e-308": Case.TOO_PRECISE,
            r'["\u0000"]': Case.FORBIDDEN_CHARACTER,
            r'{"\u0000": 1}': Case.FORBIDDEN_CHARACTER,
            r'{"a": "\u0000"}': Case.FORBIDDEN_CHARACTER,
        },
    )
