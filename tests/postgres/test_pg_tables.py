"""What a PostgreSQL table, its policies, triggers and sequences can do to a write or a read."""

import random

import pytest
from postgres_sites import ACCOUNT, ANY_CASE, HAS_ICU
from sites import TARGET
from small_tables import cannot_run, edit_mapping, fails, migrates, one_table, small_chunks, warned

from fixture.db.digests import TableDigests
from fixture.db.postgres.session import PostgresSession

pytestmark = pytest.mark.engines

COLUMNS, ROWS, ALL = "id int PRIMARY KEY, v int", "(1, 10), (2, 20), (3, 30)", "--all"


@pytest.fixture
def plain(pg):
    one_table(pg, COLUMNS, rows=ROWS)
    return pg


def trigger(site, event, body, kind="TRIGGER", when="BEFORE", more=""):
    site.target(f"""CREATE FUNCTION meddle() RETURNS trigger LANGUAGE plpgsql
        AS $$BEGIN {body}; END$$;
        CREATE {kind} meddle {when} {event} ON t {more} FOR EACH ROW EXECUTE FUNCTION meddle()""")


@pytest.mark.parametrize(
    ("sql", "words"),
    [
        ("ALTER TABLE t SET UNLOGGED", "t is UNLOGGED"),
        ("CREATE TABLE heir () INHERITS (t)", "t uses inheritance"),
        ("CREATE RULE r AS ON DELETE TO t DO INSTEAD UPDATE t SET v = 0", "t has a rule"),
        ("ALTER TABLE t RENAME TO u; CREATE VIEW t AS TABLE u", "t is a view"),
        ("ALTER TABLE t ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY", "BYPASSRLS"),
        (
            "ALTER TABLE t DROP CONSTRAINT t_pkey, ADD PRIMARY KEY (id) DEFERRABLE",
            "no unique index",
        ),
        (
            "ALTER TABLE t DROP CONSTRAINT t_pkey; CREATE UNIQUE INDEX ON t (id) WHERE v > 0",
            "no unique index",
        ),
        (
            "ALTER TABLE t REPLICA IDENTITY NOTHING; RESET ROLE; "
            "CREATE PUBLICATION p FOR ALL TABLES",
            "without a replica identity",
        ),
    ],
)
def test_a_table_that_could_lose_or_hide_a_row_is_refused_by_name(plain, sql, words):
    plain.target(sql)
    for command in ("map", "verify"):
        assert words in cannot_run(plain, command, ALL)


def test_our_own_tables_work_under_a_publication(plain):
    plain.target.as_superuser("CREATE PUBLICATION p FOR ALL TABLES")
    migrates(plain, ALL)
    plain.passes("clean", ALL)


def test_a_partitioned_table_is_one_table(pg):
    one_table(pg, COLUMNS, rows=ROWS)
    pg.target(f"""DROP TABLE t; CREATE TABLE t ({COLUMNS}) PARTITION BY RANGE (id);
        CREATE TABLE low PARTITION OF t FOR VALUES FROM (1) TO (3)""")
    assert pg.refuses(1, "map", ALL, "--json").findings == [("t", "id", "check", 1)]
    pg.target("CREATE TABLE high PARTITION OF t DEFAULT")
    migrates(pg, ALL)
    pg.passes("idem", ALL)

    # The catalog lists this key for the partition only.
    pg.target(
        "CREATE TABLE note (id int REFERENCES high ON DELETE CASCADE); INSERT INTO note VALUES (3)"
    )
    assert fails(pg, "clean", ALL) == [(None, "in_use", 1)]
    pg.target("DELETE FROM note")
    pg.passes("clean", ALL)
    assert pg.target.contents() == {}


