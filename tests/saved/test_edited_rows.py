"""A value that is written by hand is stored exactly, or refused with the form to use."""

import json
import random
from pathlib import Path

import pytest
from sites import LEGACY

from fixture.errors import Ac15Error
from fixture.saved.folder import Folder
from fixture.saved.model import Definition, Manifest, Schema
from fixture.saved.restore import restore


@pytest.fixture
def load(blank):
    """Leaves the shared server's settings as they are."""
    ((mode, collation, zone),) = blank.legacy(
        "SELECT @@GLOBAL.sql_mode, @@GLOBAL.collation_server, @@GLOBAL.time_zone"
    )
    manifest = Manifest.model_construct(
        database=LEGACY,
        sql_mode=mode,
        character_set=collation.partition("_")[0],
        collation=collation,
        time_zone=zone,
        masked=False,
    )
    Path("rows").mkdir()

    def load(columns, rows):
        sql = f"CREATE TABLE t ({columns}) CHARSET utf8mb4"
        schema = Schema(definitions=(Definition(kind="TABLE", name="t", sql=sql),))
        Path("rows/t.jsonl").write_bytes(rows)
        blank.legacy(f"DROP DATABASE {LEGACY}")
        restore(Folder(Path(), manifest, schema), blank.legacy_server.endpoint)
        return blank.legacy(f"SELECT * FROM {LEGACY}.t")

    return load


def test_another_written_form_of_the_same_value_is_accepted(load):
    examples = [
        ("INT", "1.5e1", "15"),
        ("DECIMAL(5,2)", '"-3"', "-3.00"),
        ("FLOAT", "0.1", "0.1"),
        ("DOUBLE", "1.50", "1.5"),
        ("DATETIME(3)", '"2023-05-01"', "2023-05-01 00:00:00.000"),
        ("TIME(2)", '"10:00:00.5"', "10:00:00.50"),
        ("VARCHAR(3) CHARSET latin1", '{"hex": "e9"}', "é"),
        ("VARBINARY(3)", '"ab"', b"ab"),
        ("JSON", json.dumps('{"b":1e2,"a":[0.10]}'), '{"a": [0.10], "b": 100.0}'),
    ]
    types, written, stored = zip(*examples, strict=True)
    names = [f"c{number}" for number in range(len(types))]
    columns = ", ".join(map(" ".join, zip(names, types, strict=True)))
    assert load(columns, f"{json.dumps(names)}\r[{', '.join(written)}]\r".encode()) == [stored]


@pytest.mark.servers
@pytest.mark.parametrize(
    ("column_type", "value", "form"),
    [
        ("TINYINT", "3e-1", "whole numbers from -128 to 127"),
        ("INT", '{"hex": "41"}', "whole numbers"),
        ("BIT(8)", '"a"', "whole numbers from 0 to 255"),
        ("DECIMAL(5,2)", "1e-400", "numbers that fit decimal(5,2)"),
        ("FLOAT", "16777217", "numbers with no more digits than float holds"),
        ("FLOAT(5,2)", "1.005", "numbers with no more digits"),
        ("DOUBLE", "9007199254740993", "numbers with no more digits"),
        ("DOUBLE", "1e999", "numbers with no more digits"),
        ("YEAR", "23", "a year of four digits"),
        ("DATE", '"01-05-23"', '"YYYY-MM-DD"'),
        ("DATETIME", '"01.05.2023 09:00:00"', '"YYYY-MM-DD HH:MM:SS"'),
        ("DATETIME(1)", '"2023-05-01 09:00:00.25"', '"YYYY-MM-DD HH:MM:SS.f"'),
        ("TIME", "930", '"HH:MM:SS"'),
        ("ENUM('a','b')", "2", "one of its members"),
        ("SET('a','b')", "3", "its members"),
        ("CHAR(3)", '"a "', "text that fits char(3) in utf8mb4, with no space at its end"),
        ("BINARY(3)", '{"hex": "41"}', "exactly 3 bytes"),
    ],
)
def test_a_value_that_would_be_stored_as_another_is_refused(load, column_type, value, form):
    with pytest.raises(Ac15Error) as refusal:
        load(f"id INT, v {column_type}", f'["id", "v"]\n[1, null]\n[2, {value}]'.encode())
    assert str(refusal.value).startswith("rows/t.jsonl, line 3: ")
    assert f" v takes {form}" in str(refusal.value)


