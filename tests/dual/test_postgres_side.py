"""A dual run whose new side is PL/pgSQL."""

from datetime import datetime

import pytest
from club import TOO_POOR, do, kinds, write_files

from fixture import Ac15Error
from fixture.dual import DualRun

pytestmark = [pytest.mark.long, pytest.mark.engines]

TARGET_SQL = """
CREATE TABLE wallet (id int PRIMARY KEY, cents int NOT NULL, tier text, touched timestamp(0));
CREATE TABLE entry (id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  wallet int NOT NULL REFERENCES wallet, cents int NOT NULL, note varchar(20), day date);
CREATE TABLE seat (id serial PRIMARY KEY, hall int, place int, price numeric, UNIQUE (hall, place));
CREATE TABLE till (who int, n int, at timestamptz, cents int, PRIMARY KEY (who, n));
CREATE TABLE pot (id int PRIMARY KEY, amount numeric(12,2) NOT NULL);
"""
SETUP = """
ALTER DATABASE yuansiwei_2026 SET search_path = "Books"; SET search_path = "Books";
CREATE TABLE receipt (number bigint, tags text[], seal bytea, doc jsonb, span interval);
CREATE SEQUENCE receipts;
INSERT INTO receipt VALUES (0, '{"a b",NULL}', '\\x00ff', '{"a": 1.50}', '1 mon');
CREATE SCHEMA archive; CREATE TABLE archive.wallet (id int);
CREATE TABLE archive.once (id int UNIQUE);
CREATE TABLE archive.older () INHERITS (archive.wallet); INSERT INTO archive.older VALUES (1);
CREATE MATERIALIZED VIEW total AS SELECT count(*) FROM archive.wallet;
CREATE TABLE secret (n int); ALTER TABLE secret ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE ''no''; END';
CREATE TRIGGER kept BEFORE DELETE ON entry FOR EACH ROW EXECUTE FUNCTION refuse();
ALTER TABLE entry ENABLE ALWAYS TRIGGER kept;

CREATE PROCEDURE spend(who int, amount int, way text) LANGUAGE plpgsql AS $$
DECLARE balance int;
BEGIN
  IF way = 'stale' THEN SELECT cents INTO balance FROM wallet WHERE id = who;
  ELSE SELECT cents INTO balance FROM wallet WHERE id = who FOR UPDATE; END IF;
  IF balance < amount THEN RAISE 'Too poor: %', amount USING ERRCODE = 'P0777'; END IF;
  UPDATE wallet SET cents = balance - amount - (way = 'greedy')::int WHERE id = who;
  IF way = 'once' THEN INSERT INTO archive.once VALUES (amount); END IF;
  IF way = 'two commits' THEN COMMIT; END IF;
  INSERT INTO entry (wallet, cents) VALUES (who, amount);
END $$;

CREATE FUNCTION fee(who int) RETURNS void LANGUAGE sql AS $$
  UPDATE wallet SET touched = now(), cents = cents - CASE tier WHEN 'GOLD' THEN 1
    ELSE extract(day FROM date_trunc('month', now()) + '1 month -1 day') END WHERE id = who $$;

CREATE FUNCTION stamp() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN UPDATE receipt SET number = nextval('receipts'); RETURN NEW; END $$;
CREATE TRIGGER stamp AFTER UPDATE ON pot FOR EACH ROW EXECUTE FUNCTION stamp();
"""
FILE = f"""setup = "setup.sql"
unwatched = {{ receipt = "new", "archive.once" = "new" }}
{TOO_POOR.replace('new.message = "Too poor"', 'new.code = "P0777"')}
[operations.spend]
old.sql = "CALL spend(1, :amount)"
new.sql = "CALL spend(1, :amount::int, :way)"
inputs = {{ amount.integer = [1, 76], way.choice = ["locked"] }}
[operations.fee]
old.sql = "CALL fee(2)"
new.sql = "SELECT fee(2)"
[operations.history]
old = {{ sql = "CALL history(1)", returns.rows = "$[*]" }}
new = {{ sql = "SELECT id, cents, note, day FROM entry ORDER BY id", returns.rows = "$[*]" }}
returns.rows.fields.id.row = "entry"
[operations.any]
old = {{ sql = "SET @sql = :old; PREPARE s FROM @sql; EXECUTE s", returns.n = "$.n" }}
new = {{ sql = "SELECT n FROM run(:new)", returns.n = "$.n" }}
inputs = {{ old.choice = ["DO 0"], new.choice = ["SELECT"] }}
[[accept]]
operation = "any"
table = "entry"
difference = "only_old_inserted"
why = "a test"
"""
RUN = """CREATE FUNCTION run(sql text, OUT n text) LANGUAGE plpgsql AS $$
BEGIN IF sql ~ '^SELECT.' THEN EXECUTE sql INTO n; ELSE EXECUTE sql; END IF; END $$"""


def on_postgres(folder, dual_file=FILE):
    """The club was saved with MySQL as its target. Its mapping now names the other engine."""
    mapping = (folder / "mapping.toml").read_text()
    lines = '[databases]\ntarget_engine = "postgresql"\ntarget_schema = "Books"\n'
    return write_files(
        folder,
        dual_file,
        mapping_toml=mapping.replace("[databases]\n", lines),
        target_sql=TARGET_SQL,
        setup_sql=SETUP + RUN,
    )


@pytest.fixture(scope="module")
def dual(copy_club):
    with DualRun(on_postgres(copy_club())) as running:
        yield running


