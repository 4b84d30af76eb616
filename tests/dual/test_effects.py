"""What a step's writes count as. Each case gives both sides their SQL."""

import shutil

import pytest
from bank import ANY_SQL, REFUSE, TOP, differences, owner, step, verdicts

from fixture.dual import DualRun
from fixture.saved.mysql_baseline import MySQLBaseline

FILE = f"""{TOP}unwatched = {{ audit = "dropped" }}
[operations.any]{ANY_SQL}
[operations.quirky]{ANY_SQL}
[operations.numbered]
old.sql = "INSERT INTO orders (no, uid, price) VALUES (REPLACE(:no, '-', ''), 1, 5)"
new.sql = "INSERT INTO purchase (no, owner, price) VALUES (MD5(:no), {owner(1)}, 5)"
inputs.no.choice = [""]
[operations.balance]
old = {{ sql = "SET @v = :old", returns.v = "@v" }}
new = {{ sql = "SET @v = :new", returns.v = "@v" }}
inputs = {{ old.choice = [""], new.choice = [""] }}
returns.v = {{ money = true, scale = 2 }}
[operations.settings]
old.sql = "SELECT @@sql_mode = @@GLOBAL.sql_mode AND CAST('x' AS SIGNED) = 0 AS holds"
new.sql = "SELECT 1 AS holds"
old.returns.holds = "$.holds"
new.returns.holds = "$.holds"
[[accept]]
operation = "quirky"
table = "wallet"
column = "debt"
difference = "amount"
within = "0.02"
why = "it rounds up"
[[accept]]
operation = "quirky"
outcome = "refused"
table = "purchase"
difference = "only_old_inserted"
within = "5"
why = "left behind"
[[accept]]
operation = "quirky"
table = "purchase"
difference = "only_new_deleted"
why = "closed early"
"""
ONE, TWO, RICH = (f"WHERE owner = {owner(uid)}" for uid in (1, 2, 3))
NO = "REPLACE(UUID(), '-', '')"
OLD_ORDER = f"INSERT INTO orders (no, uid, price) VALUES ({NO}, {{}}, {{}})"
NEW_ORDER = (
    f"INSERT INTO purchase (no, owner, price) SELECT {NO}, new, {{1}} FROM ids WHERE old = {{0}}"
)
OLD_LINE = "INSERT INTO line (order_id, price) VALUES ({}, {})"
NEW_LINE = "INSERT INTO item (purchase_id, price) VALUES ({}, {})"
LAST = "LAST_INSERT_ID()"
PARTY = "01JZZZZZZZZZZZZZZZZZZZZZZZ"


@pytest.fixture(scope="module")
def dual(saved_bank, tmp_path_factory):
    folder = shutil.copytree(saved_bank, tmp_path_factory.mktemp("effects") / "bank")
    (folder / "dual.toml").write_text(FILE, encoding="utf-8")
    with DualRun(folder / "dual.toml") as running:
        yield running


