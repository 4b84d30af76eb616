"""An identity whose legacy id has several parts."""

import pytest
from bills import CI
from small_tables import fails, migrates

pytestmark = pytest.mark.servers

WITH_IDS = """
CREATE TABLE ids (old varchar(99) COLLATE utf8mb4_bin PRIMARY KEY, new char(26) NOT NULL);
CREATE TABLE t (n int PRIMARY KEY, owner char(26), label text)"""
PARTS = """
[identities.party]
table = "ids"
legacy_id = "old"
canonical_id = "new"
mint = { namespace = "party", at = 2026-01-01T00:00:00Z }
[tables.t]
from = "t"
key = "n"
columns.n = "n"
columns.owner = { rule = "identity", parts = ["a", "b"], of = "party" }
columns.label = { rule = "concat", parts = ["a", "b"], separator = "/" }
"""


def test_each_part_of_an_id_is_compared_under_its_own_collation(any_blank):
    any_blank.legacy(f"""
    CREATE TABLE t (n int PRIMARY KEY, a varchar(9) {CI}, b varchar(9) COLLATE utf8mb4_bin);
    INSERT INTO t VALUES (1, 'ulm', 'x'), (2, 'ulm ', 'x'), (3, 'ULM', 'x'), (4, 'ulm', 'X')""")
    any_blank.target(WITH_IDS)
    any_blank.use_mapping(PARTS)
    assert fails(any_blank, "map", "--all") == [("owner", "equal_ids", 3)]
    any_blank.use_mapping(PARTS.replace("mint =", 'equal_ids = "one"\nmint ='))
    migrates(any_blank, "--all")
    parties = "SELECT GROUP_CONCAT(n ORDER BY n) FROM t GROUP BY owner ORDER BY 1"
    assert any_blank.target(parties) == [("1,2,3",), ("4",)]


def test_two_different_keys_of_parts_never_give_one_id(any_blank):
    any_blank.legacy(f"""
    CREATE TABLE t (n int PRIMARY KEY, a varchar(9) {CI}, b varchar(9) {CI});
    INSERT INTO t VALUES (1, '1', '23'), (2, '12', '3'), (3, '1,2', '3'), (4, '1', '2,3'),
      (5, '1:2', ''), (6, '', '1:2'), (7, '1', '23'), (8, NULL, '3')""")
    any_blank.target(WITH_IDS)
    any_blank.use_mapping(PARTS)
    migrates(any_blank, "--all")
    rows = "SELECT GROUP_CONCAT(n ORDER BY n), MIN(label) FROM t GROUP BY owner ORDER BY 1"
    assert any_blank.target(rows) == [
        *(("1,7", "1/23"), ("2", "12/3"), ("3", "1,2/3"), ("4", "1/2,3")),
        *(("5", "1:2/"), ("6", "/1:2"), ("8", None)),
    ]
    assert any_blank.target("SELECT owner FROM t WHERE n = 8") == [(None,)]
