"""The AC-15 migration, from an empty target and back."""

import pytest
from sites import LEGACY, TARGET

from fixture import Settings
from fixture.db.session import ServerError
from fixture.mapping.file import BUILTIN, MappingFile

pytestmark = pytest.mark.servers

USER, ROOT = "01KDVDNA008SF7TZETHE0JKCCY", "01KDVDNA0099SPM0BTMQ2TWGSX"
EPOCH = "1970-01-01 00:00:00.000"
NOTES = """
[tables.note]
from = "note"
key = ["id"]
columns = { id = "id", body = "body" }
"""


def statuses(outcome):
    return {(c["table"], c["name"]): c["status"] for c in outcome.json["checks"]}


@pytest.fixture
def notes(blank):
    blank.legacy("CREATE TABLE note (id int PRIMARY KEY, body varchar(20))")
    blank.legacy("INSERT INTO note VALUES (1, 'one'), (2, 'two')")
    blank.target("CREATE TABLE note (id int AUTO_INCREMENT PRIMARY KEY, body varchar(20))")
    blank.use_mapping(NOTES)
    return blank


@pytest.mark.quick
def test_the_whole_flow_needs_only_select_on_legacy_and_leaves_nothing(any_site):
    site, legacy = any_site, any_site.legacy.contents()
    site.legacy("DROP USER IF EXISTS reader; CREATE USER reader IDENTIFIED BY 'only-reads'")
    site.legacy(f"GRANT SELECT ON {LEGACY}.* TO reader")
    site.target("DROP USER IF EXISTS writer; CREATE USER writer IDENTIFIED BY 'only-target'")
    site.target(f"GRANT ALL ON {TARGET}.* TO writer")
    if "MariaDB" in site.target.value("SELECT VERSION()"):  # to know every foreign key
        site.target("GRANT PROCESS ON *.* TO writer")
    site.setenv(AC15_LEGACY_USER="reader", AC15_LEGACY_PASS="only-reads")
    site.setenv(AC15_DB_USER="writer", AC15_DB_PASS="only-target")
    site.passes("ddl")
    for suffix, flags in (("", ["--user", 53691]), ("2", [])):
        for command in ("map", "verify", "idem", "count", "clean"):
            assert site.passes(command + suffix, *flags, "--json").json["passed"] is True
        assert site.target.contents() == {}
    assert site.legacy.contents() == legacy


def test_all_rows_map_verify_rerun_and_clean(any_site):
    for command in ("map", "map2", "idem", "idem2"):
        any_site.passes(command, "--all")
    assert any_site.passes("verify", "--all", "--json").tables("rows", "target_rows") == {
        "t_user_expense": (233, 233),
        "t_user_expense_school": (203, 203),
        "t_user_expense_log": (300, 300),
    }
    any_site.passes("clean", "--all")
    verified = any_site.passes("verify2", "--all", "--json")
    assert verified.tables("rows", "target_rows")["t_expenditure_log"] == (734, 734)
    any_site.passes("clean2", "--all")
    assert any_site.target.contents() == {}


def test_the_server_refuses_a_write_through_the_legacy_connection_even_as_root(notes):
    before = notes.legacy.contents()
    with MappingFile.read(BUILTIN).access(Settings.from_env()).open_legacy() as legacy:
        for write in ("UPDATE note SET body = ''", "DELETE FROM note", "DROP TABLE note") * 2:
            with pytest.raises(ServerError) as refused:
                legacy.run(write)
            assert refused.value.code == 1792
            legacy.commit()
    assert notes.legacy.contents() == before


def test_batch_1_writes_the_documented_values(site):
    site.legacy("UPDATE t_user_expense SET create_time = '2021-02-03 04:05:06', update_time = NULL")
    site.passes("map")
    target, time = site.target, "2021-02-03 04:05:06.000"
    assert target("SELECT * FROM t_user_expense") == [
        (USER, "204527.05", "74570.19", "10274.37", "3326.36", time, time)
    ]
    assert target("SELECT * FROM t_user WHERE id = %s", USER) == [(USER, EPOCH, EPOCH)]
    assert target("SELECT * FROM t_legacy_mapping ORDER BY 1")[-1] == ("53691", USER)
    assert target(
        "SELECT id, institution_id, campus_id, balance, spend, total_income "
        "FROM t_user_expense_school ORDER BY id"
    ) == [
        ("1", "63317", "11", "1520.13", "-2160.49", "88.89"),
        ("2", "63317", "12", "0.00", "0.00", "0.00"),
    ]
    assert target("SELECT id, amount, remark FROM t_user_expense_log ORDER BY id LIMIT 9") == [
        ("101", "0.13", "Tuition Fee"),
        ("104", "-2.63", ""),
        ("107", "0.00", None),
        ("110", "0.00", "trailing space "),
        ("113", "0.00", "学费退款，第二学期"),
        ("116", "-2160.49", 'it\'s "quoted" \\ C:\\new'),
        ("119", "100.00", "100% :name %s ? [bold]<b>"),
        ("122", "10000000.00", "two\nlines\tand a tab"),
        ("125", "1.01", "NULL"),
    ]
    assert target.value("SELECT remark FROM t_user_expense_log WHERE id = 143") == "超长备注" * 250
    assert target(
        "SELECT COUNT(*), COUNT(request_id), COUNT(balance_after), COUNT(create_user_id), "
        "COUNT(DISTINCT create_user_id) FROM t_user_expense_log"
    ) == [("40", "0", "0", "32", "4")]