AGREEING = {
    "an amount in minor units": (
        "UPDATE account SET balance = balance - 19.99 WHERE uid = 1",
        f"UPDATE wallet SET cents = cents - 1999 {ONE}",
    ),
    "now, in the mapping's zone": (
        "UPDATE account SET touched = UTC_TIMESTAMP()",
        "UPDATE wallet SET touched = UTC_TIMESTAMP(3) + INTERVAL 2 HOUR",
    ),
    "now and an interval": (
        "UPDATE account SET touched = UTC_TIMESTAMP() + INTERVAL 30 DAY",
        "UPDATE wallet SET touched = UTC_TIMESTAMP(3) + INTERVAL 722 HOUR",
    ),
    "a parent and its child, each with ids of its own": (
        f"{OLD_ORDER.format(1, 5)}; {OLD_LINE.format(LAST, 5)}",
        f"{NEW_ORDER.format(1, 5)}; {NEW_LINE.format(LAST, 5)}",
    ),
    "rows in another order": (
        "; ".join(f"{OLD_ORDER.format(1, 5)}; {OLD_LINE.format(LAST, n)}" for n in (1, 2)),
        "; ".join(f"{NEW_ORDER.format(1, 5)}; {NEW_LINE.format(LAST, n)}" for n in (2, 1)),
    ),
    "a new party": (
        "INSERT INTO account VALUES (4, 1, 0, NULL, 0)",
        f"INSERT INTO ids VALUES (4, '{PARTY}'); "
        f"INSERT INTO wallet VALUES ('{PARTY}', 100, 0, NULL, 'new')",
    ),
    "a row that leaves both sides' conditions": (
        "UPDATE orders SET closed = 1, price = 0 WHERE id = 8",
        "UPDATE purchase SET closed = 1, price = 0 WHERE legacy_id = 8",
    ),
    "a cascade": ("DELETE FROM orders WHERE id = 7", "DELETE FROM purchase WHERE legacy_id = 7"),
    "the id of the new row, returned": (
        f"{OLD_ORDER.format(1, 5)}; SET @value = {LAST}",
        f"{NEW_ORDER.format(1, 5)}; SELECT {LAST}",
    ),
}
DIFFERING = {
    "a cent of a DECIMAL": (
        "UPDATE account SET debt = 6 WHERE uid = 1",
        f"UPDATE wallet SET debt = 6.01 {ONE}",
        [("wallet.debt", "amount")],
    ),
    "a cent of a FLOAT that can hold it": (
        "UPDATE account SET balance = 69999.99 WHERE uid = 1",
        f"UPDATE wallet SET cents = 6999998 {ONE}",
        [("wallet.cents", "amount")],
    ),
    "two cents of a FLOAT too large to hold one": (
        "UPDATE account SET balance = balance + 1 WHERE uid = 3",
        f"UPDATE wallet SET cents = cents + 102 {RICH}",
        [("wallet.cents", "amount")],
    ),
    "NULL for zero": (
        "UPDATE account SET debt = 0 WHERE uid = 1",
        f"UPDATE wallet SET debt = NULL {ONE}",
        [("wallet.debt", "amount")],
    ),
    "two balances that change places": (
        "",
        "UPDATE wallet SET cents = 15000 - cents WHERE cents <= 10000",
        [("wallet.cents", "amount")] * 2,
    ),
    "now, in another zone": (
        "UPDATE account SET touched = UTC_TIMESTAMP() WHERE uid = 1",
        f"UPDATE wallet SET touched = UTC_TIMESTAMP() {ONE}",
        [("wallet.touched", "value")],
    ),
    "a child of the wrong parent": (
        f"{OLD_ORDER.format(1, 5)}; {OLD_LINE.format(LAST, 5)}",
        f"{NEW_ORDER.format(1, 5)}; {NEW_LINE.format(500, 5)}",
        [("item.purchase_id", "value")],
    ),
    "another owner": (
        OLD_ORDER.format(1, 5),
        NEW_ORDER.format(2, 5),
        [("purchase.owner", "value")],
    ),
    "a business number that is taken": (
        OLD_ORDER.format(1, 5),
        NEW_ORDER.format(1, 5).replace(NO, "REPEAT('a', 32)"),
        [("purchase.no", "value")],
    ),
    "a cascade on one side": (
        "DELETE FROM line WHERE id = 1",
        "DELETE FROM purchase WHERE legacy_id = 7",
        [("purchase", "only_new_deleted"), ("item", "only_new_deleted")],
    ),
    "an id that is given to another party": (
        "",
        f"UPDATE ids SET new = '{PARTY}' WHERE old = 1",
        [("ids", "only_new_updated")],
    ),
    "an unmapped table of legacy": (
        "INSERT INTO other VALUES (1, 'Müller', 0xB3B7)",
        "",
        [("other", "only_old_inserted")],
    ),
    "an unmapped table of the target": (
        "",
        "INSERT INTO points VALUES (1, 0xB3B7)",
        [("points", "only_new_inserted")],
    ),
    "the last write to a row that leaves both sides' conditions": (
        "UPDATE orders SET closed = 1, price = 0 WHERE id = 8",
        "UPDATE purchase SET closed = 1, price = 1 WHERE legacy_id = 8",
        [("purchase.price", "amount")],
    ),
    "a row that `where` leaves out": (
        "UPDATE orders SET price = 0 WHERE id = 9",
        "",
        [("orders", "only_old_updated")],
    ),
    "a value that the mapping refuses": (
        "UPDATE orders SET no = 'x' WHERE id = 7",
        "UPDATE purchase SET no = 'x' WHERE legacy_id = 7",
        [("purchase.no", "unmappable")],
    ),
    "another returned value": ("SET @value = 1", "SELECT 2", [("value", "returned")]),
    "an unknown error on both sides": ("DO no_such()", "DO no_such()", [("", "unexpected")] * 2),
}


