"""Dates, texts, lists, records and composite rows go in, and whole results come out."""

import pytest
from club import do, kinds, write_files

from fixture.dual import DualRun

HISTORY = 'old = { sql = "CALL history(1)", returns.rows = "$[*]" }'
ENTRIES = "SELECT id, cents, note, day FROM entry"
RESULTS = {
    "same": ENTRIES,
    "second_row": "SELECT id, IF(id = 2, 8, cents) AS cents, note, day FROM entry",
    "fewer": f"{ENTRIES} LIMIT 2",
    "reversed": f"{ENTRIES} ORDER BY id DESC",
    "no_note": "SELECT id, cents, day FROM entry",
}
FILE = "".join(
    f"""[operations.{name}]\n{HISTORY}\nnew = {{ sql = "{sql}", returns.rows = "$[*]" }}\n"""
    for name, sql in RESULTS.items()
)
FILE += f"""
[operations.redesigned]
{HISTORY}
new.sql = '''SELECT cents AS amount, DATE_FORMAT(day, "%d/%m/%Y") AS day, 0 AS x
  FROM entry ORDER BY :by * id'''
new.returns.rows = "$[*]"
inputs.by.integer = [-1, 1]
returns.rows.any_order = true
returns.rows.ignore = ["id", "note"]
returns.rows.fields.cents = {{ new_name = "amount" }}
returns.rows.fields.day = {{ date = true, format = "%d/%m/%Y" }}
[operations.first_row]
old = {{ sql = "CALL history(1)", returns.cents = "$.cents" }}
new = {{ sql = "SELECT 5 AS cents", returns.cents = "$.cents" }}
[operations.two_results]
old = {{ sql = "SELECT 1 AS a; SELECT 2 AS a", returns = {{ one = "$1[*]", two = "$2.a" }} }}
new = {{ sql = "SELECT :n AS b; SELECT 1 AS a", returns = {{ one = "$2[*]", two = "$1.b" }} }}
inputs.n.integer = [1, 2]

[operations.version]
old = {{ sql = "SELECT '2024.10' AS v", returns.v = "$.v" }}
new = {{ sql = "SELECT '2024.1' AS v", returns.v = "$.v" }}
returns.v.text = [0, 9]

[operations.echo]
old.sql = "DO :day, :moment, :note, :lines, :ids"
new.sql = "DO 0"
inputs.day = {{ date = [2024-01-01, 2025-12-31], format = "%d.%m.%Y" }}
inputs.moment = {{ datetime = [2024-01-01, 2025-12-31], zone = "Asia/Tokyo" }}
inputs.note.text = [0, 30]
inputs.ids = {{ list.row = "seat", length = [0, 3], optional = true }}
inputs.lines.list.fields.cost = {{ money = ["0.01", "9"], scale = 2, new_name = "cents" }}
inputs.lines.list.fields.tags = {{ list.choice = ["a", "b"], optional = true }}
[operations.joined]
old.sql = "DELETE FROM entry WHERE FIND_IN_SET(id, :ids)"
new.sql = "DELETE FROM entry WHERE FIND_IN_SET(id, SUBSTRING_INDEX(:ids, ',', 2))"
inputs.ids = {{ list.row = "entry", joined = "," }}

[operations.reprice]
old.sql = "SET @price = :price; CALL reprice(:seat.room, :seat.no, @price, @rc)"
old.returns.rc = "@rc"
old.rollback_if.rc = 2
new.sql = "UPDATE seat SET price = :price WHERE id = :seat AND :price <= 5000"
inputs = {{ seat.row = "seat", price.money = ["0.01", "9999"] }}

[operations.ring_twice]
old.sql = "INSERT INTO till VALUES (1, NOW(), 20), (1, NOW(), :cents)"
new.sql = "INSERT INTO till VALUES (1, 2, NOW(), 20), (1, 3, NOW(), 5)"
inputs.cents.integer = [1, 9]
[operations.add]
old.sql = "UPDATE pot SET amount = amount + :x"
new.sql = "UPDATE pot SET amount = amount + :x - :error"
inputs = {{ x.money = ["0.01", "500"], error.money = ["0", "1"] }}
[operations.label]
old.sql = "UPDATE wallet SET tier = 'on hold' WHERE id = 1"
new.sql = "UPDATE wallet SET tier = 'paid out' WHERE id = 1"
[operations.replace]
old.sql = "REPLACE INTO seat VALUES (1, 2, 25)"
new.sql = "REPLACE INTO seat (hall, place, price) VALUES (1, 2, 25)"
[operations.alter]
old.sql = "DO 0"
new.sql = "ALTER TABLE wallet ADD extra int"
"""
LINES = [{"cost": "1.50", "tags": ["a", "a"]}, {"cost": "2"}]