def test_batch_2_writes_the_documented_values(site):
    biz_no = "0123456789abcdef" * 2
    site.legacy(
        "INSERT INTO t_user_balance_request VALUES (%s, 395, 1, 0, -2160.49, '{\"toSchoolId\":7}',"
        " NULL, '', '2023-01-02 03:04:05', 0, NULL, NULL, NULL)",
        biz_no,
    )
    site.passes("map2", "--buser", 395)
    target, time = site.target, "2023-01-02 03:04:05.000"
    assert target("SELECT * FROM t_user_balance_request") == [
        (
            *("1", biz_no, ROOT, "1", "0", "-2160.49", '{"toSchoolId":7}', None, "", None, None),
            *(time, None, None, None, None, time, time),
        )
    ]
    assert target("SELECT * FROM t_user_divide_into WHERE parent_user_id IS NULL") == [
        (ROOT, None, ROOT, "204527.05", EPOCH, EPOCH)
    ]
    assert target("SELECT * FROM t_expenditure WHERE id IN (1, 5) ORDER BY id") == [
        ("1", None, "办公费用", EPOCH, EPOCH),
        ("5", "1", "水电费 ", EPOCH, EPOCH),
    ]
    costs = {cost for (cost,) in target("SELECT cost FROM t_expenditure_log")}
    assert costs >= {"204527.05", "74570.19", "10274.37", "3326.36"}


def test_verify_reports_totals_losses_and_checks_on_one_screen(site):
    site.passes("map")
    site.passes("map2")
    verified = site.passes("verify", "--json")
    assert verified.tables("money")["t_user_expense"][0][0] == {
        "column": "balance",
        "legacy": "204527.047",
        "expected": "204527.05",
        "target": "204527.05",
        "drift": "0.003",
        "rounded_rows": 1,
        "gap": "0.00",
        "currency": None,
    }
    warnings = [w for w in verified.json["warnings"] if w["table"] == "t_user_expense_log"]
    assert [(w["column"], w["kind"], w["rows"]) for w in warnings] == [
        ("amount", "rounded", 6),
        ("amount", "defaulted", 1),
        ("remark", "cut", 1),
        ("id", "next_id", 0),
    ]
    site.target(warnings[-1]["message"].partition("Run: ")[2])
    assert statuses(site.passes("verify2", "--json")) == {
        ("t_user_divide_into_log", "kept id"): "passed",
        ("t_user_balance_request", "biz_no"): "passed",
        ("t_expenditure", "kept id"): "passed",
        ("t_expenditure_log", "biz_no"): "passed",
        ("", "batch 1 rows have users"): "skipped",
        ("", "batch 2 rows have users"): "passed",
        ("", "expenditures have kinds"): "passed",
    }
    first, second = site.passes("verify"), site.passes("verify2")
    assert "ALTER TABLE" not in first.out
    for shown in (first, second):
        lines = shown.out.splitlines()
        assert (lines[-1][:4], shown.err) == ("PASS", "")
        assert len(lines) <= 24
        assert all(len(line) <= 100 or line.startswith("warning") for line in lines)


def test_count_tells_the_scope_from_the_whole_table_and_ours_from_the_rest(site):
    site.passes("map", "--user", 53691, "--user", 53692)
    site.target("INSERT INTO t_user VALUES ('theirs', NOW(), NOW())")
    assert site.passes("count", "--json").tables("legacy", "target", "target_total", "ours") == {
        "t_user_expense": (1, 1, 2, 2),
        "t_user_expense_school": (2, 2, 3, 3),
        "t_user_expense_log": (40, 40, 52, 52),
        "t_user": (None, None, 8, 7),
        "t_legacy_mapping": (None, None, 7, 7),
    }
    assert "t_user_expense_log 40 40 52 52" in " ".join(site.passes("count").out.split())


