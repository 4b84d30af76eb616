"""A target that a release filled is verified, mapped again and cleaned by today's code.

The journal's own columns are free to change, so nothing here reads them.
"""

import pytest
from released_data import (
    FIRST,
    INPUTS,
    RELEASES,
    SECOND,
    counts,
    read,
    restore,
    undone,
    users_rows,
    written,
)

pytestmark = [pytest.mark.servers, pytest.mark.long]

OWNERS = ("--param", "owner=1", "--param", "owner=2", "--param", "owner=3")
PADDED, ODD = "00000000000000000042", 'Zoë\'s "b\\c"'

# What the shop's target held before the first `map`.
BEFORE_MAP = {
    "account": [("70", ODD, "issued-elsewhere", "", None, "77.70", "0", None)],
    "currency": [("EUR", "euro")],
    "id_map": [("branch", "hq", "B1", None), ("person", "3", "issued-elsewhere", None)],
    "movement": [("manual", "other", "5.00", None)],
    "person": [("issued-elsewhere", "2019-01-01 00:00:00")],
    "rate": [("north", "2", "theirs", None, "2001-02-03 04:05:06.789")],
}


@pytest.fixture(params=RELEASES)
def shop(request, blank):
    return restore(blank, "shop", request.param)


@pytest.fixture
def school(blank):
    return restore(blank, "ac15", FIRST)


def test_the_shop_verifies_and_counts(shop):
    first, second = (
        shop.passes("verify", *OWNERS, "--json"),
        shop.passes("verify2", "--all", "--json"),
    )
    assert first.tables("rows") == {"currency": (2,), "account": (3,), "posting": (4,)}
    tables = first.json["tables"] + second.json["tables"]
    totals = sorted(money["target"] for table in tables for money in table["money"])
    assert totals == ["-1.01", "21.01", "3326.23", "9.35"]
    assert counts(shop, ("target_total", "ours"), "count", *OWNERS) == {
        "currency": (2, 1),
        "account": (3, 3),
        "posting": (4, 4),
        "person": (4, 3),
        "id_map": (5, 3),
    }
    assert counts(shop, ("target_total", "ours"), "count2", "--all") == {
        "rate": (3, 3),
        "fees": (4, 3),
        "refunds": (4, 3),
    }


def test_a_rerun_of_the_shop_writes_nothing(shop):
    before = users_rows(shop)
    assert written(shop, "map", *OWNERS) == written(shop, "map2", "--all", "--prune") == {}
    for command in (("idem", *OWNERS), ("idem2", "--all")):
        assert {c["status"] for c in shop.passes(*command, "--json").json["checks"]} == {"passed"}
    assert users_rows(shop) == before


def test_changes_in_legacy_reach_the_rows_of_the_release(shop):
    shop.legacy("UPDATE old_account SET balance = 1.5 WHERE owner IN (1, 3)")
    shop.legacy("UPDATE old_posting SET memo = 'new' WHERE id = -7")
    shop.legacy("UPDATE old_rate SET note = 'new' WHERE tier = -1")
    shop.legacy("DELETE FROM old_rate WHERE tier = 1; DELETE FROM old_refund")
    assert written(shop, "map", *OWNERS) == {"account": (0, 2, 0), "posting": (0, 1, 0)}
    assert written(shop, "map2", "--all", "--prune", "--max-prune", 2) == {
        "rate": (0, 1, 1),
        "refunds": (0, 0, 1),
    }
    assert shop.target("SELECT id, number, balance FROM account ORDER BY id") == [
        ("70", ODD, "1.50"),
        ("71", PADDED, "1.50"),
        ("72", "42", "0.00"),
    ]
    assert shop.target("SELECT memo FROM posting WHERE id = -7") == [("new",)]
    assert shop.target("SELECT tier, note FROM rate ORDER BY tier") == [("-1", "new"), ("2", None)]
    shop.passes("clean", "--all")
    shop.passes("clean2", "--all")
    assert shop.target.contents() == BEFORE_MAP


