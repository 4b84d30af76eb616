"""`ddl` and `init`, with PostgreSQL as the target."""

import os
import subprocess
import tomllib
from pathlib import Path

import psutil
import pytest
from postgres_sites import ACCOUNT, PASSWORD, PostgresDatabase, reset_database
from sites import LEGACY, TARGET
from small_tables import cannot_run, edit_mapping, migrates

pytestmark = pytest.mark.engines

SCHEMA = """
CREATE TYPE side AS ENUM ('debit', 'credit');
CREATE DOMAIN amount AS numeric(12,2) CHECK (VALUE >= 0);
CREATE FUNCTION twice(n int) RETURNS int IMMUTABLE LANGUAGE sql
    BEGIN ATOMIC SELECT CASE WHEN n > 0 THEN 2 * n END; END;
CREATE FUNCTION stamp() RETURNS trigger LANGUAGE plpgsql
    AS $body$ BEGIN NEW.note := 'it''s; $$'; RETURN NEW; END $body$;
CREATE TABLE "Account" (id serial PRIMARY KEY, no text UNIQUE, note text, /* a /* b; */ */ n int);
CREATE TABLE entry (id bigint GENERATED ALWAYS AS IDENTITY, day date, side side, sum amount,
    account int REFERENCES "Account" CHECK (twice(account) > 0), PRIMARY KEY (id, day))
    PARTITION BY RANGE (day);
CREATE TABLE entry_rest PARTITION OF entry DEFAULT;
CREATE INDEX ON entry (account);
CREATE TRIGGER stamp BEFORE INSERT ON "Account" FOR EACH ROW EXECUTE FUNCTION stamp();
CREATE VIEW balance AS SELECT account, SUM(sum) FROM entry GROUP BY 1;
COMMENT ON COLUMN entry.sum IS E'it\\'s; gross';
"""
ANY_MAPPING = '[tables.t]\nfrom = "t"\nkey = "id"\ncolumns.id = "id"'


def ddl(site, script, *flags):
    site.use_mapping(ANY_MAPPING)
    Path("script.sql").write_text(script, encoding="utf-8")
    return site.run("ddl", "script.sql", *flags)


def dump(site, *flags):
    programs = Path(psutil.Process(site.target.connection.info.backend_pid).exe()).parent
    server = f"--host=127.0.0.1 --port={site.server.port} --username={ACCOUNT}".split()
    text = subprocess.check_output(
        [programs / "pg_dump", *server, *flags, TARGET], env=os.environ | {"PGPASSWORD": PASSWORD}
    )
    return text.decode()


def without_keys(dumped):
    return [line for line in dumped.splitlines() if "restrict " not in line]


@pytest.mark.parametrize("flags", [["--schema-only"], ["--clean", "--if-exists"]])
def test_a_dump_gives_the_same_schema_and_no_rows(pg, flags):
    assert ddl(pg, SCHEMA).code == 0
    pg.target("""INSERT INTO "Account" (no) VALUES ('a; DROP')""")
    original, script = dump(pg, "--schema-only"), dump(pg, *flags)
    reset_database(pg.server)
    pg.target = PostgresDatabase(pg.server)

    first = ddl(pg, script, "--json").json
    assert first.get("created") == ["Account", "entry"], first
    assert without_keys(dump(pg, "--schema-only")) == without_keys(original)
    assert pg.target.contents() == {}

    pg.target("""INSERT INTO "Account" (no) VALUES ('kept')""")
    again = ddl(pg, script, "--json").json
    assert (again["created"], again["existing"][:2]) == ([], ["Account", "entry"])
    assert without_keys(dump(pg, "--schema-only")) == without_keys(original)
    assert list(pg.target.contents()) == ["Account"]


def test_nothing_that_exists_is_changed(pg):
    pg.target("""CREATE TABLE old (id int); INSERT INTO old VALUES (1); CREATE TYPE e AS ENUM ('a');
        CREATE FUNCTION f() RETURNS int RETURN 1""")
    script = """CREATE TABLE new (id int); CREATE TABLE gone (id int); DROP TABLE gone;
        DROP TABLE new, OLD; ALTER TABLE ONLY public."old" ADD v int; TRUNCATE old;
        CREATE UNIQUE INDEX i ON old (id); CREATE TABLE heir () INHERITS (old); DROP TYPE e;
        CREATE OR REPLACE FUNCTION f() RETURNS int RETURN 2; DROP SCHEMA public CASCADE;
        CREATE ROLE r PASSWORD 'hunter2'"""
    outcome = ddl(pg, script, "--json")
    assert (outcome.json["created"], len(outcome.json["skipped"])) == (["new"], 9)
    assert "hunter2" not in outcome.out
    assert pg.target("SELECT *, f(), 'a'::e FROM old") == [("1", "1", "a")]


@pytest.mark.parametrize(
    ("second_line", "words"),
    [
        ("CREATE TABLE b (id nonsense)", 'line 2: type "nonsense" does not exist'),
        ("DO $$ BEGIN DROP TABLE x; END $$", "line 2: `ddl` cannot tell what DO would change"),
        ("\\i other.sql", "line 2: `ddl` cannot tell what \\i would change"),
        ("CREATE TABLE `b` (id int)", "line 2: this is MySQL's SQL"),
        ("SELECT 'open", "line 2: a quote or comment is never closed"),
    ],
)
def test_a_bad_line_is_named_and_leaves_no_table(pg, second_line, words):
    outcome = ddl(pg, f"CREATE TABLE a (id int);\n{second_line}")
    assert outcome.code == 2 and words in outcome.err
    assert pg.target("SELECT to_regclass('a')") == [(None,)]