@pytest.mark.parametrize(
    ("sql", "grant"),
    [
        ("REVOKE SELECT ON audit.note FROM PUBLIC", 'SELECT ON "audit"."note"'),
        ("ALTER TABLE audit.note ENABLE ROW LEVEL SECURITY", "BYPASSRLS"),
    ],
)
def test_a_child_that_the_account_cannot_see_keeps_its_parent(plain, sql, grant):
    migrates(plain, ALL)
    plain.target.as_superuser(f"""CREATE SCHEMA audit; GRANT USAGE ON SCHEMA audit TO PUBLIC;
        CREATE TABLE audit.note (id int REFERENCES t ON DELETE CASCADE);
        INSERT INTO audit.note VALUES (2); GRANT SELECT ON audit.note TO PUBLIC; {sql}""")
    assert f"Grant the account {grant}" in plain.refuses(2, "clean", ALL).err
    assert plain.target.as_superuser("TABLE audit.note") == [("2",)]


def test_a_trigger_that_drops_an_insert_is_a_refusal(plain):
    trigger(plain, "INSERT", "RETURN CASE WHEN NEW.id <> 2 THEN NEW END")
    assert fails(plain, "map", ALL) == [(None, "rejected", 0)]
    assert plain.target("TABLE t") == []


@pytest.mark.parametrize(
    ("event", "command", "kind"), [("UPDATE", "map", "rejected"), ("DELETE", "clean", "in_use")]
)
def test_a_trigger_that_cancels_a_write_is_a_refusal(plain, event, command, kind):
    migrates(plain, ALL)
    plain.legacy("UPDATE t SET v = 0 WHERE id = 2")
    trigger(plain, event, "RETURN NULL")
    assert [f[2] for f in plain.refuses(1, command, ALL, "--json").findings] == [kind]


def test_what_a_deferred_trigger_writes_is_journalled_as_ours(pg):
    one_table(pg, COLUMNS, f"{COLUMNS}, seen int", ROWS, more='generated = "seen"', seen=None)
    body = "UPDATE t SET seen = 1 WHERE id = NEW.id; RETURN NULL"
    trigger(pg, "INSERT", body, "CONSTRAINT TRIGGER", "AFTER", "INITIALLY DEFERRED")
    assert warned(pg, "map", ALL) == [("t", "trigger")]
    assert pg.target("SELECT DISTINCT seen FROM t") == [("1",)]
    pg.passes("clean", ALL)


@pytest.mark.parametrize(
    "sql",
    [
        "CREATE UNIQUE INDEX ON t ((v / 100)) WHERE v > 0",
        "ALTER TABLE t ADD EXCLUDE ((v / 100) WITH =)",
    ],
)
def test_a_clash_that_plan_cannot_foresee_is_announced_and_not_swallowed(plain, sql):
    plain.target(sql)
    assert warned(plain, "plan", ALL) == [("t", "unforeseen")]
    assert fails(plain, "map", ALL) == [(None, "rejected", 0)]
    assert plain.target("TABLE t") == []


@pytest.mark.parametrize(
    "target",
    ["v int CHECK (v < 30)", "v small", "v int, w int GENERATED ALWAYS AS (100 / (30 - v)) STORED"],
)
def test_a_check_of_a_table_a_domain_or_a_computed_column_is_foreseen(pg, target):
    pg.target("CREATE DOMAIN small AS int CHECK (VALUE < 30)")
    one_table(pg, COLUMNS, f"id int PRIMARY KEY, {target}", ROWS, w=None)
    (finding,) = pg.refuses(1, "map", ALL, "--json").json["findings"]
    assert (finding["kind"], finding["examples"][0]["key"]) == ("check", {"id": "3"})


def test_a_cycle_needs_a_key_that_can_wait(pg, monkeypatch):
    small_chunks(monkeypatch)
    rows = "(1, 5), (2, 1), (3, 2), (4, 3), (5, 4)"
    one_table(pg, COLUMNS, "id int PRIMARY KEY, v int REFERENCES t ON DELETE CASCADE", rows)
    assert "make it DEFERRABLE" in cannot_run(pg, "map", ALL)
    pg.target("ALTER TABLE t ALTER CONSTRAINT t_v_fkey DEFERRABLE")
    migrates(pg, ALL)

    monkeypatch.setattr("fixture.load.cleaner.PAGE_ROWS", 2)
    pg.target("INSERT INTO t VALUES (9, 1)")
    assert pg.refuses(1, "clean", ALL, "--json").findings == [("t", None, "in_use", 1)]
    pg.target("DELETE FROM t WHERE id = 9")
    pg.passes("clean", ALL)
    assert pg.target.contents() == {}


