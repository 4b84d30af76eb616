"""Scrambling keeps a value's shape, and never makes two values one."""

import json
import unicodedata
from itertools import product

from hypothesis import given
from hypothesis import strategies as st

from fixture.commands.save.scramble import Scrambler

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
    values = ["".join(each) for n in (1, 2, 3) for each in product("ab01289-中", repeat=n)]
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
        values = [str(each) for each in range(low, high + 1)]
        scrambled = list(map(SCRAMBLER.text, values))
        assert scrambled != values
        assert sorted(scrambled) == sorted(values)
    assert 2**31 <= int(SCRAMBLER.text(str(2**32 - 1))) < 2**32


def test_one_changed_letter_changes_the_whole_value():
    one, other = (SCRAMBLER.text(f"the same long beginning {end}") for end in "ab")
    assert sum(a == b != " " for a, b in zip(one, other, strict=True)) <= 3


def test_json_keeps_its_structure_and_the_paths_that_are_read():
    text = '{"pay": {"sum": 12.5, "to": "Ann"}, "sum": [13800138000, "a\\"}:", null, true]}'
    scrambled = json.loads(SCRAMBLER.document(text, {("pay", "sum")}))
    assert scrambled == {
        "pay": {"sum": 12.5, "to": SCRAMBLER.text("Ann")},
        "sum": [int(SCRAMBLER.text("13800138000")), SCRAMBLER.text('a"}:'), None, True],
    }
