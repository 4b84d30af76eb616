"""Scrambling keeps a value's shape, and never gives two values the same result."""

import unicodedata
from datetime import date, timedelta
from decimal import Decimal
from fractions import Fraction
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fixture.commands.save.masking.documents import rewrite
from fixture.commands.save.masking.quantities import DATE, DateShifter, scrambled_number
from fixture.commands.save.masking.scrambler import Scrambler

SCRAMBLER = Scrambler(b"key")


def shape(text):
    return [
        (unicodedata.category(c), unicodedata.name(c).split()[0])
        if c.isalnum() or "VOWEL" in unicodedata.name(c, "")
        else c
        for c in text
    ]


def test_one_key_gives_these_values_in_every_release():
    values = ["Ann Lee", "ann lee ", "+86 138-0013", "学费退款，第二学期", "Жанна", "", "?!"]
    assert list(map(SCRAMBLER.text, values)) == [
        "Qwq Hpj",
        "qwq hpj ",
        "+39 273-9563",
        "泣咏蓣菜，舂虏快谌",
        "Тпхфн",
        "",
        "?!",
    ]
    assert Scrambler(b"other").text("Ann Lee") != SCRAMBLER.text("Ann Lee")


@given(st.text("abcXYZéÖ0189中文账趙Жжश -@.,'😀\n", max_size=12))
def test_the_shape_stays_and_case_and_trailing_spaces_change_nothing_else(text):
    scrambled = SCRAMBLER.text(text)
    assert shape(scrambled) == shape(text)
    assert SCRAMBLER.text(f"{text.upper()}  ") == f"{scrambled.upper()}  "


def test_values_that_differ_still_differ():
    values = ["".join(chars) for n in (1, 2, 3) for chars in product("ab01289-中", repeat=n)]
    assert len(set(map(SCRAMBLER.text, values))) == len(values) == 819


def test_every_script_has_enough_letters():
    for text in (
        "राम श्याम सीता गीता नीता रीता मीरा हीरा रीना मीना टीना लीला शीला राजा माला",
        " ".join("ابتثجحخدذرزسشصضطظعغفقكلمنهوي"),
        "éb ön Søren Soren Łodz Lodz 趙凄 蘇凥 김민준 김민주 さとう サトウ ანა ანი",
    ):
        names = text.split()
        assert len(set(map(SCRAMBLER.text, names))) == len(names)
        assert list(map(shape, map(SCRAMBLER.text, names))) == list(map(shape, names))


def test_integers_are_shuffled_within_each_type():
    for low, high in ((-128, 127), (0, 255), (256, 999)):
        values = [str(number) for number in range(low, high + 1)]
        scrambled = list(map(SCRAMBLER.text, values))
        assert scrambled != values
        assert sorted(scrambled) == sorted(values)
    assert 2**31 <= int(SCRAMBLER.text(str(2**32 - 1))) < 2**32


def test_one_changed_letter_changes_the_whole_value():
    one, other = (SCRAMBLER.text(f"the same long beginning {end}") for end in "ab")
    assert sum(a == b != " " for a, b in zip(one, other, strict=True)) <= 3


@given(st.integers(0, 500), st.integers(0, 40))
def test_a_range_is_shuffled_within_itself(low, size):
    numbers = list(range(low, low + size + 1))
    assert sorted(SCRAMBLER.within(number, low, low + size) for number in numbers) == numbers


@given(st.decimals(-999, 999, places=3), st.sets(st.integers(-999, 999), max_size=4))
def test_a_number_keeps_its_form_and_its_side_of_every_boundary(number, boundaries):
    new = Decimal(scrambled_number(SCRAMBLER, f"{number:f}", set(map(Fraction, boundaries))))
    assert [new.compare(b) for b in (0, *boundaries)] == [
        number.compare(b) for b in (0, *boundaries)
    ]
    assert (new.adjusted(), new.normalize() % 1 == 0) == (number.adjusted(), number % 1 == 0)


def test_dates_move_alike_and_never_across_a_boundary_or_into_a_clock_change():
    days = [date(2020, 1, 1) + timedelta(n) for n in range(900)]
    plain = DateShifter(125, [], [], False)
    assert len({plain.shift(day) - day for day in days} - {timedelta(0)}) == 1
    boundaries = [date(2020, 3, 1), date(2020, 3, 20)]
    shifter = DateShifter(125, boundaries, ["Europe/Berlin"], True)
    moved = [shifter.shift_text(DATE.fullmatch(f"{day} 02:30:00"))[:10] for day in days]
    assert len(set(moved)) == 900
    pairs = list(zip(map(str, days), moved, strict=True))
    assert all((old < str(b)) == (new < str(b)) for old, new in pairs for b in boundaries)
    changes = ["2020-03-29", "2020-10-25", "2021-03-28", "2021-10-31", "2022-03-27"]
    assert [old for old, new in pairs if old == new] == ["2020-03-01", "2020-03-20", *changes]


@pytest.mark.parametrize(
    ("text", "new"),
    [
        (
            '{"pay": {"sum": 12.5, "to": "é"}, "all" : [7, "a\\"}:", null, true]}',
            '{"PAY": {"SUM": 2, "TO": "pay.to"}, "ALL" : [1, "all", null, true]}',
        ),
        (
            'a:2:{s:2:"to";O:3:"Pay":1:{s:2:"é";s:3:"";}";}i:0;a:2:{i:0;d:1.5;i:1;N;}}',
            'a:2:{s:2:"TO";O:3:"Pay":1:{s:2:"É";s:5:"to.é";}i:0;a:2:{i:0;d:0;i:1;N;}}',
        ),
        ('a:1:{s:9:"cut', None),
        ("[Ann]", None),
    ],
)
def test_a_document_keeps_its_structure(text, new):
    def value(path, _, is_number):
        return str(len(path)) if is_number else ".".join(path)

    assert rewrite(text, str.upper, value) == new
