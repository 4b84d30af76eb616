"""Which columns of a SELECT are plain columns of tables. A doubt makes one trusted."""

from types import SimpleNamespace

import pytest

from fixture.db.columns import Column
from fixture.db.schema import Table
from fixture.usersql.lineage import trace_lineage

TYPES = {"a": {"Id": "int", "x": "double", "y": "int"}, "b": {"Id": "int", "x": "decimal(9,2)"}}
TABLES = {
    name: Table(name, {column: Column(column, kind) for column, kind in types.items()})
    for name, types in TYPES.items()
}
NO_VIEWS = SimpleNamespace(database="old", normalized_name=str, rows=lambda _: [])


@pytest.mark.parametrize(
    ("select", "plain"),
    [
        ("SELECT ID, (x) FROM old.a", ["a.Id", "a.x"]),
        ("SELECT * FROM b", ["b.Id", "b.x"]),
        ("SELECT id, b.x FROM a JOIN b USING (id) -- note\n", ["a.Id", "b.x"]),
        ("SELECT id, y FROM b NATURAL LEFT JOIN a", ["b.Id", "a.y"]),
        ("SELECT id, y FROM b RIGHT JOIN a USING (id)", [None, "a.y"]),
        ("SELECT COALESCE(a.id, b.id), y FROM a JOIN b USING (x)", [None, "a.y"]),
        ("SELECT id, x /*!50000 * 2 */ FROM a", [None, None]),
        ("SELECT n, x FROM (SELECT id N, x + 0 AS x FROM a) q", ["a.Id", None]),
        ("SELECT id, y AS x FROM a", ["a.Id", "a.y"]),
        ("SELECT id, x FROM a UNION ALL SELECT id, x FROM b", ["a.Id b.Id", None]),
        ("(SELECT id, x FROM a) UNION ALL (SELECT id, -x FROM a)", ["a.Id a.Id", None]),
        ("SELECT y, x FROM a GROUP BY y", ["a.y", None]),
        ("SELECT y, SUM(x) FROM a GROUP BY 1", ["a.y", None]),
        ("SELECT y, SUM(x) FROM a", [None, None]),
        ("SELECT y, SUM(x) OVER () FROM a", ["a.y", None]),
        ("SELECT id, (SELECT MAX(x) FROM b) FROM a", ["a.Id", None]),
        ("WITH a (n, x) AS (SELECT id, x * 2 FROM b) SELECT n, x FROM a", ["b.Id", None]),
        ("WITH RECURSIVE r AS (SELECT id, x FROM a UNION SELECT id + 1, x FROM r) SELECT * FROM r",
         [None, None]),
        ("SELECT id, x FROM other.a", [None, None]),
        ("SELECT id, x FROM a PROCEDURE ANALYSE() ) (", [None, None]),
    ],
)  # fmt: skip
def test_a_column_is_plain_only_where_that_is_sure(select, plain):
    traced = trace_lineage(NO_VIEWS, select, ["first", "second"], TABLES.get)
    found = (traced.origins.get(column, ()) for column in ("first", "second"))
    assert [
        " ".join(f"{o.table}.{o.column}" for o in origins) or None for origins in found
    ] == plain
    assert traced.origins.keys() ^ traced.expressions.keys() == {"first", "second"}


def test_a_column_that_only_a_star_selects_does_not_count_as_read():
    select = "SELECT id FROM (SELECT * FROM a) q WHERE EXISTS (SELECT 1 FROM b WHERE b.id = q.y)"
    assert trace_lineage(NO_VIEWS, select, ["id"], TABLES.get).columns_read == {
        "a": {"Id", "y"},
        "b": {"Id"},
    }