def test_a_key_that_a_document_repeats_is_refused(load):
    with pytest.raises(Ac15Error, match="line 2: v takes JSON in a string, with each key once"):
        load("v JSON", b'["v"]\n["{\\"a\\": 1, \\"a\\": 2}"]')


def test_an_invisible_character_between_values_is_named(load):
    with pytest.raises(Ac15Error, match=r"line 2: .*U\+00A0 NO-BREAK SPACE"):
        load("a INT, b INT", '["a", "b"]\n[1,\u00a02]'.encode())


VALID_VALUES = {
    "INT": "1",
    "DECIMAL(5,2)": "1.50",
    "FLOAT(5,2)": "1.5",
    "DOUBLE": "1e3",
    "YEAR": "2020",
    "DATETIME(3)": '"2020-01-01 00:00:00.000"',
    "ENUM('a')": '"a"',
    "VARCHAR(4) CHARSET latin1": '"é"',
    "BINARY(1)": '{"hex": "00"}',
    "JSON": '"[1.5]"',
    "POINT": "null",
}
ODD_VALUES = [
    *("1e99999999999999999999", "0e-99999999999999999999", "1e999999999", "9" * 5000, "-0", "NaN"),
    *('""', '"\\u0000"', '"\\ud800"', '"😀"', '"²"', '"1\\n"', '{"hex": ""}', '{"hex": "ff"}'),
    *('{"hex": 1}', '{"hex": null}', "[" * 5000, "true", "null", "1e39", '"\\\\"', '"\'"'),
    *map(json.dumps, ['[1.5, "\\ud800"]', "1.0e99999999999999999999", "[1.5, NaN]", "1.5e999"]),
    *(json.dumps("[" * depth + "1.5" + "]" * depth) for depth in (90, 400, 5000)),
]


@pytest.mark.sweep
def test_any_damage_to_a_rows_file_loads_or_is_refused_with_its_line(load):
    rng, names = random.Random(20), [f"c{number}" for number in range(len(VALID_VALUES))]
    columns = ", ".join(map(" ".join, zip(names, VALID_VALUES, strict=True)))
    valid = list(VALID_VALUES.values())

    def file(values):
        return f"{json.dumps(names)}\n[{', '.join(values)}]\n".encode()

    def file_with(index, value):
        return file([*valid[:index], value, *valid[index + 1 :]])

    def damaged():
        text = bytearray(file(valid))
        for _ in range(rng.randint(1, 3)):
            start = rng.randrange(len(text))
            text[start : start + rng.randrange(3)] = rng.choices(b'\0\r\n\xff"\\[]{},.-e019 ', k=1)
        return bytes(text)

    assert len(load(columns, file(valid))) == 1
    edited = [file_with(index, odd) for index in (2, 9) for odd in ODD_VALUES]
    for _ in range(40):
        edited += [file_with(rng.randrange(len(valid)), rng.choice(ODD_VALUES)), damaged()]
    for rows in edited:
        try:
            load(columns, rows)
        except Ac15Error as error:
            assert str(error).startswith("rows/t.jsonl, line "), rows[:300]
    for _ in range(3000):  # the parser alone, which needs no server
        Path("rows/t.jsonl").write_bytes(damaged())
        try:
            list(Folder(Path(), None, None).rows("t"))
        except Ac15Error as error:
            assert str(error).startswith("rows/t.jsonl, line ")