def test_a_script_for_another_schema_is_refused(pg):
    outcome = ddl(pg, "CREATE TABLE public_ac15_scratch.a (id int)")
    assert "leaves no table in the schema public" in outcome.err


def test_it_creates_the_database_and_the_schema_if_the_account_may(pg):
    assert ddl(pg, "CREATE TABLE t (id int)").code == 0
    edit_mapping(pg, f'target = "{TARGET}"', 'target = "made_by_ddl"\ntarget_schema = "books"')
    assert "permission denied to create database" in cannot_run(pg, "ddl", "script.sql")
    pg.setenv(**pg.server.env())
    assert pg.passes("ddl", "script.sql", "--json").json["created"] == ["t"]


def test_init_drafts_rules_for_postgresql_s_types(pg):
    pg.legacy("""CREATE TABLE pay (id int PRIMARY KEY, price double, doc json, ref binary(16),
        paid bit(1), at datetime);
        INSERT INTO pay VALUES (1, 1.5, '{"a": 1}', 'abcdefghijklmnop', 1, '2024-01-01')""")
    Path("new.sql").write_text("""CREATE TABLE pay (id bigserial PRIMARY KEY, price numeric(9,2),
        doc jsonb, ref uuid, paid boolean, at timestamptz)""")
    pg.passes("init", "--legacy", LEGACY, "--target", TARGET, "--create-from", "new.sql")
    mapping = tomllib.loads(Path("mapping.toml").read_text())
    assert mapping["databases"]["target_engine"] == "postgresql"
    rules = mapping["tables"]["pay"]["columns"]
    assert [rules[column]["rule"] for column in list(rules)[1:]] == [
        *("money", "json", "uuid", "boolean", "datetime")
    ]
    text = Path("mapping.toml").read_text()
    pg.use_mapping(text[: text.index("questions")] + text[text.index("\n[tables.pay.c") :])
    migrates(pg, "--all")


FEE = "CREATE OR REPLACE FUNCTION fee({}) RETURNS int RETURN {}"


@pytest.mark.parametrize(
    ("statement", "status"),
    [
        (f"DROP TABLE IF EXISTS {TARGET}.public.live", 0),
        (f"ALTER TABLE {TARGET}.public.live DROP v", 0),
        ("ALTER TABLE ONLY (live) DROP v", 2),
        ('DROP TABLE U&"live"', 2),
        ('DROP TYPE U&"mood" CASCADE', 2),
        ('ALTER TABLE U&"live" ADD FOREIGN KEY (v) REFERENCES live', 2),
        ("CREATE TABLE n AS WITH m AS (DELETE FROM live RETURNING *) TABLE m", 2),
        ("CREATE TABLE n () INHERITS (fresh, live)", 2),
        ("CREATE TABLE n WITH (fillfactor = 90) AS TABLE live", 2),
        (f"{FEE.format('int', 5)}; {FEE.format('numeric', 5)}", 2),
        ("SET search_path = other; CREATE TABLE n ()", 2),
        ("CREATE TABLE n (id int REFERENCES live, LIKE fresh)", 0),
    ],
)
def test_however_it_is_named_an_older_object_stays_as_it_is(pg, statement, status):
    pg.target("""CREATE TABLE live (id int PRIMARY KEY, v int); INSERT INTO live VALUES (1, 1);
        CREATE TYPE mood AS ENUM ('calm')""")
    pg.target(FEE.format("numeric", 2))
    before = dump(pg, "--table=live")
    assert ddl(pg, f"CREATE TABLE fresh (); {statement}").code == status
    assert without_keys(dump(pg, "--table=live")) == without_keys(before)
    assert pg.target("SELECT 'calm'::mood, fee(1.0)") == [("calm", "2")]


def test_words_of_mysql_or_of_an_owner_may_be_names(pg):
    script = """CREATE TABLE a (engine text CHECK (engine = 'x'), auto_increment int, owner int);
        ALTER TABLE a RENAME COLUMN owner TO holder; ALTER TABLE a OWNER TO nobody"""
    assert ddl(pg, script, "--json").json["skipped"] == ["line 2: ALTER TABLE a OWNER"]
    assert pg.target.column_names("a") == ["engine", "auto_increment", "holder"]
    assert "this is MySQL's SQL" in ddl(pg, "CREATE TABLE b (id int AUTO_INCREMENT)").err


@pytest.mark.parametrize(
    ("setting", "utc"), [("", "16:00"), ("SET TIME ZONE 'Asia/Tokyo';", "15:00")]
)
def test_a_time_in_the_script_is_in_the_zone_that_psql_would_use(pg, setting, utc):
    assert ddl(pg, f"{setting} CREATE TABLE t (at timestamptz DEFAULT '02/01/2024')").code == 0
    stored = pg.target("INSERT INTO t DEFAULT VALUES RETURNING at::text")
    assert stored == [(f"2024-01-01 {utc}:00+00",)]
