"""`save`, the sandbox, the pytest fixture and the demo, with PostgreSQL as the target."""

import tomllib
from contextlib import ExitStack
from pathlib import Path

import pytest
from postgres_sites import HAS_ICU
from saving import files, loaded, saved_rows
from sites import HEADER
from sqlalchemy import NullPool, create_engine

from fixture import Scope
from fixture.testing import SampleServers

pytestmark = [pytest.mark.long, pytest.mark.engines]

LEGACY_SQL = """CREATE TABLE payee (id int PRIMARY KEY, name varchar(20), kind varchar(9),
    fee decimal(8,2),
    token char(36) DEFAULT '0190a1b2-c3d4-7e5f-8a6b-7c8d9e0f1a2b');
INSERT INTO payee (id, name, kind, fee)
    VALUES (1, 'Zebedee', 'firm', 1.5), (7, 'Xanthippe', 'person', 2)"""
TARGET_SQL = """CREATE TABLE payee (id serial PRIMARY KEY, name text, token uuid,
    kind varchar(9) CHECK (kind IN ('firm', 'person')), fee numeric(8,2) CHECK (fee > 0))"""
MAPPING = """[tables.payee]
from = "payee"
key = ["id"]
[tables.payee.columns]
id = "id"
name = "name"
kind = "kind"
token = "token"
fee = { rule = "money", from = "fee" }
[save.mask]
payee = { name = "scramble", kind = "scramble", token = "scramble" }
"""


@pytest.fixture
def payees(pg):
    pg.legacy(LEGACY_SQL)
    pg.use_mapping(HEADER + MAPPING)
    Path("target.sql").write_text(TARGET_SQL)
    return pg


@pytest.mark.parametrize("has_tables", [True, False])
def test_a_masked_sample_fits_the_target_and_records_its_settings(payees, has_tables):
    if has_tables:
        payees.passes("ddl")
    payees.passes("save", "sample", "--all")
    assert b"Zebedee" not in b"".join(files().values())
    assert {row[2] for row in saved_rows("payee")} <= {"firm", "person"}
    manifest = tomllib.loads(Path("sample/sample.toml").read_text())
    assert manifest["target_time_zone"] == "Asia/Shanghai"
    assert manifest.get("target_locale") == ("en-US" if HAS_ICU else None)

    real_port = payees.server.port
    with loaded(payees):
        payees.passes("ddl")
        payees.passes("map", "--all")
        target = payees.passes("verify", "--all", "--json").json["target"]
    assert target["version"] == manifest["target_version"]
    assert str(real_port) not in target["address"]


def connect(url):
    return create_engine(url, poolclass=NullPool, isolation_level="AUTOCOMMIT").connect()


def test_the_fixture_undoes_whatever_a_test_did(payees):
    payees.target.as_superuser("ALTER DATABASE yuansiwei_2026 SET TimeZone = '+05:30'")  # west
    payees.passes("save", "sample", "--all", "--unmasked")

    def upgrade(url):
        with connect(url) as target:
            target.exec_driver_sql(f"{TARGET_SQL}; CREATE SCHEMA audit; CREATE SEQUENCE audit.n")
            target.exec_driver_sql("CREATE MATERIALIZED VIEW audit.v AS SELECT count(*) FROM payee")

    wrecks = [
        "DELETE FROM payee",
        "DROP TABLE payee CASCADE; CREATE TABLE other ()",
        "DROP SCHEMA audit CASCADE",
        "REFRESH MATERIALIZED VIEW audit.v; ALTER DATABASE yuansiwei_2026 SET TimeZone = UTC",
        "BEGIN; LOCK TABLE payee",
        "SELECT",
    ]
    with ExitStack() as stack:
        servers = SampleServers(stack, Path("sample"))
        for wreck in wrecks:
            databases = servers.fresh_databases(Path("mapping.toml"), upgrade)
            assert databases.migration.verify(Scope(all=True)).passed
            target = connect(databases.target_url)
            stack.callback(target.invalidate)
            assert target.exec_driver_sql(
                "INSERT INTO payee (name) VALUES ('a') RETURNING id, nextval('audit.n'), "
                "to_regclass('other'), 'a' < 'B', to_char(now(), 'OF'), (TABLE audit.v)"
            ).all() == [(8, 1, None, HAS_ICU, "-05:30", 0)]
            target.exec_driver_sql(wreck)


def test_the_sandbox_gives_generated_data_and_an_empty_postgresql(blank):
    blank.setenv(XDG_STATE_HOME=blank.folder / "state")
    try:
        up = blank.passes("sandbox", "up", "--target-engine", "postgresql", "--json").json
        assert blank.passes("sandbox", "up", "--json").json == up
        assert "another target engine" in blank.run("sandbox", "up", "--target-engine=mysql").err
        blank.setenv(
            **up["env"],
            AC15_DB_PASS=Path(up["password_file"]).read_text(),
            AC15_LEGACY_PASS=Path(up["legacy_password_file"]).read_text(),
        )
        blank.passes("ddl")
        blank.passes("map")
        assert "PostgreSQL" in blank.passes("verify", "--json").json["target"]["version"]
    finally:
        assert blank.passes("sandbox", "down", "--json").json == {"stopped": True}
    assert not Path(up["password_file"]).parent.exists()


@pytest.mark.sweep
def test_the_demo(blank):
    steps = blank.passes("demo", "--target-engine", "postgresql", "--json").json["steps"]
    assert "PostgreSQL" in steps[2]["target"]["version"]
    assert "PostgreSQL" in str(steps[-1])