def test_equivalent_writes_get_the_verdict_same(dual, subtests):
    for name, (old, new) in AGREEING.items():
        with subtests.test(name):
            report = dual.play([step(old, new)])
            assert (differences(report), verdicts(report)) == ([], ["same"])


def test_a_wrong_write_is_named_and_ends_its_scenario(dual, subtests):
    for name, (old, new, expected) in DIFFERING.items():
        with subtests.test(name):
            report = dual.play([step("", ""), step(old, new), step("", "")])
            assert (differences(report), verdicts(report)) == (expected, ["same", "different"])
            assert not report.passed


def test_a_difference_has_the_keys_and_both_sides_before_and_after(dual):
    report = dual.play([step(*DIFFERING["a cent of a DECIMAL"][:2])])
    assert report.as_dict()["scenarios"][0]["steps"][0]["differences"][0] == {
        "kind": "amount",
        "message": "the old side changed it by +1.00, and the new side by +1.01.",
        "table": "wallet",
        "column": "debt",
        "old_key": {"uid": "1"},
        "new_key": {"owner": "01KDVDNA00KTWB011G5R3PHS8K"},
        "changes": (
            {
                "column": "debt",
                "old_before": "5.00",
                "old_after": "6.00",
                "new_before": "5.00",
                "new_after": "6.01",
            },
        ),
        "moments": ("old_before", "old_after", "new_before", "new_after"),
    }


def test_what_a_float_loses_is_summed_and_the_target_follows_legacy(dual):
    cent = step(
        "UPDATE account SET balance = balance + 0.01 WHERE uid = 3",
        f"UPDATE wallet SET cents = cents + 1 {RICH}",
    )
    read_balance = step("SET @value = 20452711", f"SELECT cents FROM wallet {RICH}")
    report = dual.play([cent] * 4 + [read_balance])
    assert verdicts(report) == ["same", "float_storage", "same", "float_storage", "same"]
    assert [(t.verdict, t.times, t.sum) for t in report.tolerated] == [
        ("float_storage", 2, "-0.02")
    ]
    assert [(row.subject, row.key) for row in report.blunt] == [("wallet.cents", {"uid": "3"})]
    assert report.rewritten == 2


def test_an_acceptance_covers_only_its_operation_column_outcome_and_bound(dual):
    def off_by(amount, do="quirky", column="debt"):
        return dual.play(
            [step("", f"UPDATE wallet SET {column} = {column} + {amount} {ONE}", do=do)]
        )

    assert [(t.why, t.times, t.sum) for t in off_by("0.02").tolerated] == [
        ("it rounds up", 1, "0.02")
    ]
    for report in (
        off_by("0.03"),
        off_by("-0.03"),
        off_by("0.01", "any"),
        off_by(1, column="cents"),
    ):
        assert verdicts(report) == ["different"]
    order = OLD_ORDER.format(1, 5)
    refused = step(f"{order}; CALL refuse()", REFUSE, "refused", "quirky")
    larger = step(f"{OLD_ORDER.format(1, '5.01')}; CALL refuse()", REFUSE, "refused", "quirky")
    assert verdicts(dual.play([larger])) == ["different"]
    assert verdicts(dual.play([refused, step(order, "", do="quirky")])) == ["accepted", "different"]


def test_a_row_that_leaves_only_the_new_side_s_condition_can_be_accepted(dual):
    closing = step("", "UPDATE purchase SET closed = 1 WHERE legacy_id = 8", do="quirky")
    reading = step("SET @value = 0", "SELECT closed FROM purchase WHERE legacy_id = 8")
    assert verdicts(dual.play([closing, reading])) == ["accepted", "same"]