def test_a_cascade_in_a_cycle_takes_no_row_that_legacy_still_has(pg):
    columns = "id int PRIMARY KEY, v int REFERENCES t ON DELETE CASCADE DEFERRABLE"
    one_table(pg, COLUMNS, columns, "(1, NULL), (2, 1), (3, 2), (4, 1)")
    migrates(pg, ALL)
    pg.legacy("DELETE FROM t WHERE id IN (1, 2); UPDATE t SET v = NULL")
    pg.passes("map", ALL, "--prune")
    assert pg.target("SELECT * FROM t ORDER BY id") == [("3", None), ("4", None)]


@pytest.mark.parametrize(
    "id_column",
    ["serial", "int GENERATED ALWAYS AS IDENTITY", "int DEFAULT nextval('unowned')"],
)
def test_the_sequence_passes_our_ids_and_no_trial_uses_it(pg, id_column):
    pg.target("CREATE SEQUENCE unowned")
    one_table(pg, COLUMNS, f"id {id_column} PRIMARY KEY, v int", "(5, 1), (70, 2)")
    migrates(pg, ALL)
    pg.passes("idem", ALL)
    pg.passes("mutate", ALL)
    assert pg.target("INSERT INTO t (v) VALUES (0) RETURNING id") == [("71",)]

    pg.target(
        "DELETE FROM t WHERE id = 71; SELECT setval(oid, 69) FROM pg_class WHERE relkind = 'S'"
    )
    (check,) = pg.run("verify", ALL, "--json").json["checks"]
    assert (check["status"], check["detail"]) == ("failed", "the next id, 70, is not above 70")


def test_a_sequence_is_never_lowered_and_its_cache_is_named(pg):
    identity = "GENERATED BY DEFAULT AS IDENTITY (START 500 CACHE 20)"
    one_table(pg, COLUMNS, f"id int {identity} PRIMARY KEY, v int", ROWS)
    pg.passes("map", ALL)
    assert warned(pg, "verify", ALL) == [("t", "cached_ids")]
    assert pg.target("INSERT INTO t (v) VALUES (0) RETURNING id") == [("500",)]


def test_a_sequence_that_the_account_may_not_raise_is_named(pg):
    pg.target.as_superuser(f"CREATE SEQUENCE theirs; GRANT USAGE ON theirs TO {ACCOUNT}")
    one_table(pg, COLUMNS, "id int PRIMARY KEY DEFAULT nextval('theirs'), v int", ROWS)
    assert "SELECT and UPDATE on the sequence public.theirs" in cannot_run(pg, "map", ALL)


def test_an_overwritten_row_keeps_an_id_that_no_update_may_set(pg):
    target = "n int GENERATED ALWAYS AS IDENTITY, id int PRIMARY KEY, v int"
    one_table(pg, COLUMNS, target, ROWS, more='generated = "n"', n=None)
    pg.target("INSERT INTO t (id, v) VALUES (2, 99)")
    pg.passes("map", ALL, "--overwrite")
    pg.passes("clean", ALL)
    assert pg.target("TABLE t") == [("1", "2", "99")]


def test_names_keep_their_case_and_none_is_cut(pg):
    long_name = "x" * 63
    pg.legacy("CREATE TABLE a (id int PRIMARY KEY, user text); INSERT INTO a VALUES (1, 'ann')")
    for table in ("Acct", "acct", long_name):
        pg.target(f'CREATE TABLE "{table}" (id int PRIMARY KEY, "user" text)')
    pg.use_mapping('[tables.Acct]\nfrom = "a"\nkey = "id"\ncolumns = { id = "id", user = "user" }')
    migrates(pg, ALL)
    assert pg.target.contents()["Acct"] == [("1", "ann")] and "acct" not in pg.target.contents()
    edit_mapping(pg, "tables.Acct", f"tables.{long_name}2")
    assert "has no table" in cannot_run(pg, "map", ALL)


