"""Users' SQL is read word by word, whatever its first word is."""

import pytest
from small_tables import migrates, section

from fixture.db.script import fill, statements


@pytest.mark.parametrize("word", ["REPLACE", "call", "FETCH", "EXECUTE", "RENAME", "BEGIN REPLACE"])
def test_a_parameter_is_found_after_any_first_word(word):
    assert fill(f"{word}(a, ':b') = :b", {"b": "1"}) == f"{word}(a, ':b') = (1)"


def test_a_statement_ends_at_its_delimiter_after_any_first_word():
    script = "DELIMITER $$\nCALL p()$$\nREPLACE t VALUES (1)$$\nDO 1$$"
    assert [each.sql for each in statements(script)] == ["CALL p()", "REPLACE t VALUES (1)", "DO 1"]


def test_a_sample_may_begin_with_replace(blank):
    where = "REPLACE(phone, '-', '') IN :phone"
    sample = f'sample = {{ legacy = "{where}", target = "{where}" }}'
    rows = "(1, '55-01'), (2, '55-02')"
    table = section(blank, "id int PRIMARY KEY, phone varchar(9)", rows=rows, more=sample)
    blank.use_mapping(f'[params]\nphone = ["5502"]\n{table}')
    migrates(blank)
    assert blank.target("SELECT * FROM t") == [("2", "55-02")]