def test_what_is_not_compared_is_listed(dual):
    old = f"UPDATE account SET flag = 1; {OLD_ORDER.format(1, 5)}"
    report = dual.play(
        [step(old, f"UPDATE wallet SET origin = 'x' {ONE}; {NEW_ORDER.format(1, 5)}")]
    )
    assert report.passed
    assert {column.subject: column.writes for column in report.not_compared} == {
        "wallet.origin": 1,
        "wallet.flag": 3,
        "purchase.closed": 1,
        "audit": 1,
    }
    assert report.columns_not_reached == {
        "wallet": ["owner", "cents", "debt", "touched"],
        "item": ["id", "purchase_id", "price"],
    }


def test_each_step_starts_clean_and_reads_every_result(dual):
    report = dual.play(
        [
            step("SET @value = 1", "SELECT 1"),
            step("CALL pay_then_refuse(@value)", REFUSE, "refused"),
            step("CALL answer_then_refuse()", REFUSE, "refused"),
            step("COMMIT; SELECT debt INTO @value FROM account WHERE uid = 1", "SELECT 5"),
        ]
    )
    assert verdicts(report) == ["same"] * 4
    assert [w.kind for w in report.warnings if w.kind == "left_open"] == ["left_open"]


def test_the_old_side_must_meet_the_expectation(dual):
    report = dual.play([step("CALL refuse()", REFUSE, "ok")])
    assert report.findings[0].message.endswith("expects ok, but the old side's outcome is refused.")


def test_a_reset_restores_rows_and_counters_and_fires_no_trigger(dual):
    assert dual.play([step(OLD_ORDER.format(1, 5), NEW_ORDER.format(1, 5))] * 2).passed
    counts = f"SELECT CONCAT_WS(' ', {LAST}, COUNT(*), MAX(n)) INTO @value FROM audit"
    new = f"{NEW_ORDER.format(1, 5)}; SELECT IF({LAST} = 502, '10 1 1', {LAST})"
    assert dual.play([step(f"{OLD_ORDER.format(1, 5)}; {counts}", new)]).findings == ()


def test_an_operation_runs_with_the_server_s_own_settings_and_may_warn(dual):
    assert dual.play([{"do": "settings", "expect": "ok"}]).findings == ()


def test_an_id_that_was_an_input_must_be_stored_in_whatever_written_form(dual):
    given = {"no": "abcdef01-2222-4222-8222-222222222222"}
    report = dual.play([{"do": "numbered", "with": given, "expect": "ok"}])
    assert differences(report) == [("purchase.no", "value")]


def test_a_returned_amount_may_differ_only_as_its_row_is_rounded(dual):
    assert verdicts(dual.play([step("100", "10001", do="balance")])) == ["different"]
    report = dual.play([step("204527.047", "20452705", do="balance")])
    assert [(t.verdict, t.subject, t.sum) for t in report.tolerated] == [
        ("rounded", "balance.v", "0.003")
    ]


def test_a_time_that_agreed_may_be_moved_by_a_later_step(dual):
    later = (
        f"UPDATE {table} SET touched = touched + INTERVAL 7 DAY" for table in ("account", "wallet")
    )
    report = dual.play([step(*AGREEING["now, in the mapping's zone"]), step(*later, wait=2)])
    assert report.findings == ()


def test_a_write_that_lands_while_the_target_is_corrected_is_not_taken_for_ours(dual, monkeypatch):
    without_triggers = MySQLBaseline.without_triggers

    def with_second_writer(baseline, session, tables):
        if tables:
            session.run(f"UPDATE wallet SET cents = cents - 4000 {ONE}")
        return without_triggers(baseline, session, tables)

    dual.play([step("", "")])
    monkeypatch.setattr(MySQLBaseline, "without_triggers", with_second_writer)
    report = dual.play([step("", f"UPDATE wallet SET debt = debt + 0.01 {ONE}", do="quirky")])
    assert differences(report) == [("wallet", "late")]