def spend(amount, way="locked", expect="ok", **keys):
    return do("spend", expect, keys, amount=amount, way=way)


def together(way):
    return {"together": [{"do": "spend", "with": {"amount": n, "way": way}} for n in (10, 20)]}


def test_the_same_effects_outcomes_and_results_pass(dual):
    report = dual.play([spend(60), spend(60, expect="poor"), do("history")])
    assert (report.findings, report.steps) == ((), 3)


@pytest.mark.parametrize(
    ("sql", "found"),
    [
        ("INSERT INTO archive.wallet VALUES (2)", ("archive.wallet", None, "only_new_inserted")),
        ("INSERT INTO secret VALUES (1)", ("", None, "unexpected")),
    ],
)
def test_every_schema_is_watched_and_a_policy_applies(dual, sql, found):
    assert kinds(dual.play([do("any", old="DO 0", new=sql)])) == [found]


def test_one_cent_fails(dual):
    assert kinds(dual.play([spend(5, "greedy")])) == [("wallet", "cents", "value")]


@pytest.mark.parametrize(
    ("price", "found"), [("11.0", []), ("11.001", [("seat", "price", "amount")])]
)
def test_a_numeric_with_no_scale_is_compared_by_value(dual, price, found):
    old, new = "UPDATE seat SET price = 11 WHERE price = 10", f"UPDATE seat SET price = {price}"
    assert kinds(dual.play([do("any", old=old, new=f"{new} WHERE price = 10")])) == found


def test_an_amount_that_is_not_a_number_is_named(dual):
    with pytest.raises(Ac15Error, match=r"step 1 \(any\): the new side stored NaN in pot\.amount"):
        dual.play([do("any", old="DO 0", new="UPDATE pot SET amount = 'NaN'")])


def test_the_server_has_the_steps_time(dual):
    steps = [do("fee", keys={"at": datetime(year, 2, 10, 12)}) for year in (2023, 2024)]
    assert dual.play(steps).findings == ()


def test_a_race_is_lost_only_without_the_lock(dual):
    assert dual.play([together("locked")]).findings == ()
    assert dual.play([together("once")]).findings == ()  # each replay finds archive.once empty
    assert ("wallet", "cents", "race") in kinds(dual.play([together("stale")]))


def test_a_step_that_is_cut_off_must_be_whole(dual):
    report = dual.play([spend(5, interrupt=True)])
    assert (report.findings, report.operations[0].interruptions) == ((), 1)
    report = dual.play([spend(5, "two commits", interrupt=True)])
    assert ("wallet", "cents", "interrupted") in kinds(report)


def test_a_tolerated_row_and_amount_are_corrected_without_a_trigger(dual):
    entry = "INSERT INTO entry (wallet, cents) VALUES (1, 3)"
    report = dual.play(
        [
            do("any", old=entry, new="SELECT"),
            do("history"),
            do("any", old="UPDATE pot SET amount = amount + 200000.01", new=ADD),
            do("any", old="SELECT 1 AS n", new="SELECT number FROM receipt"),
        ]
    )
    assert (report.findings, len(report.tolerated)) == ((), 2)


ADD = "UPDATE pot SET amount = amount + 200000.01"
STATE = """SELECT concat_ws(' ', tags, seal, doc, span, nextval('receipts'),
    (SELECT count(*) FROM ONLY archive.wallet), (TABLE archive.older), (TABLE total),
    to_regclass('extra')) FROM receipt"""


@pytest.mark.parametrize(
    "wreck",
    [
        "DELETE FROM receipt",
        "INSERT INTO archive.wallet VALUES (1)",
        "DELETE FROM archive.wallet; REFRESH MATERIALIZED VIEW total",
        "ALTER DATABASE yuansiwei_2026 RESET search_path",
        "CREATE TABLE extra ()",
        "ALTER TABLE receipt ALTER span TYPE text USING 'x'",
    ],
)
def test_each_scenario_starts_from_the_baseline(dual, wreck):
    as_new = r"""SELECT '{"a b",NULL} \\x00ff {"a": 1.50} 1 mon 1 0 1 1' AS n"""
    for _ in range(2):
        assert dual.play([do("any", old=as_new, new=STATE)]).findings == ()
        dual.play([do("any", old="DO 0", new=wreck)])


def test_explore_finds_nothing_in_right_code_and_a_cent_in_wrong(copy_club):
    spends = FILE.partition("[operations.any]")[0]
    with DualRun(on_postgres(copy_club(), spends)) as dual:
        assert dual.explore(1, steps=80).findings == ()
    with DualRun(on_postgres(copy_club(), spends.replace("locked", "greedy"))) as dual:
        assert kinds(dual.explore(1, steps=80)) == [("wallet", "cents", "value")]


def test_a_mysql_variable_is_named(copy_club):
    file = on_postgres(
        copy_club(), FILE.replace('run(:new)", returns.n = "$.n"', '", returns.n = "@n"')
    )
    with pytest.raises(Ac15Error, match="PostgreSQL has no @variables"):
        DualRun(file)


def test_an_error_in_a_script_has_its_line(copy_club):
    file = on_postgres(copy_club())
    file.with_name("setup.sql").write_text("SELECT 1;\nSELECT nothing;")
    with DualRun(file) as dual, pytest.raises(Ac15Error, match=r"setup\.sql, line 2: column"):
        dual.play([spend(1)])