@pytest.fixture(scope="module")
def dual(copy_club):
    with DualRun(write_files(copy_club(), FILE)) as running:
        yield running


def changes(report):
    differences = report.scenarios[0].steps[-1].differences
    return [(c.column, c.old_after, c.new_after) for d in differences for c in d.changes]


@pytest.mark.parametrize(
    ("operation", "expected"),
    [
        ("same", []),
        ("second_row", [("row 2, cents", "7", "8")]),
        ("version", [("v", "2024.10", "2024.1")]),
        ("fewer", [("rows", "3", "2")]),
        ("no_note", [("row 1, note", "tea", None), ("row 2, note", "jam", None)]),
    ],
)
def test_every_row_of_a_result_is_compared(dual, operation, expected):
    assert changes(dual.play([do(operation)])) == expected


def test_the_order_of_rows_counts_unless_the_file_says_otherwise(dual):
    assert ("row 1, id", "1", "3") in changes(dual.play([do("reversed")]))
    report = dual.play([do("redesigned", by=-1), do("redesigned", by=1)])
    assert report.findings == ()
    assert {entry.column: entry.why for entry in report.not_compared if not entry.writes} == {
        "n": "it only numbers the rows of a table with no key",
        "rows.id": "`ignore` names it",
        "rows.note": "`ignore` names it",
        "rows.x": "only the new side returns it",
    }


def test_rows_that_returns_leaves_out_are_listed_with_the_way_to_compare_them(dual):
    left_out = {text: label for label, text in dual.play([do("first_row")]).left_out()}
    assert '"$[*]" takes every row' in left_out["first_row"]


def test_each_of_several_results_can_be_named(dual):
    assert dual.play([do("two_results", n=2)]).findings == ()
    assert changes(dual.play([do("two_results", n=1)])) == [("two", "2", "1")]


def test_each_side_gets_nested_inputs_in_its_own_form(dual):
    inputs = {"day": "2024-02-29", "moment": "2024-12-31 23:00:00", "note": "O'Neil \\ 😀"}
    seats = [{"room": 2, "no": 1}, {"room": 9, "no": 9}]
    (step,) = dual.play([do("echo", **inputs, lines=LINES, ids=seats)]).scenarios[0].steps
    assert step.old_inputs == inputs | {
        "ids": '[{"room": 2, "no": 1}, {"room": 9, "no": 9}]',
        "lines": '[{"cost": "1.50", "tags": ["a", "a"]}, {"cost": "2", "tags": null}]',
    }
    assert step.new_inputs == {
        "day": "29.02.2024",
        "moment": "2025-01-01 08:00:00",
        "note": "O'Neil \\ 😀",
        "ids": "[52, 9]",
        "lines": '[{"cents": 150, "tags": ["a", "a"]}, {"cents": 200, "tags": null}]',
    }


def test_a_list_can_reach_sql_as_joined_text(dual):
    assert dual.play([do("joined", ids=[3, 1])]).findings == ()
    assert kinds(dual.play([do("joined", ids=[3, 1, 2])])) == [("entry", None, "only_old_deleted")]


def test_a_composite_row_is_translated_and_a_result_code_rolls_back(dual):
    seat = {"room": 1, "no": 2}
    report = dual.play([do("reprice", seat=seat, price=price) for price in ("12.50", "5000.01")])
    assert report.findings == ()
    assert [step.new_inputs["seat"] for step in report.scenarios[0].steps] == ["51", "51"]
    assert report.columns_not_reached["seat"] == ["hall", "place"]


def test_a_log_with_no_key_is_compared_by_the_content_of_its_rows(dual):
    assert dual.play([do("ring_twice", cents=5)]).findings == ()
    assert kinds(dual.play([do("ring_twice", cents=6)])) == [("till", "cents", "value")]


def test_a_float_that_still_holds_every_cent_gets_no_allowance(dual):
    for amount in (f"10.0{cents}" for cents in range(1, 10)):
        assert dual.play([do("add", x=amount, error="0")]).tolerated == ()
        assert not dual.play([do("add", x=amount, error="0.01")]).passed


def test_a_wrong_text_draws_no_advice_that_would_hide_it(dual):
    (finding,) = dual.play([do("label")]).findings
    assert (finding.column, "own_ids" in finding.message) == ("tier", False)


def test_a_row_that_both_sides_replace_stays_paired(dual):
    steps = [do("replace"), do("reprice", seat={"room": 1, "no": 2}, price="1.00")]
    report = dual.play(steps)
    assert (report.findings, report.scenarios[0].steps[1].new_inputs["seat"]) == ((), "53")


def test_a_change_to_a_table_does_not_outlast_its_scenario(dual):
    outcomes = [dual.play([do("alter")]).scenarios[0].steps[0].new_outcome for _ in range(2)]
    assert outcomes == ["ok", "ok"]