def test_the_tables_are_those_of_the_named_schema(plain):
    plain.target.as_superuser(f"""CREATE SCHEMA {ACCOUNT} AUTHORIZATION {ACCOUNT};
        CREATE SCHEMA "New Books" AUTHORIZATION {ACCOUNT};
        CREATE SCHEMA "New Books_ac15_scratch" AUTHORIZATION {ACCOUNT}""")
    plain.target(f'CREATE TABLE {ACCOUNT}.t ({COLUMNS}); CREATE TABLE "New Books".t ({COLUMNS})')
    edit_mapping(plain, "[databases]", '[databases]\ntarget_schema = "New Books"')
    migrates(plain, ALL)
    plain.passes("mutate", ALL)
    assert plain.target(
        "SELECT schemaname, tablename FROM pg_tables WHERE tablename LIKE 'ac15%' ORDER BY 2"
    ) == [("New Books", "ac15_journal"), ("New Books", "ac15_scopes")]
    counts = [f"(SELECT COUNT(*) FROM {schema}.t)" for schema in ('"New Books"', ACCOUNT, "public")]
    assert plain.target(f"SELECT {', '.join(counts)}") == [("3", "0", "0")]


def test_mutate_names_the_schema_that_it_needs(plain):
    plain.target("DROP SCHEMA public_ac15_scratch")
    assert 'CREATE SCHEMA "public_ac15_scratch" AUTHORIZATION' in cannot_run(plain, "mutate", ALL)


def test_many_keys_of_several_columns_and_the_longest_key(pg):
    columns = "id int, k varchar(2700) CHARSET ascii, PRIMARY KEY (id, k)"
    longest = random.Random(47).randbytes(1295).hex()
    rows = ", ".join([*(f"({n}, 'k')" for n in range(9000)), f"(0, '{longest}')"])
    one_table(pg, columns, "id int, k text, PRIMARY KEY (id, k)", rows, key=("id", "k"))
    migrates(pg, ALL)
    pg.passes("clean", ALL)
    pg.legacy("UPDATE t SET k = CONCAT(k, REPEAT('x', 30))")
    assert "over the limit of 2600 bytes" in cannot_run(pg, "map", ALL)


def test_a_user_s_sql_for_the_target_is_postgresql_s(pg):
    more = """target_where = "v::text !~ '^9'"
sample = { legacy = "v = :v", target = "v::text = :v AND '\\\\' <> ''" }"""
    one_table(pg, COLUMNS, rows=ROWS, more=more)
    edit_mapping(pg, "[databases]", '[params]\nv = [20]\n[databases]\ntarget_engine = "postgresql"')
    pg.target("INSERT INTO t VALUES (7, 99)")
    assert migrates(pg)["tables"][0]["rows"] == 1
    assert migrates(pg, ALL)["tables"][0]["not_ours"] == 1


@pytest.mark.parametrize(
    ("before", "column", "after"),
    [
        ("", "numeric(20,0) DEFAULT nextval('s')", ""),
        ("", "int DEFAULT nextval('s')::int", ""),
        ("", "int DEFAULT nextval('s'::text)", ""),
        ("CREATE DOMAIN counted AS int DEFAULT nextval('s');", "counted", ""),
        ("", "int NOT NULL", "ALTER SEQUENCE s OWNED BY t.n"),  # for a trigger to draw on
    ],
)
def test_every_sequence_of_a_column_is_raised_and_checked(pg, before, column, after):
    pg.target(f"CREATE SEQUENCE s; {before}")
    one_table(pg, "id int PRIMARY KEY, n int", f"id serial PRIMARY KEY, n {column}", "(1, 70)")
    pg.target(after or "SELECT")
    migrates(pg, ALL)
    pg.passes("idem", ALL)
    assert pg.target("SELECT nextval('s')") == [("71",)]
    pg.target("ALTER SEQUENCE s RESTART")
    assert fails(pg, "verify", ALL) == [(None, "check", 0)]


