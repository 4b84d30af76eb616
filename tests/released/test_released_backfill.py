"""A backfill that a release applied can be undone, on each engine."""

import os

import pytest
from released_data import INPUTS, RELEASES, SECOND, execute, read
from sqlalchemy import NullPool, create_engine, inspect

from fixture import backfill

pytestmark = pytest.mark.servers

KINDS = ["mysql"] if os.environ.get("AC15_TEST_SERVER") else ["mysql", "postgres", "sqlite"]
INVOICES = "SELECT * FROM invoice ORDER BY id, region"
BEFORE = [
    (-1, "eu", 1000, "late", None),
    (7, "eu", 1999, "late", "Zoë's"),
    (7, "us", 5, "late", ""),
    (8, "us", 300, "paid", "thanks"),
]


@pytest.fixture(params=KINDS)
def empty(request, tmp_path):
    if request.param == "mysql":
        site = request.getfixturevalue("blank")
        url = site.server.url(site.target.name)
    elif request.param == "postgres":
        url = request.getfixturevalue("postgres").url()
        url = url.set(query={"options": "-csearch_path=released"})
    else:
        url = f"sqlite:///{tmp_path}/released.db"
    engine = create_engine(url, poolclass=NullPool)
    if request.param == "postgres":
        execute(engine, "DROP SCHEMA IF EXISTS released CASCADE;\nCREATE SCHEMA released")
    return request.param, engine


@pytest.fixture(params=RELEASES)
def engine(request, empty):
    return loaded(empty, "backfill", request.param)


def loaded(empty, name, release):
    kind, engine = empty
    execute(engine, read(f"{name}_{kind}.sql", release))
    return engine


def call(function, engine, **options):
    with engine.begin() as connection:
        return function(connection, backfill.load(INPUTS / "backfill.toml"), **options)


def test_a_released_backfill_counts_as_applied_and_is_undone_exactly(engine):
    again = call(backfill.apply, engine)
    assert (again.passed, again.already_applied, again.updated) == (True, True, 0)
    undone = call(backfill.undo, engine)
    assert (undone.passed, undone.restored, undone.kept) == (True, 3, 0)
    assert execute(engine, INVOICES) == BEFORE
    ours = [name for name in inspect(engine).get_table_names() if name.startswith("ac15_")]
    assert [name for name in ours if execute(engine, f"SELECT * FROM {name}")] == []


def test_an_edited_row_is_refused_and_can_be_kept(engine):
    execute(engine, "UPDATE invoice SET note = 'edited' WHERE id = 7 AND region = 'eu'")
    (finding,) = call(backfill.undo, engine).findings
    assert (finding.kind, finding.examples[0].key) == ("changed since", {"id": "7", "region": "eu"})
    undone = call(backfill.undo, engine, keep=["7,eu"])
    assert (undone.passed, undone.restored, undone.kept) == (True, 2, 1)
    assert execute(engine, INVOICES) == [
        BEFORE[0],
        (7, "eu", 2249, "charged", "edited"),
        *BEFORE[2:],
    ]


def test_the_row_that_an_undo_kept_is_undone_later(empty):
    engine = loaded(empty, "backfill_kept", SECOND)
    undone = call(backfill.undo, engine)
    assert (undone.passed, undone.restored, undone.kept) == (True, 1, 0)
    assert execute(engine, INVOICES) == BEFORE


@pytest.mark.skipif(
    os.environ.get("AC15_TEST_SERVER") in ("5.7", "mariadb"),
    reason="the record is named for MySQL 8's `int`, and here `int(11)` makes it another table's",
)
def test_a_partly_undone_backfill_is_applied_again_and_then_undone_fully(empty):
    engine = loaded(empty, "backfill_kept", SECOND)
    again = call(backfill.apply, engine)
    assert (again.passed, again.updated) == (True, 2)
    assert [row[2] for row in execute(engine, INVOICES)] == [1250, 2249, 255, 300]
    assert call(backfill.undo, engine).restored == 3
    assert execute(engine, INVOICES) == BEFORE
