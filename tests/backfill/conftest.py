import pytest
from backfill_engines import KINDS, Database, administrator, run
from sqlalchemy import make_url


@pytest.fixture(params=KINDS)
def db(request, tmp_path, monkeypatch, capsys):
    kind = request.param
    if kind == "sqlite":
        url = make_url(f"sqlite:///{tmp_path}/test.db")
    else:
        server = request.getfixturevalue("server" if kind == "mysql" else "postgres")
        with administrator(server.url()).connect() as connection:
            if kind == "mysql":
                run(connection, "DROP DATABASE IF EXISTS backfills")
                run(connection, "CREATE DATABASE backfills CHARSET utf8mb4")
            else:
                run(connection, "DROP SCHEMA IF EXISTS backfills CASCADE; CREATE SCHEMA backfills")
        search_path = {"options": "-csearch_path=backfills"}
        url = server.url("backfills") if kind == "mysql" else server.url().set(query=search_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("AC15_BACKFILL_URL", url.render_as_string(hide_password=False))
    database = Database(kind, url, capsys)
    database(
        "CREATE TABLE t (id INT PRIMARY KEY, n INT, note VARCHAR(60))",
        "INSERT INTO t VALUES (10, 1, 'a'), (20, 1, NULL), (30, 0, 'c')",
    )
    yield database
    for engine in database.engines:
        engine.dispose()