def test_a_counter_that_cannot_be_raised_is_named_and_no_trial_uses_it(pg):
    pg.target("CREATE SEQUENCE s")
    target = "id int PRIMARY KEY, no text DEFAULT 'INV-' || nextval('s')"
    one_table(pg, "id int PRIMARY KEY, no text", target, "(1, 'INV-1')")
    pg.passes("map", ALL)
    pg.passes("idem", ALL)
    warnings = pg.passes("verify", ALL, "--json").json["warnings"]
    assert [warning["kind"] for warning in warnings] == ["unknown_counter"]


def test_a_null_is_not_numbered(pg):
    pg.target("CREATE SEQUENCE s")
    one_table(
        pg,
        "id int PRIMARY KEY, n int",
        "id int PRIMARY KEY, n int DEFAULT nextval('s')",
        "(1, NULL)",
    )
    migrates(pg, ALL)
    assert pg.target("TABLE t") == [("1", None)]


@pytest.mark.parametrize(
    ("parent", "child", "value"),
    [
        ("char(5)", "varchar(5)", "x "),
        pytest.param(
            "text COLLATE any_case",
            "text",
            "X",
            marks=pytest.mark.skipif(not HAS_ICU, reason="ICU"),
        ),
    ],
)
def test_a_child_is_found_as_its_foreign_key_compares_it(pg, parent, child, value):
    pg.target(ANY_CASE if HAS_ICU else "SELECT")
    if "any_case" in parent and int(pg.target.value("SHOW server_version_num")) >= 180_000:
        child = parent  # it takes no other collation
    one_table(
        pg, "id int PRIMARY KEY, v text", f"id int PRIMARY KEY, v {parent} UNIQUE", "(1, 'x')"
    )
    pg.target(f"CREATE TABLE k (v {child} REFERENCES t (v) ON DELETE CASCADE ON UPDATE CASCADE)")
    migrates(pg, ALL)
    pg.target(f"INSERT INTO k VALUES ('{value}')")
    assert fails(pg, "clean", ALL) == [(None, "in_use", 1)]
    for change in ("UPDATE t SET v = 'y'", "UPDATE t SET id = 2, v = 'y'"):
        pg.legacy(change)
        assert (None, "in_use", 1) in fails(pg, "map", ALL, "--prune", "--max-prune", 1)
    assert pg.target("TABLE k") == [(value,)]


def test_a_restore_that_a_trigger_changes_is_refused_and_keeps_the_saved_values(pg):
    one_table(pg, "id int PRIMARY KEY, v text", rows="(1, 'OURS')")
    pg.target("""INSERT INTO t VALUES (1, 'theirs');
        CREATE FUNCTION shout() RETURNS trigger LANGUAGE plpgsql
            AS 'BEGIN NEW.v = upper(NEW.v); RETURN NEW; END';
        CREATE TRIGGER shout BEFORE UPDATE ON t FOR EACH ROW EXECUTE FUNCTION shout()""")
    pg.passes("map", ALL, "--overwrite")
    assert fails(pg, "clean", ALL) == [(None, "rejected", 1)]
    pg.target("ALTER TABLE t DISABLE TRIGGER shout")
    pg.passes("clean", ALL)
    assert pg.target("TABLE t") == [("1", "theirs")]


def test_a_child_of_another_number_type_keeps_its_parent(pg):
    one_table(pg, "id int PRIMARY KEY, v float", "id int PRIMARY KEY, v real UNIQUE", "(1, 0.1)")
    migrates(pg, ALL)
    pg.target("CREATE TABLE k (v numeric REFERENCES t (v) ON DELETE CASCADE)")
    pg.target("INSERT INTO k VALUES (0.1)")
    assert fails(pg, "clean", ALL) == [(None, "in_use", 1)]


