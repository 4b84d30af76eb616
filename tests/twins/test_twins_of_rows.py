"""Rules that need a whole row, or the target: both halves agree through `map` and `verify`."""

import json
from decimal import ROUND_HALF_EVEN, ROUND_HALF_UP, Decimal

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from small_tables import migrates, one_table, section, warned

pytestmark = pytest.mark.servers

PLACES = {"USD": 2, "JPY": 0, "KWD": 3}
CURRENCIES = "[currencies]\n" + "".join(f"{code} = {n}\n" for code, n in PLACES.items())
AMOUNTS = st.builds(
    lambda units, places: Decimal(units).scaleb(-places),
    st.integers(-(10**9), 10**9) | st.integers(-50, 50).map(lambda n: n * 10 + 5),
    st.integers(0, 4),
)
ROWS = st.tuples(AMOUNTS, st.sampled_from(list(PLACES)), st.sampled_from(["sale", "refund", None]))


def replace_rows(site, rows):
    site.legacy("DELETE FROM t")
    for number, row in enumerate(rows):
        site.legacy(f"INSERT INTO t VALUES ({number}{', %s' * len(row)})", *row)


def test_amounts_in_currencies_are_what_decimal_arithmetic_gives(blank):
    money = 'rule = "money", from = "v", currency = "cur"'
    negate = 'negate = { column = "kind", values = ["refund"] }'
    text = section(
        blank,
        "id int PRIMARY KEY, v double, cur char(3), kind varchar(9)",
        "id int PRIMARY KEY, debit bigint, credit decimal(20,4), major decimal(20,3)",
        debit=None,
        credit=None,
        major=None,
    )
    blank.use_mapping(
        f"{CURRENCIES}{text}"
        f'debit = {{ {money}, {negate}, side = "positive", rounding = "half_even" }}\n'
        f'credit = {{ {money}, {negate}, side = "negative" }}\n'
        f'major = {{ {money}, from_scale = "currency" }}\n'
    )

    @settings(max_examples=3)
    @given(st.lists(ROWS, min_size=60, max_size=60))
    def agree(rows):
        replace_rows(blank, rows)
        blank.passes("map", "--all")
        blank.passes("verify", "--all")
        expected = []
        for amount, currency, kind in rows:
            signed, unit = -amount if kind == "refund" else amount, Decimal(10) ** -PLACES[currency]
            expected.append(
                [
                    max(signed.quantize(unit, ROUND_HALF_EVEN), 0) / unit,
                    max(-signed.quantize(unit, ROUND_HALF_UP), 0),
                    amount.quantize(1, ROUND_HALF_UP) * unit,
                ]
            )
        stored = blank.target("SELECT debit, credit, major FROM t ORDER BY id")
        assert [list(map(Decimal, row)) for row in stored] == expected

    agree()


NUMBERS = st.builds("{}e{}".format, st.integers(-(10**15) + 1, 10**15 - 1), st.integers(-22, 7))
DOCUMENTS = st.recursive(
    (st.none() | st.booleans() | st.integers(-(2**63), 2**64 - 1) | st.text(max_size=4)).map(
        json.dumps
    )
    | NUMBERS,
    lambda inner: (
        st.lists(inner, max_size=3).map(lambda items: f"[{','.join(items)}]")
        | st.dictionaries(st.text("abé中😀\n", max_size=3), inner, max_size=3).map(
            lambda items: "{" + " ,".join(f"{json.dumps(k)}:{v}" for k, v in items.items()) + "}"
        )
    ),
    max_leaves=6,
)
EDGES = [
    "-0",
    "-0.0",
    "0e9",
    "1.10",
    "1e15",
    "1e14",
    "1e-15",
    "1e-16",
    "100000000000000.5",
    '"\\/"',
]


def test_a_document_keeps_its_values_and_a_rerun_writes_nothing(blank):
    one_table(blank, "id int PRIMARY KEY, v text", "id int PRIMARY KEY, v json", v='rule = "json"')

    @settings(max_examples=3)
    @given(st.lists(DOCUMENTS, min_size=60, max_size=60))
    @example(EDGES)
    def agree(documents):
        replace_rows(blank, [(text,) for text in documents])
        blank.passes("map", "--all")
        blank.passes("verify", "--all")
        assert blank.passes("map", "--all", "--json").tables("updated") == {"t": (0,)}
        stored = [text for (text,) in blank.target("SELECT v FROM t ORDER BY id")]
        assert [json.loads(text, parse_float=Decimal) for text in stored] == [
            json.loads(text, parse_float=Decimal) for text in documents
        ]

    agree()


def test_text_that_needs_no_repair_verifies(any_blank):
    rows, rule = "(1, 'café'), (2, 'cafÃ©')", 'rule = "text", repair = "latin1_if_valid"'
    one_table(any_blank, "id int PRIMARY KEY, v text CHARSET utf8mb4", rows=rows, v=rule)
    migrates(any_blank)
    any_blank.passes("plan")
    assert any_blank.target("SELECT v FROM t") == [("café",), ("café",)]


def test_an_exponent_may_reach_past_the_places_of_any_decimal(any_blank):
    rows = "(1, '5.551115123125783E-17'), (2, '-1.5E-35'), (3, '1.005E0')"
    legacy, target = "id int PRIMARY KEY, v text", "id int PRIMARY KEY, v decimal(9,2)"
    one_table(any_blank, legacy, target, rows, v='rule = "money"')
    migrates(any_blank)
    assert any_blank.target("SELECT v FROM t ORDER BY id") == [("0.00",), ("0.00",), ("1.01",)]


def test_a_zone_for_a_timestamp_warns(blank):
    rule = 'rule = "datetime", from_zone = "Europe/Berlin"'
    one_table(blank, "id int PRIMARY KEY, v timestamp NULL", rows="(1, '2020-01-01')", v=rule)
    assert warned(blank, "check") == warned(blank, "map") == [("t", "zone_on_timestamp")]