@pytest.mark.parametrize("shop", [FIRST], indirect=True)
def test_clean_ends_one_sample_and_then_restores_the_shop(shop):
    assert undone(shop, "clean", "--param", "owner=1") == {
        "account": (1, 0),
        "posting": (1, 0),
        "person": (1, 0),
        "id_map": (1, 0),
    }
    assert shop.target("SELECT number FROM account ORDER BY id") == [(ODD,), ("42",)]
    assert shop.target("SELECT id FROM posting ORDER BY id") == [("-1",), ("5",), ("12",)]
    assert shop.target("SELECT old_id FROM id_map ORDER BY 1") == [("2",), ("3",), ("9",), ("hq",)]
    assert undone(shop, "clean2") == {}  # --all still needs them
    assert undone(shop, "clean2", "--all") == {"rate": (2, 1), "movement": (3, 0)}
    assert undone(shop, "clean", "--all") == {
        "currency": (1, 0),
        "account": (1, 1),
        "posting": (3, 0),
        "person": (2, 0),
        "id_map": (2, 0),
    }
    assert shop.target.contents() == BEFORE_MAP  # so no ac15_ table has a row


@pytest.mark.parametrize("shop", [SECOND], indirect=True)
def test_clean_ends_one_sample_of_format_2_and_then_restores_the_shop(shop):
    """Owner 1's id may stay until the last `clean`, as the others look branches up in its table."""
    first = undone(shop, "clean", "--param", "owner=1")
    assert (first["account"], first["posting"]) == ((1, 0), (1, 0))
    shop.passes("verify", "--param", "owner=2", "--param", "owner=3")
    assert undone(shop, "clean2") == {}  # --all still needs them
    assert undone(shop, "clean2", "--all") == {"rate": (2, 1), "movement": (3, 0)}
    assert undone(shop, "clean", "--all")["account"] == (1, 1)
    assert users_rows(shop) == BEFORE_MAP


@pytest.mark.parametrize(
    ("table", "edit", "scope"),
    [
        ("account", f"balance = 0.01 WHERE number = '{PADDED}'", ()),
        ("posting", "memo = 'x' WHERE id = -7", ()),
        ("rate", "note = '' WHERE tier = 2", ("--batch", 2, "--all")),
    ],
)
def test_an_edited_row_is_still_refused(shop, table, edit, scope):
    shop.target(f"UPDATE {table} SET {edit}")
    before = users_rows(shop)
    for command in ("map", "clean"):
        outcome = shop.run(command, *scope, "--json")
        assert (outcome.code, outcome.findings) == (1, [(table, None, "changed", 1)])
    assert users_rows(shop) == before


def test_clean_does_not_depend_on_the_order_of_identities(shop):
    blocks = read("shop.toml").split("\n\n")
    blocks.sort(key=lambda block: block.startswith("[identities.branch]"))
    shop.use_mapping("\n\n".join(blocks).replace("rates.py", str(INPUTS / "rates.py")))
    outcome = shop.run("clean", "--json")
    assert (outcome.code, outcome.findings) == (0, [])


def test_the_built_in_mapping_still_gives_the_rows_of_the_release(school, monkeypatch):
    monkeypatch.delenv("AC15_MAPPING")
    assert written(school, "map") == written(school, "map2", "--all") == {}


def test_the_school_is_verified_mapped_again_and_cleaned(school):
    assert counts(school, ("rows",), "verify") == {
        "t_user_expense": (1,),
        "t_user_expense_school": (2,),
        "t_user_expense_log": (4,),
    }
    assert counts(school, ("rows",), "verify2", "--all") == {
        "t_user_divide_into": (3,),
        "t_user_divide_into_log": (2,),
        "t_user_balance_request": (2,),
        "t_expenditure": (10,),
        "t_expenditure_log": (2,),
    }
    assert counts(school, ("legacy", "target", "ours"), "count")["t_user_expense_log"] == (4, 4, 7)
    assert written(school, "map") == written(school, "map2", "--all") == {}
    assert school.passes("idem", "--json").findings == []

    school.legacy("UPDATE t_user_expense_log SET money = 1.005 WHERE id = 101")
    assert written(school, "map") == {"t_user_expense_log": (0, 1, 0)}
    assert school.target("SELECT user_id, amount FROM t_user_expense_log WHERE id = 101") == [
        ("01KDVDNA008SF7TZETHE0JKCCY", "1.01")
    ]

    assert undone(school, "clean") == {
        "t_user_expense": (1, 0),
        "t_user_expense_school": (2, 0),
        "t_user_expense_log": (4, 0),
        "t_user": (4, 0),  # the other sample still needs creator 7001
        "t_legacy_mapping": (4, 0),
    }
    assert school.target("SELECT user_id, balance FROM t_user_expense") == [
        ("01KDVDNA00SRAKAGX5AQWWKD78", "0.13")
    ]
    school.passes("verify", "--user", 53692)
    school.passes("clean", "--user", 53692)
    school.passes("clean2", "--all")
    assert school.target.contents() == {}
