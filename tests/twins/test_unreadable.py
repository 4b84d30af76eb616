"""Values that text cannot carry are refused: both sides would lose them in the same way."""

import pytest

MAPPING = '[tables.t]\nfrom = "t"\nkey = "id"\ncolumns = { id = "id", v = "v" }'
GBK = "varchar(9) CHARSET gbk", "_gbk X'FE50'", "'?'"
JSON = "json", "JSON_OBJECT('a', 12345678901234567.89)", "'1'"


@pytest.mark.parametrize(("kind", "odd", "plain"), [GBK, JSON])
def test_an_unreadable_value_is_neither_copied_nor_overwritten(blank, kind, odd, plain):
    for side in (blank.legacy, blank.target):
        side(f"CREATE TABLE t (id int PRIMARY KEY, v {kind})")
    blank.use_mapping(MAPPING)
    blank.legacy(f"INSERT INTO t VALUES (1, {odd})")
    for command in ("map", "verify"):
        assert ("t", "v", "unreadable", 1) in blank.run(command, "--json").findings
    blank.legacy(f"UPDATE t SET v = {plain}")
    blank.target(f"INSERT INTO t VALUES (1, {odd})")
    assert blank.run("verify", "--json").findings == [("t", "v", "differing", 1)]
    blank.legacy("UPDATE t SET v = '2'")
    assert blank.run("map", "--overwrite", "--json").findings == [("t", None, "unsavable", 1)]
