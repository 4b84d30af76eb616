"""Bad input gets a short message, and leaves the target as it was."""

import pytest

from fixture.sandbox.process import free_port

pytestmark = pytest.mark.servers

READERS = ("map", "verify", "idem", "count")


def test_a_bad_business_number_stops_the_run(site):
    good = site.legacy.value("SELECT MAX(id) FROM t_expenditure_log WHERE userid = 395")
    site.legacy("ALTER TABLE t_expenditure_log MODIFY id varchar(40) NOT NULL")
    current = good
    for bad in (good.upper(), good[:31], good + "0", good + " ", good[:31] + "\n", "g" * 32, ""):
        site.legacy("UPDATE t_expenditure_log SET id = %s WHERE id = %s", bad, current)
        current = bad
        shown = site.refuses(1, "map2").out
        assert "t_expenditure_log.biz_no (1 row): the value is not 32 lower-case hex" in shown
        assert repr(bad) in shown
        assert shown.endswith("nothing was written.\n")
    bad_biz_no = ("t_expenditure_log", "biz_no", "bad_biz_no", 1)
    assert site.refuses(1, "map2", "--all", "--json").findings == [bad_biz_no]
    assert bad_biz_no in site.refuses(1, "verify2", "--json").findings
    site.passes("map2", "--euser", 396)


def test_every_value_that_does_not_fit_is_reported_in_one_run(any_site):
    any_site.passes("map")
    any_site.legacy(
        "ALTER TABLE t_user_expense_log MODIFY money decimal(20,3);"
        "UPDATE t_user_expense_log SET money = 9999999999.995 WHERE id = 101;"
        "UPDATE t_user_expense_log SET money = -9999999999.994 WHERE id = 104;"
        "UPDATE t_user_expense_log SET type = 128 WHERE id = 107;"
        "UPDATE t_user_expense_log SET create_time = '0000-00-00' WHERE id = 110;"
        "UPDATE t_user_expense SET balance = 1"
    )
    unfit = [
        ("t_user_expense_log", "type", "out_of_range", 1),
        ("t_user_expense_log", "amount", "out_of_range", 1),
        ("t_user_expense_log", "created_at", "bad_date", 1),
    ]
    assert any_site.refuses(1, "map", "--all", "--json").findings == unfit
    assert set(any_site.refuses(1, "verify", "--json").findings) > set(unfit)
    shown = any_site.refuses(1, "map").out
    assert "t_user_expense_log.amount (1 row): the value is too large" in shown
    assert "id='101': legacy '9999999999.995'" in shown


def test_two_rows_with_one_key_are_both_named(any_site):
    any_site.legacy("UPDATE t_user_expense_school SET campusid = 11 WHERE id = 502")
    for flags in ((), ("--all",), ("--overwrite",)):
        shown = any_site.refuses(1, "map", *flags).out
        assert "t_user_expense_school.user_id, institution_id, campus_id (2 rows)" in shown
        assert "id = 501 and 502" in shown


def test_a_refusal_in_the_last_table_rolls_the_whole_sample_back(site):
    site.target("INSERT INTO t_user_expense_log VALUES (218, 'x', 1, 1, 1, 1, '', '', '', NOW())")
    shown = site.refuses(1, "map").out
    assert "id='218': column 'user_id', expected '01KDVDNA008SF7TZETHE0JKCCY', actual 'x'" in shown


def test_a_scope_that_selects_nothing_or_makes_no_sense_is_no_pass(site):
    for command in READERS:
        assert "has no rows for user=999." in site.refuses(2, command, "--user", 999).err
    for arguments, message in {
        "map --user 53691 --user 999": "has no rows for user=999.",
        "map2 --euser 999": "has no rows for euser=999.",
        "verify --user=": "has no rows",
        "map --user 53691,53692": "'user' takes a whole number",
        "map --param usr=1": "no param 'usr'. Did you mean 'user'?",
        "map --param user": "'user' is not NAME=VALUE",
        "map --root 395": "batch 1 does not use it",
        "clean --all --user 53691": "--all takes every row",
        "map2 --dict=maybe": "either true or false",
        "map --batch 3": "no table to work on in batch 3",
        "map --prune": "--prune needs --all",
        "map --expect t_user_expens=1": "Did you mean 't_user_expense'?",
    }.items():
        assert message in site.refuses(2, *arguments.split()).err
    assert site.refuses(1, "map", "--expect", "t_user_expense_log=41", "--json").findings == [
        ("t_user_expense_log", None, "unexpected_count", 40)
    ]


def test_a_missing_table_column_or_database_is_named(site):
    for side, change, back, message in (
        (
            site.legacy,
            "RENAME TABLE t_user_expense_log TO gone",
            "RENAME TABLE gone TO t_user_expense_log",
            "the database finance_bk has no table 't_user_expense_log'",
        ),
        (
            site.target,
            "RENAME TABLE t_user TO gone",
            "RENAME TABLE gone TO t_user",
            "yuansiwei_2026 has no table 't_user'. Create it, as with `ac15 ddl`",
        ),
        (
            site.legacy,
            "ALTER TABLE t_user_expense RENAME COLUMN spend TO spent",
            "ALTER TABLE t_user_expense RENAME COLUMN spent TO spend",
            "t_user_expense has no column 'spend'. Did you mean 'spent'?",
        ),
        (
            site.target,
            "ALTER TABLE t_user_expense_log RENAME COLUMN remark TO gone",
            "ALTER TABLE t_user_expense_log RENAME COLUMN gone TO remark",
            "t_user_expense_log has no column 'remark'",
        ),
    ):
        side(change)
        for command in ("map", "verify"):
            assert message in site.refuses(2, command).err
        side(back)
    site.setenv(AC15_LEGACY_DB="nowhere")
    assert "Unknown database 'nowhere'" in site.refuses(2, "map").err


def test_a_wrong_password_or_a_server_that_is_down_is_named_without_the_password(blank):
    for prefix, side, commands in (
        ("AC15_LEGACY", "legacy", READERS),
        ("AC15_DB", "target", ("map", "clean", "ddl")),
    ):
        for variables, remedy in (
            ({f"{prefix}_PASS": "wrong-密码"}, "Check the user and password"),
            ({f"{prefix}_PORT": free_port()}, "Check that it is up"),
        ):
            blank.setenv(**variables)
            for command in commands:
                refused = blank.refuses(2, command, "--json")
                assert refused.json == {"passed": False, "error": refused.err.strip()}
                assert refused.err.startswith(f"The {side} server (root@127.0.0.1:")
                assert remedy in refused.err
                assert "wrong-" not in refused.out + refused.err


def test_a_missing_grant_is_named(site):
    site.target("DROP USER IF EXISTS onlooker; CREATE USER onlooker IDENTIFIED BY 'just-looks'")
    site.target("GRANT SELECT, PROCESS ON *.* TO onlooker")
    site.passes("map", "--user", 53692)
    site.setenv(AC15_DB_USER="onlooker", AC15_DB_PASS="just-looks")
    site.passes("verify", "--user", 53692)
    for arguments in (("map",), ("clean", "--user", 53692)):
        assert "denied to user 'onlooker'" in site.refuses(2, *arguments).err
    site.target("DROP USER onlooker")