def test_a_value_is_not_handed_to_another_row_with_someone_else_s_child(pg):
    columns = "id int PRIMARY KEY, no varchar(9) UNIQUE, owner text"
    one_table(pg, columns, rows="(1, 'A', 'Ann'), (2, 'B', 'Bob')")
    migrates(pg, ALL)
    pg.target("CREATE TABLE payout (no text REFERENCES t (no)); INSERT INTO payout VALUES ('A')")
    pg.legacy("UPDATE t SET no = 'C' WHERE id = 1; UPDATE t SET no = 'A' WHERE id = 2")
    assert fails(pg, "map", ALL) == [(None, "in_use", 1)]
    assert pg.target("SELECT id FROM t JOIN payout USING (no)") == [("1",)]


@pytest.mark.parametrize(
    "column",
    [
        "bigint NOT NULL UNIQUE DEFAULT next_no() CHECK (doc > 1000)",
        "text NOT NULL UNIQUE DEFAULT 'INV-' || next_no() CHECK (doc LIKE 'INV-%')",
        "document",
        "uuid NOT NULL UNIQUE DEFAULT md5(next_no()::text)::uuid",
    ],
)
def test_no_copy_of_a_table_runs_a_default_that_writes(pg, column):
    pg.target("""CREATE TABLE counter (n int); INSERT INTO counter VALUES (1000);
        CREATE FUNCTION next_no() RETURNS int LANGUAGE sql
            AS 'UPDATE counter SET n = n + 1 RETURNING n';
        CREATE DOMAIN document AS text NOT NULL DEFAULT 'D' || next_no() CHECK (VALUE ~ '^D')""")
    target = f"id int PRIMARY KEY, doc {column}"
    one_table(pg, "id int PRIMARY KEY", target, "(1), (2)", more='generated = ["doc"]', doc=None)
    migrates(pg, ALL)
    pg.passes("idem", ALL)
    pg.passes("mutate", ALL)
    assert pg.target("TABLE counter") == [("1002",)]


@pytest.mark.parametrize("column", ["text DEFAULT next_no()", "serial"])
def test_a_mapped_column_whose_default_is_a_function_is_named(pg, column):
    pg.target("CREATE FUNCTION next_no() RETURNS int RETURN 1")
    legacy = f"id int PRIMARY KEY, no {'int' if column == 'serial' else 'text'}"
    one_table(pg, legacy, f"id int PRIMARY KEY, no {column}", "(1, 7)")
    pg.target("ALTER TABLE t ALTER no SET DEFAULT next_no()")
    pg.passes("map", ALL)
    warnings = pg.passes("verify", ALL, "--json").json["warnings"]
    assert [warning["kind"] for warning in warnings] == ["unknown_counter"]


def test_the_user_s_sql_has_the_account_s_time_zone_and_our_values_do_not(pg):
    """20:00 in UTC is on the next day in the account's zone."""
    target = "at timestamptz PRIMARY KEY, day date CHECK (day = at::date)"
    legacy, rows = "at datetime PRIMARY KEY, day date", "('2024-01-31 20:00', '2024-02-01')"
    one_table(pg, legacy, target, rows, key="at", more="target_where = \"at >= '01/02/2024'\"")
    pg.target("""CREATE TABLE seen (event text, day date);
        INSERT INTO t VALUES ('2024-01-31 12:00', '2024-01-31')""")
    trigger(
        pg,
        "INSERT OR DELETE",
        "INSERT INTO seen VALUES (TG_OP, COALESCE(NEW.at, OLD.at)); RETURN NULL",
        when="AFTER",
    )
    migrates(pg, ALL)
    assert pg.target("SELECT max(at)::text FROM t") == [("2024-01-31 20:00:00+00",)]
    pg.passes("clean", ALL)
    assert pg.target("TABLE seen") == [("INSERT", "2024-02-01"), ("DELETE", "2024-02-01")]


