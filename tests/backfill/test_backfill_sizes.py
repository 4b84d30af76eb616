"""The rows stay in the database."""

import tracemalloc

import pytest
from backfill_engines import on

from fixture import backfill

pytestmark = pytest.mark.servers


@on("mysql", "sqlite")  # psycopg buffers in C, where tracemalloc cannot look
def test_memory_does_not_grow_with_the_rows(db):
    db("CREATE TABLE big (id INT PRIMARY KEY, n INT, note TEXT)")
    db(f"INSERT INTO big VALUES (0, 1, '{'x' * 4000}')")
    db(*(f"INSERT INTO big SELECT id + {2**at}, n, note FROM big" for at in range(10)))
    file = db.file(table="big", expect=1024, outcome="SELECT id, note FROM big")
    db.call(backfill.plan, file)
    tracemalloc.start()
    try:
        assert db.call(backfill.apply, file, rehearse=True).outcome.changed == 1024
        assert db.call(backfill.apply, file).updated == 1024
        assert db.call(backfill.undo, file, export="rows.csv").restored == 1024
        assert tracemalloc.get_traced_memory()[1] < 3_000_000  # the rows hold 4 MB
    finally:
        tracemalloc.stop()