def test_idem_shows_that_a_rerun_keeps_every_row_and_uses_up_no_id(site):
    def state():
        tables = ("t_user_balance_request", "t_expenditure_log", "t_expenditure", "ac15_scopes")
        return site.target.contents(), [site.target(f"SHOW CREATE TABLE {t}") for t in tables]

    assert "Run `map` first" in site.refuses(2, "idem2").err
    site.passes("map2")
    assert "Run `map` first" in site.refuses(2, "idem2", "--euser", 396).err
    before = state()
    checks = statuses(site.passes("idem2", "--json"))
    assert set(checks.values()) == {"passed"}
    assert {name for table, name in checks if table == "t_expenditure_log"} == {
        "rerun",
        "forced upsert",
        "generated id",
    }
    assert ("t_expenditure", "kept id") in checks
    assert state() == before


def test_idem_fails_when_the_rerun_writes_or_is_refused(notes):
    notes.passes("map")
    for side, change in (
        (notes.legacy, "UPDATE note SET body = 'uno' WHERE id = 1"),
        (notes.target, "DELETE FROM note"),
    ):
        side(change)
        failed = notes.run("idem", "--json")
        assert (failed.code, statuses(failed)["note", "rerun"]) == (1, "failed")
        notes.passes("idem")
    notes.target("UPDATE note SET body = 'theirs' WHERE id = 1")
    assert notes.refuses(1, "idem", "--json").findings == [("note", None, "changed", 1)]


@pytest.mark.parametrize("feature", ["ADD FULLTEXT (body)", "PARTITION BY HASH (id) PARTITIONS 2"])
def test_idem_says_when_a_table_has_no_temporary_copy(notes, feature):
    notes.target(f"ALTER TABLE note {feature}")
    notes.passes("map")
    assert statuses(notes.passes("idem", "--json")) == {
        ("note", "rerun"): "passed",
        ("note", "forced upsert"): "skipped",
    }


def test_checks_run_on_their_own_side_and_fail_on_any_row(any_blank):
    site = any_blank
    for side in (site.legacy, site.target):
        side("CREATE TABLE note (id int PRIMARY KEY, body varchar(20)); CREATE TABLE flag (id int)")
    site.legacy("INSERT INTO note VALUES (1, '100% :x'), (2, NULL)")
    sql = "SELECT id, body FROM note JOIN flag USING (id) WHERE NOT body <=> ':y %s'; "
    check = f'[[checks]]\nname = "{{0}}"\non = "{{0}}"\ntables = ["note"]\nsql = "{sql}"\n'
    site.use_mapping(NOTES + check.format("legacy") + check.format("target"))
    site.passes("map")
    assert set(statuses(site.passes("verify", "--json")).values()) == {"passed"}
    site.legacy("INSERT INTO flag VALUES (1), (2)")
    failed = site.refuses(1, "verify", "--json")
    assert statuses(failed) == {("", "legacy"): "failed", ("", "target"): "passed"}
    assert failed.findings == [("note", None, "check", 2)]
    site.legacy("DELETE FROM flag")
    site.target("INSERT INTO flag VALUES (1)")
    shown = site.refuses(1, "verify").out
    assert "the check 'target' returned rows. [check]\n    id='1', body='100% :x'\n" in shown


def test_a_check_cannot_write(notes):
    notes.passes("map")
    notes.target(
        "CREATE FUNCTION wipe() RETURNS int DETERMINISTIC BEGIN DELETE FROM note; RETURN 0; END"
    )
    for sql in ("DELETE FROM note", "SELECT 1 FROM DUAL WHERE wipe()"):
        notes.use_mapping(
            f'{NOTES}[[checks]]\nname = "w"\non = "target"\ntables = ["note"]\nsql = "{sql}"'
        )
        notes.refuses(2, "verify")


def test_the_built_in_checks_find_orphans_outside_the_sample(site):
    site.passes("map2")
    site.target(
        "INSERT INTO t_expenditure_log "
        "VALUES (99, 'x', 'nobody', 77, 1, 2024, '', NULL, NOW(), NOW())"
    )
    checks = statuses(site.refuses(1, "verify2", "--json"))
    assert [name for (_, name), status in checks.items() if status == "failed"] == [
        "batch 2 rows have users",
        "expenditures have kinds",
    ]
