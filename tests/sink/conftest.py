import pytest
from sink_engines import ENGINES, Db, run
from sqlalchemy import URL, NullPool, create_engine


def pytest_pycollect_makeitem(obj):
    return [] if getattr(obj, "engines", None) == [] else None


def pytest_generate_tests(metafunc):
    if "db" in metafunc.fixturenames:
        metafunc.parametrize("db", getattr(metafunc.function, "engines", ENGINES), indirect=True)


@pytest.fixture
def db(request, tmp_path):
    if request.param == "sqlite":
        url = URL.create("sqlite", database=str(tmp_path / "sink.db"))
        db = Db("sqlite", url)
    elif request.param == "mysql":
        server = request.getfixturevalue("server")
        plain = {"ssl_disabled": True}
        with create_engine(server.url(), poolclass=NullPool, connect_args=plain).connect() as root:
            run(root, "DROP DATABASE IF EXISTS sink")
            run(root, "CREATE DATABASE sink CHARSET utf8mb4")
        db = Db("mysql", server.url("sink"))
    else:
        url = request.getfixturevalue("postgres").url()
        db = Db("postgres", url.update_query_dict({"options": "-csearch_path=sink"}))
        db(
            "DROP SCHEMA IF EXISTS sink CASCADE",
            "CREATE SCHEMA sink",
            "CREATE COLLATION folded "
            "(provider = icu, locale = 'und-u-ks-level2', deterministic = false)",
        )
    yield db
    db.close()
