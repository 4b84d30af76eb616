"""Users' SQL is read word by word, whatever its first word is."""

import random
from contextlib import suppress

import pytest
from small_tables import migrates, section

from fixture.errors import Ac15Error
from fixture.usersql.script import fill_parameters, parameters, statements


@pytest.mark.parametrize("word", ["REPLACE", "call", "FETCH", "EXECUTE", "RENAME", "BEGIN REPLACE"])
def test_a_parameter_is_found_after_any_first_word(word):
    assert fill_parameters(f"{word}(a, ':b') = :b", {"b": "1"}) == f"{word}(a, ':b') = (1)"


def test_a_statement_ends_at_its_delimiter_after_any_first_word():
    script = "DELIMITER $$\nCALL p()$$\nREPLACE t VALUES (1)$$\nDO 1$$"
    assert [s.sql for s in statements(script)] == ["CALL p()", "REPLACE t VALUES (1)", "DO 1"]


def test_a_sample_may_begin_with_replace(blank):
    where = "REPLACE(phone, '-', '') IN :phone"
    sample = f'sample = {{ legacy = "{where}", target = "{where}" }}'
    rows = "(1, '55-01'), (2, '55-02')"
    table = section(blank, "id int PRIMARY KEY, phone varchar(9)", rows=rows, more=sample)
    blank.use_mapping(f'[params]\nphone = ["5502"]\n{table}')
    migrates(blank)
    assert blank.target("SELECT * FROM t") == [("2", "55-02")]


@pytest.mark.parametrize(
    "script, expected",
    [
        (
            "DO '\nDELIMITER $$\n'; DO 1--1;DO {#a\n#}",
            ["DO '\nDELIMITER $$\n'", "DO 1--1", "DO {#a\n#}"],
        ),
        ("/*!50001 DROP */ TABLE t; -- end", ["/*!50001 DROP */ TABLE t"]),
        ("/*M!999999\\- sandbox */\n/*!40101 DO '*/;' */;", ["/*!40101 DO '*/;' */"]),
        ("use a\nDO 1; USE b\n;DO x'zz'", ["use a", "DO 1", "USE b", "DO x'zz'"]),
    ],
)
def test_a_script_is_cut_where_the_mysql_client_cuts_it(script, expected):
    assert [statement.sql for statement in statements(script)] == expected


PIECES = [*"'\"`\\;:#\n\r\0 (){}@$.é\udcff", "/*", "*/", "/*!50001", "/*M!", "-- ", "{#", "/*+"]
PIECES += ["DELIMITER ", "\nDELIMITER $$\n", "USE a", "x'", "b'", "0x", "1e", "N'", ":p", "_utf8"]


@pytest.mark.sweep
def test_any_text_gives_a_result_or_our_own_error():
    chance = random.Random(1)
    texts = ["".join(chance.choices(PIECES, k=chance.randrange(14))) for _ in range(40_000)]
    # Work that grows with the square of the length would not end on these.
    texts += [piece * 30_000 for piece in PIECES]
    for text in texts:
        with suppress(Ac15Error):
            assert all(statement.sql for statement in statements(text))
        with suppress(Ac15Error):
            fill_parameters(text, dict.fromkeys(parameters(text), "1"))
