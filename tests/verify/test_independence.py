"""A fault in the way that the mapper reads rows never reaches the verifier."""

import sys

import pytest
from small_tables import fails, one_table

import fixture.commands.map
import fixture.commands.verify  # noqa: F401
from fixture.db import bulk
from fixture.db.mysql.session import MySQLSession

pytestmark = pytest.mark.servers


def stripped(blocks):
    for block in blocks:
        yield [tuple(v.rstrip(" ") if isinstance(v, str) else v for v in row) for row in block]


def test_a_reader_that_strips_spaces_is_caught(any_blank, monkeypatch):
    one_table(any_blank, "id INT PRIMARY KEY, v VARCHAR(9)", rows="(1, 'a '), (2, 'b')")
    original = bulk.read_columns
    for name, module in list(sys.modules.items()):
        if name.startswith("fixture") and getattr(module, "read_columns", None) is original:
            monkeypatch.setattr(module, "read_columns", lambda *a, **k: stripped(original(*a, **k)))
    any_blank.passes("map", "--all")
    assert any_blank.target("SELECT v FROM t ORDER BY id") == [("a",), ("b",)]
    assert fails(any_blank, "verify", "--all") == [("v", "differing", 1)]


def test_a_stream_that_strips_spaces_is_caught(any_blank, monkeypatch):
    """The mapper streams a table that has a DOUBLE."""
    one_table(any_blank, "id INT PRIMARY KEY, v VARCHAR(9), d DOUBLE", rows="(1, 'a ', 0.1)")
    original = MySQLSession.stream
    monkeypatch.setattr(MySQLSession, "stream", lambda *a: stripped(original(*a)))
    any_blank.passes("map", "--all")
    assert any_blank.target("SELECT v FROM t") == [("a",)]
    assert fails(any_blank, "verify", "--all") == [("v", "differing", 1)]
