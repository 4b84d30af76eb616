"""The money rule's Python half, against literal values."""

from dataclasses import replace
from fractions import Fraction

import pytest
from literal_values import bound, check, outcome

from fixture.cases import Case
from fixture.rules import money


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


def test_an_exponent_is_read_exactly():
    check(
        bound("text", "decimal(12,6)", "money"),
        {"1.0E-5": "0.000010", "-1.5e+02": "-150.000000", "5e-7": "0.000001", "1e-40": "0.000000"},
    )


def test_a_tie_may_go_to_the_even_digit():
    even = bound("double", "decimal(9,2)", "money", rounding="half_even")
    check(even, {"0.125": "0.12", "-0.135": "-0.14", "0.1251": "0.13", "0.005": "0.00"})
    check(even, {"0.025": "0.02", "0.015": "0.02", "0.035": "0.04", "0.1349": "0.13"})


def test_legacy_may_hold_minor_units():
    check(bound("int", "decimal(9,2)", "money", from_scale=2), {"1999": "19.99", "-1": "-0.01"})
    check(bound("int", "int", "money", from_scale=3, scale=2), {"1995": "200"})
    check(bound("double", "int", "money", from_scale=2, scale=2), {"19.5": "20"})


def test_the_sign_is_reversed_and_then_a_side_is_taken():
    check(bound("double", "decimal(9,2)", "money", negate=True), {"1.005": "-1.01", "-2": "2.00"})
    refunds = {"column": "kind", "values": ["refund"]}
    for side, kept, reversed_ in (("positive", "1", "0"), ("negative", "0", "1")):
        check(
            bound("int", "int", "money", scale=0, negate=refunds, side=side),
            {("1", "sale"): kept, ("1", None): kept, ("1", "refund"): reversed_},
        )


def test_each_row_is_rounded_to_the_places_of_its_currency():
    def in_currencies(target, **options):
        column = bound("double", target, "money", currency="cur", **options)
        return replace(column, currencies={"USD": 2, "JPY": 0, "KWD": 3})

    check(
        in_currencies("bigint"),
        {
            ("1.005", "USD"): "101",
            ("99.5", "JPY"): "100",
            ("1.0005", "KWD"): "1001",
            ("1", "usd"): Case.UNLISTED,
            ("1", None): Case.UNLISTED,
        },
    )
    check(
        in_currencies("decimal(9,2)"),
        {("99.5", "JPY"): "100.00", ("-1.25", "KWD"): "-1.25", ("1.251", "KWD"): Case.TOO_PRECISE},
    )
    minor = in_currencies(
        "decimal(9,3)", from_scale="currency", negate={"column": "k", "values": 1}
    )
    check(minor, {("1999", "USD", "1"): "-19.990", ("1999", "JPY", "0"): "1999.000"})


def test_marks_are_read_only_in_the_stated_form():
    def read(texts, **marks):
        rule = bound("text", "decimal(9,2)", "money", **marks).rule
        return [outcome(money.without_marks, text, rule) for text in texts]

    german = {"decimal_mark": ",", "thousands_mark": "."}
    texts = ["4.250,75", "2.300", "-1.000.000,5", "+12345,6", "007", "0," + "1" * 30]
    plain = ["4250.75", "2300", "-1000000.5", "+12345.6", "007", "0." + "1" * 30]
    assert read(texts, **german) == plain
    unfit = ["2.30", "1.2345", "1234.567", "0.100", ".100", "1,", ",5", "1,2,3", "1,2.345", "1e3"]
    assert set(read([*unfit, "", "X1", "X.100", "1.10X", "1,X"], **german)) == {Case.NOT_A_NUMBER}
    assert read(["7,5", "7.5", "7 500"], decimal_mark=",") == ["7.5", *[Case.NOT_A_NUMBER] * 2]
    assert read(["1'250.75", "1,250.75"], thousands_mark="'") == ["1250.75", Case.NOT_A_NUMBER]


def test_a_row_of_a_sum_is_rounded_only_as_the_rule_asks():
    def cents(text, **options):
        rule = bound("double", "bigint", "money", aggregate="sum", **options).rule
        return Fraction(money.row_amount_reader(rule, 2)(text), 10**28)

    assert cents("1.00449") == Fraction("100.449")
    assert cents("1.00449", via_scale=4) == Fraction("100.45")
    assert cents("1.00449", round="each") == 100
    assert cents("1.00451", round="each", via_scale=3) == 101
    assert cents("1.5", from_scale="currency", currency="c", negate=True) == Fraction("-1.5")