def test_a_time_before_the_year_1_is_restored(pg):
    target, rows = "id int PRIMARY KEY, at timestamptz", "(1, '2024-01-31 20:00')"
    one_table(pg, "id int PRIMARY KEY, at datetime", target, rows)
    pg.target("INSERT INTO t VALUES (1, '0001-01-01 00:00+08')")
    pg.passes("map", ALL, "--overwrite")
    pg.passes("clean", ALL)
    assert pg.target("SELECT at::text FROM t") == [("0001-12-31 16:00:00+00 BC",)]


def test_a_restore_that_a_narrower_type_would_round_is_refused(pg):
    one_table(pg, "id int PRIMARY KEY, v decimal(9,3)", rows="(1, 5)")
    pg.target("INSERT INTO t VALUES (1, 1.234)")
    pg.passes("map", ALL, "--overwrite")
    pg.target("ALTER TABLE t ALTER v TYPE numeric(9,2)")
    assert "changes the values that are restored" in pg.run("clean", ALL, "--force").out
    assert pg.target("SELECT v::text FROM t") == [("5.00",)]


def test_a_key_cannot_wait_if_another_constraint_has_its_name(pg):
    own_key = "CONSTRAINT up FOREIGN KEY (v) REFERENCES t DEFERRABLE"
    one_table(pg, COLUMNS, f"{COLUMNS}, {own_key}", "(1, 1)")
    pg.target("CREATE TABLE other (n int CONSTRAINT up CHECK (n > 0))")
    assert "No other constraint of the schema may have its name" in pg.run("check").out


def test_a_partition_s_own_sequence_is_named(pg):
    one_table(pg, COLUMNS, rows=ROWS)
    pg.target("""DROP TABLE t;
        CREATE TABLE t (id serial PRIMARY KEY, v int) PARTITION BY RANGE (id);
        CREATE TABLE low PARTITION OF t FOR VALUES FROM (0) TO (2)""")
    assert "in a partition" not in pg.passes("check").out
    pg.target("CREATE TABLE rest (id serial, v int); ALTER TABLE t ATTACH PARTITION rest DEFAULT")
    assert "the default of id in a partition may draw on a counter" in pg.passes("check").out


def test_a_sequence_that_serves_a_pool_of_ids_ends_above_legacy_s_too(pg):
    target = "id int PRIMARY KEY GENERATED BY DEFAULT AS IDENTITY (INCREMENT 50), v int"
    one_table(pg, "id int AUTO_INCREMENT PRIMARY KEY, v int", target, ROWS)
    pg.legacy("ALTER TABLE t AUTO_INCREMENT = 10")
    pg.passes("map", ALL)
    pg.passes("seal")
    assert pg.target("SELECT last_value::text FROM t_id_seq") == [("9",)]


def test_the_digests_of_a_verdict_hold_in_any_time_zone(pg, monkeypatch):
    at = "'2024-01-31 20:00+00'"
    target = f"""id int PRIMARY KEY, at timestamptz, since tstzrange DEFAULT tstzrange({at}, NULL),
        times timestamptz(3)[] DEFAULT ARRAY[{at}::timestamptz]"""
    more = 'generated = ["since", "times"]'
    legacy, rows = "id int PRIMARY KEY, at datetime", "(1, '2024-01-31 20:00')"
    one_table(pg, legacy, target, rows, more=more, since=None, times=None)
    pg.passes("map", ALL)
    digests = []
    for zone in ("UTC", "America/New_York"):
        monkeypatch.setenv("PGTZ", zone)
        with PostgresSession(pg.server.endpoint, TARGET, ("public",)) as session:
            assert session.one("SHOW TimeZone") == (zone,)
            digests.append(TableDigests([session.catalog.read_table("t")]).read(session))
    assert digests[0] == digests[1]


def test_a_zone_for_a_timestamptz_gets_a_warning(pg):
    at = 'rule = "datetime", to_zone = "Europe/Berlin"'
    one_table(pg, "id int PRIMARY KEY, at datetime", "id int PRIMARY KEY, at timestamptz", at=at)
    assert warned(pg, "check") == [("t", "zone_on_timestamp")]
