"""`check` lists a mapping's problems together, and `explain` shows what `verify` runs."""

import pytest

GOOD = """
[identities.user]
table = "ids"
legacy_id = "old"
canonical_id = "new"

[tables.pay]
from = "pay"
key = ["id"]
where = "id > 0"

[tables.pay.columns]
id = "id"
user_id = { rule = "identity", from = "userid", of = "user", null_if = [0], unmapped = "null" }
cents = { rule = "money", from = "money", via_scale = 3, scale = 2, if_null = 0 }

[tables.fee]
from = "fee"
batch = 2
key = ["id"]
where = "id < 9"
columns = { id = "id", note = "note" }

[[checks]]
name = "none is negative"
on = "target"
tables = ["pay"]
sql = "SELECT id FROM pay WHERE cents < 0"
"""
UNUSED = """
[identities.shop]
table = "ids"
legacy_id = "olds"
canonical_id = "news"
entity = { table = "shops", id = "id" }
"""


@pytest.fixture
def pay(blank):
    blank.legacy(
        "CREATE TABLE pay (id int PRIMARY KEY, userid int, money float);"
        "CREATE TABLE fee (id int PRIMARY KEY, note text);"
        "INSERT INTO pay VALUES (1, 7, 3326.355), (2, 0, NULL)"
    )
    blank.target(
        "CREATE TABLE ids (old int PRIMARY KEY, new char(26));"
        "CREATE TABLE pay (id int PRIMARY KEY, user_id char(26), cents bigint NOT NULL);"
        "CREATE TABLE fee (id int PRIMARY KEY, note text)"
    )
    blank.use_mapping(GOOD)
    return blank


def test_check_passes_a_valid_mapping_and_no_problem_hides_another(pay):
    assert pay.passes("check").out.endswith("mapping.toml fits both schemas: pay, fee.\n")
    text = GOOD + UNUSED
    for good, bad in (
        ('key = ["id"]\nwhere = "id > 0"', 'key = ["ref"]\nwhere = "gone"\ntarget_where = "lost"'),
        ('from = "userid"', 'from = ["userids", "usrid"]'),
        ("scale = 2, ", ""),
        ('batch = 2\nkey = ["id"]\nwhere = "id < 9"', 'into = "fees"\nkey = "id"\nwhere = "void"'),
        ('note = "note"', 'note = "notes"'),
        ("cents < 0", "cent < 0"),
    ):
        text = text.replace(good, bad)
    pay.use_mapping(text)
    expected = [
        ("identities.shop.entity", "has no table 'shops'"),
        ("identities.shop.legacy_id", "Did you mean 'old'?"),
        ("identities.shop.canonical_id", "Did you mean 'new'?"),
        ("tables.pay.columns.user_id.from", "no column 'userids'. Did you mean 'userid'?"),
        ("tables.pay.columns.user_id.from", "no column 'usrid'. Did you mean 'userid'?"),
        ("tables.pay.columns", "nothing reads legacy's userid"),
        ("tables.pay.where", "Unknown column 'gone'"),
        ("tables.pay.key", "ref must be mapped"),
        ("tables.pay.target_where", "Unknown column 'lost'"),
        ("tables.pay.columns.cents", "say which minor units"),
        ("tables.fee.columns.note.from", "Did you mean 'note'?"),
        ("tables.fee.columns", "nothing reads legacy's note"),
        ("tables.fee.where", "Unknown column 'void'"),
        ("tables.fee", "Did you mean 'fee'?"),
        ("checks.1.sql", "Unknown column 'cent'"),
    ]
    report = pay.refuses(2, "check", "--json").json
    assert report["passed"] is False
    assert [problem["key"] for problem in report["problems"]] == [key for key, _ in expected]
    for problem, (_, part) in zip(report["problems"], expected, strict=True):
        assert part in problem["message"]
    assert pay.refuses(2, "check").out.endswith("mapping.toml: 15 problems.\n")


def test_check_lists_unknown_keys_alike_and_refuses_one_database_on_both_sides(pay):
    pay.use_mapping(GOOD.replace("where =", "wher ="))
    assert pay.refuses(2, "check", "--json").json["problems"] == [
        {"key": key, "message": "no such key is known here. Did you mean 'where'?"}
        for key in ("tables.pay.wher", "tables.fee.wher")
    ]
    pay.use_mapping('[tables.fee]\nfrom = "fee"\nkey = "id"\ncolumns = {id = "id", note = "note"}')
    pay.passes("check")
    pay.setenv(AC15_LEGACY_DB=pay.target.name)
    assert pay.target.name in pay.refuses(2, "check").err


def test_explain_gives_words_cases_and_sql_that_runs(pay):
    _, user, cents = pay.passes("explain", "pay", "--json").json["columns"]
    assert cents["words"] == (
        "Reads money (float). Rounds it half away from zero to 3 places, and then to 2 places. "
        "Stores it in minor units: times 100. NULL becomes '0'."
    )
    assert user["words"] == (
        "Reads userid (int). Takes '0' for NULL. Looks it up in the target's ids.old, "
        "and stores that row's new. An id that is not there becomes NULL."
    ).replace("(int)", f"({pay.legacy('SHOW COLUMNS FROM pay')[1][1]})")
    assert [(case["case"], case["severity"]) for case in user["cases"]] == [
        ("sentinel", "ordinary"),
        ("null", "ordinary"),
        ("dropped_id", "lossy"),
    ]
    tie = next(case["sql"] for case in cents["cases"] if case["case"] == "tie")
    assert pay.legacy(
        f"SELECT {user['sql']}, CAST({cents['sql']} AS SIGNED), {tie} FROM pay ORDER BY id"
    ) == [("7", "332636", "1"), (None, "0", None)]
    shown = pay.passes("explain", "pay").out
    assert cents["sql"] in shown
    assert "resolved through ids" in shown
    assert "lossy     rounded: the value is rounded" in shown
    assert "no table 'pays'. Did you mean 'pay'?" in pay.refuses(2, "explain", "pays").err


def test_a_denied_database_is_traced_to_the_built_in_mapping(blank):
    blank.target("DROP USER IF EXISTS stranger; CREATE USER stranger IDENTIFIED BY 'x'")
    blank.setenv(AC15_DB_USER="stranger", AC15_DB_PASS="x")
    assert "This is the built-in mapping. For your own" in blank.run("check").err
